import ScanloomCore

/// Steadies depth over time, and fills holes with what earlier frames saw there.
///
/// Each reading is looked up in the previous result through the two camera poses, and averaged
/// with it only if they agree. So the camera may move, and edges and moving things do not smear.
public struct DepthSmoother: Sendable {
  fileprivate struct Estimate: BitwiseCopyable, Sendable {
    var meters: Float = 0
    /// How many trusted readings it is worth.
    var weight: Float = 0
    /// How many frames ago it was last measured.
    var age: Float = 0
  }

  fileprivate struct History: Sendable {
    let estimates: Raster<Estimate>
    let intrinsics: Intrinsics
    let worldFromCamera: Pose
  }

  private let memoryFrames: Float
  private let pool = RasterPool(capacity: 2)
  private var history: History?

  /// The past counts for at most `memoryFrames` readings, and fills a hole for as many frames.
  public init(memoryFrames: Int = 5) { self.memoryFrames = Float(max(0, memoryFrames)) }

  /// Forgets the past, as before a new scan.
  public mutating func reset() { history = nil }

  /// The next frame with its depth smoothed. Filled pixels get low confidence, if the frame has a
  /// confidence map. A frame that throws leaves the smoother as it was.
  public mutating func smooth(_ frame: Frame) throws -> Frame {
    try frame.validate()
    let estimates = estimates(for: frame)
    var result = frame
    result.depthMeters = estimates.map(\.meters)
    if frame.confidence != nil {
      for (index, estimate) in estimates.pixels.enumerated() where estimate.age > 0 {
        result.confidence?.pixels[index] = .low
      }
    }
    if let history { pool.recycle(history.estimates) }
    history = History(
      estimates: estimates, intrinsics: frame.intrinsics, worldFromCamera: frame.worldFromCamera)
    return result
  }

  private func estimates(for frame: Frame) -> Raster<Estimate> {
    let depth = frame.depthMeters
    let past = history.map { PastView($0, from: frame) }
    let hasHoles = depth.pixels.contains { reading($0) == 0 }
    let guesses = hasHoles ? past?.nearestSurfaces() : nil
    let (width, levels) = (depth.width, frame.confidence?.pixels ?? [])
    return Raster.filledInBands(width: width, height: depth.height, pool: pool) { rows, estimates in
      for y in rows {
        for x in 0..<width {
          let index = y * width + x
          let meters = reading(depth.pixels[index])
          if meters > 0 {
            let level = levels.isEmpty ? .high : levels[index]
            let earlier = past?.estimate(x: x, y: y, near: meters)
            estimates[index] = merge(meters, level, with: earlier ?? Estimate())
          } else {
            let guess = guesses?.pixels[index] ?? .infinity
            estimates[index] = fill(from: past?.estimate(x: x, y: y, near: guess) ?? Estimate())
          }
        }
      }
    }
  }

  private func merge(_ meters: Float, _ level: Confidence, with earlier: Estimate) -> Estimate {
    // Each level of confidence counts double the one below.
    let own = Float(1 << level.rawValue) / 4
    let past = lesser(earlier.weight, memoryFrames)
    return Estimate(
      meters: meters + (earlier.meters - meters) * past / (past + own), weight: past + own)
  }

  private func fill(from earlier: Estimate) -> Estimate {
    guard earlier.weight > 0, earlier.age < memoryFrames else { return Estimate() }
    return Estimate(meters: earlier.meters, weight: earlier.weight, age: earlier.age + 1)
  }
}

/// The previous result, seen from the present camera.
private struct PastView {
  typealias Estimate = DepthSmoother.Estimate

  private let estimates: Raster<Estimate>
  private let pastCamera, camera: Intrinsics
  private let pastFromPresent: Pose

  init(_ history: DepthSmoother.History, from frame: Frame) {
    (estimates, pastCamera, camera) = (history.estimates, history.intrinsics, frame.intrinsics)
    // Subtracting the positions first keeps the digits, far from the origin.
    let back = history.worldFromCamera.rotation.transposed
    let shift = frame.worldFromCamera.translation - history.worldFromCamera.translation
    pastFromPresent = Pose(
      rotation: back * frame.worldFromCamera.rotation, translation: back * shift)
  }

  /// Two depths further apart than this are of different surfaces.
  @inline(__always) private static func tolerance(at meters: Float) -> Float {
    0.01 + 0.02 * meters
  }

  /// What the past says of the surface at about `meters` along a pixel's ray, if it saw one there.
  /// The weight falls off as the two disagree.
  @inline(__always) func estimate(x: Int, y: Int, near meters: Float) -> Estimate? {
    let ray = pastFromPresent.rotation * camera.unproject(x: Float(x), y: Float(y), depthMeters: 1)
    let point = ray * meters + pastFromPresent.translation
    guard point.z > 0, ray.z > 0.5, var found = sample(at: pastCamera.project(point)) else {
      return nil
    }
    let change = (found.meters - point.z) / ray.z
    let misfit = change / Self.tolerance(at: meters)
    guard abs(misfit) < 1, meters + change > 0 else { return nil }
    found.meters = meters + change
    found.weight *= 1 - misfit * misfit
    return found
  }

  /// Bilinear within a surface, and the nearest pixel at a surface's edge.
  @inline(__always) private func sample(at pixel: SIMD2<Float>) -> Estimate? {
    let (lastX, lastY) = (estimates.width - 1, estimates.height - 1)
    guard pixel.x > -0.5, pixel.y > -0.5, pixel.x < Float(lastX) + 0.5, pixel.y < Float(lastY) + 0.5
    else { return nil }
    let (u, v) = (greater(pixel.x, 0), greater(pixel.y, 0))
    let (left, top) = (Int(u), Int(v))
    let (right, bottom) = (min(left + 1, lastX), min(top + 1, lastY))
    let (across, down) = (u - Float(left), v - Float(top))
    var nearest = estimates[min(Int(u + 0.5), lastX), min(Int(v + 0.5), lastY)]
    guard nearest.meters > 0 else { return nil }
    let (a, b) = (estimates[left, top].meters, estimates[right, top].meters)
    let (c, d) = (estimates[left, bottom].meters, estimates[right, bottom].meters)
    let spread = greater(greater(a, b), greater(c, d)) - lesser(lesser(a, b), lesser(c, d))
    let (upper, lower) = (a + (b - a) * across, c + (d - c) * across)
    let isOneSurface = spread < 2 * Self.tolerance(at: nearest.meters)
    nearest.meters = choose(isOneSurface, upper + (lower - upper) * down, else: nearest.meters)
    return nearest
  }

  /// For each present pixel, the nearest past point that lands on it, or infinity.
  /// It is only a guess for `estimate` to confirm, which keeps outlines from growing.
  func nearestSurfaces() -> Raster<Float> {
    let presentFromPast = pastFromPresent.inverse
    let (width, height) = (camera.width, camera.height)
    var surfaces = Raster(width: width, height: height, repeating: Float.infinity)
    for y in 0..<estimates.height {
      for x in 0..<estimates.width where estimates[x, y].meters > 0 {
        let seen = pastCamera.unproject(
          x: Float(x), y: Float(y), depthMeters: estimates[x, y].meters)
        let point = presentFromPast * seen
        let pixel = camera.project(point)
        guard point.z > 0, pixel.x > -1, pixel.y > -1, pixel.x < Float(width),
          pixel.y < Float(height)
        else { continue }
        // A reach of ¾ pixel keeps a point to its own pixel when the camera is still, and leaves
        // no cracks when it moves.
        for row in Int(pixel.y + 0.25)..<min(Int(pixel.y + 1.75), height) {
          for column in Int(pixel.x + 0.25)..<min(Int(pixel.x + 1.75), width) {
            surfaces[column, row] = lesser(point.z, surfaces[column, row])
          }
        }
      }
    }
    return surfaces
  }
}
