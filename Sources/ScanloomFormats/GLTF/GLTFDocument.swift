import ScanloomCodecs
import ScanloomCore

/// A glTF file's JSON and the bytes that it refers to. Every index and size is checked on use.
final class GLTFDocument {
  /// Where a buffer's bytes are, so that files are read only in the parts that are needed.
  private enum Storage {
    case file(InputFile, Range<Int>)
    case memory([UInt8])
  }

  let json: JSON
  private let companions: Companions
  private var binaryChunk: Storage?
  private var buffers: [Int: Storage] = [:]

  /// Takes either form, whatever the extension says.
  init(_ file: InputFile) throws {
    companions = Companions(ofModelAt: file.path)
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
    binaryChunk = .file(file, start..<start + (try chunk.integer(.uint32, at: 0)))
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
    let length = try view.size("byteLength")
    let count = count ?? length
    let start = try view.size("byteOffset") + offset
    let beyond = ScanloomError("data in bufferViews[\(reference?.text ?? "")] lies beyond its end")
    guard offset + count <= length else { throw beyond }
    switch try buffer(view["buffer"]) {
    case .file(let file, let range):
      guard start + count <= range.count else { throw beyond }
      return try file.read(offset: range.lowerBound + start, count: count)
    case .memory(let bytes):
      guard start + count <= bytes.count else { throw beyond }
      return Array(bytes[start..<start + count])
    }
  }

  func bytes(ofImage image: JSON) throws -> [UInt8] {
    guard let uri = image["uri"]?.string else { return try bytes(ofView: image["bufferView"]) }
    switch try storage(at: uri) {
    case .file(let file, _): return try file.readAll()
    case .memory(let bytes): return bytes
    }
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
      return .memory(Array(data))
    }
    let file = try (try? companions.open(Self.percentDecoded(uri))) ?? companions.open(uri)
    return .file(file, 0..<file.byteCount)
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
