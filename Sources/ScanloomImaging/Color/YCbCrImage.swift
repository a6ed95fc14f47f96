import ScanloomCore

/// A pixel of a bi-planar image's second plane.
@frozen public struct CbCr: Sendable, Hashable, BitwiseCopyable {
  /// The blue and red differences, centred on 128, in their order in memory.
  public var cb, cr: UInt8

  /// Makes a pixel from its channels.
  public init(cb: UInt8, cr: UInt8) { (self.cb, self.cr) = (cb, cr) }
}

/// A borrowed bi-planar 4:2:0 camera image (`420f`, `420v` or NV12).
public struct YCbCrImage {
  /// The first plane, at the image's size.
  public let luma: PixelRows<UInt8>
  /// The second plane: one pair for each two by two pixels.
  public let chroma: PixelRows<CbCr>
  /// How the planes stand for colours.
  public let encoding: YCbCrEncoding

  /// Joins two planes, after checking that their sizes belong together.
  public init(luma: PixelRows<UInt8>, chroma: PixelRows<CbCr>, encoding: YCbCrEncoding) throws {
    let (width, height) = ((luma.width + 1) / 2, (luma.height + 1) / 2)
    guard chroma.width == width, chroma.height == height else {
      throw ScanloomError(
        "the chroma plane is \(chroma.width)x\(chroma.height), but 4:2:0 luma of "
          + "\(luma.width)x\(luma.height) needs \(width)x\(height)")
    }
    (self.luma, self.chroma, self.encoding) = (luma, chroma, encoding)
  }

  /// The photograph at full size.
  public func photograph(pool: RasterPool? = nil) -> Raster<RGBA> {
    let factors = YCbCrFactors(encoding)
    let width = luma.width
    return Raster.filledInBands(width: width, height: luma.height, pool: pool) { rows, pixels in
      for y in rows {
        Self.convertRow(luma.row(y), chroma.row(y / 2), factors, to: pixels + y * width, width)
      }
    }
  }

  /// The photograph at another size, each pixel being the mean of the area that it covers.
  /// No full-size image is made on the way.
  public func photograph(width: Int, height: Int, pool: RasterPool? = nil) throws -> Raster<RGBA> {
    if (width, height) == (luma.width, luma.height) { return photograph(pool: pool) }
    try ImageSize.check(width: width, height: height)
    let factors = YCbCrFactors(encoding)
    let lumaMean = AreaMean(luma, width: width, height: height)
    let chromaMean = AreaMean(
      chroma, extent: SIMD2(Double(luma.width), Double(luma.height)) / 2, width: width,
      height: height)
    return Raster.filledInBands(width: width, height: height, pool: pool) { rows, pixels in
      lumaMean.withRowBuffer { lumaRow in
        chromaMean.withRowBuffer { chromaRow in
          for y in rows {
            let (lumas, chromas) = (lumaMean.row(y, in: lumaRow), chromaMean.row(y, in: chromaRow))
            Self.convertMeans(lumas, chromas, factors, to: pixels + y * width, width)
          }
        }
      }
    }
  }

  @inline(never)
  private static func convertMeans(
    _ lumas: UnsafePointer<Float>, _ chromas: UnsafePointer<Float>, _ factors: YCbCrFactors,
    to target: UnsafeMutableRawPointer, _ width: Int
  ) {
    for x in 0..<width {
      let (cb, cr) = (level(chromas[2 &* x]), level(chromas[2 &* x &+ 1]))
      target.setWord(x, to: factors.colorWord(y: level(lumas[x]), cb: cb, cr: cr))
    }
  }

  @inline(__always) private static func level(_ mean: Float) -> Int32 {
    Int32(truncatingIfNeeded: ColorWord.level(mean))
  }

  @inline(never)
  private static func convertRow(
    _ luma: UnsafeRawPointer, _ chroma: UnsafeRawPointer, _ factors: YCbCrFactors,
    to target: UnsafeMutableRawPointer, _ width: Int
  ) {
    for pair in 0..<width / 2 {
      let lumas = Int32(luma.element(pair, as: UInt16.self))
      let chromas = Int32(chroma.element(pair, as: UInt16.self))
      let (cb, cr) = (chromas & 0xFF, chromas >> 8)
      target.setWord(2 &* pair, to: factors.colorWord(y: lumas & 0xFF, cb: cb, cr: cr))
      target.setWord(2 &* pair &+ 1, to: factors.colorWord(y: lumas >> 8, cb: cb, cr: cr))
    }
    guard width % 2 == 1 else { return }
    let (y, last): (UInt8, CbCr) = (luma.element(width - 1), chroma.element(width / 2))
    target.setWord(
      width - 1, to: factors.colorWord(y: Int32(y), cb: Int32(last.cb), cr: Int32(last.cr)))
  }
}
