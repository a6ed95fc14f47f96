import ScanloomCore

/// One channel of a scan-line OpenEXR image that is stored plainly, or with RLE or ZIP.
struct EXR {
  private enum Compression: Int {
    case plain, runLength, zipSingleLine, zip
  }

  static let signature: [UInt8] = [0x76, 0x2F, 0x31, 0x01]
  /// Blender writes a few for each of its passes.
  private static let maxChannels = 64

  private var channels: [(name: String, type: SampleType)] = []
  /// Which of the channels holds the depth.
  private var chosen = 0
  private var compression = Compression.plain
  private var (width, height, top) = (0, 0, 0)

  static func decode(_ bytes: [UInt8]) throws -> Raster<Float> {
    var reader = ByteReader(bytes.dropFirst(signature.count))
    let image = try EXR(header: &reader)
    let blockLines = image.compression == .zip ? 16 : 1
    var pixels: [Float] = []
    for firstLine in stride(from: 0, to: image.height, by: blockLines) {
      var block = ByteReader(bytes.dropFirst(max(0, try reader.little(Int64.self))))
      guard try block.little(Int32.self) == image.top + firstLine else {
        throw ScanloomError("the EXR's table of lines is corrupt")
      }
      let packed = try block.take(block.little(Int32.self))
      try image.append(packed, lineCount: min(blockLines, image.height - firstLine), to: &pixels)
    }
    return Raster(width: image.width, height: image.height, pixels: pixels)
  }

  private init(header reader: inout ByteReader) throws {
    let tiledDeepOrMultipart = 0x1A00
    guard try reader.little(UInt32.self) & tiledDeepOrMultipart == 0 else {
      throw Self.unsupported("is tiled, deep or in several parts")
    }
    for (name, bytes) in try Self.attributes(&reader) {
      var value = ByteReader(bytes)
      switch name {
      case "channels": try readChannels(&value)
      case "compression":
        guard let known = Compression(rawValue: try value.little(UInt8.self)) else {
          throw Self.unsupported("uses PIZ or a lossy compression")
        }
        compression = known
      case "dataWindow":
        let box = try (0..<4).map { _ in try value.little(Int32.self) }
        (width, height, top) = (box[2] - box[0] + 1, box[3] - box[1] + 1, box[1])
      default: break
      }
    }
    try DepthImage.checkSize(width: width, height: height)
    guard !channels.isEmpty else { throw ScanloomError("the EXR has no channels") }
    chosen = try Self.depthChannel(among: channels.map(\.name))
  }

  private static func attributes(_ reader: inout ByteReader) throws -> [(String, ArraySlice<UInt8>)]
  {
    var attributes: [(String, ArraySlice<UInt8>)] = []
    while case let name = try reader.terminatedString(), !name.isEmpty {
      _ = try reader.terminatedString()
      attributes.append((name, try reader.take(reader.little(Int32.self))))
    }
    return attributes
  }

  /// The size of an EXR of any kind, and the layer that holds its colours.
  static func picture(in bytes: [UInt8]) throws -> (size: PixelSize, layer: String) {
    var reader = ByteReader(bytes.dropFirst(signature.count + 4))
    let attributes = Dictionary(try attributes(&reader)) { first, _ in first }
    var window = ByteReader(attributes["displayWindow"] ?? [])
    let box = try (0..<4).map { _ in try window.little(Int32.self) }
    var (list, layers) = (ByteReader(attributes["channels"] ?? []), [String]())
    while case let name = try list.terminatedString(), !name.isEmpty {
      try list.skip(16)
      if name == "R" || name.hasSuffix(".R") { layers.append(String(name.dropLast(2))) }
    }
    let layer =
      layers.first { $0.isEmpty } ?? layers.first { $0.hasSuffix("Combined") } ?? layers.first
    return (PixelSize(width: box[2] - box[0] + 1, height: box[3] - box[1] + 1), layer ?? "")
  }

  /// Names may have layers, as in "ViewLayer.Depth.Z". The first rule that any name meets decides.
  private static func depthChannel(among names: [String]) throws -> Int {
    func ending(_ name: String) -> String { String(name.split(separator: ".").last ?? "") }
    // The z of a normal or a position is not depth.
    func isOfVector(_ name: String) -> Bool { names.contains(name.dropLast() + "x") }
    let rules: [(String) -> Bool] = [
      { $0 == "z" }, { $0 == "depth" }, { $0.contains("depth") && ending($0) == "z" },
      { $0.contains("depth") && ["depth", "r", "v"].contains(ending($0)) },
      { $0.contains("depth") && ending($0) != "a" }, { ending($0) == "z" && !isOfVector($0) },
      // Record3D uses R.
      { $0 == "r" }, { $0 == "y" }, { ending($0) == "r" },
      { ending($0) != "a" || names.count == 1 },
    ]
    let matches = rules.lazy.map { rule in names.indices.filter { rule(names[$0]) } }
      .first { !$0.isEmpty }
    guard let matches, matches.count == 1 else {
      let doubtful = (matches ?? Array(names.indices)).prefix(6).map { names[$0] }
      throw ScanloomError(
        .unsupportedFormat,
        "it is not clear which channel of the EXR is the depth: \(doubtful.joined(separator: ", "))",
        remedy: "save the depth alone, or name its channel Z")
    }
    return matches[0]
  }

  private static func unsupported(_ reason: String) -> ScanloomError {
    ScanloomError(
      .unsupportedFormat, "the EXR \(reason)", remedy: "save it as scan lines with ZIP compression")
  }

  private mutating func readChannels(_ list: inout ByteReader) throws {
    while case let name = try list.terminatedString(), !name.isEmpty {
      let fields = try (0..<4).map { _ in try list.little(UInt32.self) }
      guard fields[0] <= 2, fields[2] == 1, fields[3] == 1, channels.count < Self.maxChannels else {
        throw Self.unsupported("has subsampled, unknown or very many channels")
      }
      channels.append((name.lowercased(), [.uint32, .half, .float][fields[0]]))
    }
  }

  /// A line holds each channel's values in turn.
  private func append(_ packed: ArraySlice<UInt8>, lineCount: Int, to pixels: inout [Float]) throws
  {
    let sizes = channels.map { $0.type.byteCount * width }
    var lines = ByteReader(try unpack(packed, count: lineCount * sizes.reduce(0, +)))
    for _ in 0..<lineCount {
      for (channel, size) in sizes.enumerated() {
        let stored = try lines.take(size)
        if channel == chosen { pixels += channels[chosen].type.values(stored) }
      }
    }
  }

  /// A block that packing would not have shrunk is stored plainly.
  private func unpack(_ packed: ArraySlice<UInt8>, count: Int) throws -> ArraySlice<UInt8> {
    guard compression != .plain, packed.count < count else { return packed }
    var bytes =
      compression == .runLength
      ? try Self.expandRuns(packed, count: count)
      : try Deflate.unpack(packed, wrapper: .zlib, count: count)
    // Bytes are stored as differences, with the even ones before the odd ones.
    var level: UInt8 = 128
    for index in bytes.indices {
      level = level &+ bytes[index] &- 128
      bytes[index] = level
    }
    return (0..<count).map { bytes[$0 >> 1 + ($0 & 1) * (count / 2)] }[...]
  }

  private static func expandRuns(_ packed: ArraySlice<UInt8>, count: Int) throws -> [UInt8] {
    var reader = ByteReader(packed)
    var bytes: [UInt8] = []
    while bytes.count < count {
      let run = try reader.little(Int8.self)
      if run < 0 {
        bytes += try reader.take(-run)
      } else {
        bytes += repeatElement(try reader.load(), count: run + 1)
      }
    }
    guard bytes.count == count else { throw ScanloomError.corruptCompression }
    return bytes
  }
}
