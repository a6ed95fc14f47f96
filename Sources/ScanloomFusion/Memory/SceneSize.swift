import ScanloomCore

/// Estimates how much surface a source shows, from as few of its depth images as will do.
struct SceneSize {
  struct Size {
    var squareMeters: Double
    /// The trusted depth readings of all the frames.
    var readings: Double
  }

  private static let cellMeters: Float = 0.05
  /// A square metre at a slant, with a sensor's noise, passes through this many cells.
  private static let cellsPerSquareMeter = 600.0
  private static let firstSampleCount = 8

  private let source: any FrameSource
  private let positions: [Int]
  private let limits: DepthLimits
  private var cells = KeyIndex()
  private var (readings, sampledFrames) = (0, 0)
  /// Every frame at a multiple of this has been read; nil before the first round.
  private var step: Int?
  private var newCellsPerFrame = 0.0

  init(of source: any FrameSource, at positions: [Int], limits: DepthLimits) {
    (self.source, self.positions, self.limits) = (source, positions, limits)
  }

  var isComplete: Bool { step == 1 }

  /// What the frames read so far show.
  var seen: Size { size(cellCount: Double(cells.count)) }

  /// The size if each unread frame added as much as those of the last round did.
  var likelyMost: Size {
    let unread = isComplete ? 0 : positions.count - sampledFrames
    return size(cellCount: Double(cells.count) + newCellsPerFrame * Double(unread))
  }

  /// Reads the frames halfway between those read so far.
  mutating func refine() throws {
    var next = step.map { $0 / 2 } ?? 1
    while step == nil, positions.count / (2 * next) >= Self.firstSampleCount { next *= 2 }
    let sample = stride(from: step == nil ? 0 : next, to: positions.count, by: step ?? next)
      .map { positions[$0] }
    let cellsBefore = cells.count
    // The real pass warns about unreadable frames.
    try source.forEachFrame(at: sample, photographs: .omitted, reporter: Reporter()) { include($1) }
    newCellsPerFrame = Double(cells.count - cellsBefore) / Double(max(1, sample.count))
    (step, sampledFrames) = (next, sampledFrames + sample.count)
  }

  private func size(cellCount: Double) -> Size {
    Size(
      squareMeters: cellCount / Self.cellsPerSquareMeter,
      readings: Double(readings) * Double(positions.count) / Double(max(1, sampledFrames)))
  }

  private mutating func include(_ frame: Frame) {
    let depths = frame.depthMeters
    let farthestMeters = min(limits.maxDepthMeters, FusionModel.absurdDepthMeters)
    let pixelStep = max(1, depths.width / 256)
    var lastCell: GridCell?
    for y in stride(from: 0, to: depths.height, by: pixelStep) {
      for x in stride(from: 0, to: depths.width, by: pixelStep) {
        let depth = depths[x, y]
        guard depth > DepthLimits.minDepthMeters, depth < farthestMeters,
          frame.confidence?[x, y] ?? .high >= limits.minConfidence
        else { continue }
        readings += pixelStep * pixelStep
        let point = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depth)
        let place = (frame.worldFromCamera * point) / Self.cellMeters
        guard place.lengthSquared < 1e12 else { continue }
        let cell = place.voxelAndOffset.voxel
        if cell != lastCell { cells.insert(cell.gridKey) }
        lastCell = cell
      }
    }
  }
}
