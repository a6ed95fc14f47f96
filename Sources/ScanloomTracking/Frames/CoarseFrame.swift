import ScanloomCore

/// What alignment keeps of a frame: 100 to 150 KB for any common sensor.
final class CoarseFrame: Sendable {
  /// A point on an edge in the photograph. Each lane of `levels` and `rises` is a pyramid level.
  struct Mark: Sendable {
    var point: Vector3
    /// A unit vector along the surface, towards the brighter side.
    var across: Vector3
    var levels = SIMD3<Float>.zero
    /// The change in level for each metre along `across`.
    var rises = SIMD3<Float>.zero
  }

  /// The most that are ever held: about 750 MB of them, or half of the memory that there is.
  static var maxHeld: Int { (SystemMemory.totalBytes / 2 / (150 << 10)).clamped(to: 200...5000) }

  /// Where the frame is in its source's headers.
  let position: Int
  let surface: NormalMap
  let patches: [NormalMap.Patch]
  /// The same, eight at a time.
  let patchLanes: [(point: LaneVector, normal: LaneVector)]
  let outline: Outline
  /// From fine to coarse; empty without a photograph.
  let pyramid: [Brightness]
  let marks: [Mark]
  /// The middle of what the frame sees, and how far that spreads.
  let center: Vector3
  let radiusMeters: Float

  /// Whether there is enough depth to align.
  var isUsable: Bool { patches.count >= 40 }

  convenience init(_ frame: Frame, position: Int = 0, limits: DepthLimits = DepthLimits()) {
    self.init(
      position: position, surface: NormalMap(frame, limits: limits),
      pyramid: frame.color.map { Brightness.pyramid(of: $0, seenBy: frame.intrinsics) } ?? [])
  }

  func scaled(by scale: DepthScale) -> CoarseFrame {
    CoarseFrame(position: position, surface: NormalMap(surface, scaledBy: scale), pyramid: pyramid)
  }

  private init(position: Int, surface: NormalMap, pyramid: [Brightness]) {
    let patches = surface.sample(count: 480)
    let count = Float(max(patches.count, 1))
    let center = patches.reduce(Vector3.zero) { $0 + $1.point } / count
    let spread = patches.reduce(Float(0)) { $0 + ($1.point - center).lengthSquared } / count
    (self.position, self.surface, self.patches) = (position, surface, patches)
    (self.pyramid, self.center) = (pyramid, center)
    patchLanes = stride(from: 0, to: patches.count, by: 8).map { first in
      var lanes = (point: LaneVector.zero, normal: LaneVector.zero)
      for (lane, patch) in patches[first...].prefix(8).enumerated() {
        (lanes.point[lane], lanes.normal[lane]) = (patch.point, patch.normal)
      }
      return lanes
    }
    outline = Outline(surface)
    radiusMeters = max(spread.squareRoot(), 0.01)
    marks = (pyramid.first?.edgePixels ?? []).compactMap {
      Self.mark(at: $0, pyramid: pyramid, surface: surface)
    }
  }

  static func usable(among batch: FrameProbe.Batch, limits: DepthLimits) -> [CoarseFrame] {
    Parallel.map(batch.count) {
      CoarseFrame(batch[$0].frame, position: batch[$0].position, limits: limits)
    }.filter(\.isUsable)
  }

  private static func mark(at pixel: SIMD2<Float>, pyramid: [Brightness], surface: NormalMap)
    -> Mark?
  {
    // Between pixels, the interpolated slope is centred on the point.
    let ray = pyramid[0].camera.unproject(x: pixel.x + 0.5, y: pixel.y + 0.5, depthMeters: 1)
    guard let patch = surface.patch(toward: ray), patch.normal.dot(ray) < -0.2 else { return nil }
    let point = ray * (patch.normal.dot(patch.point) / patch.normal.dot(ray))
    guard let slope = pyramid[0].reading(of: point)?.slope else { return nil }
    let outward: Vector3 = patch.normal * slope.dot(patch.normal)
    var mark = Mark(point: point, across: (slope - outward).normalized)
    for (level, image) in pyramid.enumerated() {
      guard let reading = image.reading(of: point) else { return nil }
      mark.levels[level] = reading.level
      mark.rises[level] = reading.slope.dot(mark.across)
    }
    return mark
  }
}

extension FrameSource {
  /// Calls `body` in order with each frame at `positions` that has enough depth to align.
  func forEachCoarseFrame(
    at positions: [Int], photographs: PhotographSize, limits: DepthLimits, stage: Stage,
    reporter: Reporter, _ body: (CoarseFrame) -> Void
  ) throws {
    var done = 0
    try forEachBatch(at: positions, photographs: photographs, reporter: reporter.warningsOnly) {
      for frame in CoarseFrame.usable(among: $0, limits: limits) { body(frame) }
      done += $0.count
      try reporter.progress(stage, done, of: positions.count)
    }
  }
}
