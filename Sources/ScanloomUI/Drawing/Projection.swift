/// A vertex or a point, as modelCorner.vert reads it.
package struct Corner: BitwiseCopyable, Sendable {
  package let x, y, z: Float
  package let color: RGBA

  init(_ position: Vector3, _ color: RGBA) {
    (x, y, z, self.color) = (position.x, position.y, position.z, color)
  }
}

/// Lays the camera's picture and the world over one another in a view, as drawing.glsl reads it.
package struct Projection: BitwiseCopyable {
  private static let nearMeters: Float = 0.05

  /// The rows of the matrix from the world to Metal's clip space.
  package let x, y, z, w: SIMD4<Float>
  /// From a place in clip space, as (x, y, 1), to a column and a row of the picture.
  package let column, row: SIMD4<Float>
  package let pictureSize: SIMD2<Int32>
  /// A point's size in pixels at a depth of one metre.
  package var pointPixels: Float = 0
  package var hatching: Float = 0

  /// The picture is turned clockwise, and fills a view of `viewSize` pixels.
  package init(
    camera: Intrinsics, worldFromCamera pose: Pose, quarterTurns: Int, viewSize: SIMD2<Float>
  ) {
    let sensor = SIMD2(Float(camera.width), Float(camera.height))
    let upright = quarterTurns & 1 == 0 ? sensor : SIMD2(sensor.y, sensor.x)
    let reach: SIMD2<Float> = upright * (viewSize / upright).max() / viewSize

    func along(_ axis: Vector3) -> SIMD4<Float> { SIMD4(axis, -axis.dot(pose.translation)) }
    let forward = along(pose.rotation.z)
    // Times depth, it runs from −1 to 1 across the picture.
    func span(_ axis: Vector3, focal: Float, center: Float, pixels: Float) -> SIMD4<Float> {
      let shift: Float = (2 * center + 1) / pixels - 1
      return along(axis) * (2 * focal / pixels) + forward * shift
    }
    var right = span(pose.rotation.x, focal: camera.fx, center: camera.cx, pixels: sensor.x)
    var down = span(pose.rotation.y, focal: camera.fy, center: camera.cy, pixels: sensor.y)
    var (across, below) = (SIMD4<Float>(1 / reach.x, 0, 0, 0), SIMD4<Float>(0, -1 / reach.y, 0, 0))
    for _ in 0..<quarterTurns & 3 {
      (right, down) = (-down, right)
      (across, below) = (below, -across)
    }
    (x, y) = (right * reach.x, down * -reach.y)
    (z, w) = (forward - SIMD4(0, 0, 0, Self.nearMeters), forward)
    let half: SIMD2<Float> = sensor / 2
    column = across * half.x + SIMD4(0, 0, half.x - 0.5, 0)
    row = below * half.y + SIMD4(0, 0, half.y - 0.5, 0)
    pictureSize = SIMD2(Int32(camera.width), Int32(camera.height))
  }
}

extension ViewfinderFrame {
  private static let swaySeconds = 5.0
  private static let swayRadians: Float = 0.3

  /// For the picture with the world over it, or for the cloud from a viewpoint that sways about it.
  package func projection(quarterTurns: Int, viewSize: SIMD2<Float>) -> Projection {
    var projection = Projection(
      camera: intrinsics.resized(width: picture.width, height: picture.height),
      worldFromCamera: cloud == nil ? worldFromCamera ?? .identity : swayingViewpoint(quarterTurns),
      quarterTurns: quarterTurns, viewSize: viewSize)
    // A depth pixel's width on the screen, at the middle depth.
    let sides = SIMD2(Float(intrinsics.width), Float(intrinsics.height))
    let upright = quarterTurns & 1 == 0 ? sides : SIMD2(sides.y, sides.x)
    projection.pointPixels = (viewSize / upright).max() * middleDepthMeters
    return projection
  }

  private func swayingViewpoint(_ quarterTurns: Int) -> Pose {
    let phase = Float((timeSeconds / Self.swaySeconds).truncatingRemainder(dividingBy: 1))
    let angle = Self.swayRadians * sin(2 * Float.pi * phase)
    let turn = Matrix3(rotationVector: Vector3(upAfterQuarterTurns: quarterTurns) * angle)
    let pivot = Vector3(0, 0, middleDepthMeters)
    return Pose(rotation: turn, translation: pivot - turn * pivot)
  }
}

extension Vector3 {
  /// The screen's up in the axes of a camera whose pictures need these turns.
  init(upAfterQuarterTurns turns: Int) {
    self = [Vector3(0, -1, 0), Vector3(-1, 0, 0), Vector3(0, 1, 0), Vector3(1, 0, 0)][turns & 3]
  }
}
