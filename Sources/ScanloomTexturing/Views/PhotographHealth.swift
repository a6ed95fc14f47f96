import ScanloomCore

/// What a photograph shows of its own exposure and blur, at a small size.
struct PhotographHealth {
  enum Flaw { case black, blownOut, blurred }

  private static let maxSide = 360
  /// A black photograph has next to nothing brighter than this.
  private static let blackLevel: UInt8 = 32
  private static let blackShare: Float = 0.98
  /// A blown-out one has most of its pixels at the top of the scale in some channel.
  private static let clippedLevel: UInt8 = 250
  private static let clippedShare: Float = 0.6
  /// Edges are measured up to about this width.
  private static let reachPixels = 8

  /// Black or blown out. Blur shows only beside other photographs: the subject may be soft.
  let exposureFlaw: Flaw?
  /// The width of its strong edges, across the direction in which they are widest; nil if it has
  /// none.
  let edgeRadians: Float?

  /// `focalWidths` is the focal length over the photograph's width.
  init(_ pyramid: Pyramid, focalWidths: Float) {
    let levels = pyramid.levels
    let image = levels.first { max($0.width, $0.height) < Self.maxSide } ?? levels[levels.count - 1]
    let peaks = image.map { max($0.r, $0.g, $0.b) }.pixels
    let count = Float(peaks.count)
    if Float(peaks.count { $0 < Self.blackLevel }) > Self.blackShare * count {
      exposureFlaw = .black
    } else if Float(peaks.count { $0 >= Self.clippedLevel }) > Self.clippedShare * count {
      exposureFlaw = .blownOut
    } else {
      exposureFlaw = nil
    }
    let gray = image.map { (Float($0.r) + 2 * Float($0.g) + Float($0.b)) / 4 }
    edgeRadians = Self.edgePixels(in: gray).map { $0 / (focalWidths * Float(image.width)) }
  }

  /// A step spread over w pixels gives 1 / w³ as the sum of the fourth powers of the differences
  /// between neighbours, and about n between pixels n apart. Fourth powers leave out the noise.
  private static func edgePixels(in gray: Raster<Float>) -> Float? {
    let reach = reachPixels
    guard min(gray.width, gray.height) > 4 * reach else { return nil }
    let sums = [(1, 0), (0, 1), (1, 1), (-1, 1)].map { right, down in
      let step = down * gray.width + right
      var sum = SIMD2<Float>.zero
      for y in stride(from: 0, to: gray.height - reach, by: 3) {
        for index in y * gray.width + reach..<(y + 1) * gray.width - reach {
          let rises = SIMD2(gray.pixels[index + step], gray.pixels[index + reach * step])
          let squares: SIMD2<Float> = (rises - gray.pixels[index]) * (rises - gray.pixels[index])
          sum += squares * squares
        }
      }
      return (near: sum.x, far: sum.y, length: Float(right * right + down * down).squareRoot())
    }
    // Along stripes there is nothing to measure.
    let least = 0.1 * sums.reduce(0) { max($0, $1.far) }
    return sums.filter { $0.far > least && $0.near > 0 }
      .map { pow($0.far / (Float(reach) * $0.near), 1 / 3) * $0.length }.max()
  }
}
