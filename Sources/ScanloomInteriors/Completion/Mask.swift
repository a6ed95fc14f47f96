import ScanloomCore

/// A choice among a face's cells.
typealias Mask = Raster<Bool>

/// A rectangle of cells. `high` lies just beyond it.
struct CellBox {
  var low, high: SIMD2<Int>

  var size: SIMD2<Int> { high &- low }
  var area: Int { size.x * size.y }
  var columns: Range<Int> { low.x..<high.x }
  var rows: Range<Int> { low.y..<high.y }

  func shifted(by offset: SIMD2<Int>) -> CellBox {
    CellBox(low: low &+ offset, high: high &+ offset)
  }
  func widened(by cells: Int) -> CellBox { CellBox(low: low &- cells, high: high &+ cells) }
  func scaled(by factor: Int) -> CellBox { CellBox(low: low &* factor, high: high &* factor) }

  func clamped(to other: CellBox) -> CellBox {
    let start = low.clamped(lowerBound: other.low, upperBound: other.high)
    return CellBox(low: start, high: high.clamped(lowerBound: start, upperBound: other.high))
  }

  func contains(_ x: Int, _ y: Int) -> Bool { x >= low.x && x < high.x && y >= low.y && y < high.y }

  @inline(__always) func forEachCell(_ body: (_ x: Int, _ y: Int) -> Void) {
    for y in rows { for x in columns { body(x, y) } }
  }
}

extension Raster {
  var box: CellBox { CellBox(low: .zero, high: SIMD2(width, height)) }

  @inline(__always) func zipped<Other, Result>(
    with other: Raster<Other>, _ combine: (Pixel, Other) -> Result
  ) -> Raster<Result> {
    Raster<Result>(width: width, height: height) { combine(self[$0, $1], other[$0, $1]) }
  }

  /// The nearest pixel to a place that may lie outside.
  @inline(__always) subscript(nearest x: Int, y: Int) -> Pixel {
    self[x.clamped(to: 0...width - 1), y.clamped(to: 0...height - 1)]
  }
}

extension Mask {
  var count: Int { pixels.count { $0 } }
  var inverted: Mask { map { !$0 } }

  mutating func set(_ box: CellBox, to value: Bool) {
    box.clamped(to: self.box).forEachCell { self[$0, $1] = value }
  }

  /// How far each cell is from the nearest chosen one, to within 8%.
  func distancesMeters() -> Raster<Float> {
    var field = map { $0 ? Float(0) : .infinity }
    let (straight, slanting) = (FaceGrid.cellMeters, FaceGrid.cellMeters * Float(2).squareRoot())
    for step in [1, -1] {
      let (firstX, firstY) = step > 0 ? (0, 0) : (width - 1, height - 1)
      for y in stride(from: firstY, to: firstY + step * height, by: step) {
        for x in stride(from: firstX, to: firstX + step * width, by: step) {
          let sides = Swift.min(field[nearest: x - step, y], field[nearest: x, y - step])
          let corners = Swift.min(field[nearest: x - 1, y - step], field[nearest: x + 1, y - step])
          field[x, y] = Swift.min(field[x, y], sides + straight, corners + slanting)
        }
      }
    }
    return field
  }

  func grown(byMeters reach: Float) -> Mask { distancesMeters().map { $0 <= reach } }
  func shrunk(byMeters reach: Float) -> Mask { inverted.grown(byMeters: reach).inverted }
  /// With the gaps filled that a disc of this radius does not fit in.
  func closed(radiusMeters: Float) -> Mask {
    grown(byMeters: radiusMeters).shrunk(byMeters: radiusMeters)
  }

  /// The cells of each connected part, as indices into `pixels`.
  func islands() -> [[Int]] {
    var left = self
    return pixels.indices.compactMap { first in
      guard left.pixels[first] else { return nil }
      left.pixels[first] = false
      var (island, next) = ([first], 0)
      while next < island.count {
        let (y, x) = island[next].quotientAndRemainder(dividingBy: width)
        func visit(_ x: Int, _ y: Int) {
          guard box.contains(x, y), left[x, y] else { return }
          left[x, y] = false
          island.append(y * width + x)
        }
        visit(x - 1, y)
        visit(x + 1, y)
        visit(x, y - 1)
        visit(x, y + 1)
        next += 1
      }
      return island
    }
  }
}

/// Counts a mask's cells in any rectangle at once.
struct SummedMask {
  private var sums: Raster<Int32>

  init(_ mask: Mask) {
    sums = Raster(width: mask.width + 1, height: mask.height + 1, repeating: 0)
    mask.box.forEachCell { x, y in
      sums[x + 1, y + 1] = sums[x, y + 1] + sums[x + 1, y] - sums[x, y] + (mask[x, y] ? 1 : 0)
    }
  }

  /// The box must lie in the mask.
  func count(in box: CellBox) -> Int {
    let (low, high) = (box.low, box.high)
    return Int(
      sums[high.x, high.y] - sums[low.x, high.y] - sums[high.x, low.y] + sums[low.x, low.y])
  }

  func fills(_ box: CellBox) -> Bool {
    box.low.min() >= 0 && box.high.x < sums.width && box.high.y < sums.height
      && count(in: box) == box.area
  }
}
