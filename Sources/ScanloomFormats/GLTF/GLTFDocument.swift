import ScanloomCodecs
import ScanloomCore

/// A glTF file's JSON and the bytes that it refers to. Every index and size is checked on use.
final class GLTFDocument {
  /// Where a buffer's bytes are, so that files are read only in the parts that are needed.
  private struct Storage {
    let file: any ByteSource
    let range: Range<Int>

    init(_ file: any ByteSource, _ range: Range<Int>? = nil) {
      (self.file, self.range) = (file, range ?? 0..<file.byteCount)
    }
  }

  static let meshoptExtensions = ["EXT_meshopt_compression", "KHR_meshopt_compression"]

  let json: JSON
  private let companions: Companions
  private var binaryChunk: Storage?
  private var buffers: [Int: Storage] = [:]
  /// What views in meshopt's compression unpack to.
  private var unpackedViews: [Int?: [UInt8]] = [:]

  /// A document that is made in memory.
  init(_ json: JSON, binary: [UInt8], beside other: GLTFDocument) {
    (self.json, companions, binaryChunk) = (json, other.companions, Storage(MemoryBytes(binary)))
  }

  /// Takes either form, whatever the extension says.
  init(_ file: any ByteSource, companions: Companions) throws {
    self.companions = companions
    let head = try file.read(offset: 0, count: min(20, file.byteCount))
    guard (try? head.integer(.uint32, at: 0)) == Int(GLTF.magic) else {
      json = try JSON(parsing: TextFile(file).bytes)
      return
    }
    let version = try head.integer(.uint32, at: 4)
    guard version == 2 else {
      throw ScanloomError(.unsupportedFormat, "it is glTF \(version); only 2 can be read")
    }
    let (total, jsonBytes) = try (head.integer(.uint32, at: 8), head.integer(.uint32, at: 12))
    guard total <= file.byteCount else {
      throw ScanloomError("it is cut short at byte \(file.byteCount) of \(total)")
    }
    json = try JSON(parsing: file.read(offset: 20, count: jsonBytes).utf8Text())
    let start = 28 + jsonBytes
    guard let chunk = try? file.read(offset: start - 8, count: 8),
      try chunk.integer(.uint32, at: 4) == Int(GLTF.binaryChunk)
    else { return }
    binaryChunk = Storage(file, start..<start + (try chunk.integer(.uint32, at: 0)))
  }

  /// The entry of a top-level list that `reference` numbers.
  func entry(_ list: String, _ reference: JSON?) throws -> JSON {
    let entries = json[list]?.array ?? []
    guard let index = reference?.int, entries.indices.contains(index) else {
      throw ScanloomError(
        "it refers to \(list)[\(reference?.text.prefix(20) ?? "")], but has \(entries.count)")
    }
    return entries[index]
  }

  /// The bytes of a buffer view from `offset` on: `count` of them, or all.
  func bytes(ofView reference: JSON?, offset: Int = 0, count: Int? = nil) throws -> [UInt8] {
    let view = try entry("bufferViews", reference)
    let beyond = ScanloomError("data in bufferViews[\(reference?.text ?? "")] lies beyond its end")
    func read(_ view: JSON, offset: Int, count: Int?) throws -> [UInt8] {
      let length = try view.size("byteLength")
      let (start, count) = (try view.size("byteOffset") + offset, count ?? length)
      let storage = try buffer(view["buffer"])
      guard offset + count <= length, start + count <= storage.range.count else { throw beyond }
      return try storage.file.read(offset: storage.range.lowerBound + start, count: count)
    }
    guard let packed = meshopt(of: view) else {
      return try read(view, offset: offset, count: count)
    }
    let bytes =
      try unpackedViews[reference?.int]
      ?? Meshopt.unpack(
        read(packed, offset: 0, count: nil), count: packed.size("count"),
        stride: packed.size("byteStride"),
        mode: packed["mode"]?.string ?? "", filter: packed["filter"]?.string ?? "NONE")
    unpackedViews[reference?.int] = bytes
    guard offset + (count ?? bytes.count) <= bytes.count else { throw beyond }
    return Array(bytes[offset..<offset + (count ?? bytes.count)])
  }

  /// How a view is packed; nil if it is not, or if the file holds a plain copy.
  private func meshopt(of view: JSON) -> JSON? {
    let isRequired = json["extensionsRequired"]?.array?.contains {
      Self.meshoptExtensions.contains($0.string ?? "")
    }
    guard let name = Self.meshoptExtensions.first(where: { view["extensions"]?[$0] != nil }),
      isRequired == true || (try? entry("buffers", view["buffer"]))?["uri"] == nil
    else { return nil }
    return view["extensions"]?[name]
  }

  func bytes(ofImage image: JSON) throws -> [UInt8] {
    guard let uri = image["uri"]?.string else { return try bytes(ofView: image["bufferView"]) }
    return try storage(at: uri).file.readAll()
  }

  private func buffer(_ reference: JSON?) throws -> Storage {
    let index = reference?.int ?? -1
    if let known = buffers[index] { return known }
    guard let found = try entry("buffers", reference)["uri"]?.string.map(storage) ?? binaryChunk
    else { throw ScanloomError("it is cut short or damaged: buffers[\(index)] has no data") }
    buffers[index] = found
    return found
  }

  /// Nothing is ever fetched: a URI holds its data or names a companion file.
  private func storage(at uri: String) throws -> Storage {
    if uri.hasPrefix("data:") {
      let payload = Data(uri.utf8.drop { $0 != UInt8(ascii: ",") }.dropFirst())
      guard let data = Data(base64Encoded: payload) else {
        throw ScanloomError("its embedded data is not valid base64")
      }
      return Storage(MemoryBytes(Array(data)))
    }
    let found = try (try? companions.locate(Self.percentDecoded(uri))) ?? companions.locate(uri)
    return Storage(try found.open())
  }

  private static func percentDecoded(_ uri: String) -> String {
    var rest = Array(uri.utf8)[...]
    var bytes: [UInt8] = []
    while let byte = rest.popFirst() {
      let digits = byte == UInt8(ascii: "%") ? String(decoding: rest.prefix(2), as: UTF8.self) : ""
      let escaped = UInt8(digits, radix: 16)
      bytes.append(escaped ?? byte)
      if escaped != nil { rest = rest.dropFirst(2) }
    }
    return String(decoding: bytes, as: UTF8.self)
  }
}

extension JSON {
  /// A count or offset, small enough to multiply safely; zero if it is absent.
  func size(_ key: String) throws -> Int {
    guard let member = self[key] else { return 0 }
    guard let size = member.int, (0..<1 << 40).contains(size) else {
      throw ScanloomError("'\(key)' is \(member.text.prefix(30)), which is not a usable size")
    }
    return size
  }

  /// The numbers of a member that should have as many as `fallback`, which stands in for it.
  func numbers(_ key: String, or fallback: [Double]) throws -> [Double] {
    guard let member = self[key] else { return fallback }
    guard let numbers = member.flattenedNumbers, numbers.count == fallback.count else {
      throw ScanloomError("'\(key)' does not hold \(fallback.count) numbers")
    }
    return numbers
  }
}
