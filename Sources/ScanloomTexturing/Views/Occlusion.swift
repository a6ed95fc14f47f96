import ScanloomCore

/// What one photograph shows of the mesh, allowing for errors in its pose and in the mesh.
///
/// Next to the outline of a nearer thing, a small error puts that thing's colour on the surface
/// behind it. So the far side of each outline is refused, and the near side is used reluctantly.
package struct Occlusion {
  static let longSide = 256
  /// Within this distance of the mesh, depth does not tell an intruder from it.
  private static let contactMeters: Float = 0.03
  /// On a cut-out object, a view at a flatter angle than this may show what lies behind, and so may
  /// one whose reading is farther by this share.
  private static let (cutOutCosine, backgroundShare): (Float, Float) = (0.25, 0.05)
  /// It stands for infinity, which not every GPU keeps.
  private static let huge: Float = 1e9

  /// `Header` in Shaders/sightNodes.comp.
  package struct Header: BitwiseCopyable {
    package let camera: Camera
    package let width, height: Int32
    /// The factor on every quality, so that a run of black photographs does not take all the slots.
    package let worth: Float
    /// The least signed cosine at which a node is seen. It is positive only for a cut-out.
    package let leastFacing: Float
    package let number: UInt32
    /// Where its maps begin among those of a batch.
    package var firstValue: UInt32 = 0
  }

  package enum Map: Int {
    /// One over the depth of the mesh, or of whatever the sensor measured well in front of it. It is
    /// the farthest of the four pixels from here on, so that a slanting surface does not hide itself.
    case farthestInverse
    /// How far the nearest outline is, and one over the depth of its near side.
    case outlinePixels, outlineInverse
    /// Zero where the sensor has no reading.
    case measuredMeters
    /// Only for a cut-out: a surface that is no farther than this may show what lies behind it.
    case backgroundMeters
  }

  package let header: Header
  /// One after another.
  package let maps: [Float]

  init(_ frame: Frame, view: View, number: Int, renderer: DepthRenderer, isCutOut: Bool) {
    let scale = Float(Self.longSide) / Float(max(frame.intrinsics.width, frame.intrinsics.height))
    let width = max(Int(Float(frame.intrinsics.width) * scale), 4)
    let height = max(Int(Float(frame.intrinsics.height) * scale), 4)
    header = Header(
      camera: view.camera, width: Int32(width), height: Int32(height),
      worth: view.health.exposureFlaw?.worth ?? 1, leastFacing: isCutOut ? Self.cutOutCosine : -2,
      number: UInt32(number))
    var small = frame
    small.depthMeters = frame.depthMeters.sampled(width: width, height: height)
    small.confidence = frame.confidence?.sampled(width: width, height: height)
    func depth(_ confidence: Confidence) -> Raster<Float> {
      small.trustedDepth(DepthLimits(minConfidence: confidence, maxDepthMeters: 100))
    }
    let (measured, focalPixels) = (depth(.low), view.camera.focal.x * Float(width))
    var inverse = renderer.inverseDepth(from: view.camera, width: width, height: height)
    let intruders = Intruders(
      measuredMeters: measured, trustedMeters: depth(.medium), inverseDepths: inverse,
      focalPixels: focalPixels
    ).pixels
    Self.bringForward(&inverse, to: depth(.high))
    var outlines = Outlines(in: inverse)
    // The mesh is refused all round an intruder, even where they touch and make no step.
    for pixel in intruders {
      outlines.distancePixels[pixel] = -Self.contactMeters * focalPixels / measured.pixels[pixel]
      outlines.inverseDepths[pixel] = Self.huge
    }
    outlines.spread()
    let planes = [
      Self.farthest(of: inverse), outlines.distancePixels, outlines.inverseDepths, measured.pixels,
      isCutOut ? Self.background(beside: outlines, measured: measured) : [],
    ]
    var maps: [Float] = []
    maps.reserveCapacity(planes.reduce(0) { $0 + $1.count })
    for plane in planes { maps += plane }
    self.maps = maps
  }

  private static func bringForward(_ inverse: inout Raster<Float>, to sure: Raster<Float>) {
    sure.pixels.withUnsafeBufferPointer { meters in
      inverse.pixels.withUnsafeMutableBufferPointer { inverse in
        for index in 0..<inverse.count {
          let (own, other) = (inverse[index], 1 / meters[index])
          inverse[index] = Intruders.standsClear(meters[index], ofInverseDepth: own) ? other : own
        }
      }
    }
  }

  private static func farthest(of inverse: Raster<Float>) -> [Float] {
    let (width, count) = (inverse.width, inverse.pixels.count - inverse.width - 1)
    return inverse.pixels.withUnsafeBufferPointer { values in
      Array(count: values.count) { least in
        @inline(__always) func lesser(_ a: Float, _ b: Float) -> Float { a < b ? a : b }
        for index in 0..<count {
          least[index] = lesser(
            lesser(values[index], values[index &+ 1]),
            lesser(values[index &+ width], values[index &+ width &+ 1]))
        }
        least[count...].initialize(repeating: 0)
      }
    }
  }

  /// The mesh's outline may run through a pixel, or the sensor may have seen past the mesh beside it.
  private static func background(beside outlines: Outlines, measured: Raster<Float>) -> [Float] {
    Raster(width: measured.width, height: measured.height) { (x: Int, y: Int) -> Float in
      guard x > 0, y > 0, x < measured.width - 1, y < measured.height - 1,
        outlines.distancePixels[y * measured.width + x] >= 1
      else { return huge }
      return max(measured[x - 1, y], measured[x + 1, y], measured[x, y - 1], measured[x, y + 1])
        / (1 + backgroundShare)
    }.pixels
  }
}

extension Raster {
  /// The nearest pixels.
  @inline(__always) fileprivate func sampled(width: Int, height: Int) -> Raster {
    guard (width, height) != (self.width, self.height) else { return self }
    let columns = (0..<width).map { (2 * $0 + 1) * self.width / (2 * width) }
    let rows = (0..<height).map { (2 * $0 + 1) * self.height / (2 * height) }
    return Raster(width: width, height: height) { self[columns[$0], rows[$1]] }
  }
}
