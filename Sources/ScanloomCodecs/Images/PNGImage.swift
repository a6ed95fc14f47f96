import ScanloomCore

/// A PNG's samples, unpacked: one byte each, or two with the high byte first.
struct PNGImage {
  private let layout: PNGLayout
  private var samples: [UInt8] = []
  private var palette: ArraySlice<UInt8> = []
  private var transparency: ArraySlice<UInt8> = []

  private var width: Int { layout.header.width }
  private var height: Int { layout.header.height }

  init(_ bytes: [UInt8]) throws {
    layout = try PNGLayout(file: bytes)
    var reader = ByteReader(bytes.dropFirst(PNGLayout.signature.count))
    var packed: [UInt8] = []
    packed.reserveCapacity(bytes.count)
    while !reader.rest.isEmpty {
      let chunk = try reader.take(4 + reader.big(UInt32.self))
      let checksum = try reader.big(UInt32.self)
      let name = String(decoding: chunk.prefix(4), as: UTF8.self)
      if name == "IEND" { break }
      // Pixel data has zlib's own checksum, and chunks that are not used may be wrong.
      guard !["IHDR", "PLTE", "tRNS"].contains(name) || Deflate.crc32(chunk) == checksum else {
        throw ScanloomError("the PNG's \(name) chunk is corrupt")
      }
      if name == "IDAT" { packed += chunk.dropFirst(4) }
      if name == "PLTE" { palette = chunk.dropFirst(4) }
      if name == "tRNS" { transparency = chunk.dropFirst(4) }
    }
    samples = try unpack(packed)
  }

  /// The pixels at (x, y) and at every step from there. An interlaced image has seven such grids.
  private struct Pass {
    let x, y, stepX, stepY, width, height: Int
  }

  private var passes: [Pass] {
    let adam7: [(Int, Int, Int, Int)] = [
      (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
      (0, 1, 1, 2),
    ]
    return (layout.isInterlaced ? adam7 : [(0, 0, 1, 1)]).map { (x, y, stepX, stepY) -> Pass in
      let columns: Int = (width - x + stepX - 1) / stepX
      let rows: Int = (height - y + stepY - 1) / stepY
      return Pass(x: x, y: y, stepX: stepX, stepY: stepY, width: columns, height: rows)
    }.filter { $0.width > 0 && $0.height > 0 }
  }

  private func unpack(_ packed: [UInt8]) throws -> [UInt8] {
    let passes = passes
    let sizes = passes.map { (layout.rowBytes(width: $0.width) + 1) * $0.height }
    var reader = ByteReader(
      try Deflate.unpack(packed[...], wrapper: .zlib, count: sizes.reduce(0, +))[...])
    let pixelBytes = layout.pixelBytes
    let grids = try zip(passes, sizes).map { pass, size in
      let rowBytes = layout.rowBytes(width: pass.width)
      let rows = try PNGFilter.undo(reader.take(size), rowBytes: rowBytes, pixelBytes: pixelBytes)
      return layout.header.bitsPerSample < 8 ? widened(rows, pass: pass) : rows
    }
    guard layout.isInterlaced else { return grids[0] }
    var whole = [UInt8](repeating: 0, count: width * height * pixelBytes)
    for (pass, grid) in zip(passes, grids) {
      for index in grid.indices {
        let (row, column) = (index / pixelBytes).quotientAndRemainder(dividingBy: pass.width)
        let pixel: Int = (pass.y + row * pass.stepY) * width + pass.x + column * pass.stepX
        whole[pixel * pixelBytes + index % pixelBytes] = grid[index]
      }
    }
    return whole
  }

  /// Gives each sample of 1, 2 or 4 bits a byte of its own.
  private func widened(_ rows: [UInt8], pass: Pass) -> [UInt8] {
    let bits = layout.header.bitsPerSample
    let rowBytes = layout.rowBytes(width: pass.width)
    let mask = UInt8(1 << bits - 1)
    return Raster(width: pass.width, height: pass.height) { (x: Int, y: Int) -> UInt8 in
      let (byte, bit) = (x * bits).quotientAndRemainder(dividingBy: 8)
      return rows[y * rowBytes + byte] >> UInt8(8 - bits - bit) & mask
    }.pixels
  }

  /// The colour of each value of a one-byte sample.
  private var colorByValue: [RGBA] {
    guard layout.colorType == .palette else {
      let scale = 255 / (1 << min(8, layout.header.bitsPerSample) - 1)
      return (0..<256).map { UInt8(clamping: $0 * scale) }.map { RGBA($0, $0, $0) }
    }
    let levels = palette + [UInt8](repeating: 0, count: 768)
    let alphas = transparency + [UInt8](repeating: 255, count: 256)
    return (0..<256).map { (value: Int) -> RGBA in
      let red = levels.startIndex + 3 * value
      return RGBA(levels[red], levels[red + 1], levels[red + 2], alphas[alphas.startIndex + value])
    }
  }

  var colors: Raster<RGBA> {
    let next = layout.header.bitsPerSample == 16 ? 2 : 1
    switch layout.colorType {
    case .gray, .palette:
      let table = colorByValue
      return raster { table[Int($0[0])] }
    case .grayAlpha: return raster { RGBA($0[0], $0[0], $0[0], $0[next]) }
    case .rgb: return raster { RGBA($0[0], $0[next], $0[2 &* next]) }
    case .rgba: return raster { RGBA($0[0], $0[next], $0[2 &* next], $0[3 &* next]) }
    }
  }

  /// Editors and optimisers also store grey as a palette or as three equal channels.
  func grays() throws -> Raster<UInt16> {
    guard layout.colorType == .gray || colors.pixels.allSatisfy({ $0.r == $0.g && $0.g == $0.b })
    else { throw ScanloomError(.unsupportedFormat, "it is a colour image, not a grey one") }
    if layout.header.bitsPerSample == 16 { return raster { UInt16($0[0]) << 8 | UInt16($0[1]) } }
    if layout.colorType == .gray, layout.header.bitsPerSample == 8 {
      return raster { UInt16($0[0]) }
    }
    return colors.map { UInt16($0.r) }
  }

  @inline(__always)
  private func raster<Pixel>(_ pixelAt: (UnsafePointer<UInt8>) -> Pixel) -> Raster<Pixel> {
    let (pixelBytes, pixelCount) = (layout.pixelBytes, width * height)
    let pixels = [Pixel](unsafeUninitializedCapacity: pixelCount) { output, count in
      samples.withUnsafeBufferPointer { samples in
        guard let source = samples.baseAddress, let target = output.baseAddress else { return }
        @inline(__always) func convert(step: Int) {
          for index in 0..<pixelCount { target[index] = pixelAt(source + index &* step) }
        }
        // A constant step lets the loops for depth and confidence become vector code.
        switch pixelBytes {
        case 1: convert(step: 1)
        case 2: convert(step: 2)
        default: convert(step: pixelBytes)
        }
      }
      count = pixelCount
    }
    return Raster(width: width, height: height, pixels: pixels)
  }
}
