import ScanloomCore

/// What is kept of a photograph for aligning it: the detail in its brightness at a few small sizes,
/// which exposure and shading hardly change.
struct Thumbnail {
  /// What all thumbnails together may take, unless there are very many.
  private static let budgetBytes = 64 << 20
  private static let coarsestSide = 60

  /// How far an edge reaches into the detail around it, in a band's pixels.
  static let reachPixels: Float = 7

  struct Band {
    /// Brightness less its local mean.
    let detail: Raster<Int8>
    /// Pixels to one unit of spot.
    let scale: Vector2

    /// The value, and its change per pixel; nil outside the image.
    @inline(__always)
    func sample(at spot: Vector2) -> (value: Float, slope: Vector2)? {
      let pixel: Vector2 = spot * scale - 0.5
      guard pixel.x >= 0, pixel.y >= 0, pixel.x < Float(detail.width - 1),
        pixel.y < Float(detail.height - 1)
      else { return nil }
      let (x, y) = (Int(pixel.x), Int(pixel.y))
      let (right, down) = (pixel.x - Float(x), pixel.y - Float(y))
      let (topLeft, bottomLeft) = (Float(detail[x, y]), Float(detail[x, y + 1]))
      let topStep = Float(detail[x + 1, y]) - topLeft
      let bottomStep = Float(detail[x + 1, y + 1]) - bottomLeft
      let top = topLeft + topStep * right
      let fall = bottomLeft + bottomStep * right - top
      return (top + fall * down, Vector2(topStep + (bottomStep - topStep) * down, fall))
    }
  }

  /// From fine to coarse; never empty.
  let bands: [Band]
  /// Contrast between neighbouring pixels over that at three times the distance, in the direction
  /// in which it is less. Blur lowers it.
  let sharpness: Float

  static func longSide(photographCount: Int) -> Int {
    [960, 480].first { $0 * $0 * photographCount <= budgetBytes } ?? 320
  }

  init(_ pyramid: Pyramid, longSide: Int) {
    let sides = pyramid.levels.map { max($0.width, $0.height) }
    let first = sides.firstIndex { 2 * $0 < 3 * longSide } ?? sides.count - 1
    let last = max(first, sides.lastIndex { $0 >= Self.coarsestSide } ?? 0)
    let grays = (first...last).map { level in
      pyramid.levels[level].map { Int16($0.r) &+ 2 &* Int16($0.g) &+ Int16($0.b) }
    }
    sharpness = Self.sharpness(of: grays[0])
    bands = zip(first...last, grays).map {
      Band(detail: Self.detail(of: $1), scale: pyramid.scale(ofLevel: $0))
    }
  }

  private static func detail(of gray: Raster<Int16>) -> Raster<Int8> {
    let fine = blurred(gray, step: 1)
    let coarse = blurred(blurred(fine, step: 2), step: 4)
    var detail = [Int8](repeating: 0, count: gray.pixels.count)
    for index in detail.indices {
      let difference = (fine.pixels[index] &- coarse.pixels[index] &+ 1) >> 1
      detail[index] = Int8(truncatingIfNeeded: max(min(difference, 127), -127))
    }
    return Raster(width: gray.width, height: gray.height, pixels: detail)
  }

  /// Weights 1, 2, 1 each way, `step` pixels apart. A pixel too near a border is not blurred
  /// towards it.
  private static func blurred(_ image: Raster<Int16>, step: Int) -> Raster<Int16> {
    func blur(_ source: [Int16], reach: Int, runLength: Int) -> [Int16] {
      var result = source
      guard runLength > 2 * reach else { return result }
      result.withUnsafeMutableBufferPointer { result in
        source.withUnsafeBufferPointer { source in
          for start in stride(from: 0, to: source.count, by: runLength) {
            for index in start + reach..<start + runLength - reach {
              let sides = source[index &- reach] &+ source[index &+ reach]
              result[index] = (sides &+ 2 &* source[index] &+ 2) >> 2
            }
          }
        }
      }
      return result
    }
    let across = blur(image.pixels, reach: step, runLength: image.width)
    let pixels = blur(across, reach: step * image.width, runLength: across.count)
    return Raster(width: image.width, height: image.height, pixels: pixels)
  }

  private static func sharpness(of gray: Raster<Int16>) -> Float {
    func contrast(across offset: Int) -> Float {
      var sum = 1
      for index in stride(from: offset, to: gray.pixels.count, by: 7) {
        let step = Int(gray.pixels[index] - gray.pixels[index - offset])
        sum += step * step
      }
      return Float(sum)
    }
    return min(
      contrast(across: 1) / contrast(across: 3),
      contrast(across: gray.width) / contrast(across: 3 * gray.width))
  }
}
