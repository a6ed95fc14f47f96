import ScanloomCore

/// What the session needs to know about a frame before deciding whether to copy it.
struct FrameGlance {
  private static let sampleSize = (columns: 16, rows: 12)

  let timeSeconds: Double
  let worldFromCamera: Pose
  let tracking: TrackingState
  let hasPhotograph: Bool
  /// A coarse grid of readings, zero where there is none.
  let sampleMeters: [Float]

  init(_ raw: RawFrame) {
    (timeSeconds, worldFromCamera) = (raw.timeSeconds, raw.worldFromCamera)
    (tracking, hasPhotograph) = (raw.tracking, raw.color != nil)
    sampleMeters = Self.sample(size: raw.depth.size, units: raw.depth.units, raw.depth.value)
  }

  /// The frame must be valid.
  init(_ frame: Frame, tracking: TrackingState) {
    (timeSeconds, worldFromCamera) = (frame.timeSeconds, frame.worldFromCamera)
    (self.tracking, hasPhotograph) = (tracking, frame.color != nil)
    let depth = frame.depthMeters
    sampleMeters = Self.sample(size: (depth.width, depth.height), units: .perMeter(1)) {
      depth[$0, $1]
    }
  }

  private static func sample(
    size: (width: Int, height: Int), units: DepthUnits, _ value: (_ x: Int, _ y: Int) -> Float
  ) -> [Float] {
    let (columns, rows) = sampleSize
    let values = Raster(width: columns, height: rows) { (column: Int, row: Int) -> Float in
      let x = (2 * column + 1) * size.width / (2 * columns)
      return value(x, (2 * row + 1) * size.height / (2 * rows))
    }
    return units.meters(from: values).pixels
  }
}

/// Watches the camera's speed and range, and says what the person scanning should change.
struct Advisor {
  private static let maxMetersPerSecond: Float = 1.2
  private static let maxRadiansPerSecond: Float = 100 * .pi / 180
  private static let minRangeMeters: Float = 0.2
  /// Speed is averaged over about this long, so that one jolt gives no advice.
  private static let smoothingSeconds = 0.25
  /// Advice outlasts its cause by this long, so that it can be read and does not flicker.
  private static let holdSeconds = 0.5

  private let maxRangeMeters: Float
  private var last: (seconds: Double, pose: Pose)?
  private var meanHaste: Float = 0
  private var lastCauseSeconds: [ScanAdvice: Double] = [:]
  /// The camera's speed at the last frame, where 1 is too fast.
  private(set) var relativeSpeed: Float = 1

  init(limits: DepthLimits) { maxRangeMeters = limits.maxDepthMeters }

  mutating func advice(after frame: FrameGlance) -> ScanAdvice? {
    let now = frame.timeSeconds
    if frame.tracking == .lost {
      (lastCauseSeconds[.trackingLost], last) = (now, nil)
    } else {
      measureSpeed(to: frame)
      if meanHaste > 1 { lastCauseSeconds[.movingTooFast] = now }
    }
    if let range = rangeAdvice(for: frame.sampleMeters) { lastCauseSeconds[range] = now }
    return ScanAdvice.allCases.first {
      now - (lastCauseSeconds[$0] ?? -.infinity) < Self.holdSeconds
    }
  }

  private mutating func measureSpeed(to frame: FrameGlance) {
    let pose = frame.worldFromCamera
    defer { last = (frame.timeSeconds, pose) }
    guard let last, case let seconds = frame.timeSeconds - last.seconds, seconds > 1e-4 else {
      return
    }
    let moved = (pose.translation - last.pose.translation).length / Self.maxMetersPerSecond
    let turned = pose.angleRadians(to: last.pose) / Self.maxRadiansPerSecond
    relativeSpeed = max(moved, turned) / Float(seconds)
    // Capped, because a pose that jumps on relocalising is no fault of the person's.
    meanHaste +=
      (min(relativeSpeed, 3) - meanHaste) * Float(min(1, seconds / Self.smoothingSeconds))
  }

  private func rangeAdvice(for sampleMeters: [Float]) -> ScanAdvice? {
    let near = sampleMeters.count { $0 > 0 && $0 < Self.minRangeMeters }
    let inRange = sampleMeters.count { $0 > 0 && $0 < maxRangeMeters }
    if 2 * near > sampleMeters.count { return .tooClose }
    return 4 * inRange < sampleMeters.count ? .tooFar : nil
  }
}
