import ScanloomCodecs
import ScanloomCore

extension Raster<RGBA> {
  /// Replaces what was painted magenta with the colours around it, and returns whether anything was.
  mutating func fillMagenta() -> Bool {
    // Compression leaves the paint a little off, and smears it into its neighbours.
    func isPaint(_ pixel: RGBA) -> Bool { pixel.r > 225 && pixel.g < 40 && pixel.b > 225 }
    var ring = pixels.indices.filter { isPaint(pixels[$0]) }
    guard !ring.isEmpty else { return false }
    let (width, count, smearPixels) = (width, pixels.count, 2 + width / 400)
    var isHidden = pixels.map(isPaint)
    /// Calls `body` for each neighbour of the ring, and makes those that it accepts the next ring.
    func spread(_ body: (_ from: Int, _ to: Int) -> Bool) {
      var next: [Int] = []
      for index in ring {
        let x = index % width
        for other in [
          x > 0 ? index - 1 : -1, x + 1 < width ? index + 1 : -1, index - width, index + width,
        ]
        where other >= 0 && other < count && body(index, other) {
          next.append(other)
        }
      }
      ring = next
    }
    for _ in 0..<smearPixels {
      spread { _, other in
        defer { isHidden[other] = true }
        return !isHidden[other]
      }
    }
    // One ring further out, the colours are sound.
    spread { _, other in !isHidden[other] }
    if ring.isEmpty { pixels = pixels.map { _ in .neutral } }
    while !ring.isEmpty {
      spread { source, other in
        guard isHidden[other] else { return false }
        (pixels[other], isHidden[other]) = (pixels[source], false)
        return true
      }
    }
    return true
  }

  /// How much the picture changes where the depth does, against how much it changes anywhere.
  fileprivate func contrast(atEdgesOf depth: Raster<Float>) -> Float {
    let (reach, edgeStep): (Int, Float) = (2, 0.04)
    func color(_ x: Int, _ y: Int) -> Vector3 {
      self[(2 * x + 1) * width / (2 * depth.width), (2 * y + 1) * height / (2 * depth.height)]
        .levels
    }
    var (atEdges, anywhere) = (SIMD2<Float>.zero, SIMD2<Float>.zero)
    for y in stride(from: reach, to: depth.height - reach, by: 1) {
      for x in stride(from: reach, to: depth.width - reach, by: 1) {
        for (dx, dy) in [(reach, 0), (0, reach)] {
          let change = SIMD2((color(x + dx, y + dy) - color(x - dx, y - dy)).length, 1)
          let (near, far) = (depth[x - dx, y - dy], depth[x + dx, y + dy])
          anywhere += change
          if near > 0, far > 0, abs(far - near) > edgeStep * Swift.min(near, far) {
            atEdges += change
          }
        }
      }
    }
    return atEdges.y > 0 && anywhere.x > 0 ? atEdges.x / atEdges.y / (anywhere.x / anywhere.y) : 1
  }
}

extension Orientation {
  /// Whether a photograph with this tag must be turned to show the view of `depth`, which may have
  /// been saved upright or as the sensor lay. Nil if neither its shape nor its edges tell.
  func isNeeded(for stored: Raster<RGBA>, over depth: Raster<Float>) -> Bool? {
    guard self != .upright else { return false }
    let turned = apply(to: stored)
    let fits = [stored, turned].map { $0.size.hasShape(of: depth.size) }
    guard fits[0] == fits[1] else { return fits[1] }
    let (asStored, asTurned) = (
      stored.contrast(atEdgesOf: depth), turned.contrast(atEdgesOf: depth)
    )
    let clearRatio: Float = 1.25
    return max(asStored, asTurned) > clearRatio * max(min(asStored, asTurned), 1)
      ? asTurned > asStored : nil
  }
}
