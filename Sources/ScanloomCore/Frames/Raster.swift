/// An image of any pixel type: rows from top to bottom, with no padding.
public struct Raster<Pixel: BitwiseCopyable & Sendable>: Sendable {
  /// The size in pixels.
  public let width, height: Int
  /// The pixels, row by row. Change them freely, but keep their count.
  public var pixels: [Pixel]

  /// Wraps `width` × `height` pixels.
  @inlinable public init(width: Int, height: Int, pixels: [Pixel]) {
    precondition(width >= 0 && height >= 0 && pixels.count == width * height, "wrong pixel count")
    (self.width, self.height, self.pixels) = (width, height, pixels)
  }

  /// Makes an image of one value.
  @inlinable public init(width: Int, height: Int, repeating pixel: Pixel) {
    self.init(width: width, height: height, pixels: Array(repeating: pixel, count: width * height))
  }

  /// Makes an image by asking for each pixel.
  @inlinable public init(width: Int, height: Int, pixelAt: (_ x: Int, _ y: Int) -> Pixel) {
    let pixels = [Pixel](unsafeUninitializedCapacity: width * height) { buffer, count in
      for y in 0..<height {
        for x in 0..<width { buffer[y * width + x] = pixelAt(x, y) }
      }
      count = width * height
    }
    self.init(width: width, height: height, pixels: pixels)
  }

  /// The pixel in column `x` of row `y`.
  @inlinable public subscript(x: Int, y: Int) -> Pixel {
    get { pixels[y * width + x] }
    set { pixels[y * width + x] = newValue }
  }

  /// An image of the same size with each pixel transformed.
  @inlinable @inline(__always)
  public func map<Other>(_ transform: (Pixel) -> Other) -> Raster<Other> {
    // Unlike `Array.map`, this loop becomes vector code.
    let mapped = pixels.withUnsafeBufferPointer { source in
      [Other](count: source.count) { target in
        for index in 0..<source.count { target[index] = transform(source[index]) }
      }
    }
    return Raster<Other>(width: width, height: height, pixels: mapped)
  }
}

extension Raster: Equatable where Pixel: Equatable {}
