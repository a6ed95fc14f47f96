import ScanloomCore

/// Cuts a mesh into charts by growing each from the largest face that is still free.
struct ChartGrower {
  /// Charts reach no farther from their seed, so that each can have a texel size of its own.
  private static let maxReachMeters: Float = 1.25

  private let mesh: Mesh
  private let adjacency: FaceAdjacency
  /// Zero for a face too thin to show, or not finite.
  private let normals: [Vector3]
  private let areas: [Float]
  /// Each face's normal averaged with those of the faces around its corners.
  private let smoothNormals: [Vector3]
  private var isTaken: [Bool]

  /// Every face that can be seen is in exactly one chart.
  static func charts(of mesh: Mesh, adjacency: FaceAdjacency) -> [Chart] {
    var grower = ChartGrower(mesh, adjacency)
    let patches = grower.growAll()
    return Parallel.map(patches.count, size: 16) {
      Chart(faces: patches[$0].faces, of: mesh, on: patches[$0].plane)
    }
  }

  private init(_ mesh: Mesh, _ adjacency: FaceAdjacency) {
    let areaNormals = mesh.triangles.map { triangle -> Vector3 in
      let (a, b, c) = mesh.corners(of: triangle)
      let normal = mesh.areaNormal(of: triangle)
      let longest = max((b - a).length, (c - b).length, (a - c).length)
      let isNear = max(a.length, b.length, c.length) < 1e6
      return isNear && normal.isFinite && normal.length > 1e-6 * longest ? normal : .zero
    }
    var sums = [Vector3](repeating: .zero, count: adjacency.placeCount)
    for (places, normal) in zip(adjacency.places, areaNormals) {
      for corner in 0..<3 { sums[Int(places[corner])] += normal }
    }
    (self.mesh, self.adjacency) = (mesh, adjacency)
    normals = areaNormals.map { $0.normalized }
    areas = areaNormals.map { $0.length / 2 }
    smoothNormals = adjacency.places.map {
      let sum: Vector3 = sums[Int($0.x)] + sums[Int($0.y)]
      return (sum + sums[Int($0.z)]).normalized
    }
    isTaken = normals.map { $0 == .zero }
  }

  private mutating func growAll() -> [(faces: [Int32], plane: ChartPlane)] {
    // The bits of a positive number sort as it does.
    let keys = areas.indices.filter { !isTaken[$0] }
      .map { UInt64(~areas[$0].bitPattern) << 32 | UInt64($0) }
    let seeds = keys.sorted().map { Int($0 & 0xFFFF_FFFF) }
    guard !seeds.isEmpty else { return [] }
    let typicalSide = areas[seeds[seeds.count / 2]].squareRoot()
    var footprint = ChartFootprint(reachMeters: min(Self.maxReachMeters, 200 * typicalSide))
    var patches: [(faces: [Int32], plane: ChartPlane)] = []
    for seed in seeds where !isTaken[seed] {
      let (a, b, c) = mesh.corners(of: mesh.triangles[seed])
      let isTypical = smoothNormals[seed].dot(normals[seed]) > 0.95
      let plane = ChartPlane(
        origin: (a + b + c) / 3, normal: isTypical ? smoothNormals[seed] : normals[seed])
      patches.append((grow(from: seed, on: plane, footprint: &footprint), plane))
    }
    return patches
  }

  private mutating func grow(from seed: Int, on plane: ChartPlane, footprint: inout ChartFootprint)
    -> [Int32]
  {
    footprint.clear()
    _ = footprint.claim(flattened(seed, on: plane))
    isTaken[seed] = true
    var faces = [Int32(seed)]
    var next = 0
    while next < faces.count {
      for corner in 0..<3 {
        let face = adjacency.neighbor(of: Int(faces[next]), across: corner)
        guard !isTaken[face], isFacing(face, plane.normal),
          footprint.claim(flattened(face, on: plane))
        else { continue }
        isTaken[face] = true
        faces.append(Int32(face))
      }
      next += 1
    }
    return faces
  }

  /// A steep face is let in if it is small or only a wrinkle: stretched texels harm it less than
  /// a chart of its own would.
  private func isFacing(_ face: Int, _ axis: Vector3) -> Bool {
    let cosine = normals[face].dot(axis)
    if cosine > 0.7 { return true }
    if areas[face] > 0.01 { return false }
    return cosine > 0.3 && (smoothNormals[face].dot(axis) > 0.65 || areas[face] < 5e-5)
  }

  private func flattened(_ face: Int, on plane: ChartPlane) -> FlatTriangle {
    let (a, b, c) = mesh.corners(of: mesh.triangles[face])
    return FlatTriangle(a: plane.flattened(a), b: plane.flattened(b), c: plane.flattened(c))
  }
}
