import ScanloomCore

/// A node's placement, in double precision because it may hold survey coordinates.
struct GLTFTransform {
  private var x = SIMD3<Double>(1, 0, 0)
  private var y = SIMD3<Double>(0, 1, 0)
  private var z = SIMD3<Double>(0, 0, 1)
  private var translation: SIMD3<Double>

  init(translation: SIMD3<Double>) { self.translation = translation }

  init(node: JSON) throws {
    guard node["matrix"] == nil else {
      let numbers = try node.numbers("matrix", or: Array(repeating: 0, count: 16))
      let columns = (0..<4).map { SIMD3<Double>(numbers[4 * $0..<4 * $0 + 3]) }
      (x, y, z, translation) = (columns[0], columns[1], columns[2], columns[3])
      return
    }
    translation = SIMD3(try node.numbers("translation", or: [0, 0, 0]))
    let scale = try node.numbers("scale", or: [1, 1, 1])
    let quaternion = try node.numbers("rotation", or: [0, 0, 0, 1])
    let turn = Matrix3(quaternion: SIMD4(quaternion.map { Float($0) }))
    (x, y, z) = (turn.x.widened * scale[0], turn.y.widened * scale[1], turn.z.widened * scale[2])
  }

  /// Whether the transform turns triangles inside out.
  var isMirror: Bool { x.dot(y.cross(z)) < 0 }

  /// The transform that applies `inner` and then this one.
  func after(_ inner: GLTFTransform) -> GLTFTransform {
    var result = GLTFTransform(translation: point(inner.translation))
    (result.x, result.y, result.z) = (direction(inner.x), direction(inner.y), direction(inner.z))
    return result
  }

  /// The transform for normals, apart from their length.
  var forNormals: GLTFTransform {
    var result = GLTFTransform(translation: .zero)
    let sign: Double = isMirror ? -1 : 1
    (result.x, result.y, result.z) = (y.cross(z) * sign, z.cross(x) * sign, x.cross(y) * sign)
    return result
  }

  @inline(__always) func point(_ point: SIMD3<Double>) -> SIMD3<Double> {
    direction(point) + translation
  }

  @inline(__always) private func direction(_ vector: SIMD3<Double>) -> SIMD3<Double> {
    let planar: SIMD3<Double> = x * vector.x + y * vector.y
    return planar + z * vector.z
  }
}
