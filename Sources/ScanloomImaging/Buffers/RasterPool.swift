import ScanloomCore

/// Keeps the memory of images that are no longer needed, for filters to write their results into.
///
/// Fresh memory for a full-size photograph costs more than most filters do. Any thread may use a
/// pool. Recycling an image that is still held elsewhere is safe: it is copied before it is reused.
public final class RasterPool: Sendable {
  private final class Spare<Pixel> {
    var pixels: [Pixel]

    init(_ pixels: [Pixel]) { self.pixels = pixels }
  }

  private let capacity: Int
  private let spares = Locked<[AnyObject]>([])

  /// Makes a pool that keeps at most `capacity` images, and drops the oldest beyond that.
  public init(capacity: Int = 8) { self.capacity = max(0, capacity) }

  /// Hands an image's memory to the next filter that needs as many pixels of its type.
  public func recycle<Pixel>(_ image: consuming Raster<Pixel>) {
    let spare = Spare(image.pixels)
    spares.withLock { spares in
      spares.append(spare)
      if spares.count > capacity { spares.removeFirst() }
    }
  }

  fileprivate func take<Pixel>(count: Int) -> [Pixel]? {
    spares.withLock { spares in
      let index = spares.lastIndex { ($0 as? Spare<Pixel>)?.pixels.count == count }
      guard let index, let spare = spares.remove(at: index) as? Spare<Pixel> else { return nil }
      defer { spare.pixels = [] }
      return spare.pixels
    }
  }
}

extension Raster {
  /// An image of at least one pixel, all of whose pixels `fill` must write.
  package static func filled(
    width: Int, height: Int, pool: RasterPool?, _ fill: (UnsafeMutablePointer<Pixel>) throws -> Void
  ) rethrows -> Raster {
    let count = width * height
    var pixels: [Pixel] =
      pool?.take(count: count) ?? Array(unsafeUninitializedCapacity: count) { $1 = count }
    try pixels.withUnsafeMutableBufferPointer { if let start = $0.baseAddress { try fill(start) } }
    return Raster(width: width, height: height, pixels: pixels)
  }

  /// An image written in parallel: `fill` gets some rows, and the start of the whole image.
  static func filledInBands(
    width: Int, height: Int, pool: RasterPool?,
    _ fill: (_ rows: Range<Int>, _ pixels: UnsafeMutablePointer<Pixel>) -> Void
  ) -> Raster {
    filled(width: width, height: height, pool: pool) { pixels in
      Parallel.forEachRange(height, size: rowsPerBand) { fill($0, pixels) }
    }
  }
}

/// Enough rows that setting a band up costs little, and few enough to share between cores.
let rowsPerBand = 48
