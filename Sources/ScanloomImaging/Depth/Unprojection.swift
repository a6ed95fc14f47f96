import ScanloomCore

/// Turns each depth pixel into the point that it sees. A pixel with no reading gives NaNs.
public struct Unprojection: ImageFilter {
  /// The camera, for any size of the same view.
  public var intrinsics: Intrinsics
  /// Where the camera was. The identity leaves the points in camera axes.
  public var worldFromCamera: Pose

  /// Unprojects through this camera.
  public init(intrinsics: Intrinsics, worldFromCamera: Pose = .identity) {
    (self.intrinsics, self.worldFromCamera) = (intrinsics, worldFromCamera)
  }

  /// Unprojects depth in metres.
  public func apply(to input: PixelRows<Float>, pool: RasterPool?) throws -> Raster<Vector3> {
    let (rays, origin, width) = (try rays(for: input), worldFromCamera.translation, input.width)
    return Raster.filledInBands(width: width, height: input.height, pool: pool) { rows, points in
      for y in rows {
        let (row, firstRay) = (input.row(y), rays.y * Float(y) + rays.z)
        for x in 0..<width {
          let meters = reading(row.element(x))
          let ray: Vector3 = rays.x * Float(x) + firstRay
          points[y &* width &+ x] = ray * choose(meters > 0, meters, else: .nan) + origin
        }
      }
    }
  }

  /// Checks the camera, and gives the matrix that takes (x, y, 1) to a pixel's ray in the world.
  package func rays(for depth: PixelRows<Float>) throws -> Matrix3 {
    guard intrinsics.isUsable, worldFromCamera.isUsable else {
      throw ScanloomError("the intrinsics or the pose do not describe a real camera")
    }
    let camera = intrinsics.resized(width: depth.width, height: depth.height)
    let corner = camera.unproject(x: 0, y: 0, depthMeters: 1)
    return worldFromCamera.rotation
      * Matrix3(columns: Vector3(1 / camera.fx, 0, 0), Vector3(0, 1 / camera.fy, 0), corner)
  }
}
