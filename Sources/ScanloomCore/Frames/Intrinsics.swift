/// A pinhole camera for an image of a given size. Pixel centres lie on integers.
public struct Intrinsics: Sendable, Equatable {
  /// Focal lengths and principal point, in pixels.
  public var fx, fy, cx, cy: Float
  /// The size in pixels of the image that the other numbers refer to.
  public var width, height: Int

  /// Makes a camera for an image of `width` × `height` pixels.
  public init(fx: Float, fy: Float, cx: Float, cy: Float, width: Int, height: Int) {
    (self.fx, self.fy, self.cx, self.cy) = (fx, fy, cx, cy)
    (self.width, self.height) = (width, height)
  }

  /// The same camera for the same view at another size.
  public func resized(width newWidth: Int, height newHeight: Int) -> Intrinsics {
    let scaleX = Float(newWidth) / Float(width)
    let scaleY = Float(newHeight) / Float(height)
    return Intrinsics(
      fx: fx * scaleX, fy: fy * scaleY, cx: (cx + 0.5) * scaleX - 0.5,
      cy: (cy + 0.5) * scaleY - 0.5, width: newWidth, height: newHeight)
  }

  /// The point in camera axes that pixel (`x`, `y`) sees at a depth measured along z.
  @inlinable @inline(__always)
  public func unproject(x: Float, y: Float, depthMeters: Float) -> Vector3 {
    Vector3((x - cx) / fx * depthMeters, (y - cy) / fy * depthMeters, depthMeters)
  }

  /// The pixel that sees a point in camera axes. Meaningful only for `point.z > 0`.
  @inlinable @inline(__always)
  public func project(_ point: Vector3) -> SIMD2<Float> {
    SIMD2(point.x / point.z * fx + cx, point.y / point.z * fy + cy)
  }

  /// Whether this could be a real camera: it sees under about 160°, near its own axis.
  package var isUsable: Bool {
    let (columns, rows) = (Float(width), Float(height))
    return width > 0 && height > 0 && fx.isFinite && fy.isFinite
      && fx > columns / 12 && fy > rows / 12
      && abs(cx - columns / 2) < 2 * columns && abs(cy - rows / 2) < 2 * rows
  }
}
