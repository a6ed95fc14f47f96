import ScanloomCore
import ScanloomGPU
import ScanloomImaging

/// A frame's buffers, copied as they were, so that all conversion happens off the camera's thread.
package final class CopiedFrame: Sendable {
  private enum Color {
    case yCbCr(Raster<UInt8>, Raster<CbCr>, YCbCrEncoding)
    case bgra(Raster<BGRA>)
    case rgba(Raster<RGBA>)
  }

  /// Without its photograph, and with its depth in `units`.
  private let frame: Frame
  private let units: DepthUnits
  private let optics: Optics
  private let color: Color?
  private let pool: RasterPool?

  /// Copies enough of the photograph to develop it at the given size. A `gpu` converts it at once
  /// instead, from where it lies.
  package init(
    _ raw: RawFrame, number: Int, photograph: PhotographSize, pool: RasterPool?,
    gpu: GPUImaging? = nil
  ) throws {
    (units, optics, self.pool) = (raw.depth.units, raw.optics, pool)
    frame = Frame(
      number: number, timeSeconds: raw.timeSeconds, depthMeters: raw.depth.copy(),
      confidence: raw.confidence?.copy().map { Confidence(rawValue: $0) ?? .high },
      intrinsics: raw.optics.view, worldFromCamera: raw.worldFromCamera)
    if let gpu, case .longSideAtLeast(let side) = photograph, let lent = raw.color,
      let converted = try? lent.photograph(longSideAtLeast: side, on: gpu, pool: pool)
    {
      color = .rgba(converted)
      return
    }
    let neededRows = photograph == .depth ? 2 * raw.depth.size.height : .max
    switch photograph == .omitted ? nil : raw.color {
    case nil: color = nil
    case .bgra(let rows):
      let step = Self.rowStep(height: rows.height, needed: neededRows)
      color = .bgra(try rows.everyRow(step).copy(pool: pool))
    case .yCbCr(let image):
      let step = Self.rowStep(height: image.luma.height, needed: neededRows)
      color = .yCbCr(
        try image.luma.everyRow(step).copy(pool: pool),
        try image.chroma.everyRow(step).copy(pool: pool), image.encoding)
    }
  }

  init(_ frame: Frame, number: Int) {
    var bare = frame
    (bare.number, bare.color) = (number, nil)
    (self.frame, units, optics, pool) = (bare, .perMeter(1), .pinhole(frame.intrinsics), nil)
    color = frame.color.map(Color.rgba)
  }

  deinit {
    switch color {
    case .yCbCr(let luma, let chroma, _):
      pool?.recycle(luma)
      pool?.recycle(chroma)
    case .bgra(let image): pool?.recycle(image)
    case .rgba, nil: break
    }
  }

  /// The frame in metres, rectified and registered.
  package func developed(photograph size: PhotographSize, pool: RasterPool? = nil) throws -> Frame {
    var result = frame
    result.depthMeters = units.meters(from: frame.depthMeters)
    result.color = try photograph(size, pool: pool)
    guard case .rig(let rig) = optics else { return result }
    return try rig.register(result)
  }

  private func photograph(_ size: PhotographSize, pool: RasterPool?) throws -> Raster<RGBA>? {
    switch size == .omitted ? nil : color {
    case nil: return nil
    case .rgba(let image):
      let (width, height) = pixels(for: size, of: image)
      return try image.scaled(width: width, height: height, pool: pool)
    case .bgra(let image):
      let (width, height) = pixels(for: size, of: image)
      return try BGRAConversion(width: width, height: height).apply(to: image, pool: pool)
    case .yCbCr(let luma, let chroma, let encoding):
      let (width, height) = pixels(for: size, of: luma)
      return try luma.withRows { luma in
        try chroma.withRows { chroma in
          try YCbCrImage(luma: luma, chroma: chroma, encoding: encoding)
            .photograph(width: width, height: height, pool: pool)
        }
      }
    }
  }

  private func pixels<Pixel>(for size: PhotographSize, of image: Raster<Pixel>) -> (Int, Int) {
    let depth = frame.depthMeters
    switch size {
    case .full, .omitted: return (image.width, image.height)
    case .depth: return (min(depth.width, image.width), min(depth.height, image.height))
    case .longSideAtLeast(let side): return shrunk(image.width, image.height, toLongSide: side)
    }
  }

  /// Odd, so that the rows kept are the middles of equal bands and the view does not shift.
  private static func rowStep(height: Int, needed: Int) -> Int {
    [5, 3].first { height % (2 * $0) == 0 && height / $0 >= needed } ?? 1
  }
}

/// The size divided by the largest whole number that leaves the longer side at least `side`.
private func shrunk(_ width: Int, _ height: Int, toLongSide side: Int) -> (Int, Int) {
  let shrink = max(1, max(width, height) / max(1, side))
  return (max(1, width / shrink), max(1, height / shrink))
}

extension RawColor {
  fileprivate func photograph(longSideAtLeast side: Int, on gpu: GPUImaging, pool: RasterPool?)
    throws -> Raster<RGBA>
  {
    switch self {
    case .bgra(let rows):
      let (width, height) = shrunk(rows.width, rows.height, toLongSide: side)
      return try gpu.photograph(of: rows, width: width, height: height, pool: pool)
    case .yCbCr(let image):
      let (width, height) = shrunk(image.luma.width, image.luma.height, toLongSide: side)
      return try gpu.photograph(of: image, width: width, height: height, pool: pool)
    }
  }
}

extension PixelRows {
  /// The middle row of each band of `step` rows.
  fileprivate func everyRow(_ step: Int) throws -> PixelRows {
    let rows = height / step
    let byteCount = (rows - 1) * step * bytesPerRow + width * MemoryLayout<Pixel>.stride
    return try PixelRows(
      UnsafeRawBufferPointer(start: row(step / 2), count: byteCount), width: width, height: rows,
      bytesPerRow: step * bytesPerRow)
  }
}
