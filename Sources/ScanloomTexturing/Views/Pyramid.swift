import ScanloomCore

/// A photograph at its own size, half of it, a quarter and so on.
package struct Pyramid {
  private(set) var levels: [Raster<RGBA>]

  package init(_ photograph: Raster<RGBA>) {
    levels = [photograph]
    // Interpolation needs two pixels each way.
    if min(photograph.width, photograph.height) < 2 {
      levels[0] = Raster(width: 2 * photograph.width, height: 2 * photograph.height) {
        photograph[$0 / 2, $1 / 2]
      }
    }
    while let last = levels.last, min(last.width, last.height) >= 8 {
      levels.append(Self.halved(last))
    }
  }

  /// Pixels to one unit of spot. It is not whole where halving has dropped an odd pixel.
  @inline(__always)
  func scale(ofLevel level: Int) -> Vector2 {
    Vector2(Float(levels[0].width), Float(levels[0].height)) / Float(1 << level)
  }

  /// The coarsest level whose pixels are no larger than the parallelogram between two steps of spot.
  @inline(__always)
  func level(forSteps first: Vector2, _ second: Vector2) -> Int {
    let scale = scale(ofLevel: 0)
    let pixels = abs(first.x * second.y - first.y * second.x) * scale.x * scale.y
    return min(Int(pixels.clamped(to: 1...1e9).exponent) / 2, levels.count - 1)
  }

  /// Lends one level for sampling.
  @inline(__always)
  package func withSampler<Result>(level: Int, _ body: (Sampler) -> Result) -> Result {
    let (width, height, scale) = (levels[level].width, levels[level].height, scale(ofLevel: level))
    return levels[level].pixels.withUnsafeBytes {
      body(Sampler(bytes: $0, width: width, height: height, scale: scale))
    }
  }

  /// The mean colour of the surface around a node at `local` in camera axes. The patch is the same
  /// in every photograph, so that their differences hold no detail.
  @inline(__always)
  func broadColor(of node: Node, at local: Vector3, camera: Camera, shift: Vector2 = .zero)
    -> Vector3
  {
    let plane = ChartPlane(origin: node.position, normal: node.normal)
    let spot = camera.spot(of: local)
    @inline(__always) func step(_ direction: Vector3) -> Vector2 {
      let offset = camera.cameraFromMesh.rotation * direction * (node.spacingMeters * 0.7)
      return camera.spot(of: local + offset) - spot
    }
    let (right, down) = (step(plane.right), step(plane.down))
    // Eight taps about a step apart, no two in one row or column.
    let across: Lanes = [0.18, -0.18, 0.88, -0.53, -0.88, -1.24, 0.53, 1.24]
    let along: Lanes = [-0.53, 0.53, 0.18, -0.88, 0.88, -0.18, 1.24, -1.24]
    let x: Lanes = across * right.x + along * down.x
    let y: Lanes = across * right.y + along * down.y
    let center = spot + shift
    return withSampler(level: level(forSteps: right, down)) {
      let (red, green, blue) = $0.colors(x: x + center.x, y: y + center.y)
      return Vector3(red.sum(), green.sum(), blue.sum()) / 8
    }
  }

  private static func halved(_ image: Raster<RGBA>) -> Raster<RGBA> {
    image.pixels.withUnsafeBytes { bytes in
      Raster(width: image.width / 2, height: image.height / 2) { x, y in
        func pixel(_ column: Int, _ row: Int) -> UInt32 {
          bytes.loadUnaligned(fromByteOffset: 4 &* (row &* image.width &+ column), as: UInt32.self)
        }
        let (a, b) = (pixel(2 &* x, 2 &* y), pixel(2 &* x &+ 1, 2 &* y))
        let (c, d) = (pixel(2 &* x, 2 &* y &+ 1), pixel(2 &* x &+ 1, 2 &* y &+ 1))
        @inline(__always) func meanOfAlternateBytes(_ shift: UInt32) -> UInt32 {
          let mask: UInt32 = 0x00FF_00FF
          let top: UInt32 = (a &>> shift & mask) &+ (b &>> shift & mask)
          let bottom: UInt32 = (c &>> shift & mask) &+ (d &>> shift & mask)
          return ((top &+ bottom &+ 0x0002_0002) &>> 2 & mask) &<< shift
        }
        return unsafeBitCast(meanOfAlternateBytes(0) | meanOfAlternateBytes(8), to: RGBA.self)
      }
    }
  }
}
