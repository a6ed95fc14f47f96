import ScanloomCodecs
import ScanloomCore

/// The zip archive that USDZ is: nothing compressed, and each file's data on a 64-byte boundary.
enum USDZPackage {
  private static let alignment = 64
  private static let localHeaderBytes = 30
  /// The number that USD's own tools give to the extra field that pads a header.
  private static let paddingField: UInt16 = 0x1986

  /// The first file is the root layer.
  static func write(_ files: [(name: String, bytes: [UInt8])], to output: OutputFile) throws {
    guard files.count < UInt16.max, files.reduce(0, { $0 + $1.bytes.count + 256 }) < UInt32.max
    else {
      throw ScanloomError(
        .unsupportedFormat, "the model exceeds USDZ's limit of 4 GB", remedy: "simplify it")
    }
    var directory: [UInt8] = []
    var offset = 0
    for (name, bytes) in files {
      let padding = -(offset + localHeaderBytes + name.utf8.count + 4) & (alignment - 1)
      var description: [UInt8] = []
      // Version 2.0, no flags, stored, and a fixed date: 1 January 1980.
      description.put(UInt16(20), 0, 0, 0, 0x21)
      description.put(Deflate.crc32(bytes[...]), UInt32(bytes.count), UInt32(bytes.count))
      description.put(UInt16(name.utf8.count), UInt16(padding + 4))
      var nameAndPadding = Array(name.utf8)
      nameAndPadding.put(paddingField, UInt16(padding))
      nameAndPadding += repeatElement(0, count: padding)

      let header = [0x50, 0x4B, 3, 4] + description + nameAndPadding
      try output.append(header)
      try output.append(bytes)
      directory += [0x50, 0x4B, 1, 2, 20, 0] + description + [UInt8](repeating: 0, count: 10)
      directory.put(UInt32(offset))
      directory += nameAndPadding
      offset += header.count + bytes.count
    }
    var end: [UInt8] = [0x50, 0x4B, 5, 6]
    end.put(UInt16(0), 0, UInt16(files.count), UInt16(files.count))
    end.put(UInt32(directory.count), UInt32(offset))
    end.put(UInt16(0))
    try output.append(directory + end)
  }
}
