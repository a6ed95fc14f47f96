import ScanloomCore

/// A way for a photograph to be spoilt.
package enum PhotographFault: Sendable {
  /// A thousandth of the light, as before the camera has set its exposure.
  case black
  /// Thirty times the light.
  case blownOut
  /// The camera turned by these angles, across and down the picture, while the shutter was open.
  case blurred(degrees: SIMD2<Float>)

  func spoiling(_ photograph: Raster<RGBA>, intrinsics: Intrinsics) -> Raster<RGBA> {
    func exposed(_ light: Float) -> Raster<RGBA> {
      let gain = pow(light, 1 / 2.2)
      return photograph.map { RGBA(levels: $0.levels * gain) }
    }
    switch self {
    case .black: return exposed(0.001)
    case .blownOut: return exposed(30)
    case .blurred(let degrees):
      return Self.smeared(photograph, alongPixels: degrees * (intrinsics.fx * .pi / 180))
    }
  }

  private static func smeared(_ photograph: Raster<RGBA>, alongPixels streak: SIMD2<Float>)
    -> Raster<RGBA>
  {
    let count = 2 * Int(streak.length) + 1
    let offsets = (0..<count).map { step -> (x: Int, y: Int) in
      let offset = streak * ((Float(step) + 0.5) / Float(count) - 0.5)
      return (Int(offset.x.rounded()), Int(offset.y.rounded()))
    }
    let (columns, rows) = (0...photograph.width - 1, 0...photograph.height - 1)
    return Raster(width: photograph.width, height: photograph.height) { x, y in
      var sum = Vector3.zero
      for offset in offsets {
        let (column, row) = ((x + offset.x).clamped(to: columns), (y + offset.y).clamped(to: rows))
        sum += photograph[column, row].levels
      }
      return RGBA(levels: sum / Float(count))
    }
  }
}
