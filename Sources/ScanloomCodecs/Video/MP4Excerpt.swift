import ScanloomCore

/// An MP4 stream with only the samples needed to decode some of a file's pictures.
///
/// Decoding is the cost of video, so whatever no wanted picture depends on is left out. A sample's
/// time is twice its picture's number plus `timeShift`, and one more if the picture is unwanted.
package struct MP4Excerpt {
  private static let maxSampleBytes = 256 << 20

  private let source: any ByteSource
  private let index: MP4Index
  private let syntax: SliceSyntax?
  /// The wanted samples that are still to be sent.
  private var wanted: ArraySlice<Int>
  private var next: Int
  /// The wanted sample for which a short cut was last looked for.
  private var plannedFor = -1
  private var hasStarted = false
  /// Keeps every picture from being shown before it is decoded.
  let timeShift: Int

  package init(_ source: any ByteSource, index: MP4Index, pictures: [Int]) {
    let (samples, chosen) = (index.samples, Set(pictures))
    (self.source, self.index, syntax) = (source, index, SliceSyntax(index))
    wanted = samples.indices.filter { chosen.contains(samples[$0].picture) }[...]
    timeShift = 2 * (samples.indices.map { $0 - samples[$0].picture }.max() ?? 0)
    // A picture shown before its sync sample may depend on the stretch before that sample.
    let firstPicture = pictures.min() ?? 0
    next =
      samples.prefix((wanted.first ?? 0) + 1).lastIndex { $0.isSync && $0.picture <= firstPicture }
      ?? 0
  }

  /// The next piece of the stream. It ends early where the file is cut short.
  package mutating func nextBytes() -> [UInt8]? {
    guard hasStarted else {
      hasStarted = true
      return header
    }
    while let goal = wanted.first {
      if plannedFor != goal { skipToFreshStart(before: goal) }
      let number = next
      guard let bytes = read(number) else { return nil }
      next += 1
      if number == goal { wanted = wanted.dropFirst() }
      guard number == goal || syntax?.role(of: bytes) != .disposable else { continue }
      return fragment(bytes, number: number, isWanted: number == goal)
    }
    return nil
  }

  private mutating func skipToFreshStart(before goal: Int) {
    plannedFor = goal
    guard source.isSeekable, let sync = index.samples[next...goal].lastIndex(where: \.isSync),
      sync > next, read(sync).flatMap({ syntax?.role(of: $0) }) == .freshStart
    else { return }
    next = sync
  }

  private func read(_ number: Int) -> [UInt8]? {
    let sample = index.samples[number]
    guard sample.byteCount <= Self.maxSampleBytes else { return nil }
    return try? source.read(offset: sample.offset, count: sample.byteCount)
  }

  private var header: [UInt8] {
    let (one, ticksPerSecond) = (1 << 16, 120)
    let matrix = words([one, 0, 0, 0, one, 0, 0, 0, 1 << 30])
    let emptyTables = ["stts", "stsc", "stco"].flatMap { box($0, words([0, 0])) }
    let table = box("stbl", box("stsd", index.description), emptyTables)
    let media = box(
      "mdia", box("mdhd", words([0, 0, 0, ticksPerSecond, 0, 0])),
      box("hdlr", words([0, 0]), Array("vide".utf8), words([0, 0, 0, 0])), box("minf", table))
    let size = words([index.width * one, index.height * one])
    let track = box(
      "trak", box("tkhd", words([3, 0, 0, 1, 0, 0, 0, 0, 0, 0]), matrix, size), media)
    let movieHeader = box(
      "mvhd", words([0, 0, 0, ticksPerSecond, 0, one, 0, 0, 0]), matrix,
      words([0, 0, 0, 0, 0, 0, 2]))
    let defaults = box("mvex", box("trex", words([0, 1, 1, 2, 0, 0])))
    return box("ftyp", Array("iso6".utf8), words([0])) + box("moov", movieHeader, track, defaults)
  }

  private func fragment(_ bytes: [UInt8], number: Int, isWanted: Bool) -> [UInt8] {
    let sample = index.samples[number]
    let delay = 2 * (sample.picture - number) + timeShift + (isWanted ? 0 : 1)
    let (offsetsFromFragment, hasOffsetSizeFlagsDelay) = (0x2_0000, 0xE01)
    let flags = sample.isSync ? 0x200_0000 : 0x101_0000
    func description(dataOffset: Int) -> [UInt8] {
      let run = words([hasOffsetSizeFlagsDelay, 1, dataOffset, bytes.count, flags, delay])
      let track = box(
        "traf", box("tfhd", words([offsetsFromFragment, 1])), box("tfdt", words([0, 2 * number])),
        box("trun", run))
      return box("moof", box("mfhd", words([0, number + 1])), track)
    }
    return description(dataOffset: description(dataOffset: 0).count + 8) + box("mdat", bytes)
  }

  private func box(_ name: String, _ parts: [UInt8]...) -> [UInt8] {
    var bytes = words([parts.reduce(8) { $0 + $1.count }]) + name.utf8
    for part in parts { bytes += part }
    return bytes
  }

  private func words(_ values: [Int]) -> [UInt8] {
    values.map { UInt32(truncatingIfNeeded: $0).bigEndian }.withUnsafeBytes(Array.init)
  }
}

/// Enough of H.264 and HEVC to tell what a sample means to the others.
private struct SliceSyntax {
  enum Role {
    /// An IDR picture: nothing after it refers to anything before it.
    case freshStart
    /// No picture refers to it.
    case disposable
    case other
  }

  private let lengthBytes: Int
  /// For HEVC, how many temporal layers it has (zero if it does not say); nil for H.264.
  private let layerCount: Int?

  init?(_ index: MP4Index) {
    if let settings = index.codecBox("avcC"), settings.count > 4 {
      (lengthBytes, layerCount) = (Int(settings[4] & 3) + 1, nil)
    } else if let settings = index.codecBox("hvcC"), settings.count > 21 {
      (lengthBytes, layerCount) = (Int(settings[21] & 3) + 1, Int(settings[21] >> 3 & 7))
    } else {
      return nil
    }
  }

  func role(of sample: [UInt8]) -> Role {
    var reader = ByteReader(sample[...])
    var holdsParameters = false
    while let length = try? reader.take(lengthBytes).reduce(0, { $0 << 8 | Int($1) }),
      let unit = try? Array(reader.take(length).prefix(2)), unit.count == 2
    {
      let type = layerCount == nil ? unit[0] & 31 : unit[0] >> 1 & 63
      if layerCount == nil ? (1...5).contains(type) : type < 32 {
        let role = roleOfSlice(type: type, header: unit)
        return role == .disposable && holdsParameters ? .other : role
      }
      if (layerCount == nil ? 7...8 : 32...34).contains(type) { holdsParameters = true }
    }
    return .other
  }

  private func roleOfSlice(type: UInt8, header: [UInt8]) -> Role {
    guard let layerCount else {
      return type == 5 ? .freshStart : header[0] & 0x60 == 0 ? .disposable : .other
    }
    if type == 19 || type == 20 { return .freshStart }
    // Even types are unused by their own layer, but a higher layer may use them.
    let isInTopLayer = Int(header[1] & 7) == layerCount
    return type < 16 && type % 2 == 0 && isInTopLayer ? .disposable : .other
  }
}
