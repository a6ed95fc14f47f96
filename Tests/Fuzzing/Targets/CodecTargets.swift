import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomFormats

extension FuzzTarget {
  static let codecs = [json, zip, depth, photograph, tags, pngRows, lzfse, lzf, mp4]

  private static let maxUnpackedBytes = 1 << 20

  private static let json = FuzzTarget(name: "json") { _ in
    [Array(#"{"a": [1, -2.5e3, NaN, true, null], "b\n\ud83d\ude00": {"c": "é<"}}"#.utf8)]
  } parse: { input, _ in
    let text = try JSON(parsing: input.utf8Text()).text
    try require("written JSON reads back") { try JSON(parsing: Array(text.utf8)).text == text }
  }

  private static let zip = FuzzTarget(name: "zip") { _ in
    let files = ["a/one": EncodedSamples.pattern(count: 300), "two": [1, 2, 3]]
    return [try zipped(files), EncodedSamples.zip64]
  } parse: { input, _ in
    let archive = try ZipArchive(MemoryBytes(input))
    for entry in archive.entries {
      let source = try archive.open(entry)
      guard source.byteCount <= maxUnpackedBytes else { continue }
      let half = source.byteCount / 2
      let back = try source.read(offset: half, count: source.byteCount - half)
      let pieces = try source.read(offset: 0, count: half) + back
      let whole = try source.readAll()
      try require("an entry reads alike in pieces and whole") { pieces == whole }
    }
  }

  /// EXR, TIFF, NumPy, PFM, PGM and 16-bit PNG.
  private static let depth = FuzzTarget(name: "depth") { _ in
    try EncodedSamples.depthFiles()
  } parse: { input, _ in
    _ = try DepthImage.decode(input)
  }

  private static let photograph = FuzzTarget(name: "photograph") { _ in
    let picture = Raster(width: 16, height: 8) { RGBA(UInt8(9 * $0), UInt8(9 * $1), 0) }
    return [try ImageCodec.encodePNG(picture), try ImageCodec.encodeJPEG(picture, quality: 50)]
  } parse: { input, _ in
    _ = try ImageCodec.decodeColor(input, longSideAtLeast: input.count % 2 == 0 ? nil : 2)
  }

  /// The orientation in a JPEG, a WebP and a TIFF.
  private static let tags = FuzzTarget(name: "exif") { _ in
    let tiff: [UInt8] = Array("II*\0".utf8) + raw([8, 0, 1, 274, 3, 1, 0, 6, 0] as [UInt16])
    let jpeg: [UInt8] = [0xFF, 0xD8, 0xFF, 0xE1, 0, UInt8(tiff.count + 8)] + "Exif\0\0".utf8
    let webP: [UInt8] = Array("RIFF\0\0\0\0WEBPEXIF".utf8) + raw([UInt32(tiff.count)])
    return [tiff, jpeg + tiff, webP + tiff]
  } parse: { input, _ in
    _ = Orientation(ofPicture: input)
  }

  /// Checksums would stop nearly every mutated PNG, so this builds a sound file around a width, a
  /// height, a bit depth, a colour type, an interlace flag, a short palette and filtered rows.
  private static let pngRows = FuzzTarget(name: "png-rows") { _ in
    let palette: [UInt8] = [1, 2, 3, 4, 5, 6]
    return [
      [2, 2, 8, 0, 0] + palette + [1, 5, 6, 4, 7, 8],
      [2, 2, 2, 3, 1] + palette + [0, 1, 2, 3, 3, 64],
      [1, 1, 16, 2, 0] + palette + [4, 1, 2, 1, 2, 1, 2],
    ]
  } parse: { input, _ in
    var reader = ByteReader(input[...])
    let (fields, palette) = (Array(try reader.take(5)), Array(try reader.take(6)))
    let chunks: KeyValuePairs = [
      "IHDR": [0, 0, 0, fields[0], 0, 0, 0, fields[1], fields[2], fields[3], 0, 0, fields[4]],
      "PLTE": palette, "tRNS": [palette[0]],
      "IDAT": try Deflate.pack(Array(reader.rest), wrapper: .zlib, level: 1), "IEND": [],
    ]
    var file: [UInt8] = [0x89] + "PNG\r\n\u{1A}\n".utf8
    for (name, content) in chunks {
      let chunk = name.utf8 + content
      file += raw([UInt32(content.count).bigEndian]) + chunk
      file += raw([Deflate.crc32(chunk[...]).bigEndian])
    }
    _ = try? ImageCodec.decodeGray16(file)
    _ = try ImageCodec.decodeColor(file)
  }

  private static let lzfse = FuzzTarget(name: "lzfse") { _ in
    [EncodedSamples.lzvn, EncodedSamples.lzfse, Array("bvx-\u{1}\0\0\0abvx$".utf8)]
  } parse: { input, _ in
    _ = try LZFSE.unpack(input, maxBytes: maxUnpackedBytes)
  }

  /// Two bytes give the unpacked size.
  private static let lzf = FuzzTarget(name: "lzf") { _ in
    [raw([UInt16(600)]) + LZF.pack(EncodedSamples.pattern(count: 600))]
  } parse: { input, _ in
    try require("packed bytes unpack") {
      try LZF.unpack(LZF.pack(input), count: input.count) == input
    }
    var reader = ByteReader(input[...])
    let count = try reader.little(UInt16.self)
    _ = try LZF.unpack(Array(reader.rest), count: count)
  }

  private static let mp4 = FuzzTarget(name: "mp4") { _ in
    [EncodedSamples.mp4]
  } parse: { input, _ in
    let source = MemoryBytes(input)
    let index = try MP4Index(source)
    guard let count = index.pictureCount else { return }
    var excerpt = MP4Excerpt(source, index: index, pictures: [count / 3, count - 1])
    while excerpt.nextBytes() != nil {}
  }
}
