import ScanloomCore
import ScanloomSurface

extension Matrix3 {
  /// The least rotation that takes one unit vector to another.
  init(turning start: Vector3, to end: Vector3) {
    let normal = start.cross(end)
    // Between opposites, any axis across them will do.
    let axis = normal.length > 1e-4 ? normal.normalized : end.tangents.0
    self.init(rotationVector: axis * atan2(normal.length, start.dot(end)))
  }

  /// The product in double precision, for survey coordinates.
  func turning(_ vector: SIMD3<Double>) -> SIMD3<Double> {
    let planar: SIMD3<Double> = x.widened * vector.x + y.widened * vector.y
    return planar + z.widened * vector.z
  }

  /// The 4×4 matrix of this turn followed by a shift, row by row.
  package func rowMajor(with translation: SIMD3<Double>) -> [Double] {
    let columns = [x.widened, y.widened, z.widened, translation]
    let rows: [Double] = (0..<3).flatMap { row in columns.map { $0[row] } }
    return rows + [0, 0, 0, 1]
  }
}
