import ScanloomCore

/// Recolours a picture: each pixel's red, green and blue go through a matrix. Alpha is kept.
public struct ColorMatrix: ImageFilter, PixelMap {
  /// Its rows give the new red, green and blue from the old, as stored (not in linear light).
  public var matrix: Matrix3
  /// Added afterwards, with 1 standing for white.
  public var offset: Vector3

  /// Drops green.
  public static let rosy = ColorMatrix(Matrix3(rows: Vector3(1, 0, 0), .zero, Vector3(0, 0, 1)))

  /// Makes a filter from its parts.
  public init(_ matrix: Matrix3, offset: Vector3 = .zero) {
    (self.matrix, self.offset) = (matrix, offset)
  }

  /// Recolours the picture.
  public func apply(to input: PixelRows<RGBA>, pool: RasterPool?) throws -> Raster<RGBA> {
    guard [matrix.x, matrix.y, matrix.z, offset].allSatisfy(\.isFinite) else {
      throw ScanloomError(.invalidOption, "the colour matrix holds a value that is not a number")
    }
    return map(input, pool: pool)
  }

  @inline(__always) func colorWord(for pixel: UInt32) -> UInt32 {
    let red = ColorWord.channel(0, of: pixel)
    let green = ColorWord.channel(1, of: pixel)
    let blue = ColorWord.channel(2, of: pixel)
    @inline(__always) func level(_ row: Int) -> Float {
      let partial: Float = matrix.x[row] * red + matrix.y[row] * green
      return partial + (matrix.z[row] * blue + offset[row] * 255)
    }
    return ColorWord.opaque(level(0), level(1), level(2)) & (pixel | 0x00FF_FFFF)
  }
}
