import ScanloomCore

/// A cloud made ready to be joined by triangles: finite, oriented, and with each clump merged.
struct MeshingPoints {
  /// The points in metres, numbered so that near numbers are near in space.
  let cloud: PointCloud
  /// The same in units of `unitMeters` from the middle, so that nothing depends on the scale.
  let positions: [Vector3]
  let tree: KDTree
  /// A power of two near the spacing.
  let unitMeters: Double
  /// Between typical points, and between those of the sparsest tenth.
  let spacingMeters, sparseSpacingMeters: Float

  /// Points merge where they are nearer than the cloud's spacing warrants, or `mergeMeters` allows.
  init(_ oriented: OrientedCloud, mergeMeters: ClosedRange<Float>, reporter: Reporter) {
    let stopwatch = Stopwatch()
    let unit = Double(oriented.spacingMeters.binade)
    let center = oriented.cloud.bounds.center.widened
    func local(_ cloud: PointCloud) -> [Vector3] {
      cloud.positions.map { (($0.widened - center) / unit).narrowed }
    }
    let limits =
      Float(Double(mergeMeters.lowerBound) / unit)...Float(Double(mergeMeters.upperBound) / unit)
    cloud = oriented.cloud.mergingClumps(
      at: local(oriented.cloud), spacing: Float(Double(oriented.spacingMeters) / unit),
      limits: limits)
    positions = local(cloud)
    tree = KDTree(positions)
    unitMeters = unit
    let gaps = Self.gaps(among: positions, in: tree).map { Float(Double($0) * unit) }
    spacingMeters = max(oriented.spacingMeters, gaps[gaps.count / 2])
    sparseSpacingMeters = gaps[gaps.count * 9 / 10]
    reporter.spent(seconds: stopwatch.seconds, on: .sample)
  }

  func units(fromMeters length: Float) -> Float { Float(min(Double(length) / unitMeters, 1e9)) }

  /// The sum of the normals at a face's corners.
  @inline(__always)
  func meanNormal(of face: Triangle) -> Vector3 {
    cloud.normals[Int(face.x)] + cloud.normals[Int(face.y)] + cloud.normals[Int(face.z)]
  }

  /// The mesh of these faces, without the points that they leave out.
  func mesh(of triangles: [Triangle]) -> Mesh {
    var mesh = Mesh(
      positions: cloud.positions, triangles: triangles, colors: cloud.colors, origin: cloud.origin)
    mesh.keepTriangles { _ in true }
    return mesh
  }

  /// Ascending spacings as the eighth neighbour shows them, which also holds for solids.
  private static func gaps(among positions: [Vector3], in tree: KDTree) -> [Float] {
    var found: [Neighbor] = []
    return probes(among: positions).map { position in
      tree.nearest(9, to: position, into: &found)
      return (found.last?.distanceSquared ?? 0).squareRoot() / 1.6
    }.sorted()
  }
}

extension PointCloud {
  /// Replaces each point and those close to it by their mean. A lone point stays exact.
  fileprivate func mergingClumps(at places: [Vector3], spacing: Float, limits: ClosedRange<Float>)
    -> PointCloud
  {
    let tree = KDTree(places)
    // Where most points have company within half a spacing, the spacing is that of clumps or noise.
    let probes = probes(among: places)
    let crowded = probes.count { tree.count(around: $0, within: spacing / 2, upTo: 4) == 4 }
    let reach = (2 * crowded > probes.count ? spacing : spacing / 2).clamped(to: limits)
    let isAlone = Parallel.map(tree.count, size: 1024) {
      tree.count(around: places[tree.index(atPlace: $0)], within: reach, upTo: 2) < 2
    }
    var isTaken = [Bool](repeating: false, count: count)
    var merged = PointCloud(origin: origin)
    var found: [Neighbor] = []
    for place in 0..<tree.count where !isTaken[tree.index(atPlace: place)] {
      let index = tree.index(atPlace: place)
      found.removeAll(keepingCapacity: true)
      if isAlone[place] {
        found.append(Neighbor(index: index, distanceSquared: 0))
      } else {
        tree.neighbors(of: places[index], within: reach, into: &found)
      }
      var (position, color, members) = (SIMD3<Double>.zero, SIMD3<Double>.zero, 0.0)
      var normal = Vector3.zero
      for neighbor in found where !isTaken[neighbor.index] {
        isTaken[neighbor.index] = true
        position += positions[neighbor.index].widened
        normal += normals[neighbor.index]
        if !colors.isEmpty { color += colors[neighbor.index].levels.widened }
        members += 1
      }
      merged.positions.append((position / members).narrowed)
      merged.normals.append(normal.normalized)
      if !colors.isEmpty { merged.colors.append(RGBA(levels: (color / members).narrowed)) }
    }
    return merged
  }
}

private func probes(among positions: [Vector3]) -> [Vector3] {
  stride(from: 0, to: positions.count, by: positions.count / 499 + 1).map { positions[$0] }
}
