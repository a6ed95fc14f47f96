import ScanloomCore
import ScanloomFusion

extension DenseField {
  /// A piece with under this share of the main one's area is a crumb.
  private static let crumbShare = 0.01
  /// A loose part is joined across at most this share of the box's longest side.
  private static let widestGapShare: Float = 0.15

  /// The closed surface in voxels, without crumbs, bubbles or what stands apart. If `isOnePiece`,
  /// struts join the loose parts.
  func solid(isOnePiece: Bool) -> Mesh {
    var mesh = surface()
    var (pieces, main) = mesh.piecesAndLargest()
    guard pieces.count > 0 else { return mesh }
    let (parts, struts) = looseParts(of: mesh, pieces: pieces, main: main)
    guard isOnePiece, !struts.isEmpty else {
      mesh.remove(pieces) { !parts.contains($0) }
      return mesh
    }
    var joined = self
    for strut in struts { joined.add(strut) }
    mesh = joined.surface()
    (pieces, main) = mesh.piecesAndLargest()
    mesh.remove(pieces) { $0 != main }
    return mesh
  }

  /// The pieces that belong to the main one, and the shortest struts that would hold them (Prim).
  private func looseParts(of mesh: Mesh, pieces: MeshPieces, main: Int) -> (Set<Int>, [Strut]) {
    let (areas, volumes) = (pieces.areasSquareMeters(in: mesh), pieces.signedVolumes(in: mesh))
    var points = [[Vector3]](repeating: [], count: pieces.count)
    for (piece, position) in zip(pieces.ofVertex, mesh.positions) {
      points[Int(piece)].append(position)
    }
    var loose = areas.indices.filter {
      $0 != main && volumes[$0] > 0 && areas[$0] >= Self.crumbShare * areas[main]
    }
    var (parts, held, struts) = (Set([main]), points[main], [Strut]())
    while !loose.isEmpty {
      let tree = KDTree(held)
      var (best, reach) = (
        (piece: Int, strut: Strut)?.none, Self.widestGapShare * Float(size.max())
      )
      for piece in loose {
        for point in points[piece] {
          guard let near = tree.nearest(to: point, within: reach) else { continue }
          reach = near.distanceSquared.squareRoot()
          best = (piece, Strut(from: point, to: held[near.index], voxelMeters: 1))
        }
      }
      guard let best else { break }
      loose.removeAll { $0 == best.piece }
      parts.insert(best.piece)
      held += points[best.piece]
      struts.append(best.strut)
    }
    return (parts, struts)
  }

  private mutating func add(_ strut: Strut) {
    let box = Bounds(of: [strut.start, strut.end])
    func span(_ axis: Int) -> Range<Int> {
      (Int(box.min[axis]) - 3..<Int(box.max[axis]) + 4).clamped(to: 0..<size[axis])
    }
    for z in span(2) {
      for y in span(1) {
        for x in span(0) {
          let distance = strut.distanceMeters(to: Vector3(Float(x), Float(y), Float(z)) + 0.5)
          self[x, y, z] = min(self[x, y, z], distance / 2)
        }
      }
    }
  }
}

extension Mesh {
  /// Steps towards the neighbours' mean and back, which smooths without shrinking (Taubin, 1995).
  private static let (smoothingSteps, smoothingRounds): ([Float], Int) = ([0.6, -0.63], 8)

  /// Takes the voxels' steps out of a closed surface, and leaves its base on y = 0.
  mutating func smoothAboveBase() {
    let graph = VertexGraph(self)
    for step in repeatElement(Self.smoothingSteps, count: Self.smoothingRounds).joined() {
      positions = Parallel.map(positions.count, size: 8192) { [positions] vertex in
        var (sum, count) = (Vector3.zero, Float(0))
        graph.forEachNeighbor(of: vertex) { (sum, count) = (sum + positions[$0], count + 1) }
        var moved = positions[vertex] + (sum / count - positions[vertex]) * step
        moved.y = positions[vertex].y > 0 ? Swift.max(moved.y, positions[vertex].y / 2) : 0
        return moved
      }
    }
  }

  fileprivate func piecesAndLargest() -> (MeshPieces, Int) {
    let pieces = pieces()
    let counts = pieces.triangleCounts
    return (pieces, counts.indices.max { counts[$0] < counts[$1] } ?? 0)
  }
}
