import ScanloomCore

/// What one photograph shows of the mesh, allowing for errors in its pose and in the mesh.
///
/// Next to the outline of a nearer thing, a small error puts that thing's colour on the surface
/// behind it. So the far side of each outline is refused, and the near side is used reluctantly.
struct Occlusion {
  static let longSide = 256
  /// How far off a photograph's direction may be.
  private static let poseErrorRadians: Float = 0.012

  /// A photograph fades out over this share of its width and height.
  private static let borderShare: Float = 0.15
  /// Within this distance of the mesh, depth does not tell an intruder from it.
  private static let contactMeters: Float = 0.03
  /// On a cut-out object, a view at a flatter angle than this may show what lies behind, and so may
  /// one whose reading is farther by this share.
  private static let (cutOutCosine, backgroundShare): (Float, Float) = (0.25, 0.05)

  /// The nearest outline to a pixel.
  private struct Outline {
    var distancePixels: Float = 1e3
    /// Of its near side.
    var inverseDepth: Float = 0

    @inline(__always) func isBefore(depth: Float) -> Bool {
      max(depth * 0.97 - 0.03, 1e-3) * inverseDepth > 1
    }
  }

  private let camera: Camera
  private let isCutOut: Bool
  /// Of the mesh, or of whatever the sensor measured well in front of it.
  private var inverseDepths: Raster<Float>
  /// Zero where the sensor has no reading.
  private let measuredMeters: Raster<Float>
  private var outlines: Raster<Outline>

  init(_ frame: Frame, camera: Camera, renderer: DepthRenderer, isCutOut: Bool = false) {
    let scale = Float(Self.longSide) / Float(max(frame.intrinsics.width, frame.intrinsics.height))
    let width = max(Int(Float(frame.intrinsics.width) * scale), 4)
    let height = max(Int(Float(frame.intrinsics.height) * scale), 4)
    func measured(_ confidence: Confidence) -> Raster<Float> {
      let depth = frame.trustedDepth(DepthLimits(minConfidence: confidence, maxDepthMeters: 100))
      if depth.width == width && depth.height == height { return depth }
      return Raster(width: width, height: height) { x, y in
        depth[(2 * x + 1) * depth.width / (2 * width), (2 * y + 1) * depth.height / (2 * height)]
      }
    }
    (self.camera, self.isCutOut) = (camera, isCutOut)
    measuredMeters = measured(.low)
    inverseDepths = renderer.inverseDepth(from: camera, width: width, height: height)
    outlines = Raster(width: width, height: height, repeating: Outline())
    let focalPixels = camera.focal.x * Float(width)
    let intruders = Intruders(
      measuredMeters: measuredMeters, trustedMeters: measured(.medium),
      inverseDepths: inverseDepths, focalPixels: focalPixels
    ).pixels
    for (index, depth) in measured(.high).pixels.enumerated()
    where Intruders.standsClear(depth, ofInverseDepth: inverseDepths.pixels[index]) {
      inverseDepths.pixels[index] = 1 / depth
    }
    markOutlines()
    // The mesh is refused all round an intruder, even where they touch and make no step.
    for pixel in intruders {
      let margin = Self.contactMeters * focalPixels / measuredMeters.pixels[pixel]
      outlines.pixels[pixel] = Outline(distancePixels: -margin, inverseDepth: .infinity)
    }
    spreadOutlines()
  }

  /// How well the photograph shows a node, or zero if it does not. Distance counts three times:
  /// twice for the size of the pixels, and once for the effect of an error in direction.
  @inline(__always)
  func quality(of node: Node, at local: Vector3) -> Float {
    let spot = camera.spot(of: local)
    let (x, y) = pixel(at: spot)
    guard !isHidden(depth: local.z, spot: spot) else { return 0 }
    let facing = -(camera.cameraFromMesh.rotation * node.normal).dot(local) / local.length
    let cosine = abs(facing)
    guard cosine > 0.08 else { return 0 }
    if isCutOut, facing < Self.cutOutCosine || mayShowBackground(x, y, behind: local.z) { return 0 }

    // A node speaks for the texels around it, so its margin includes them.
    let outline = outlines[x, y]
    let marginRadians = Self.poseErrorRadians + 0.7 * node.spacingMeters / local.z
    let clearance =
      outline.distancePixels / (marginRadians * camera.focal.x * Float(outlines.width))
    if clearance < 1, facing < 0 || outline.isBefore(depth: local.z) { return 0 }

    let border = min(spot.x, spot.y, 1 - spot.x, 1 - spot.y)
    var trust = ramp(clearance / 2, from: 0.05) * ramp(border / Self.borderShare, from: 0.002)
    let measured = measuredMeters[x, y]
    if measured > 0 {
      let excess = (local.z - measured) * cosine / (0.02 + 0.015 * local.z)
      trust *= ramp(2 - excess, from: 0.02)
    }
    // A face seen from behind is probably wound the wrong way, or a sheet with one side.
    if facing < 0 { trust *= 1e-3 }
    return trust * cosine / (local.z * local.z * local.z)
  }

  /// How far a point is from the outline of anything before it, in 256ths of the longer side.
  @inline(__always)
  func clearance(around local: Vector3) -> UInt8 {
    let (x, y) = pixel(at: camera.spot(of: local))
    let outline = outlines[x, y]
    return outline.isBefore(depth: local.z)
      ? UInt8(outline.distancePixels.clamped(to: 0...255)) : .max
  }

  /// Whether the sensor found a surface near the point; nil if it has no reading there.
  @inline(__always)
  func confirms(_ local: Vector3) -> Bool? {
    let (x, y) = pixel(at: camera.spot(of: local))
    let measured = measuredMeters[x, y]
    return measured > 0 ? abs(measured - local.z) < 0.1 + 0.1 * measured : nil
  }

  /// Whether the mesh's outline runs through a pixel, or the sensor saw past the mesh beside it.
  private func mayShowBackground(_ x: Int, _ y: Int, behind depth: Float) -> Bool {
    guard x > 0, y > 0, x < outlines.width - 1, y < outlines.height - 1 else { return true }
    let farthest = max(
      measuredMeters[x - 1, y], measuredMeters[x + 1, y], measuredMeters[x, y - 1],
      measuredMeters[x, y + 1])
    return outlines[x, y].distancePixels < 1 || farthest > depth * (1 + Self.backgroundShare)
  }

  /// A smooth rise from `floor` at 0 to 1 at 1.
  @inline(__always)
  private func ramp(_ value: Float, from floor: Float) -> Float {
    let t = value.clamped(to: 0...1)
    return floor + (1 - floor) * t * t * (3 - 2 * t)
  }

  @inline(__always)
  private func pixel(at spot: Vector2) -> (x: Int, y: Int) {
    let (width, height) = (outlines.width, outlines.height)
    return (
      min(Int(spot.x * Float(width)), width - 1), min(Int(spot.y * Float(height)), height - 1)
    )
  }

  /// Compares with the farthest of four pixels, so that a slanting surface does not hide itself.
  @inline(__always)
  private func isHidden(depth: Float, spot: Vector2) -> Bool {
    let (width, height) = (Float(outlines.width), Float(outlines.height))
    let x = Int((spot.x * width - 0.5).clamped(to: 0...width - 2))
    let y = Int((spot.y * height - 0.5).clamped(to: 0...height - 2))
    let farthest = min(
      min(inverseDepths[x, y], inverseDepths[x + 1, y]),
      min(inverseDepths[x, y + 1], inverseDepths[x + 1, y + 1]))
    return (depth * 0.995 - 0.01) * farthest > 1
  }

  /// Inverse depth changes evenly across a plane at any slant, so an outline is a step that the
  /// steps on either side do not both continue.
  private mutating func markOutlines() {
    let (width, height, values) = (outlines.width, outlines.height, inverseDepths.pixels)
    for y in 1..<height - 2 {
      for index in y * width + 1..<(y + 1) * width - 2 {
        for axis in 0..<2 {
          let stride = axis == 0 ? 1 : width
          let (here, next) = (values[index], values[index + stride])
          let (step, nearer) = (next - here, max(here, next))
          guard abs(step) > 0.03 * nearer else { continue }
          let bend = max(
            abs(here - values[index - stride] - step), abs(values[index + 2 * stride] - next - step)
          )
          guard bend > 0.025 * nearer else { continue }
          outlines.pixels[step > 0 ? index + stride : index] = Outline(
            distancePixels: 0, inverseDepth: nearer)
        }
      }
    }
  }

  /// A chamfer distance transform: one sweep forwards and one backwards.
  private mutating func spreadOutlines() {
    let (width, height) = (outlines.width, outlines.height)
    outlines.pixels.withUnsafeMutableBufferPointer { pixels in
      for direction in [1, -1] {
        for row in 0..<height {
          for column in 0..<width {
            let place = row * width + column
            let index = direction > 0 ? place : pixels.count - 1 - place
            var best = pixels[index]
            @inline(__always) func consider(back: Int, _ length: Float) {
              let other = pixels[index - direction * back]
              guard other.distancePixels + length < best.distancePixels else { return }
              best = Outline(
                distancePixels: other.distancePixels + length, inverseDepth: other.inverseDepth)
            }
            if row > 0 { consider(back: width, 1) }
            if row > 0 && column > 0 { consider(back: width + 1, 1.4) }
            if row > 0 && column < width - 1 { consider(back: width - 1, 1.4) }
            if column > 0 { consider(back: 1, 1) }
            pixels[index] = best
          }
        }
      }
    }
  }
}
