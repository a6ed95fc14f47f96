import ScanloomCore
import ScanloomImaging

/// Reads a frame as a surface, eight pixels at a time: where each lies and which way it faces.
final class DepthSurface {
  /// Eight neighbouring pixels of a row.
  struct Patch {
    /// Zero where the reading is missing or outside the limits.
    var depthMeters: Lanes
    /// 0, 1 or 2.
    var confidence: Lanes
    /// The change of depth from one pixel to the next.
    var slopeX, slopeY: Lanes
    /// The larger of the two axes' smaller steps to a neighbour. A pixel that floats between two
    /// surfaces is far from both neighbours; one on the rim of a surface is near to one.
    var gapMeters: Lanes
    /// The point that each pixel sees at a depth of one, in camera axes.
    var ray: LaneVector
    /// Faces the camera. Its dot product with `ray` is minus the depth.
    var normal: LaneVector
    /// RGBA; zero where the frame has no photograph.
    var color: LaneBits
  }

  let width, height: Int
  /// The width rounded up to whole patches.
  let paddedWidth: Int

  /// Each image has a border of zeros, so that the kernel needs no special case at the edges.
  private let rowStride: Int
  private let depths: Scratch<Float>
  private let confidences: Scratch<UInt8>
  private let colors: Scratch<RGBA>

  init(width: Int, height: Int) {
    (self.width, self.height) = (width, height)
    paddedWidth = (width + 7) & ~7
    rowStride = paddedWidth + 8
    depths = Scratch(count: rowStride * (height + 2))
    confidences = Scratch(count: rowStride * height)
    colors = Scratch(count: rowStride * height)
  }

  /// Calls `body` with each patch of a frame of this size that is ready for fusion, row by row.
  @inline(__always)
  func forEachPatch(
    of frame: Frame, limits: DepthLimits, _ body: (_ x: Int, _ y: Int, _ patch: Patch) -> Void
  ) {
    load(frame)
    let camera = frame.intrinsics
    let edgeRatio = FusionModel.edgeRatio(for: camera)
    let minConfidence = Float(limits.minConfidence.rawValue)
    let colorMask: UInt32 = frame.color == nil ? 0 : .max
    let (rowStride, paddedWidth) = (rowStride, paddedWidth)
    let (depths, confidences, colors) = (depths.base, confidences.base, colors.base)
    for y in 0..<height {
      let rayY = Lanes(repeating: (Float(y) - camera.cy) / camera.fy)
      for group in 0..<paddedWidth / 8 {
        let x = group &* 8
        let offset = y &* rowStride &+ x
        let center = depths + offset + rowStride
        let depth = Lanes(loading: center)
        let edge = depth * edgeRatio
        let alongX = slope(Lanes(loading: center - 1), depth, Lanes(loading: center + 1), edge)
        let alongY = slope(
          Lanes(loading: center - rowStride), depth, Lanes(loading: center + rowStride), edge)
        let levels = UnsafeRawPointer(confidences + offset).loadUnaligned(as: SIMD8<UInt8>.self)
        let confidence = Lanes(integers: LaneBits(truncatingIfNeeded: levels))
        let isTrusted = .!confidence.isBelow(minConfidence) .& depth.isBelow(limits.maxDepthMeters)
        let rayX: Lanes = (Lanes.ramp + (Float(x) - camera.cx)) * (1 / camera.fx)
        let (normalX, normalY) = (alongX.slope * camera.fx, alongY.slope * camera.fy)
        let lean: Lanes = normalX * rayX + normalY * rayY
        let patch = Patch(
          depthMeters: depth.zeroed(unless: isTrusted), confidence: confidence,
          slopeX: alongX.slope, slopeY: alongY.slope,
          gapMeters: alongX.gap.replacing(with: alongY.gap, where: alongY.gap .> alongX.gap),
          ray: LaneVector(x: rayX, y: rayY, z: .one),
          normal: LaneVector(x: normalX, y: normalY, z: 0 - (depth + lean)),
          color: UnsafeRawPointer(colors + offset).loadUnaligned(as: LaneBits.self) & colorMask)
        body(x, y, patch)
      }
    }
  }

  private func load(_ frame: Frame) {
    copyRows(of: frame.depthMeters, to: depths.base + rowStride)
    let rows = UnsafeMutableRawPointer(depths.base).assumingMemoryBound(to: Lanes.self)
    for index in 0..<depths.count / 8 {
      let depth = rows[index]
      rows[index] = depth.zeroed(
        unless: (depth - DepthLimits.minDepthMeters).isPositive
          .& depth.isBelow(FusionModel.absurdDepthMeters))
    }
    if let confidence = frame.confidence {
      copyRows(of: confidence, to: confidences.base)
    } else {
      confidences.base.update(repeating: Confidence.high.rawValue, count: confidences.count)
    }
    if let color = frame.color { copyRows(of: color, to: colors.base) }
  }

  private func copyRows<Pixel>(of image: Raster<Pixel>, to target: UnsafeMutableRawPointer) {
    precondition(image.width == width && image.pixels.count == width * height)
    let pixelBytes = MemoryLayout<Pixel>.stride
    image.pixels.withUnsafeBytes { source in
      guard let source = source.baseAddress else { return }
      for y in 0..<height {
        (target + y * rowStride * pixelBytes)
          .copyMemory(from: source + y * width * pixelBytes, byteCount: width * pixelBytes)
      }
    }
  }
}

/// The central difference, or the one-sided one beside an edge, or zero between two edges.
@_transparent
private func slope(
  _ before: Lanes, _ depth: Lanes, _ after: Lanes, _ edge: Lanes
) -> (slope: Lanes, gap: Lanes) {
  let (stepIn, stepOut) = (depth - before, after - depth)
  let outIsSmaller = stepOut.magnitudes .< stepIn.magnitudes
  let smaller = stepIn.replacing(with: stepOut, where: outIsSmaller)
  let larger = stepOut.replacing(with: stepIn, where: outIsSmaller)
  let slope = smaller.replacing(with: (stepIn + stepOut) * 0.5, where: larger.magnitudes .< edge)
  return (slope.zeroed(unless: smaller.magnitudes .< edge), smaller.magnitudes)
}

/// Lends each task of a parallel loop a `DepthSurface`, so there are only as many as threads.
final class DepthSurfacePool {
  private let idle = Locked<[DepthSurface]>([])

  func withSurface<Value>(for frame: Frame, _ body: (DepthSurface) -> Value) -> Value {
    let (width, height) = (frame.depthMeters.width, frame.depthMeters.height)
    var surface = idle.withLock { $0.popLast() } ?? DepthSurface(width: width, height: height)
    if surface.width != width || surface.height != height {
      surface = DepthSurface(width: width, height: height)
    }
    defer { idle.withLock { $0.append(surface) } }
    return body(surface)
  }
}

extension Frame {
  /// The frame as the kernels need it: validated, with one colour for each depth pixel.
  package func readyForFusion() throws -> Frame {
    try validate()
    let (width, height) = (depthMeters.width, depthMeters.height)
    guard let color, color.width != width || color.height != height else { return self }
    var ready = self
    ready.color = try AreaScaling(width: width, height: height).apply(to: color)
    return ready
  }
}
