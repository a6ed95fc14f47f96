import ScanloomCore

/// A frame's trusted depth, small enough to keep dozens of.
struct DepthView {
  private static let maxWidth = 320
  private static let probeCount = 500

  let position: Int
  let depth: Raster<Float>
  let intrinsics: Intrinsics
  /// Readings spread over the image: column, row and depth.
  let probes: [Vector3]

  init(_ frame: Frame, position: Int) {
    let step = (frame.depthMeters.width + Self.maxWidth - 1) / Self.maxWidth
    var trusted = frame.trustedDepth(DepthLimits())
    // Depth in the wrong units may lie wholly outside the usual limits.
    if 5 * trusted.pixels.count(where: { $0 > 0 }) < trusted.pixels.count {
      trusted = frame.depthMeters
    }
    let (width, height) = (trusted.width / step, trusted.height / step)
    let depth =
      step == 1 ? trusted : Raster(width: width, height: height) { trusted[$0 * step, $1 * step] }
    let (full, scale) = (frame.intrinsics, 1 / Float(step))
    intrinsics = Intrinsics(
      fx: full.fx * scale, fy: full.fy * scale, cx: full.cx * scale, cy: full.cy * scale,
      width: width, height: height)
    // An odd stride, so that the probes do not line up in a few columns.
    probes = stride(from: 0, to: depth.pixels.count, by: depth.pixels.count / Self.probeCount | 1)
      .map { Vector3(Float($0 % width), Float($0 / width), depth.pixels[$0]) }.filter { $0.z > 0 }
    (self.position, self.depth) = (position, depth)
  }

  /// Bilinear, or nil beside a pixel that has no reading.
  func depth(at pixel: SIMD2<Float>) -> Float? {
    guard pixel.x >= 0, pixel.y >= 0, pixel.x < Float(depth.width - 1),
      pixel.y < Float(depth.height - 1)
    else { return nil }
    let (x, y) = (Int(pixel.x), Int(pixel.y))
    let (a, b, c, d) = (depth[x, y], depth[x + 1, y], depth[x, y + 1], depth[x + 1, y + 1])
    guard min(a, b, c, d) > 0 else { return nil }
    let across = pixel.x - Float(x)
    let (upper, lower) = (a + (b - a) * across, c + (d - c) * across)
    return upper + (lower - upper) * (pixel.y - Float(y))
  }
}

/// A way in which a recording might have been meant. The default takes it as it was read.
struct Reinterpretation {
  /// The pose for a position among the headers.
  var pose: (Int) -> Pose
  var depthFactor: Float = 1
  var focalFactor: Float = 1
  var centerFactor: Float = 1

  func camera(_ read: Intrinsics) -> Intrinsics {
    var camera = read
    (camera.fx, camera.fy) = (read.fx * focalFactor, read.fy * focalFactor)
    (camera.cx, camera.cy) = (read.cx * centerFactor, read.cy * centerFactor)
    return camera
  }
}

/// Two frames that should show some of the same surfaces.
struct DepthPair {
  struct Mismatch {
    /// The median difference in depth.
    let meters: Float
    /// The median of that difference as a share of the depth, which does not depend on units.
    let share: Float
  }

  private static let minOverlap: Float = 0.15

  let first, second: DepthView

  /// Nil unless both frames have enough readings to judge by.
  init?(_ first: DepthView?, _ second: DepthView?) {
    guard let first, let second, min(first.probes.count, second.probes.count) >= 50 else {
      return nil
    }
    (self.first, self.second) = (first, second)
  }

  /// The share of the readings that miss by over `tolerance` of their depth; nil if too few land.
  func wrongShare(_ reading: Reinterpretation, tolerance: Float) -> Float? {
    let differences = differences(reading)
    guard !differences.isEmpty else { return nil }
    return Float(differences.count { $0.x > tolerance * $0.y }) / Float(differences.count)
  }

  /// Moves the first frame's readings into the second. Nil if too few land on its readings.
  func mismatch(_ reading: Reinterpretation) -> Mismatch? {
    let differences = differences(reading)
    guard let share = differences.map({ $0.x / $0.y }).median,
      let meters = differences.map({ $0.x }).median
    else { return nil }
    return Mismatch(meters: meters, share: share)
  }

  /// For each reading that lands: the difference, and the depth there.
  func differences(_ reading: Reinterpretation) -> [SIMD2<Float>] {
    let motion = reading.pose(second.position).inverse * reading.pose(first.position)
    let (from, to) = (reading.camera(first.intrinsics), reading.camera(second.intrinsics))
    let found = first.probes.compactMap { probe -> SIMD2<Float>? in
      let point =
        motion * from.unproject(x: probe.x, y: probe.y, depthMeters: probe.z * reading.depthFactor)
      guard point.z > 0, let seen = second.depth(at: to.project(point)) else { return nil }
      let difference = SIMD2(abs(point.z - seen * reading.depthFactor), seen * reading.depthFactor)
      return (difference.x / difference.y).isFinite ? difference : nil
    }
    return Float(found.count) >= max(20, Self.minOverlap * Float(first.probes.count)) ? found : []
  }
}
