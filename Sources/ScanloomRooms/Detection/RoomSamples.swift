import ScanloomCore

/// A cloud or mesh as evenly spread points with normals, whose sign means something only in a mesh.
struct RoomSamples {
  static let spacing: Float = 0.03
  /// Anything farther than this from the middle of the scan is stray.
  private static let reach: Float = 120
  private static let maxMeshArea: Float = 50_000

  private(set) var positions: [Vector3] = []
  private(set) var normals: [Vector3] = []
  /// The side of the square of surface that each stands for; more than `spacing` in thin clouds.
  private(set) var sizes: [Float] = []
  /// The middle of the scan, to which `positions` are relative.
  let origin: SIMD3<Double>
  let isMesh: Bool

  private var voxels = KeyIndex()
  private var counts: [Float] = []

  init(of model: Model) throws {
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
    isMesh = mesh != nil
    if let mesh {
      try sample(mesh, around: middle)
    } else {
      for point in points.positions { add(point - middle, normal: .zero) }
    }
    for index in positions.indices { positions[index] /= counts[index] }
    normals = normals.map(\.normalized)
    sizes = Array(repeating: Self.spacing, count: positions.count)
    if mesh == nil { estimateNormals() }
  }

  private static var tooLarge: ScanloomError {
    ScanloomError(
      "no floor plan: the model is too large to be rooms measured in metres",
      remedy: "scale it to metres first")
  }

  private mutating func add(_ point: Vector3, normal: Vector3) {
    guard point.lengthSquared < Self.reach * Self.reach else { return }
    let place: Vector3 = (point + Self.reach) / Self.spacing
    let index = voxels.insert(GridCell(Int32(place.x), Int32(place.y), Int32(place.z)).gridKey)
    if index == positions.count {
      positions.append(point)
      normals.append(normal)
      counts.append(1)
    } else {
      positions[index] += point
      normals[index] += normals[index].dot(normal) < 0 ? -normal : normal
      counts[index] += 1
    }
  }

  private mutating func sample(_ mesh: Mesh, around middle: Vector3) throws {
    var area: Float = 0
    for triangle in mesh.triangles {
      var (a, b, c) = mesh.corners(of: triangle)
      (a, b, c) = (a - middle, b - middle, c - middle)
      let (ab, bc, ca) = ((b - a).lengthSquared, (c - b).lengthSquared, (a - c).lengthSquared)
      guard ab + bc + ca < 8 * Self.reach * Self.reach else { continue }
      let normal = (b - a).cross(c - a)
      area += normal.length / 2
      guard area < Self.maxMeshArea else { throw Self.tooLarge }
      if max(ab, bc, ca) < 1.2 * Self.spacing * Self.spacing {
        add((a + b + c) / 3, normal: normal)
      } else if ab <= bc && ab <= ca {
        fill(base: a, b, apex: c, normal: normal)
      } else if bc <= ca {
        fill(base: b, c, apex: a, normal: normal)
      } else {
        fill(base: c, a, apex: b, normal: normal)
      }
    }
  }

  /// Covers a triangle with rows that lie parallel to its shortest side.
  private mutating func fill(base a: Vector3, _ b: Vector3, apex: Vector3, normal: Vector3) {
    let (step, width) = (0.7 * Self.spacing, (b - a).length)
    let rows = Int(max((a - apex).length, (b - apex).length) / step) + 1
    for row in 0..<rows {
      let share = (Float(row) + 0.5) / Float(rows)
      let (start, across): (Vector3, Vector3) = (apex + (a - apex) * share, (b - a) * share)
      let columns = Int(width * share / step) + 1
      let weighted: Vector3 = normal * (share / Float(rows * columns))
      for column in 0..<columns {
        let along = (Float(column) + 0.5) / Float(columns)
        add(start + across * along, normal: weighted)
      }
    }
  }

  /// A cloud's own normals are not used: many are missing, noisy or made for lighting.
  private mutating func estimateNormals() {
    let (positions, tree, neighborCount) = (positions, KDTree(positions), 18)
    let patches = Parallel.mapRanges(positions.count, size: 2048) { range in
      var found: [Neighbor] = []
      return range.map { index -> (normal: Vector3, size: Float) in
        tree.nearest(neighborCount, to: positions[index], within: 0.6, into: &found)
        guard found.count > 4 else { return (.zero, Self.spacing) }
        var (mean, scatter, farthest) = (Vector3.zero, SymmetricMatrix3(), Float(0))
        for neighbor in found {
          mean += positions[neighbor.index] / Float(found.count)
          farthest = max(farthest, neighbor.distanceSquared)
        }
        for neighbor in found {
          scatter.add(outerProductOf: (positions[neighbor.index] - mean).widened)
        }
        let size = (.pi * farthest / Float(found.count)).squareRoot()
        return (scatter.eigen.vectors.x, min(size, 0.2))
      }
    }.joined()
    (normals, sizes) = (patches.map(\.normal), patches.map(\.size))
  }
}

extension RoomSamples {
  /// +Y or +Z: the one with much surface square to it, little askew, and the height of a room.
  /// The other follows it unless it fits far worse.
  var likelyUps: [Vector3] {
    func score(_ axis: Int) -> Double {
      var (level, upright, heights): (Double, Double, [Double]) = (0, 0, [])
      for index in stride(from: 0, to: positions.count, by: positions.count / 20_000 + 1) {
        let cosine = abs(normals[index][axis])
        if cosine > 0.97 { level += 1 } else if cosine < 0.2 { upright += 1 }
        heights.append(Double(positions[index][axis]))
      }
      let height = (heights.quantile(0.99) ?? 0) - (heights.quantile(0.01) ?? 0)
      let misfit = max(1, height / 3.2, min(2.1 / max(height, 0.1), 1.5))
      return level * pow(level + upright, 4) / pow(misfit, 4)
    }
    // Scanloom's own models are +Y up, so a near tie goes that way.
    let (ratio, decisive) = (score(2) / max(1.4 * score(1), 1e-9), 3.0)
    let both =
      ratio > 1 ? [Vector3(0, 0, 1), Vector3(0, 1, 0)] : [Vector3(0, 1, 0), Vector3(0, 0, 1)]
    return (1 / decisive...decisive).contains(ratio) ? both : [both[0]]
  }
}
