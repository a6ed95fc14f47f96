import ScanloomCore

/// A centre, and a radius in `w`.
typealias Ball = SIMD4<Float>

extension SIMD4<Float> {
  init(around bounds: Bounds) { self.init(bounds.center, bounds.size.length / 2) }
}

/// The planes around what a camera sees, in the mesh's axes.
struct Frustum {
  /// They face inwards. The spare lanes refuse nothing.
  private var normals = LaneVector.zero
  private var offsets = Lanes.zero

  init(_ camera: Camera) {
    let (before, after) = (camera.center / camera.focal, (1 - camera.center) / camera.focal)
    let pose = camera.cameraFromMesh
    func set(_ lane: Int, _ direction: Vector3) {
      normals[lane] = pose.rotation.transposed * direction.normalized
      offsets[lane] = pose.translation.dot(direction.normalized)
    }
    set(0, Vector3(0, 0, 1))
    set(1, Vector3(1, 0, before.x))
    set(2, Vector3(-1, 0, after.x))
    set(3, Vector3(0, 1, before.y))
    set(4, Vector3(0, -1, after.y))
  }

  /// Of its centre.
  @inline(__always) func depth(of ball: Ball) -> Float {
    normals[0].dot(Vector3(ball.x, ball.y, ball.z)) + offsets[0]
  }

  /// False only if all of the ball is out of the picture.
  @inline(__always) func mayHold(_ ball: Ball) -> Bool {
    !(normals.dot(Vector3(ball.x, ball.y, ball.z)) + offsets).isBelow(-ball.w).isAny
  }
}
