/// An 8-bit sRGB colour with straight alpha, laid out in memory in that order.
@frozen public struct RGBA: Sendable, Hashable, BitwiseCopyable {
  /// Red, green, blue and opacity, from 0 to 255.
  public var r, g, b, a: UInt8

  /// The grey given to surfaces that no photograph saw.
  @inlinable public static var neutral: RGBA { RGBA(180, 180, 180) }

  /// Makes a colour from its channels.
  @inlinable public init(_ r: UInt8, _ g: UInt8, _ b: UInt8, _ a: UInt8 = 255) {
    self.r = r
    self.g = g
    self.b = b
    self.a = a
  }

  /// An opaque colour from channels on the 0 to 255 scale, rounded and clamped.
  @inlinable @inline(__always)
  package init(levels: SIMD3<Float>) {
    self.init(Self.byte(levels.x), Self.byte(levels.y), Self.byte(levels.z))
  }

  /// Red, green and blue on the 0 to 255 scale.
  @inlinable @inline(__always)
  package var levels: SIMD3<Float> { SIMD3(Float(r), Float(g), Float(b)) }

  @inlinable @inline(__always)
  static func byte(_ level: Float) -> UInt8 {
    UInt8(truncatingIfNeeded: level.clamped(to: 0...255).nearestInteger)
  }
}

/// The sRGB transfer curve (IEC 61966-2-1), with both sides from 0 to 1.
package enum SRGB {
  /// Linear light for each 8-bit level.
  package static let linearByLevel: [Float] = (0...255).map { linear(fromEncoded: Float($0) / 255) }

  package static func linear(fromEncoded value: Float) -> Float {
    value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4)
  }

  package static func encoded(fromLinear value: Float) -> Float {
    value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055
  }
}
