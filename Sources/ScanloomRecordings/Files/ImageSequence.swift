import ScanloomCore

/// Folders of images that belong together by the numbers in their names, or else by their order.
struct ImageSequence {
  struct Files {
    /// The number or time in the files' names.
    let label: Double?
    let depth: Result<StoredFile, ScanloomError>
    let photograph, confidence: StoredFile?
  }

  let frames: [Files]

  /// Each list is sorted by number.
  init(depths: [StoredFile], photographs: [StoredFile], confidences: [StoredFile]) {
    let depthStream = Stream(depths)
    let (colorStream, confidenceStream) = (Stream(photographs), Stream(confidences))
    var labels = depths.map(\.name.lastNumber)
    var slots = depths.map(Result<StoredFile, ScanloomError>.success)
    // A photograph without depth stands for a frame that has lost it.
    let orphans = colorStream.labels.filter { depthStream.file(near: $0) == nil }
    if depthStream.isLabelled, colorStream.isNumbered(like: depthStream),
      Contents.expectsAll(having: depths.count, of: photographs.count)
    {
      let lost = orphans.map { ($0, Result<StoredFile, _>.failure(depthStream.missing($0))) }
      let all = (zip(depthStream.labels, slots) + lost).sorted { $0.0 < $1.0 }
      (labels, slots) = (all.map(\.0), all.map(\.1))
    }
    let colors = colorStream.files(for: labels, like: depthStream)
    let levels = confidenceStream.files(for: labels, like: depthStream)
    frames = slots.indices.map {
      Files(label: labels[$0], depth: slots[$0], photograph: colors[$0], confidence: levels[$0])
    }
  }
}

private struct Stream {
  private let files: [StoredFile]
  private let byLabel: Timeline<StoredFile>

  init(_ files: [StoredFile]) {
    self.files = files
    byLabel = Timeline(files.compactMap { file in file.name.lastNumber.map { ($0, file) } })
  }

  var labels: [Double] { byLabel.entries.map(\.time) }

  /// Whether each file has a number of its own.
  var isLabelled: Bool { Set(labels).count == files.count }

  func file(near label: Double) -> StoredFile? { byLabel.nearest(to: label) }

  /// False for streams that count differently, such as one from 0 and one from 1.
  func isNumbered(like other: Stream) -> Bool {
    let (own, others) = (labels, other.labels)
    guard isLabelled, other.isLabelled else { return false }
    guard own.count == others.count else { return own.contains { other.file(near: $0) != nil } }
    let isShifted = Set(zip(own, others).map(-)).count == 1 && own.first != others.first
    return !isShifted && 2 * own.count { other.file(near: $0) != nil } >= own.count
  }

  /// The file for each frame. One that should exist and does not throws when it is read.
  func files(for labels: [Double?], like depths: Stream) -> [StoredFile?] {
    guard isNumbered(like: depths) else {
      return files.count == labels.count ? files : labels.map { _ in nil }
    }
    let expectsAll = Contents.expectsAll(having: files.count, of: labels.count)
    return labels.map { label in
      label.flatMap { file(near: $0) ?? (expectsAll ? StoredFile(missing: missing($0)) : nil) }
    }
  }

  /// The error for the file that would have this number, named like the others.
  func missing(_ label: Double) -> ScanloomError {
    let path = files.first?.path ?? ""
    let suffix = path.lastIndex(of: ".").map { path[$0...] } ?? ""
    let stem = path.dropLast(suffix.count)
    let digitCount = stem.reversed().prefix(while: \.isNumber).count
    guard let number = Int(exactly: label), digitCount > 0 else {
      let folder = path.lastIndex(of: "/").map { String(path[..<$0]) }
      return ScanloomError("it has no image near \(label.fixed(3))", file: folder)
    }
    return .missing(String(stem.dropLast(digitCount)) + number.padded(to: digitCount) + suffix)
  }
}
