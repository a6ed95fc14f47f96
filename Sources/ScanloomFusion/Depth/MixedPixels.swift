import ScanloomCore

extension Frame {
  /// Across a plane, inverse depth is linear. A ramp that bends by this share is a blurred edge.
  private static let rampBend: Float = 0.02
  /// How far from an edge a pixel can still be mixed, in pixels.
  private static let edgeReach = 2

  /// Mends the pixels that straddle an outline, and returns how many readings that cost.
  ///
  /// A flying pixel, whose depth lies between a nearer surface and a farther one, gets low
  /// confidence, or is removed if even that is used. One just behind an outline takes the colour of
  /// its own surface farther along, as its own is tinged by the nearer thing. The frame must be
  /// ready for fusion.
  package mutating func mendMixedPixels(limits: DepthLimits) -> Int {
    let (width, height, reach) = (depthMeters.width, depthMeters.height, Self.edgeReach)
    guard min(width, height) > 4 * reach else { return 0 }
    let (depths, ratio) = (depthMeters.pixels, FusionModel.edgeRatio(for: intrinsics))
    let original = color?.pixels ?? []
    var (levels, colors, flying) = (confidence?.pixels ?? [], original, 0)
    for index in Self.pixelsNearEdges(in: depthMeters, ratio: ratio) {
      let (y, x) = index.quotientAndRemainder(dividingBy: width)
      let (depth, step) = (depths[index], ratio * depths[index])
      var isFlying = false
      for axis in 0..<2 {
        let (stride, place, size) = axis == 0 ? (1, x, width) : (width, y, height)
        guard place >= reach, place < size - reach else { continue }
        let (before, after) = (depths[index - reach * stride], depths[index + reach * stride])
        guard before > 0, after > 0 else { continue }
        let toFar = after > before ? stride : -stride
        let (near, far) = (min(before, after), max(before, after))
        guard depth - near > step else { continue }
        if far - depth > step {
          let isSteep = min(depth - depths[index - toFar], depths[index + toFar] - depth) > step
          isFlying = isFlying || isSteep || abs(2 - depth / near - depth / far) > Self.rampBend
        } else if !colors.isEmpty, abs(far - depth) < step {
          colors[index] = original[index + reach * toFar]
        }
      }
      guard isFlying else { continue }
      if levels.isEmpty { levels = Array(repeating: .high, count: depths.count) }
      if levels[index] >= limits.minConfidence { flying += 1 }
      if limits.minConfidence == .low { depthMeters.pixels[index] = 0 }
      levels[index] = .low
    }
    if !levels.isEmpty { confidence = Raster(width: width, height: height, pixels: levels) }
    color?.pixels = colors
    return flying
  }

  /// Those with a much nearer reading `edgeReach` away along an axis. Most groups of eight have none.
  private static func pixelsNearEdges(in depth: Raster<Float>, ratio: Float) -> [Int] {
    let offset = edgeReach * depth.width
    var found: [Int] = []
    depth.pixels.withUnsafeBufferPointer { pixels in
      guard let base = pixels.baseAddress else { return }
      for start in stride(from: offset, through: pixels.count - offset - 8, by: 8) {
        let limit = Lanes(loading: base + start) * (1 - ratio)
        @inline(__always) func isNearer(_ shift: Int) -> SIMDMask<SIMD8<Int32>> {
          let other = Lanes(loading: base + start + shift)
          return (other .< limit) .& other.isPositive
        }
        let isNear =
          isNearer(-edgeReach) .| isNearer(edgeReach) .| isNearer(-offset) .| isNearer(offset)
        guard any(isNear) else { continue }
        for lane in 0..<8 where isNear[lane] { found.append(start + lane) }
      }
    }
    return found
  }
}
