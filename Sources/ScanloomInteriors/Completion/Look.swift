import ScanloomCore

/// How a cell of a picture looks: the logarithm of its brightness, two of its tint, and its grain.
/// Light and shade add to the first, and leave the rest nearly alone.
typealias Look = SIMD4<Float>

extension Look {
  /// Added to levels before their logarithm, so that the noise in black counts for little.
  static let blackLevel: Float = 12
  /// Tint and grain tell materials apart, so they count for more than brightness.
  private static let (tintWeight, grainWeight): (Float, Float) = (2, 3)

  init(levels: Vector3, grain: Float = 0) {
    let logs = Vector3(
      log(levels.x + Self.blackLevel), log(levels.y + Self.blackLevel),
      log(levels.z + Self.blackLevel))
    let mean = logs.sum() / 3
    self.init(
      mean, Self.tintWeight * (logs.x - mean), Self.tintWeight * (logs.z - mean),
      Self.grainWeight * grain)
  }

  /// What a difference of looks multiplies red, green and blue by.
  var factors: Vector3 {
    let (red, blue) = (y / Self.tintWeight, z / Self.tintWeight)
    return Vector3(exp(x + red), exp(x - red - blue), exp(x + blue))
  }
}

extension FacePicture {
  func looks() -> Raster<Look> {
    let count = Float(scale * scale)
    let means = Raster<Vector3>(width: isSeen.width, height: isSeen.height) { x, y in
      var sum = Vector3.zero
      CellBox(low: SIMD2(x, y), high: SIMD2(x, y) &+ 1).scaled(by: scale).forEachCell {
        sum += texels[$0, $1].levels
      }
      return sum / count
    }
    let greens = means.map { log($0.y + Look.blackLevel) }
    let slopes = Raster<Float>(width: means.width, height: means.height) { x, y in
      guard isSeen[nearest: x + 1, y], isSeen[nearest: x, y + 1], isSeen[x, y] else { return 0 }
      return abs(greens[nearest: x + 1, y] - greens[x, y])
        + abs(greens[nearest: x, y + 1] - greens[x, y])
    }
    return means.zipped(with: slopes.blurred(reach: 2)) { Look(levels: $0, grain: $1 / 2) }
  }
}

/// What can be averaged.
protocol Blendable: BitwiseCopyable, Sendable {
  static var zero: Self { get }
  static func + (first: Self, second: Self) -> Self
  static func - (first: Self, second: Self) -> Self
  static func * (value: Self, factor: Float) -> Self
}

extension Float: Blendable {}
extension SIMD4<Float>: Blendable {}

extension Raster where Pixel: Blendable {
  /// The mean over a square of `reach` pixels to each side.
  func blurred(reach: Int) -> Raster {
    func acrossAndTurned(_ source: Raster) -> Raster {
      var result = Raster(width: source.height, height: source.width, repeating: .zero)
      for y in 0..<source.height {
        var sum = (-reach...reach).reduce(Pixel.zero) { $0 + source[nearest: $1, y] }
        for x in 0..<source.width {
          result[y, x] = sum * (1 / Float(2 * reach + 1))
          sum = sum + source[nearest: x + reach + 1, y] - source[nearest: x - reach, y]
        }
      }
      return result
    }
    return acrossAndTurned(acrossAndTurned(self))
  }
}
