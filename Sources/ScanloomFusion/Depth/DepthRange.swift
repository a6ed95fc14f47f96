import ScanloomCore

/// Looks through frames until one reading passes the limits, to explain an empty result.
struct DepthRange {
  private let limits: DepthLimits
  private var nearestMeters = Float.infinity
  private var hasTrustedReading = false

  init(limits: DepthLimits) { self.limits = limits }

  mutating func include(_ frame: Frame) {
    guard !hasTrustedReading else { return }
    let farthestMeters = min(limits.maxDepthMeters, FusionModel.absurdDepthMeters)
    for (index, depth) in frame.depthMeters.pixels.enumerated()
    where depth > DepthLimits.minDepthMeters {
      nearestMeters = min(nearestMeters, depth)
      if depth < farthestMeters, frame.confidence?.pixels[index] ?? .high >= limits.minConfidence {
        hasTrustedReading = true
        return
      }
    }
  }

  func requireTrustedReading() throws {
    guard !hasTrustedReading else { return }
    let (scale, depth) = (Setting(.depthScale), Setting(.maxDepth))
    guard nearestMeters.isFinite else {
      throw ScanloomError(
        .emptyResult, "the depth images hold no reading beyond 2 cm",
        remedy: "check that depth was recorded, and its unit (\(scale))", settings: [scale])
    }
    guard nearestMeters < limits.maxDepthMeters else {
      throw ScanloomError(
        .emptyResult,
        "the nearest depth reading is \(nearestMeters.fixed(2)) m away, beyond the limit of "
          + "\(limits.maxDepthMeters) m",
        remedy: "raise \(depth), or check the depth's unit (\(scale))", settings: [depth, scale])
    }
    let confidence = Setting(.minConfidence)
    throw ScanloomError(
      .emptyResult,
      "no depth reading within \(limits.maxDepthMeters) m has \(limits.minConfidence) confidence",
      remedy: "lower \(confidence) or raise \(depth)", settings: [confidence, depth])
  }
}
