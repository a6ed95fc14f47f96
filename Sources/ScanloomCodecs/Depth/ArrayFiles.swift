import ScanloomCore

/// NumPy's `.npy`: a Python dictionary, then the array as it lay in memory.
package enum NumPy {
  package static let signature: [UInt8] = [0x93] + "NUMPY".utf8

  private static let types: [Substring: SampleType] = [
    "u1": .uint8, "u2": .uint16, "u4": .uint32, "i4": .uint32, "f2": .half, "f4": .float,
    "f8": .double,
  ]

  package static func decode(_ bytes: [UInt8]) throws -> Raster<Float> {
    var reader = ByteReader(bytes.dropFirst(signature.count))
    let isFirstVersion = try reader.take(2).first == 1
    let length = isFirstVersion ? try reader.little(UInt16.self) : try reader.little(UInt32.self)
    let words = String(decoding: try reader.take(length).prefix(4096), as: UTF8.self)
      .split { " \n'\"{}():,".contains($0) }
    func values(after key: Substring) -> ArraySlice<Substring> {
      words.drop { $0 != key }.dropFirst()
    }
    let code = values(after: "descr").first ?? "unknown"
    guard let type = types[code.dropFirst()] else {
      throw ScanloomError(
        .unsupportedFormat, "its NumPy type is \(code.prefix(20)), not floats or unsigned integers")
    }
    var shape = values(after: "shape").prefix { Int($0) != nil }.compactMap { Int($0) }
    while shape.count > 2, let single = shape.firstIndex(of: 1) { shape.remove(at: single) }
    guard shape.count == 2 else {
      throw ScanloomError(.unsupportedFormat, "its NumPy array is not one 2D image")
    }
    let isByColumns = values(after: "fortran_order").first == "True"
    let stored = try type.image(
      reader.rest, width: shape[isByColumns ? 0 : 1], height: shape[isByColumns ? 1 : 0],
      isBigEndian: code.first == ">")
    return isByColumns ? Raster(width: shape[1], height: shape[0]) { stored[$1, $0] } : stored
  }
}

/// Binary PGM and its floating-point relative, PFM.
enum Netpbm {
  static let signatures = [Array("P5".utf8), Array("Pf".utf8)]

  static func decode(_ bytes: [UInt8]) throws -> Raster<Float> {
    var reader = ByteReader(bytes.dropFirst(2))
    func number() throws -> Double {
      try reader.skip(reader.rest.prefix { $0 <= 32 }.count)
      while reader.rest.first == UInt8(ascii: "#") {
        try reader.skip(reader.rest.prefix { $0 != 10 }.count)
        try reader.skip(reader.rest.prefix { $0 <= 32 }.count)
      }
      let word = try reader.take(reader.rest.prefix(32).prefix { $0 > 32 }.count)
      guard let value = Double(String(decoding: word, as: UTF8.self)), abs(value) < 1e9 else {
        throw ScanloomError("its header is corrupt")
      }
      return value
    }
    let (width, height, scale) = (Int(try number()), Int(try number()), try number())
    try reader.skip(1)
    guard bytes[1] == UInt8(ascii: "f") else {
      guard scale > 255 else { throw DepthImage.tooCoarse(bits: 8) }
      return try SampleType.uint16.image(
        reader.rest, width: width, height: height, isBigEndian: true)
    }
    let upsideDown = try SampleType.float.image(
      reader.rest, width: width, height: height, isBigEndian: scale > 0)
    return Raster(width: width, height: height) { upsideDown[$0, height - 1 - $1] }
  }
}
