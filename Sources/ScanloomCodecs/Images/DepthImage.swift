import ScanloomCore

/// Files that hold one channel of depth. Values keep the units that they are stored in.
package enum DepthImage {
  /// Larger than a phone's photograph, which is the most that depth is ever enlarged to.
  package static let maxPixels = 4096 * 4096

  package static func checkSize(width: Int, height: Int) throws {
    try ImageHeader.checkSize(width: width, height: height)
    guard width * height <= maxPixels else {
      throw ScanloomError("it is \(width)x\(height), over the limit of 16 megapixels for depth")
    }
  }

  package static func decode(_ bytes: [UInt8]) throws -> Raster<Float> {
    let header = try ImageCodec.header(bytes)
    try checkSize(width: header.width, height: header.height)
    guard header.bitsPerSample == 16 else {
      throw ScanloomError(
        "it has only \(header.bitsPerSample) bits a sample: a picture of depth, not distances",
        remedy: "export depth as 16-bit PNG or as floats")
    }
    // Some sensors mark a missing reading with the largest value.
    return try ImageCodec.decodeGray16(bytes).map { $0 == .max ? 0 : Float($0) }
  }
}
