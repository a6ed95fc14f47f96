import ScanloomCore

extension Raster<Float> {
  /// No sensor's depth is narrower, and a blank wall repeats its values by itself.
  private static let leastSensorSide = 48

  /// The size from which this was enlarged, twice or more, by repeating pixels; nil if it was not.
  var sizeBeforeEnlarging: PixelSize? {
    let columns = (1..<width).filter { x in (0..<height).contains { self[x, $0] != self[x - 1, $0] }
    }
    let rows = (1..<height).filter { y in (0..<width).contains { self[$0, y] != self[$0, y - 1] } }
    guard let across = Self.side(changingAt: columns, of: width),
      let down = Self.side(changingAt: rows, of: height)
    else { return nil }
    let original = PixelSize(width: across, height: down)
    return original.hasShape(of: size) ? original : nil
  }

  /// The least side whose pixels, enlarged to `side`, have their borders at all of `changes`.
  private static func side(changingAt changes: [Int], of side: Int) -> Int? {
    guard changes.count >= leastSensorSide - 1, changes.count < side / 2 else { return nil }
    return (changes.count + 1...Swift.min(side / 2, 2 * changes.count)).first { original in
      // OpenCV samples at a pixel's corner, and Pillow at its middle.
      [0, 1].contains { half in
        func source(_ index: Int) -> Int { (2 * index + half) * original / (2 * side) }
        // Rounding may move a border that falls exactly between two pixels.
        func isExact(_ index: Int) -> Bool { (2 * index + half) * original % (2 * side) == 0 }
        return changes.allSatisfy { source($0) != source($0 - 1) || isExact($0 - 1) }
      }
    }
  }

  /// One pixel from the middle of each block.
  func shrunk(to target: PixelSize) -> Raster<Float> {
    Raster(width: target.width, height: target.height) { (x: Int, y: Int) -> Float in
      let column: Int = (2 * x + 1) * width / (2 * target.width)
      let row: Int = (2 * y + 1) * height / (2 * target.height)
      return self[column, row]
    }
  }

  /// Depth beyond `range` was stored less `range`. Clears each smooth surface that starts near zero
  /// where its neighbours reach the end of the range, and returns whether there was one.
  mutating func clearWrappedReadings(range: Float) -> Bool {
    // Shares of the range: what counts as its ends, and the largest step within a surface.
    let (end, step) = (0.08 * range, 0.02 * range)
    let leastSeamPixels = 4
    func neighbours(of index: Int) -> [Int] {
      let x = index % width
      return [x > 0 ? index - 1 : -1, x + 1 < width ? index + 1 : -1, index - width, index + width]
        .filter(pixels.indices.contains)
    }
    var pending = pixels.indices.filter { index in
      pixels[index] > 0 && pixels[index] < end
        && neighbours(of: index).contains { pixels[$0] > range - end }
    }
    guard pending.count >= leastSeamPixels else { return false }
    var cleared = pixels
    for index in pending { cleared[index] = 0 }
    while let index = pending.popLast() {
      for other in neighbours(of: index)
      where cleared[other] > 0 && abs(pixels[other] - pixels[index]) < step {
        cleared[other] = 0
        pending.append(other)
      }
    }
    pixels = cleared
    return true
  }
}
