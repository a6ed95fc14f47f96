import ScanloomCore

/// What is kept of a photograph for aligning it: the detail in its brightness at a few small sizes,
/// which exposure and shading hardly change.
package struct Thumbnail {
  /// What all thumbnails together may take, unless there are very many.
  private static let budgetBytes = 64 << 20
  private static let coarsestSide = 60
  private static let maxBands = 6
  /// How far an edge reaches into the detail around it, in a band's pixels.
  private static let reachPixels: Float = 7

  /// Where the bands lie in `details`. Each is half the size of the one before.
  package struct Layout: BitwiseCopyable {
    /// Of the finest: its pixels to one unit of spot, and its size.
    package let scale: SIMD2<Float>
    package let width, height: UInt32
    package let count: UInt32
    /// The last quarter of what is left of this is left for the next band.
    let span: UInt32

    @inline(__always) package func start(ofBand band: Int) -> Int {
      Int(span &- span &>> (2 &* band))
    }

    /// Stage 0 is the coarsest band.
    func scale(atStage stage: Int) -> Vector2 { scale / Float(1 << (Int(count) - 1 - stage)) }

    /// How many bands show nothing of an edge that is this share of the longer side away.
    @inline(__always) func count(clearBy share: Float) -> UInt32 {
      let reaches = share * max(scale.x, scale.y) / reachPixels
      return min(count, reaches.clamped(to: 0.5...1e3).bitPattern >> 23 &- 126)
    }
  }

  let layout: Layout
  /// Brightness less its local mean, plus 128. A word can be read at any pixel and the one below it.
  let details: [UInt8]
  /// Contrast between neighbouring pixels over that at three times the distance, in the direction
  /// in which it is less. Blur lowers it.
  let sharpness: Float

  static func longSide(photographCount: Int) -> Int {
    [960, 480].first { $0 * $0 * photographCount <= budgetBytes } ?? 320
  }

  init(_ pyramid: Pyramid, longSide: Int) {
    let sides = pyramid.levels.map { max($0.width, $0.height) }
    let first = sides.firstIndex { 2 * $0 < 3 * longSide } ?? sides.count - 1
    let last = (sides.lastIndex { $0 >= Self.coarsestSide } ?? 0)
      .clamped(to: first...first + Self.maxBands - 1)
    let finest = pyramid.levels[first]
    let unit = 1 << (2 * Self.maxBands)
    let layout = Layout(
      scale: pyramid.scale(ofLevel: first), width: UInt32(finest.width),
      height: UInt32(finest.height), count: UInt32(last - first + 1),
      span: UInt32((finest.pixels.count * 4 / 3 / unit + 1) * unit))
    var (details, sharpness) = ([UInt8](repeating: 128, count: Int(layout.span) + 4), Float(0))
    for level in first...last {
      let gray = pyramid.levels[level].map { color -> Int16 in
        let word = unsafeBitCast(color, to: UInt32.self)
        return Int16(truncatingIfNeeded: word & 255 &+ word >> 7 & 510 &+ word >> 16 & 255)
      }
      if level == first { sharpness = Self.sharpness(of: gray) }
      Self.writeDetail(of: gray, to: &details, from: layout.start(ofBand: level - first))
    }
    (self.layout, self.details, self.sharpness) = (layout, details, sharpness)
  }

  /// The size of the detail and of its slopes, in the second band; nil outside the picture.
  @inline(__always) func contrast(at spot: Vector2) -> Float? {
    let band = min(1, Int(layout.count) - 1)
    let (width, height) = (Int(layout.width) >> band, Int(layout.height) >> band)
    let pixel: Vector2 = spot * layout.scale / Float(1 << band) - 0.5
    guard pixel.x >= 0, pixel.y >= 0, pixel.x < Float(width - 1), pixel.y < Float(height - 1)
    else { return nil }
    let first = layout.start(ofBand: band) + Int(pixel.y) * width + Int(pixel.x)
    let (a, b) = (Int(details[first]), Int(details[first + 1]))
    let (c, d) = (Int(details[first + width]), Int(details[first + width + 1]))
    return Float(abs(a + b + c + d - 512) + 2 * abs(b + d - a - c) + 2 * abs(c + d - a - b)) / 4
  }

  private static func writeDetail(
    of gray: Raster<Int16>, to details: inout [UInt8], from start: Int
  ) {
    var (fine, spare) = (gray.pixels, gray.pixels)
    blur(&fine, through: &spare, width: gray.width, step: 1)
    var coarse = fine
    blur(&coarse, through: &spare, width: gray.width, step: 2)
    blur(&coarse, through: &spare, width: gray.width, step: 4)
    precondition(start + fine.count <= details.count)
    details.withUnsafeMutableBufferPointer { details in
      fine.withUnsafeBufferPointer { fine in
        coarse.withUnsafeBufferPointer { coarse in
          for index in 0..<fine.count {
            let difference = (fine[index] &- coarse[index] &+ 1) >> 1
            details[start &+ index] = UInt8(
              truncatingIfNeeded: max(min(difference, 127), -127) &+ 128)
          }
        }
      }
    }
  }

  /// Weights 1, 2, 1 each way, `step` pixels apart. A pixel too near a border is not blurred
  /// towards it.
  private static func blur(
    _ image: inout [Int16], through spare: inout [Int16], width: Int, step: Int
  ) {
    typealias Pixels = UnsafeMutableBufferPointer<Int16>
    func blur(_ source: Pixels, into target: Pixels, reach: Int, runLength: Int) {
      let margin = min(reach, (runLength + 1) / 2)
      for start in stride(from: 0, to: source.count, by: runLength) {
        for index in start..<start + margin { target[index] = source[index] }
        for index in start + runLength - margin..<start + runLength {
          target[index] = source[index]
        }
        for index in start + margin..<max(start + margin, start + runLength - margin) {
          let sides = source[index &- reach] &+ source[index &+ reach]
          target[index] = (sides &+ 2 &* source[index] &+ 2) >> 2
        }
      }
    }
    image.withUnsafeMutableBufferPointer { image in
      spare.withUnsafeMutableBufferPointer { spare in
        blur(image, into: spare, reach: step, runLength: width)
        blur(spare, into: image, reach: step * width, runLength: image.count)
      }
    }
  }

  private static func sharpness(of gray: Raster<Int16>) -> Float {
    func contrast(across offset: Int) -> Float {
      gray.pixels.withUnsafeBufferPointer { pixels in
        var sum = 1
        // One run in five is enough, and a run's sum fits 32 bits.
        for start in stride(from: offset, to: pixels.count, by: 331) {
          var part: Int32 = 0
          for index in start..<min(start + 64, pixels.count) {
            let step = Int32(pixels[index] &- pixels[index &- offset])
            part &+= step &* step
          }
          sum &+= Int(part)
        }
        return Float(sum)
      }
    }
    return min(
      contrast(across: 1) / contrast(across: 3),
      contrast(across: gray.width) / contrast(across: 3 * gray.width))
  }
}
