import ScanloomCore

/// What is kept of the photographs after a first look at a small size. It does not depend on the
/// mesh, so it can be made while that is.
package struct Album: Sendable {
  struct Entry: Sendable {
    /// Its place among the source's frames.
    let position: Int
    let intrinsics: Intrinsics
    let worldFromCamera: Pose
    let health: PhotographHealth
    /// As `Thumbnail` gives it.
    let sharpness: Float
  }

  private static let batchSize = 8

  private(set) var entries: [Entry] = []
  /// For each entry. Only aligning needs these.
  var thumbnails: [Thumbnail] = []
  private(set) var miniatures: [Miniature] = []
  /// The camera at the full size of the first photograph; nil if none can be read.
  private(set) var lens: Intrinsics?

  package init(of source: some FrameSource, at positions: [Int], reporter: Reporter) throws {
    let side = Thumbnail.longSide(photographCount: positions.count)
    var batch: FrameProbe.Batch = []
    try source.forEachFrame(at: positions, photographs: .longSideAtLeast(side), reporter: reporter)
    {
      try reporter.progress(.survey, entries.count + batch.count, of: 2 * positions.count)
      if $1.color != nil { batch.append(($0, $1)) }
      guard batch.count >= max(Self.batchSize, min(Parallel.threadCount, 16)) else { return }
      reporter.timing(.survey) { add(batch, thumbnailSide: side, of: positions.count) }
      batch.removeAll()
    }
    reporter.timing(.survey) { add(batch, thumbnailSide: side, of: positions.count) }
    guard let first = entries.first else { return }
    var size = source.metadata.photographSize
    if size == nil {
      try source.forEachFrame(at: [first.position], photographs: .full, reporter: reporter) {
        size = $1.color?.size
      }
    }
    lens = size.map { first.intrinsics.resized(width: $0.width, height: $0.height) }
  }

  /// `origin` is the mesh's.
  func views(origin: SIMD3<Double>) -> [View] {
    entries.map {
      View(
        position: $0.position,
        camera: Camera(
          intrinsics: $0.intrinsics, worldFromCamera: $0.worldFromCamera, origin: origin),
        sharpness: $0.sharpness, health: $0.health)
    }
  }

  private mutating func add(_ batch: FrameProbe.Batch, thumbnailSide: Int, of count: Int) {
    let kept = Parallel.map(batch.count) { index -> (Entry, Thumbnail, Miniature)? in
      let (position, frame) = batch[index]
      guard let pyramid = frame.color.map({ Pyramid($0) }) else { return nil }
      let (thumbnail, lens) = (Thumbnail(pyramid, longSide: thumbnailSide), frame.intrinsics)
      let entry = Entry(
        position: position, intrinsics: lens, worldFromCamera: frame.worldFromCamera,
        health: PhotographHealth(pyramid, focalWidths: lens.fx / Float(lens.width)),
        sharpness: thumbnail.sharpness)
      return (entry, thumbnail, Miniature(pyramid, photographCount: count))
    }
    for case (let entry, let thumbnail, let miniature)? in kept {
      entries.append(entry)
      thumbnails.append(thumbnail)
      miniatures.append(miniature)
    }
  }
}
