import ScanloomCore

/// Files that hold one channel of depth. Values keep the units that they are stored in.
package enum DepthImage {
  /// Larger than a phone's photograph, which is the most that depth is ever enlarged to.
  package static let maxPixels = 4096 * 4096
  /// The endings of such files' names.
  package static let suffixes = ["png", "exr", "npy", "tif", "tiff", "pfm", "pgm"]

  package static func checkSize(width: Int, height: Int) throws {
    try ImageHeader.checkSize(width: width, height: height)
    guard width * height <= maxPixels else {
      throw ScanloomError("it is \(width)x\(height), over the limit of 16 megapixels for depth")
    }
  }

  /// Reads 16-bit PNG and PGM, OpenEXR, NumPy, TIFF and PFM, told apart by their content.
  package static func decode(_ bytes: [UInt8]) throws -> Raster<Float> {
    if bytes.starts(with: EXR.signature) { return try EXR.decode(bytes) }
    if bytes.starts(with: NumPy.signature) { return try NumPy.decode(bytes) }
    if TIFF.signatures.contains(where: bytes.starts) { return try TIFF.decode(bytes) }
    if Netpbm.signatures.contains(where: bytes.starts) { return try Netpbm.decode(bytes) }
    guard bytes.isEmpty || [PNGLayout.signature, JPEG.signature].contains(where: bytes.starts)
    else {
      throw ScanloomError(.unsupportedFormat, "it is not a PNG, EXR, NumPy, TIFF, PFM or PGM image")
    }
    let header = try ImageCodec.header(bytes)
    try checkSize(width: header.width, height: header.height)
    guard header.bitsPerSample == 16 else { throw tooCoarse(bits: header.bitsPerSample) }
    return try ImageCodec.decodeGray16(bytes).map(SampleType.reading)
  }

  static func tooCoarse(bits: Int) -> ScanloomError {
    ScanloomError(
      .unsupportedFormat,
      "it has only \(bits) bits a sample, so it is a picture of depth and not distances",
      remedy: "export depth as 16-bit PNG or as floats")
  }
}

/// How one value of a headerless image is stored.
package enum SampleType: Sendable {
  case uint8, uint16, uint32, half, float, double

  package var byteCount: Int {
    switch self {
    case .uint8: 1
    case .uint16, .half: 2
    case .uint32, .float: 4
    case .double: 8
    }
  }

  /// Some sensors mark a missing reading with the largest value.
  @inline(__always) static func reading(_ value: UInt16) -> Float {
    value == .max ? 0 : Float(value)
  }

  /// Throws unless `bytes` are exactly such an image.
  package func image(_ bytes: ArraySlice<UInt8>, width: Int, height: Int, isBigEndian: Bool = false)
    throws -> Raster<Float>
  {
    try DepthImage.checkSize(width: width, height: height)
    guard bytes.count == width * height * byteCount else {
      throw ScanloomError(
        "it has \(bytes.count) bytes where \(width)x\(height) pixels take \(width * height * byteCount)"
      )
    }
    return Raster(width: width, height: height, pixels: values(bytes, isBigEndian: isBigEndian))
  }

  func values(_ bytes: ArraySlice<UInt8>, isBigEndian: Bool = false) -> [Float] {
    @inline(__always) func convert<Word: FixedWidthInteger>(_ value: (Word) -> Float) -> [Float] {
      bytes.withUnsafeBytes { bytes in
        (0..<bytes.count / MemoryLayout<Word>.size).map {
          let word = bytes.loadUnaligned(
            fromByteOffset: $0 &* MemoryLayout<Word>.size, as: Word.self)
          return value(isBigEndian ? word.byteSwapped : word)
        }
      }
    }
    switch self {
    case .uint8: return bytes.map { Float($0) }
    case .uint16: return convert(Self.reading)
    case .uint32: return convert { (word: UInt32) in Float(word) }
    case .half: return convert { Float(halfBits: $0) }
    case .float: return convert { Float(bitPattern: $0) }
    case .double: return convert { Float(Double(bitPattern: $0)) }
    }
  }
}
