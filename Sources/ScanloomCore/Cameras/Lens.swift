/// How a lens bends straight lines, in OpenCV's terms. The default bends nothing.
public struct LensDistortion: Sendable, Equatable {
  /// The terms in r², r⁴, r⁶ and r⁸; for a fisheye, in the same powers of the angle.
  public var radial: SIMD4<Float>
  /// The terms in r², r⁴ and r⁶ of the rational model's divisor.
  public var radialDivisor: SIMD3<Float>
  /// p1 and p2.
  public var tangential: SIMD2<Float>
  /// Whether distance from the centre follows the ray's angle rather than its tangent.
  public var isFisheye: Bool
  /// Stands in for all the terms, where a lens was measured rather than fitted.
  package var table: RadialTable?

  /// Makes a distortion from its terms.
  public init(
    radial: SIMD4<Float> = .zero, radialDivisor: SIMD3<Float> = .zero,
    tangential: SIMD2<Float> = .zero, isFisheye: Bool = false
  ) {
    (self.radial, self.radialDivisor) = (radial, radialDivisor)
    (self.tangential, self.isFisheye) = (tangential, isFisheye)
  }

  /// From OpenCV's list k1, k2, p1, p2, k3, k4, k5, k6, which may stop early.
  public init(openCV terms: [Float]) {
    let all = terms + [Float](repeating: 0, count: 8)
    self.init(
      radial: SIMD4(all[0], all[1], all[4], 0), radialDivisor: SIMD3(all[5], all[6], all[7]),
      tangential: SIMD2(all[2], all[3]))
  }

  /// Where the lens shows the point (x, y, 1).
  @inline(__always)
  func distorted(_ point: SIMD2<Float>) -> SIMD2<Float> {
    if let table { return table.distorted(point) }
    var (x, y) = (point.x, point.y)
    if isFisheye, case let radius = (x * x + y * y).squareRoot(), radius > 0 {
      (x, y) = (x * atan(radius) / radius, y * atan(radius) / radius)
    }
    let r2: Float = x * x + y * y
    let upper: Float = radial.z + r2 * radial.w
    let gain: Float = 1 + r2 * (radial.x + r2 * (radial.y + r2 * upper))
    let lower: Float = radialDivisor.y + r2 * radialDivisor.z
    let scale: Float = gain / (1 + r2 * (radialDivisor.x + r2 * lower))
    let cross: Float = 2 * x * y
    let shiftX: Float = tangential.x * cross + tangential.y * (r2 + 2 * x * x)
    let shiftY: Float = tangential.y * cross + tangential.x * (r2 + 2 * y * y)
    return SIMD2(x * scale + shiftX, y * scale + shiftY)
  }

  /// The inverse, or nil where there is none: fitted terms often fold over in the corners.
  func undistorted(_ seen: SIMD2<Float>) -> SIMD2<Float>? {
    var point = seen
    for _ in 0..<60 {
      let miss = seen - distorted(point)
      if (miss * miss).sum() < 1e-10 { return point }
      point += miss
    }
    return nil
  }
}

/// A real camera: a pinhole behind a distorting lens.
public struct Lens: Sendable, Equatable {
  /// The pinhole.
  public var intrinsics: Intrinsics
  /// The lens.
  public var distortion: LensDistortion

  /// Makes a camera from its parts.
  public init(_ intrinsics: Intrinsics, distortion: LensDistortion = .init()) {
    (self.intrinsics, self.distortion) = (intrinsics, distortion)
  }

  /// The point at a depth of one metre that a pixel sees, if the lens's terms give one.
  public func ray(x: Float, y: Float) -> Vector3? {
    let seen = intrinsics.unproject(x: x, y: y, depthMeters: 1)
    return distortion.undistorted(SIMD2(seen.x, seen.y)).map { Vector3($0.x, $0.y, 1) }
  }

  /// What `image`, taken through this lens, would be for the pinhole `view` at the same place.
  /// `sample` gets a position in `image`, which may lie outside it.
  @inline(__always)
  func resampled<Pixel>(
    _ image: Raster<Pixel>, for view: Intrinsics, sample: (_ x: Float, _ y: Float) -> Pixel
  ) -> Raster<Pixel> {
    let camera = intrinsics.resized(width: image.width, height: image.height)
    let bends = distortion != LensDistortion()
    let columns = (0..<view.width).map { (Float($0) - view.cx) / view.fx }
    return Raster(width: view.width, height: view.height) { x, y in
      var point = SIMD2(columns[x], (Float(y) - view.cy) / view.fy)
      if bends { point = distortion.distorted(point) }
      return sample(point.x * camera.fx + camera.cx, point.y * camera.fy + camera.cy)
    }
  }

  /// Takes the nearest pixel, as depth must not be blended across edges.
  func nearest<Pixel>(_ image: Raster<Pixel>, for view: Intrinsics, outside: Pixel) -> Raster<Pixel>
  {
    let (width, height) = (Float(image.width), Float(image.height))
    return resampled(image, for: view) { x, y in
      let (column, row) = (x + 0.5, y + 0.5)
      guard column >= 0, column < width, row >= 0, row < height else { return outside }
      return image[Int(column), Int(row)]
    }
  }

  /// Bilinear. Where the view reaches beyond the photograph, its border repeats.
  func blended(_ photograph: Raster<RGBA>, for view: Intrinsics) -> Raster<RGBA> {
    let (lastX, lastY) = (photograph.width - 1, photograph.height - 1)
    return resampled(photograph, for: view) { x, y in
      let (column, row) = (x.clamped(to: 0...Float(lastX)), y.clamped(to: 0...Float(lastY)))
      let (left, top) = (Int(column), Int(row))
      func level(inRow y: Int) -> SIMD3<Float> {
        let first = photograph[left, y].levels
        return first + (photograph[min(left + 1, lastX), y].levels - first) * (column - Float(left))
      }
      let (upper, lower) = (level(inRow: top), level(inRow: min(top + 1, lastY)))
      return RGBA(levels: upper + (lower - upper) * (row - Float(top)))
    }
  }
}
