import ScanloomCore

/// How a PNG's samples are laid out: the content of its IHDR chunk.
struct PNGLayout {
  enum ColorType: Int {
    case gray = 0
    case rgb = 2
    case palette = 3
    case grayAlpha = 4
    case rgba = 6

    var channelCount: Int {
      switch self {
      case .gray, .palette: 1
      case .grayAlpha: 2
      case .rgb: 3
      case .rgba: 4
      }
    }

    var bitDepths: [Int] {
      switch self {
      case .gray: [1, 2, 4, 8, 16]
      case .palette: [1, 2, 4, 8]
      case .rgb, .grayAlpha, .rgba: [8, 16]
      }
    }
  }

  static let signature: [UInt8] = [0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A]

  var header: ImageHeader
  var colorType: ColorType
  var isInterlaced = false

  /// Bytes in a pixel, or 1 where a pixel is smaller than that.
  var pixelBytes: Int { colorType.channelCount * max(1, header.bitsPerSample / 8) }

  func rowBytes(width: Int) -> Int {
    (width * colorType.channelCount * header.bitsPerSample + 7) / 8
  }
}

extension PNGLayout {
  init(file bytes: [UInt8]) throws {
    var reader = ByteReader(bytes.dropFirst(Self.signature.count + 4))
    guard try reader.take(4).elementsEqual("IHDR".utf8) else {
      throw ScanloomError("the PNG does not start with a standard header")
    }
    let (width, height) = (try reader.big(UInt32.self), try reader.big(UInt32.self))
    try ImageHeader.checkSize(width: width, height: height)
    let fields = try reader.take(5).map(Int.init)
    guard let colorType = ColorType(rawValue: fields[1]), colorType.bitDepths.contains(fields[0]),
      fields[2] == 0, fields[3] == 0, fields[4] <= 1
    else { throw ScanloomError("the PNG's header is corrupt") }
    self.init(
      header: ImageHeader(width: width, height: height, bitsPerSample: fields[0]),
      colorType: colorType, isInterlaced: fields[4] == 1)
  }
}

/// PNG's row filters, which store each byte as its difference from a prediction.
enum PNGFilter {
  static let paethType: UInt8 = 4

  /// Whichever neighbour is nearest to `left + above - corner`, without branches.
  @inline(__always)
  static func paeth(left: UInt8, above: UInt8, corner: UInt8) -> UInt8 {
    let (lesser, greater) = (Int16(min(left, above)), Int16(max(left, above)))
    let threshold = 3 &* Int16(corner) &- (lesser &+ greater)
    let notGreater = greater <= threshold ? lesser : Int16(corner)
    return UInt8(truncatingIfNeeded: threshold <= lesser ? greater : notGreater)
  }

  /// Turns rows that each start with a filter type into plain rows with nothing between them.
  static func undo(_ filtered: ArraySlice<UInt8>, rowBytes: Int, pixelBytes: Int) throws -> [UInt8]
  {
    let rowCount = filtered.count / (rowBytes + 1)
    let blank = [UInt8](repeating: 0, count: rowBytes)
    return try [UInt8](unsafeUninitializedCapacity: rowCount * rowBytes) { output, count in
      try filtered.withUnsafeBufferPointer { input in
        try blank.withUnsafeBufferPointer { blank in
          guard var source = input.baseAddress, var row = output.baseAddress,
            var above = blank.baseAddress
          else { return }
          for _ in 0..<rowCount {
            guard source[0] <= paethType else { throw ScanloomError("the PNG's rows are corrupt") }
            undoRow(source[0], source + 1, above, row, count: rowBytes, step: pixelBytes)
            (source, above, row) = (source + rowBytes + 1, UnsafePointer(row), row + rowBytes)
          }
        }
      }
      count = rowCount * rowBytes
    }
  }

  private static func undoRow(
    _ type: UInt8, _ source: UnsafePointer<UInt8>, _ above: UnsafePointer<UInt8>,
    _ row: UnsafeMutablePointer<UInt8>, count: Int, step: Int
  ) {
    // A channel at a time, so that the left neighbour stays in a register.
    @inline(__always) func add(_ predict: (UInt8, UInt8, UInt8) -> UInt8) {
      for channel in 0..<step {
        var (left, corner, index): (UInt8, UInt8, Int) = (0, 0, channel)
        while index < count {
          let up = above[index]
          left = source[index] &+ predict(left, up, corner)
          row[index] = left
          corner = up
          index &+= step
        }
      }
    }
    switch type {
    case 0: row.update(from: source, count: count)
    case 1: add { left, _, _ in left }
    case 2: for index in 0..<count { row[index] = source[index] &+ above[index] }
    case 3: add { left, up, _ in UInt8(truncatingIfNeeded: (UInt16(left) &+ UInt16(up)) >> 1) }
    case _ where (2...4).contains(step) && count >= 4:
      undoPaeth(source, above, row, count: count, step: step)
    default: add { paeth(left: $0, above: $1, corner: $2) }
    }
  }

  /// Paeth's chain is long, so up to four channels share it, each in a lane. The spare lanes write
  /// bytes that the next pixel replaces.
  private static func undoPaeth(
    _ source: UnsafePointer<UInt8>, _ above: UnsafePointer<UInt8>,
    _ row: UnsafeMutablePointer<UInt8>, count: Int, step: Int
  ) {
    typealias Pixel = SIMD4<Int32>
    @inline(__always) func pixel(at bytes: UnsafeRawPointer) -> Pixel {
      Pixel(truncatingIfNeeded: bytes.loadUnaligned(as: SIMD4<UInt8>.self))
    }
    var (left, corner, start) = (Pixel.zero, Pixel.zero, 0)
    while start &+ 4 <= count {
      let up = pixel(at: above + start)
      let (lesser, greater) = (pointwiseMin(left, up), pointwiseMax(left, up))
      let threshold: Pixel = (corner &* 3 &- up) &- left
      let guess = corner.replacing(with: lesser, where: greater .<= threshold)
        .replacing(with: greater, where: threshold .<= lesser)
      (left, corner) = ((pixel(at: source + start) &+ guess) & 255, up)
      UnsafeMutableRawPointer(row + start)
        .storeBytes(of: SIMD4<UInt8>(truncatingIfNeeded: left), as: SIMD4<UInt8>.self)
      start &+= step
    }
    for index in start..<count {
      let guess = paeth(left: row[index - step], above: above[index], corner: above[index - step])
      row[index] = source[index] &+ guess
    }
  }
}
