import ScanloomCore

/// A zip file, read in place from any thread: stored and deflated entries, with ZIP64.
package struct ZipArchive: Sendable {
  package struct Entry: Sendable {
    /// As written in the archive. It is only ever a key: nothing is unpacked to disk.
    package let name: String
    fileprivate let flags, method, checksum: Int
    package fileprivate(set) var byteCount, packedCount: Int
    fileprivate var headerOffset: Int
  }

  /// Room for about two million entries.
  package static let maxDirectoryBytes = 256 << 20

  private static let endSignature: [UInt8] = [0x50, 0x4B, 5, 6]
  private static let wideLocatorBytes = 20
  private static let seeWideField = 0xFFFF_FFFF

  private let source: any ByteSource
  /// The files. Folders and symbolic links are left out.
  package private(set) var entries: [Entry] = []

  package static func isArchive(_ source: any ByteSource) -> Bool {
    let start = try? source.read(offset: 0, count: 4)
    return start == [0x50, 0x4B, 3, 4] || start == endSignature
  }

  package init(_ source: any ByteSource) throws {
    self.source = source
    let (offset, count) = try Self.findDirectory(in: source)
    guard count <= Self.maxDirectoryBytes else {
      throw ScanloomError("the zip's directory is over \(Self.maxDirectoryBytes >> 20) MB")
    }
    var directory = ByteReader(try source.read(offset: offset, count: count)[...])
    while !directory.rest.isEmpty {
      if let entry = try Self.nextEntry(&directory) { entries.append(entry) }
    }
  }

  package func open(_ entry: Entry) throws -> any ByteSource {
    guard entry.flags & 1 == 0 else {
      throw ScanloomError(
        .unsupportedFormat, "it is encrypted", remedy: "unpack the zip with its password first")
    }
    guard entry.method == 0 || entry.method == 8 else {
      throw ScanloomError(
        .unsupportedFormat, "it is packed with zip method \(entry.method), not deflate",
        remedy: "unpack the zip first")
    }
    var header = try source.reader(at: entry.headerOffset, upTo: 30)
    guard try header.little(UInt32.self) == 0x0403_4B50 else { throw Self.corrupt }
    try header.skip(22)
    let start =
      try entry.headerOffset + 30 + header.little(UInt16.self) + header.little(UInt16.self)
    let packed = try ByteWindow(source, offset: start, count: entry.packedCount)
    let content: any ByteSource =
      entry.method == 0 ? packed : InflatedSource(packed, byteCount: entry.byteCount)
    guard content.byteCount == entry.byteCount else { throw Self.corrupt }
    return EntrySource(entry: entry, packed: packed, content: content)
  }

  private static var corrupt: ScanloomError { ScanloomError("the zip's directory is corrupt") }

  private static func findDirectory(in source: any ByteSource) throws -> (offset: Int, count: Int) {
    // The end record is followed only by a comment, of at most 65,535 bytes.
    let tailCount = min(source.byteCount, 65_535 + 22 + wideLocatorBytes)
    let tail = try source.read(offset: source.byteCount - tailCount, count: tailCount)
    guard
      let end = tail.indices.dropLast(21).last(where: { tail[$0...].starts(with: endSignature) })
    else {
      throw ScanloomError("the zip is cut short: it has no directory", remedy: "copy it again")
    }
    var locator = ByteReader(tail[..<end].suffix(wideLocatorBytes))
    if locator.rest.starts(with: [0x50, 0x4B, 6, 7]) {
      try locator.skip(8)
      var record = try source.reader(at: locator.little(UInt64.self), upTo: 56)
      guard try record.little(UInt32.self) == 0x0606_4B50 else { throw corrupt }
      try record.skip(36)
      let count = try record.little(UInt64.self)
      return (try record.little(UInt64.self), count)
    }
    var record = ByteReader(tail[(end + 12)...])
    let count = try record.little(UInt32.self)
    return (try record.little(UInt32.self), count)
  }

  private static func nextEntry(_ directory: inout ByteReader) throws -> Entry? {
    guard try directory.little(UInt32.self) == 0x0201_4B50 else { throw corrupt }
    try directory.skip(4)
    let (flags, method) = (try directory.little(UInt16.self), try directory.little(UInt16.self))
    try directory.skip(4)
    let checksum = try directory.little(UInt32.self)
    let packedCount = try directory.little(UInt32.self)
    let byteCount = try directory.little(UInt32.self)
    let lengths = try (0..<3).map { _ in try directory.little(UInt16.self) }
    try directory.skip(6)
    let isLink = try directory.little(UInt16.self) & 0o170000 == 0o120000
    let headerOffset = try directory.little(UInt32.self)
    var entry = Entry(
      name: String(decoding: try directory.take(lengths[0]), as: UTF8.self), flags: flags,
      method: method, checksum: checksum, byteCount: byteCount, packedCount: packedCount,
      headerOffset: headerOffset)
    try widen(&entry, extras: directory.take(lengths[1]))
    try directory.skip(lengths[2])
    return isLink || entry.name.hasSuffix("/") || entry.name.hasSuffix("\\") ? nil : entry
  }

  /// ZIP64 gives, in a fixed order, each number that did not fit its ordinary field.
  private static func widen(_ entry: inout Entry, extras: ArraySlice<UInt8>) throws {
    guard [entry.byteCount, entry.packedCount, entry.headerOffset].contains(seeWideField) else {
      return
    }
    var extras = ByteReader(extras)
    while try extras.little(UInt16.self) != 1 { try extras.skip(extras.little(UInt16.self)) }
    var wide = ByteReader(try extras.take(extras.little(UInt16.self)))
    if entry.byteCount == seeWideField { entry.byteCount = try wide.little(UInt64.self) }
    if entry.packedCount == seeWideField { entry.packedCount = try wide.little(UInt64.self) }
    if entry.headerOffset == seeWideField { entry.headerOffset = try wide.little(UInt64.self) }
  }
}

private struct EntrySource: ByteSource {
  let entry: ZipArchive.Entry
  let packed: ByteWindow
  let content: any ByteSource

  var byteCount: Int { content.byteCount }
  var isSeekable: Bool { content.isSeekable }

  func read(offset: Int, count: Int) throws -> [UInt8] {
    try content.read(offset: offset, count: count)
  }

  func forRandomAccess() -> (any ByteSource)? { content.forRandomAccess() }

  /// Faster than reading in pieces, and checked against the entry's checksum.
  func readAll() throws -> [UInt8] {
    // DEFLATE never doubles its input, so a larger claim must not be allocated.
    guard packed.byteCount / 2 <= byteCount + 64 else {
      throw ScanloomError("its size in the zip is corrupt")
    }
    var bytes = try packed.readAll()
    if entry.method != 0 { bytes = try Deflate.unpack(bytes[...], wrapper: .raw, count: byteCount) }
    guard Deflate.crc32(bytes[...]) == entry.checksum else {
      throw ScanloomError("it is corrupt: its checksum in the zip does not match")
    }
    return bytes
  }
}
