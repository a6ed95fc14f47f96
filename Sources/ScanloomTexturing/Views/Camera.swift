import ScanloomCore

/// A photograph's camera. It places points at spots, which run from (0, 0) at the photograph's top
/// left corner to (1, 1), so that one camera serves every size of the image.
struct Camera {
  /// Photographs of anything farther away show too little to be of use.
  private static let maxDepthMeters: Float = 50

  var cameraFromMesh: Pose
  let focal, center: Vector2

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
  func spot(of local: Vector3) -> Vector2 { Vector2(local.x, local.y) / local.z * focal + center }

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

  /// False only if all of the box is out of the picture.
  func maySee(_ bounds: Bounds) -> Bool {
    let local = cameraFromMesh * bounds.center
    let radius = bounds.size.length / 2
    func isBeyond(_ offset: Float, slope: Float) -> Bool {
      offset - slope * local.z > radius * (1 + slope * slope).squareRoot()
    }
    let (before, after) = (center / focal, (1 - center) / focal)
    return local.z > -radius && !isBeyond(local.x, slope: after.x)
      && !isBeyond(-local.x, slope: before.x) && !isBeyond(local.y, slope: after.y)
      && !isBeyond(-local.y, slope: before.y)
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
  /// How far things in the photograph lie from where `camera` puts them.
  var warp = Warp()
}
