import ScanloomCore

/// A cloud or mesh as evenly spread points with normals, and what else its recording knows.
struct RoomSamples {
  static let spacing: Float = 0.03
  /// Anything farther than this from the middle of the scan is stray.
  private static let reach: Float = 120
  private static let maxMeshArea: Float = 50_000
  private static let blackLevel: Float = 16
  /// A cloud's normal is fitted to this many neighbours within this reach, and to no fewer than this.
  private static let (neighborCount, neighborReach, leastNeighbors) = (18, Float(0.6), 5)
  /// No point of a thin cloud stands for a larger square.
  private static let largestSize: Float = 0.2

  private(set) var positions: [Vector3] = []
  private(set) var normals: [Vector3] = []
  /// The side of the square of surface that each stands for; more than `spacing` in thin clouds.
  private(set) var sizes: [Float] = []
  /// The middle of the scan, to which `positions` are relative.
  let origin: SIMD3<Double>
  /// Whether the normals came with the model, and so may tell a surface's front.
  let hasOwnNormals: Bool
  let sight: Sight?

  private var voxels = KeyIndex()
  private var counts: [Float] = []
  /// The first colour that fell in each sample.
  private var colors: [RGBA?] = []

  init(of model: Model, trustsNormals: Bool, sight: Sight?) throws {
    self.sight = sight
    let points = model.points
    let step = points.count / 2000 + 1
    let some = stride(from: 0, to: points.count, by: step).map { points.positions[$0] }
      .filter(\.isFinite)
    let middle = SIMD3<Double>(
      (0..<3).map { axis in some.map { Double($0[axis]) }.quantile(0.5) ?? 0 }
    ).narrowed
    origin = points.origin + middle.widened
    let distances: [Double] = some.map { Double(($0 - middle).length) }
    guard distances.quantile(0.5) ?? 0 < Double(Self.reach) else { throw Self.tooLarge }
    let mesh = model.mesh.flatMap { $0.triangles.isEmpty ? nil : $0 }
    hasOwnNormals = mesh != nil || trustsNormals
    if let mesh {
      try sample(mesh, around: middle)
    } else {
      for (index, point) in points.positions.enumerated() {
        add(point - middle, normal: trustsNormals ? points.normals[index] : .zero) {
          points.colors.isEmpty ? nil : points.colors[index]
        }
      }
    }
    for index in positions.indices { positions[index] /= counts[index] }
    normals = normals.map { $0.normalized }
    sizes = Array(repeating: Self.spacing, count: positions.count)
    if !hasOwnNormals { estimateNormals() }
  }

  private static var tooLarge: ScanloomError {
    ScanloomError(
      "no floor plan: the model is too large to be rooms measured in metres",
      remedy: "scale it to metres first")
  }

  private mutating func add(_ point: Vector3, normal: Vector3, color: () -> RGBA?) {
    guard point.lengthSquared < Self.reach * Self.reach else { return }
    let place: Vector3 = (point + Self.reach) / Self.spacing
    let index = voxels.insert(GridCell(Int32(place.x), Int32(place.y), Int32(place.z)).gridKey)
    if index == positions.count {
      positions.append(point)
      normals.append(normal)
      counts.append(1)
      colors.append(color())
    } else {
      positions[index] += point
      normals[index] += normals[index].dot(normal) < 0 ? -normal : normal
      counts[index] += 1
    }
  }

  private mutating func sample(_ mesh: Mesh, around middle: Vector3) throws {
    let isColored = !mesh.colors.isEmpty || mesh.texture != nil
    var area: Float = 0
    for (index, triangle) in mesh.triangles.enumerated() {
      var (a, b, c) = mesh.corners(of: triangle)
      (a, b, c) = (a - middle, b - middle, c - middle)
      let squares = Vector3((c - b).lengthSquared, (a - c).lengthSquared, (b - a).lengthSquared)
      guard squares.sum() < 8 * Self.reach * Self.reach else { continue }
      let normal = (b - a).cross(c - a)
      area += normal.length / 2
      guard area < Self.maxMeshArea else { throw Self.tooLarge }
      Self.cover(sides: squares.squareRoot()) { weights, share in
        let point: Vector3 = a * weights.x + b * weights.y + c * weights.z
        add(point, normal: normal * share) {
          isColored ? mesh.color(ofTriangle: index, at: weights) : nil
        }
      }
    }
  }

  /// Covers a triangle with rows of points that lie parallel to its shortest side. Each side's length
  /// is given at the corner that it faces.
  private static func cover(sides: Vector3, _ body: (_ weights: Vector3, _ share: Float) -> Void) {
    guard sides.max() > 1.1 * spacing else { return body(Vector3(repeating: 1 / 3), 1) }
    let apex = sides.x == sides.min() ? 0 : sides.y == sides.min() ? 1 : 2
    // Closer than the samples, so that none is missed along a diagonal.
    let step = 0.7 * spacing
    let rows = Int(sides.max() / step) + 1
    for row in 0..<rows {
      let reach = (Float(row) + 0.5) / Float(rows)
      let columns = Int(sides[apex] * reach / step) + 1
      for column in 0..<columns {
        let along = (Float(column) + 0.5) / Float(columns)
        var weights = Vector3(repeating: 1 - reach)
        (weights[(apex + 1) % 3], weights[(apex + 2) % 3]) = (reach * (1 - along), reach * along)
        body(weights, reach / Float(rows * columns))
      }
    }
  }

  /// Nil where no photograph saw it. Black is lifted, since its level is mostly noise.
  func logBrightness(at index: Int) -> Float? {
    guard let color = colors[index], color != .neutral else { return nil }
    return log(Self.blackLevel + color.levels.sum() / 3)
  }

  /// A cloud's own normals are not used: many are missing, noisy or made for lighting.
  private mutating func estimateNormals() {
    let (positions, tree) = (positions, KDTree(positions))
    let patches = Parallel.mapRanges(positions.count, size: 2048) { range in
      var found: [Neighbor] = []
      return range.map { index -> (normal: Vector3, size: Float) in
        tree.nearest(
          Self.neighborCount, to: positions[index], within: Self.neighborReach, into: &found)
        guard found.count >= Self.leastNeighbors else { return (.zero, Self.spacing) }
        var (mean, scatter, farthest) = (Vector3.zero, SymmetricMatrix3(), Float(0))
        for neighbor in found {
          mean += positions[neighbor.index] / Float(found.count)
          farthest = max(farthest, neighbor.distanceSquared)
        }
        for neighbor in found {
          scatter.add(outerProductOf: (positions[neighbor.index] - mean).widened)
        }
        let size = (.pi * farthest / Float(found.count)).squareRoot()
        return (scatter.eigen.vectors.x, min(size, Self.largestSize))
      }
    }.joined()
    (normals, sizes) = (patches.map(\.normal), patches.map(\.size))
  }
}

extension RoomSamples {
  /// +Y or +Z: the one with much surface square to it, little askew, and the height of a room.
  /// The other follows it unless it fits far worse.
  var likelyUps: [Vector3] {
    let (levelCosine, uprightCosine): (Float, Float) = (0.97, 0.2)
    // A scan that stops short of the ceiling is common, so being too low counts for only so much.
    let (roomHeights, worstLowness) = (2.1...3.2, 1.5)
    func score(_ axis: Int) -> Double {
      var (level, upright, heights): (Double, Double, [Double]) = (0, 0, [])
      for index in stride(from: 0, to: positions.count, by: positions.count / 20_000 + 1) {
        let cosine = abs(normals[index][axis])
        if cosine > levelCosine { level += 1 } else if cosine < uprightCosine { upright += 1 }
        heights.append(Double(positions[index][axis]))
      }
      let height = (heights.quantile(0.99) ?? 0) - (heights.quantile(0.01) ?? 0)
      let misfit = max(
        1, height / roomHeights.upperBound, min(roomHeights.lowerBound / height, worstLowness))
      return level * pow(level + upright, 4) / pow(misfit, 4)
    }
    // Scanloom's own models are +Y up, so a near tie goes that way.
    let (bias, decisive) = (1.4, 3.0)
    let ratio = score(2) / max(bias * score(1), .ulpOfOne)
    let both =
      ratio > 1 ? [Vector3(0, 0, 1), Vector3(0, 1, 0)] : [Vector3(0, 1, 0), Vector3(0, 0, 1)]
    return (1 / decisive...decisive).contains(ratio) ? both : [both[0]]
  }
}
