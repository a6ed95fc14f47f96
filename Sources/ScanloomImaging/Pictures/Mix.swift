import ScanloomCore

/// Blends a second picture, such as coloured depth, over the photograph that it is applied to.
public struct Mix: ImageFilter {
  /// The same view at any size. It is scaled bilinearly to the photograph's.
  public var overlay: Raster<RGBA>
  /// The overlay's share: 0 gives the photograph and 1 the overlay.
  public var factor: Float

  /// Blends `overlay` in by `factor`.
  public init(overlay: Raster<RGBA>, factor: Float = 0.5) {
    (self.overlay, self.factor) = (overlay, factor)
  }

  /// Blends the overlay over a photograph.
  public func apply(to input: PixelRows<RGBA>, pool: RasterPool?) throws -> Raster<RGBA> {
    guard factor >= 0, factor <= 1 else {
      throw ScanloomError(
        .invalidOption, "the mix factor is \(factor)", remedy: "give one from 0 to 1")
    }
    let (width, height, weight) = (input.width, input.height, UInt16(factor * 256 + 0.5))
    return try overlay.withRows { overlay in
      let scaler = BilinearRows(overlay, width: width, height: height)
      return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
        func blend(_ y: Int, with row: UnsafeRawPointer) {
          blendBytes(input.row(y), row, to: pixels + y * width, count: 4 * width) { _ in weight }
        }
        if (overlay.width, overlay.height) == (width, height) {
          for y in rows { blend(y, with: overlay.row(y)) }
        } else {
          withScratch(width, of: RGBA.self) { row in
            scaler.write(rows, to: { _ in row }, finish: { blend($0, with: row) })
          }
        }
      }
    }
  }
}
