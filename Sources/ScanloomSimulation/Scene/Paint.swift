import ScanloomCore

/// A colour for every point of a solid, in the solid's own axes.
package enum Paint: Sendable {
  case plain(RGBA)
  /// Cubes of two colours.
  case checker(RGBA, RGBA, cellMeters: Float)
  /// Smooth blotches of every hue, which give image alignment something to hold everywhere.
  case mottled(blotchMeters: Float)
  /// Grain that runs along x.
  case wood(RGBA)
  /// Floorboards that run along x.
  case planks(RGBA)
  /// A faint unevenness, as of cloth or plaster.
  case matte(RGBA)
  /// Bands across x.
  case stripes(RGBA, RGBA, widthMeters: Float)
  /// A bordered lattice in the xz plane.
  case rug(field: RGBA, figure: RGBA, border: RGBA)
  /// A sun over hills in the xy plane, in a white mount.
  case landscape(sky: RGBA, hills: RGBA)
  /// A spine with two gilt bands across y.
  case book(RGBA)
  /// Unaffected by light and casting no shadow, as a lit lampshade.
  case glowing(RGBA)

  var isGlowing: Bool { if case .glowing = self { true } else { false } }

  /// sRGB on the 0 to 255 scale.
  func levels(at point: Vector3, halfSize: Vector3) -> Vector3 {
    switch self {
    case .plain(let color), .glowing(let color):
      return color.levels
    case .checker(let first, let second, let cell):
      // The offset keeps faces at round coordinates off the borders between cubes.
      let index = (point / cell + 0.003).rounded(.down).sum()
      return fraction(index / 2) < 0.25 ? first.levels : second.levels
    case .mottled(let size):
      let place = sheet(point) / size
      let mix = Vector3(noise(place), noise(place * 1.3 + 17), noise(place * 0.8 + 41))
      return mix * 190 + 35
    case .wood(let color):
      return color.levels * Self.grain(SIMD2(point.x, point.y + point.z))
    case .planks(let color):
      return color.levels * Self.planks(point)
    case .matte(let color):
      return color.levels * (0.98 + 0.04 * noise(sheet(point) * 22))
    case .stripes(let first, let second, let width):
      return blend(first.levels, second.levels, edge(wave(point.x / width / 2) - 0.5, width: 0.15))
    case .rug(let field, let figure, let border):
      return Self.rug(point, halfSize, field.levels, figure.levels, border.levels)
    case .landscape(let sky, let hills):
      return Self.landscape(point, halfSize, sky.levels, hills.levels)
    case .book(let color):
      let offBand: Float = abs(abs(point.y) - 0.6 * halfSize.y) - 0.007
      return blend(Vector3(232, 208, 150), color.levels, edge(offBand, width: 0.004))
    }
  }

  private static func grain(_ place: SIMD2<Float>) -> Float {
    0.91 + 0.16 * noise(place * SIMD2(2.5, 45))
  }

  private static func planks(_ point: Vector3) -> Float {
    let (width, length): (Float, Float) = (0.16, 1.3)
    let row = (point.z / width).rounded(.down)
    let along = point.x / length + hash(row, 0)
    let tone = hash(row, along.rounded(.down) + 99)
    let joint = min(wave(point.z / width) * width, wave(along) * length) / 2
    let groove: Float = 0.74 + 0.26 * edge(joint - 0.003, width: 0.006)
    return (0.89 + 0.2 * tone) * groove * grain(SIMD2(point.x + 9 * tone, point.z))
  }

  private static func rug(
    _ point: Vector3, _ halfSize: Vector3, _ field: Vector3, _ figure: Vector3, _ border: Vector3
  ) -> Vector3 {
    let inset = min(halfSize.x - abs(point.x), halfSize.z - abs(point.z))
    let diamond = wave(point.x / 0.44) + wave(point.z / 0.44)
    var color = blend(figure, field, edge(abs(diamond - 1) - 0.1, width: 0.04))
    color = blend(border, color, edge(diamond - 0.34, width: 0.04))
    color = blend(border, color, edge(inset - 0.2, width: 0.008))
    color = blend(field, color, edge(abs(inset - 0.14) - 0.014, width: 0.008))
    return color * (0.96 + 0.08 * noise(sheet(point) * 35))
  }

  private static func landscape(
    _ point: Vector3, _ halfSize: Vector3, _ sky: Vector3, _ hills: Vector3
  ) -> Vector3 {
    let paper = Vector3(246, 241, 230)
    let place = point / halfSize.y
    var color = blend(paper, sky, (place.y * 0.6 + 0.6).clamped(to: 0...1))
    let offSun: Float = Vector3(place.x - 0.25, place.y - 0.35, 0).length - 0.2
    color = blend(Vector3(226, 104, 60), color, edge(offSun, width: 0.02))
    for layer: Float in [0, 1, 2] {
      let swell: Float = 0.45 * noise(SIMD2(place.x * 1.6, layer * 7 + sky.x))
      let ridge: Float = swell - 0.12 - 0.3 * layer
      let shade = blend(sky, hills, 0.4 + 0.3 * layer)
      color = blend(shade, color, edge(place.y - ridge, width: 0.02))
    }
    let inset = min(halfSize.x - abs(point.x), halfSize.y - abs(point.y))
    return blend(paper, color, edge(inset - 0.04, width: 0.004))
  }
}

@inline(__always) func blend(_ first: Vector3, _ second: Vector3, _ share: Float) -> Vector3 {
  first + (second - first) * share
}

/// Rises from 0 to 1 over `width` around zero.
@inline(__always) private func edge(_ value: Float, width: Float) -> Float {
  (value / width + 0.5).clamped(to: 0...1)
}

@inline(__always) private func fraction(_ value: Float) -> Float { value - value.rounded(.down) }

/// A triangle wave: 0 at whole numbers and 1 halfway between them.
@inline(__always) private func wave(_ value: Float) -> Float { 1 - abs(2 * fraction(value) - 1) }

/// Flattens space so that a pattern varies both ways on every face of a box.
@inline(__always) private func sheet(_ point: Vector3) -> SIMD2<Float> {
  SIMD2(point.x + 0.7 * point.z, point.y - 0.7 * point.z)
}

/// A repeatable value from 0 to 1 for a pair of whole numbers.
@inline(__always) private func hash(_ x: Float, _ y: Float) -> Float {
  let (column, row) = ((x + .roundingBias).bitPattern, (y + .roundingBias).bitPattern)
  var bits: UInt32 = (column &* 0x9E37_79B1) ^ (row &* 0x85EB_CA6B)
  bits = (bits ^ (bits >> 15)) &* 0x2C1B_3C6D
  return Float(Int32(truncatingIfNeeded: bits >> 8)) * 0x1p-24
}

/// Smooth noise from 0 to 1 with features about one unit wide.
@inline(__always) private func noise(_ place: SIMD2<Float>) -> Float {
  let (x, y) = (place.x.rounded(.down), place.y.rounded(.down))
  func ease(_ share: Float) -> Float { share * share * (3 - 2 * share) }
  let (right, down) = (ease(place.x - x), ease(place.y - y))
  @inline(__always) func row(_ y: Float) -> Float {
    hash(x, y) * (1 - right) + hash(x + 1, y) * right
  }
  return row(y) * (1 - down) + row(y + 1) * down
}
