import ScanloomCore
import ScanloomFusion

/// One frame's depth, with how far each pixel can be believed about surface and about free space.
struct DepthView {
  struct Pixel: BitwiseCopyable {
    /// Zero without a reading.
    var depthMeters: Float = 0
    /// The change of depth to the next pixel in x and in y. Zero across an outline.
    var slope = SIMD2<Float>.zero
    /// Turns a difference in depth into a distance from the surface.
    var distancePerDepth: Float = 1
    var surfaceWeight: Float = 0
    var freeWeight: Float = 0
    /// Above zero on a thin part.
    var thinWeight: Float = 0
  }

  /// Thin parts seldom get the highest confidence, so the level below the limit counts a little.
  private static let doubtfulWeight: Float = 0.3
  /// Beside an outline, a ray that seems to pass may have hit a part thinner than a pixel.
  private static let outlineFreeWeight: Float = 0.25
  private static let outlineReach = 2
  /// A surface that slants by more than about 80° is taken for an outline.
  private static let maxSlopePerFootprint: Float = 6
  private static let leastCosine: Float = 0.25

  let intrinsics: Intrinsics
  let worldFromCamera: Pose
  let pixels: Raster<Pixel>

  /// The frame must be ready for fusion.
  init(_ given: Frame, limits: DepthLimits, findsThinParts: Bool) {
    var frame = given
    let raw = given.trustedDepth(
      DepthLimits(minConfidence: .low, maxDepthMeters: limits.maxDepthMeters))
    let isThin =
      findsThinParts
      ? ThinParts.pixels(
        in: raw, focalPixels: given.intrinsics.fx, maxDepthMeters: limits.maxDepthMeters) : []
    let lenient = DepthLimits(
      minConfidence: min(limits.minConfidence, .medium), maxDepthMeters: limits.maxDepthMeters)
    _ = frame.mendMixedPixels(limits: lenient)
    let (depth, camera) = (frame.trustedDepth(lenient), frame.intrinsics)
    (intrinsics, worldFromCamera) = (camera, frame.worldFromCamera)
    func reading(_ x: Int, _ y: Int) -> Float {
      depth[x.clamped(to: 0...depth.width - 1), y.clamped(to: 0...depth.height - 1)]
    }
    pixels = Raster(width: depth.width, height: depth.height) { x, y in
      let z = depth[x, y]
      var pixel = Pixel(depthMeters: raw[x, y])
      if findsThinParts, isThin[y * depth.width + x] {
        pixel.thinWeight = given.confidence?[x, y] == .low ? Self.doubtfulWeight : 1
      }
      guard z > 0 else { return pixel }
      let (footprint, reach) = (z / camera.fx, Self.outlineReach)
      let limit = Self.maxSlopePerFootprint * footprint
      func slope(_ before: Float, _ after: Float) -> Float {
        let (back, ahead) = (z - before, after - z)
        return abs(back) < limit
          ? (abs(ahead) < limit ? (back + ahead) / 2 : back) : (abs(ahead) < limit ? ahead : 0)
      }
      pixel.slope = SIMD2(
        slope(reading(x - 1, y), reading(x + 1, y)), slope(reading(x, y - 1), reading(x, y + 1)))
      let ray = camera.unproject(x: Float(x), y: Float(y), depthMeters: 1)
      let cosine = max(Self.leastCosine, -pixel.normal(along: ray, camera).dot(ray.normalized))
      let trust = frame.confidence?[x, y] ?? .high >= limits.minConfidence ? 1 : Self.doubtfulWeight
      let nearest = min(
        reading(x - reach, y), reading(x + reach, y), reading(x, y - reach), reading(x, y + reach))
      let isBesideOutline = nearest < z - Float(reach) * limit
      pixel.distancePerDepth = cosine * ray.length
      pixel.surfaceWeight = trust * cosine
      pixel.freeWeight = trust * (isBesideOutline ? Self.outlineFreeWeight : 1)
      return pixel
    }
  }

  /// In the world, from every `step`th pixel each way.
  func samples(step: Int) -> [SurfaceSample] {
    var samples: [SurfaceSample] = []
    for y in stride(from: 0, to: pixels.height, by: step) {
      for x in stride(from: 0, to: pixels.width, by: step) where pixels[x, y].surfaceWeight > 0 {
        let ray = intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: 1)
        let sample = SurfaceSample(
          position: ray * pixels[x, y].depthMeters,
          normal: pixels[x, y].normal(along: ray, intrinsics))
        samples.append(sample.transformed(by: worldFromCamera))
      }
    }
    return samples
  }
}

extension DepthView.Pixel {
  /// Towards the camera. `ray` has a z of 1.
  fileprivate func normal(along ray: Vector3, _ camera: Intrinsics) -> Vector3 {
    let right: Vector3 = ray * slope.x + Vector3(depthMeters / camera.fx, 0, 0)
    let down: Vector3 = ray * slope.y + Vector3(0, depthMeters / camera.fy, 0)
    return down.cross(right).normalized
  }
}
