import ScanloomCore

/// The geometry of a `Mesh`, `Cube` or `Points` prim, in its own frame.
struct USDShape {
  /// Values that belong to a whole shape, or to each of its faces, points or corners.
  struct Primvar {
    enum Interpolation: String {
      case constant, uniform, vertex, faceVarying
    }

    let interpolation: Interpolation
    let values: [SIMD3<Double>]

    func value(face: Int, point: Int, corner: Int) -> SIMD3<Double> {
      switch interpolation {
      case .constant: values[0]
      case .uniform: values[face]
      case .vertex: values[point]
      case .faceVarying: values[corner]
      }
    }
  }

  private static let usualUVNames = ["st", "st0", "UVMap", "uv", "Texture_uv", "map1"]
  private static let cubeFaces = [
    0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5,
  ]

  let prim: USDStage.Prim
  let points: [SIMD3<Double>]
  /// The point at each corner.
  private(set) var corners: [Int] = []
  /// Each face's corners.
  private(set) var faces: [Range<Int>] = []

  /// Nil for a prim of any other type.
  init?(_ prim: USDStage.Prim) throws {
    self.prim = prim
    switch prim.typeName {
    case "Cube":
      let side = prim["size"]?.numbers?.first ?? 2
      points = (0..<8).map {
        (SIMD3<Double>(SIMD3<Int>($0 & 1, $0 >> 1 & 1, $0 >> 2)) - 0.5) * side
      }
      (corners, faces) = (Self.cubeFaces, (0..<6).map { 4 * $0..<4 * $0 + 4 })
    case "Points", "Mesh":
      points = Self.vectors(prim["points"]?.numbers ?? [], width: 3)
      try readFaces()
    default: return nil
    }
  }

  private mutating func readFaces() throws {
    corners = try (prim["faceVertexIndices"]?.numbers ?? []).map { [count = points.count] in
      guard $0 >= 0, $0 < Double(count) else {
        throw ScanloomError(missingVertex($0, count: count))
      }
      return Int($0)
    }
    var start = 0
    for size in prim["faceVertexCounts"]?.numbers ?? [] {
      guard size >= 0, size <= Double(corners.count - start) else {
        throw ScanloomError(
          "its faces have more corners than the \(corners.count.grouped) it lists")
      }
      faces.append(start..<start + Int(size))
      start += Int(size)
    }
  }

  /// Nil unless it is there, with as many values as the shape needs. Exporters misstate or leave
  /// out the interpolation, so the count decides where the stated one does not fit.
  func primvar(_ name: String, width: Int) -> Primvar? {
    var values = Self.vectors(prim[name]?.numbers ?? [], width: width)
    if let indices = prim[name + ":indices"]?.numbers {
      guard indices.allSatisfy({ $0 >= 0 && $0 < Double(values.count) }) else { return nil }
      values = indices.map { [values] in values[Int($0)] }
    }
    let counts: [(Primvar.Interpolation, Int)] = [
      (.vertex, points.count), (.faceVarying, corners.count), (.uniform, faces.count),
      (.constant, 1),
    ]
    let fitting = counts.filter { $0.1 == values.count && !values.isEmpty }.map(\.0)
    let stated = fitting.first { $0.rawValue == prim.interpolation(of: name) }
    return (stated ?? fitting.first).map { Primvar(interpolation: $0, values: values) }
  }

  /// The texture coordinates of this name, or else of one that exporters use.
  func uvs(named name: String?) -> Primvar? {
    for candidate in [name].compactMap({ $0 }) + Self.usualUVNames {
      if let found = primvar("primvars:" + candidate, width: 2) { return found }
    }
    return nil
  }

  /// One for each point: the mean of its corners', or none where that would round off facets.
  var normals: [Vector3] {
    guard let stored = primvar("primvars:normals", width: 3) ?? primvar("normals", width: 3) else {
      return []
    }
    let means = means(of: stored).map(\.narrowed.normalized)
    var creased = 0
    forEachCorner(of: stored) { if means[$0].dot($1.narrowed.normalized) < 0.9 { creased += 1 } }
    return creased > corners.count / 4 ? [] : means
  }

  /// Each point's mean over its corners.
  func means(of primvar: Primvar) -> [SIMD3<Double>] {
    if primvar.interpolation == .vertex { return primvar.values }
    if primvar.interpolation == .constant { return points.map { _ in primvar.values[0] } }
    var sums = [SIMD4<Double>](repeating: .zero, count: points.count)
    forEachCorner(of: primvar) { sums[$0] += SIMD4($1, 1) }
    return sums.map { $0.xyz / max($0.w, 1) }
  }

  private func forEachCorner(of primvar: Primvar, _ body: (_ point: Int, SIMD3<Double>) -> Void) {
    for (face, range) in faces.enumerated() {
      for corner in range {
        body(corners[corner], primvar.value(face: face, point: corners[corner], corner: corner))
      }
    }
  }

  private static func vectors(_ numbers: [Double], width: Int) -> [SIMD3<Double>] {
    (0..<numbers.count / width).map {
      SIMD3(numbers[width * $0], numbers[width * $0 + 1], width > 2 ? numbers[width * $0 + 2] : 0)
    }
  }
}
