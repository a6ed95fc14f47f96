import ScanloomCore

/// Thins a stream to a frame rate. Put one before the depth filters alone, and keep showing the
/// last depth while the photographs run on at their own rate.
public struct FrameRateLimiter: Sendable {
  /// Timestamps jitter, so a frame may come this share of an interval early.
  private static let slack = 0.05

  private let intervalSeconds: Double
  private var dueSeconds = -Double.infinity
  private var latestSeconds = -Double.infinity

  /// Lets at most `maxFramesPerSecond` through on average. Infinity lets every frame through.
  public init(maxFramesPerSecond: Double) throws {
    guard maxFramesPerSecond > 0 else {
      throw ScanloomError(
        .invalidOption, "a frame rate cannot be \(maxFramesPerSecond)",
        remedy: "give more than zero")
    }
    intervalSeconds = 1 / maxFramesPerSecond
  }

  /// Whether to use the frame taken at this time. Time running backwards starts a new stream.
  public mutating func admits(timeSeconds: Double) -> Bool {
    guard timeSeconds.isFinite else { return false }
    if timeSeconds < latestSeconds { dueSeconds = -.infinity }
    latestSeconds = timeSeconds
    guard timeSeconds >= dueSeconds - Self.slack * intervalSeconds else { return false }
    // Keeping to the schedule gives the full rate when it does not divide the camera's. After a
    // gap, a new schedule starts, so that no burst follows.
    let isOnSchedule = timeSeconds < dueSeconds + intervalSeconds
    dueSeconds = (isOnSchedule ? dueSeconds : timeSeconds) + intervalSeconds
    return true
  }
}
