import ScanloomCore

/// A photograph's camera. It places points at spots, which run from (0, 0) at the photograph's top
/// left corner to (1, 1), so that one camera serves every size of the image.
package struct Camera: BitwiseCopyable {
  /// Photographs of anything farther away show too little to be of use.
  static let maxDepthMeters: Float = 50

  package internal(set) var cameraFromMesh: Pose
  package let focal, center: SIMD2<Float>

  /// `origin` is the mesh's.
  init(intrinsics: Intrinsics, worldFromCamera: Pose, origin: SIMD3<Double>) {
    let size = Vector2(Float(intrinsics.width), Float(intrinsics.height))
    let eye = (worldFromCamera.translation.widened - origin).narrowed
    cameraFromMesh = Pose(rotation: worldFromCamera.rotation, translation: eye).inverse
    focal = Vector2(intrinsics.fx, intrinsics.fy) / size
    center = Vector2(intrinsics.cx + 0.5, intrinsics.cy + 0.5) / size
  }

  /// The spot of a point in camera axes.
  @inline(__always)
  package func spot(of local: Vector3) -> SIMD2<Float> {
    Vector2(local.x, local.y) / local.z * focal + center
  }

  /// How far the spot moves for a metre along the surface at a node, on average over directions.
  func zoom(on node: Node) -> Float {
    let local = cameraFromMesh * node.position
    let facing = abs((cameraFromMesh.rotation * node.normal).dot(local))
    return (focal.x * focal.y * facing / (local.z * local.z * local.z)).squareRoot()
  }

  /// Whether a point in camera axes is in the picture, if nothing hides it.
  @inline(__always)
  func sees(_ local: Vector3) -> Bool {
    guard local.z > DepthLimits.minDepthMeters, local.z < Self.maxDepthMeters else { return false }
    let spot = spot(of: local)
    return spot.x > 0 && spot.x < 1 && spot.y > 0 && spot.y < 1
  }

  package var projection: Projection {
    func column(_ local: Vector3) -> SIMD4<Float> {
      SIMD4(
        local.x * focal.x + local.z * center.x, local.y * focal.y + local.z * center.y, local.z, 0)
    }
    let turn = cameraFromMesh.rotation
    return Projection(
      x: column(turn.x), y: column(turn.y), z: column(turn.z),
      shift: column(cameraFromMesh.translation))
  }
}

/// A camera as one matrix, by columns. It takes a point of the mesh to its spot times its depth,
/// and its depth.
package struct Projection: BitwiseCopyable {
  fileprivate let x, y, z, shift: SIMD4<Float>

  @inline(__always) func direction(_ step: Vector3) -> SIMD4<Float> {
    let planar: SIMD4<Float> = x * step.x + y * step.y
    return planar + z * step.z
  }

  @inline(__always) func point(_ position: Vector3) -> SIMD4<Float> { direction(position) + shift }

  /// A point's spot, and how far that moves with each of two short steps.
  @inline(__always) func spot(of position: Vector3, steps first: Vector3, _ second: Vector3)
    -> (spot: Vector2, first: Vector2, second: Vector2)
  {
    let (own, one, other) = (point(position), direction(first), direction(second))
    let inverse = 1 / own.z
    let spot: SIMD4<Float> = own * inverse
    let (along, across) = ((one - spot * one.z) * inverse, (other - spot * other.z) * inverse)
    return (spot.lowHalf, along.lowHalf, across.lowHalf)
  }
}

/// A photograph, and what has been learnt about it.
struct View {
  /// Its place among the source's frames.
  let position: Int
  var camera: Camera
  /// As `Thumbnail` gives it.
  let sharpness: Float
  let health: PhotographHealth
  /// The factors that bring its red, green and blue to the common exposure.
  var gain = Vector3.one
}
