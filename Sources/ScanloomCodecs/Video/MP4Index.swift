import ScanloomCore

/// Where each picture of an MP4 or QuickTime file's video track lies (ISO/IEC 14496-12).
package struct MP4Index: Sendable {
  struct Sample {
    var offset = 0
    var byteCount: Int
    /// Its place in the order of display. Samples themselves are in the order of decoding.
    var picture = 0
    /// Whether decoding can start here.
    var isSync = true
  }

  /// Over 18 hours at 60 Hz.
  private static let maxSamples = 4_000_000
  private static let maxMovieBoxBytes = 128 << 20
  /// From the start of the `stsd` box's content to the boxes inside its first entry.
  private static let entryBoxesOffset = 94

  package let width, height: Int
  /// Whether the first picture lies before time zero, where players leave it out.
  package private(set) var hidesFirstPicture = false
  /// When each picture is shown, counted from the first. Empty in a fragmented file.
  package private(set) var pictureSeconds: [Double] = []
  /// Empty in a fragmented file, which has no tables.
  private(set) var samples: [Sample] = []
  /// The content of the `stsd` box: the codec, its parameters and its colour tags.
  let description: [UInt8]

  /// Every stored picture, shown by players or not; nil if only decoding can tell.
  package var pictureCount: Int? { samples.isEmpty ? nil : samples.count }

  package static func isMP4(_ source: any ByteSource) -> Bool {
    let name = (try? source.read(offset: 4, count: 4)).map { String(decoding: $0, as: UTF8.self) }
    return ["ftyp", "moov", "mdat", "wide", "free"].contains(name)
  }

  package init(_ source: any ByteSource) throws {
    let tracks = try Self.movie(in: source).children(named: "trak")
    let track = try tracks.first {
      try $0.child("mdia", "hdlr")?.content.dropFirst(8).starts(with: "vide".utf8) == true
    }
    guard let track, let table = try track.child("mdia", "minf", "stbl"),
      let entries = try table.child("stsd")
    else { throw ScanloomError("it holds no video track") }
    description = Array(entries.content)
    var entry = ByteReader(entries.content.dropFirst(40))
    (width, height) = (try entry.big(UInt16.self), try entry.big(UInt16.self))
    try ImageHeader.checkSize(width: width, height: height)
    try readSizes(table, fileBytes: source.byteCount)
    guard !samples.isEmpty else { return }
    try readOffsets(table)
    let media = try track.child("mdia", "mdhd")?.content ?? []
    var clock = ByteReader(media.dropFirst(media.first == 1 ? 20 : 12))
    let ticksPerSecond = max(1, (try? clock.big(UInt32.self)) ?? 1)
    try readOrder(table, edits: track.child("edts", "elst"), ticksPerSecond: ticksPerSecond)
    guard let syncs = try table.child("stss")?.rows(of: 1) else { return }
    for index in samples.indices { samples[index].isSync = false }
    for number in syncs where samples.indices.contains(number - 1) {
      samples[number - 1].isSync = true
    }
  }

  /// The content of a box in the codec's description, such as `avcC`.
  func codecBox(_ name: String) -> [UInt8]? {
    let boxes = Box(content: description.dropFirst(Self.entryBoxesOffset))
    return (try? boxes.child(name)).map { Array($0.content) }
  }

  private static var corrupt: ScanloomError { ScanloomError("the video's index is corrupt") }

  private static func movie(in source: any ByteSource) throws -> Box {
    var offset = 0
    while source.byteCount - offset >= 16 {
      var header = try source.reader(at: offset, upTo: 8)
      var size = try header.big(UInt32.self)
      var start = offset + 8
      if size == 1 {
        var wide = try source.reader(at: start, upTo: 8)
        (size, start) = (try wide.big(UInt64.self), start + 8)
      }
      guard size >= start - offset, size <= source.byteCount - offset else { break }
      offset += size
      guard header.rest.elementsEqual("moov".utf8) else { continue }
      guard size <= maxMovieBoxBytes else { throw corrupt }
      return Box(content: try source.read(offset: start, count: offset - start)[...])
    }
    throw ScanloomError("the video has no index: it is cut short, or was never finished")
  }

  private mutating func readSizes(_ table: Box, fileBytes: Int) throws {
    var reader = ByteReader(try table.child("stsz")?.content.dropFirst(4) ?? [])
    let (commonSize, count) = (try reader.big(UInt32.self), try reader.big(UInt32.self))
    let room = commonSize > 0 ? fileBytes / commonSize : reader.rest.count / 4
    guard count <= min(room, Self.maxSamples) else { throw Self.corrupt }
    samples = try (0..<count).map { _ in
      Sample(byteCount: commonSize > 0 ? commonSize : try reader.big(UInt32.self))
    }
  }

  private mutating func readOffsets(_ table: Box) throws {
    let narrow = try table.child("stco")?.rows(of: 1)
    guard let chunks = try narrow ?? table.child("co64")?.rows(of: 1, as: UInt64.self),
      let runs = try table.child("stsc")?.rows(of: 3), !runs.isEmpty
    else { throw Self.corrupt }
    var (next, run, end) = (0, 0, 0)
    for (chunk, offset) in chunks.enumerated() {
      while run + 3 < runs.count, runs[run + 3] <= chunk + 1 { run += 3 }
      // Reading only ever goes forward, which a compressed archive depends on.
      guard offset >= end, offset < 1 << 50 else { throw Self.corrupt }
      end = offset
      for _ in 0..<min(runs[run + 1], samples.count - next) {
        samples[next].offset = end
        end += samples[next].byteCount
        next += 1
      }
    }
    guard next == samples.count else { throw Self.corrupt }
  }

  private mutating func readOrder(_ table: Box, edits: Box?, ticksPerSecond: Int) throws {
    let durations = try expandRuns(table.child("stts")?.rows(of: 2) ?? [])
    let delays = try expandRuns(table.child("ctts")?.rows(of: 2) ?? [])
    var clock = 0
    let times = zip(durations, delays).map { (duration: Int, delay: Int) -> Int in
      defer { clock += duration }
      return clock + Int(Int32(truncatingIfNeeded: delay))
    }
    let order = samples.indices.sorted { times[$0] < times[$1] }
    for (picture, index) in order.enumerated() { samples[index].picture = picture }
    pictureSeconds = order.map { Double(times[$0] - times[order[0]]) / Double(ticksPerSecond) }
    guard let edits else { return }
    let isWide = edits.content.first == 1
    var first = ByteReader(edits.content.dropFirst(isWide ? 16 : 12))
    let shownFrom = isWide ? try? first.big(Int64.self) : try? first.big(Int32.self)
    hidesFirstPicture = shownFrom.map { $0 > times[order[0]] } ?? false
  }

  /// One value for each sample, from pairs of a count and a value.
  private func expandRuns(_ pairs: [Int]) -> [Int] {
    var values: [Int] = []
    for run in stride(from: 0, to: pairs.count, by: 2) {
      values += repeatElement(pairs[run + 1], count: min(pairs[run], samples.count - values.count))
    }
    return values + repeatElement(0, count: samples.count - values.count)
  }
}

private struct Box {
  let content: ArraySlice<UInt8>

  func children(named name: String) throws -> [Box] {
    var reader = ByteReader(content)
    var found: [Box] = []
    while reader.rest.count >= 8 {
      let size = try reader.big(UInt32.self)
      guard size >= 8, let box = try? reader.take(size - 4) else { break }
      if box.starts(with: name.utf8) { found.append(Box(content: box.dropFirst(4))) }
    }
    return found
  }

  func child(_ path: String...) throws -> Box? {
    try path.reduce(self as Box?) { try $0?.children(named: $1).first }
  }

  /// The numbers of a table that starts with a version and a count of rows.
  func rows<Field: FixedWidthInteger>(of columns: Int, as type: Field.Type = UInt32.self) throws
    -> [Int]
  {
    var reader = ByteReader(content.dropFirst(4))
    let count = try reader.big(UInt32.self) * columns
    var table = ByteReader(try reader.take(count * MemoryLayout<Field>.size))
    return try (0..<count).map { _ in try table.big(type) }
  }
}
