import ScanloomCore

/// A bar of a round length, with its label, for the corner of a true-scale picture.
struct ScaleBar {
  private typealias Path = [SIMD2<Float>]

  /// Each character's strokes, on a grid 4 wide and 8 high with y down.
  private static let glyphs: [Character: [Path]] = [
    "0": [
      [[1, 0], [3, 0], [4, 1.5], [4, 6.5], [3, 8], [1, 8], [0, 6.5], [0, 1.5], [1, 0]]
    ],
    "1": [[[0.8, 1.5], [2.5, 0], [2.5, 8]]],
    "2": [[[0, 1.3], [1, 0], [3, 0], [4, 1.2], [4, 3], [0, 8], [4, 8]]],
    "5": [
      [
        [3.8, 0], [0.4, 0], [0.2, 3.3], [2.8, 3], [4, 4.3], [4, 6.7], [2.8, 8], [1, 8], [0, 7],
      ]
    ],
    "c": [
      [[4, 3.7], [3, 3], [1.3, 3], [0.2, 4.2], [0.2, 6.8], [1.3, 8], [3, 8], [4, 7.3]]
    ],
    "m": [[[-0.3, 8], [-0.3, 3], [3.8, 3], [4.7, 4], [4.7, 8]], [[2.2, 3], [2.2, 8]]],
  ]
  private static let advance: Float = 6.4

  let meters: Float
  let label: String

  /// The longest of 1, 2 and 5 times a power of ten, from a millimetre, that is at most `mostMeters`.
  init(mostMeters: Float) {
    let lengths = (0...9).flatMap { decade in [1, 2, 5].map { $0 * Int(pow(10, Double(decade))) } }
    let millimeters = lengths.last { Float($0) <= mostMeters * 1000 } ?? 1
    let (unit, name) =
      millimeters >= 1000 ? (1000, "m") : millimeters >= 10 ? (10, "cm") : (1, "mm")
    (meters, label) = (Float(millimeters) / 1000, "\(millimeters / unit) \(name)")
  }

  func draw(on image: inout Raster<RGBA>, pixelMeters: Float, background: RGBA) {
    let isDark = background.a > 127 && background.levels.sum() < 384
    let (ink, halo) =
      isDark ? (RGBA(255, 255, 255), background) : (RGBA(0, 0, 0), RGBA(255, 255, 255))
    let unit = max(1, Float(min(image.width, image.height)) / 450)
    let start = SIMD2(8 * unit, Float(image.height) - 8 * unit).rounded(.down)
    let (run, tick) = (SIMD2(meters / pixelMeters, 0), SIMD2(0, -4 * unit))
    var paths: [Path] = [[start + tick, start, start + run, start + run + tick]]
    for (place, character) in label.enumerated() {
      let corner = start + run + SIMD2(5 + Float(place) * Self.advance, -8) * unit
      paths += (Self.glyphs[character] ?? []).map { $0.map { corner + $0 * unit } }
    }
    for path in paths { image.stroke(path, width: 3 * unit, ink: halo) }
    for path in paths { image.stroke(path, width: unit, ink: ink) }
  }
}

extension Raster<RGBA> {
  /// Draws a smooth line through `path`, with round ends.
  mutating func stroke(_ path: [SIMD2<Float>], width lineWidth: Float, ink: RGBA) {
    for (from, to) in zip(path, path.dropFirst()) {
      let (start, run) = (Vector3(from, 0), Vector3(to - from, 0))
      let (columns, rows) = Bounds(of: [start, start + run])
        .pixels(within: lineWidth / 2 + 1, width: width, height: height)
      for y in rows {
        for x in columns {
          let offset = Vector3(Float(x), Float(y), 0) - start
          let nearest = run * (offset.dot(run) / run.lengthSquared).clamped(to: 0...1)
          let cover = (lineWidth / 2 + 0.5 - (offset - nearest).length).clamped(to: 0...1)
          guard cover > 0 else { continue }
          let under = Float(self[x, y].a) / 255 * (1 - cover)
          self[x, y] = RGBA(
            levels: (ink.levels * cover + self[x, y].levels * under) / (cover + under))
          self[x, y].a = UInt8((255 * (cover + under)).rounded().clamped(to: 0...255))
        }
      }
    }
  }
}
