import ScanloomCore

/// Sums over square windows, for several planes at once, streamed through a ring of rows that
/// stays in the cache. Windows are cut off at the image's border.
struct BoxSums {
  let planes, width, height, radius: Int

  /// From one plane of a row to the next. Zeros between them keep their windows apart.
  var planeStride: Int { (width + radius + 31) / 32 * 32 }

  /// `read` writes the planes of a row. `finish` gets the sums for each of `rows`, and may
  /// overwrite them.
  func run(
    _ rows: Range<Int>, read: (_ y: Int, _ planes: UnsafeMutablePointer<Float>) -> Void,
    finish: (_ y: Int, _ sums: UnsafeMutablePointer<Float>) -> Void
  ) {
    let (length, diameter) = (planes * planeStride, 2 * radius + 1)
    let total = (diameter + 2) * length + 2 * radius
    withScratch(total, of: Float.self) { ring in
      ring.initialize(repeating: 0, count: total)
      let sums = ring + diameter * length
      let paddedColumns = sums + length
      for y in rows.lowerBound - radius..<rows.upperBound + radius {
        let slot = ring + (y + radius) % diameter * length
        if (0..<height).contains(y) {
          read(y, slot)
        } else {
          slot.update(repeating: 0, count: length)
        }
        guard y - radius >= rows.lowerBound else { continue }
        Self.add(diameter, from: ring, step: length, into: paddedColumns + radius, count: length)
        Self.add(diameter, from: paddedColumns, step: 1, into: sums, count: length)
        finish(y - radius, sums)
      }
    }
  }

  /// Sums `terms` runs of `count` values, a multiple of 32, that start `step` apart.
  @inline(never)
  private static func add(
    _ terms: Int, from source: UnsafeMutablePointer<Float>, step: Int,
    into target: UnsafeMutablePointer<Float>, count: Int
  ) {
    for block in 0..<count / 32 {
      var term = source + 32 &* block
      var (a, b, c, d) = (term[eight: 0], term[eight: 8], term[eight: 16], term[eight: 24])
      for _ in 1..<terms {
        term += step
        a += term[eight: 0]
        b += term[eight: 8]
        c += term[eight: 16]
        d += term[eight: 24]
      }
      let sums = target + 32 &* block
      (sums[eight: 0], sums[eight: 8], sums[eight: 16], sums[eight: 24]) = (a, b, c, d)
    }
  }
}
