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

  func intersection(_ other: Mask) -> Mask { zipped(with: other) { $0 && $1 } }

  mutating func set(_ box: CellBox, to value: Bool) {
    box.clamped(to: self.box).forEachCell { self[$0, $1] = value }
  }

  /// How far each cell is from the nearest chosen one, to within 8%.
  func distancesMeters() -> Raster<Float> {
    var field = map { $0 ? Float(0) : .infinity }
    let (straight, slanting) = (FaceGrid.cellMeters, FaceGrid.cellMeters * Float(2).squareRoot())
    field.pixels.withUnsafeMutableBufferPointer { field in
      @inline(__always) func take(_ cells: Range<Int>, from offset: Int, _ meters: Float) {
        for cell in cells {
          let other = field[cell &+ offset] + meters
          field[cell] = other < field[cell] ? other : field[cell]
        }
      }
      for step in [1, -1] where width > 0 {
        for row in 0..<height {
          let first = (step > 0 ? row : height - 1 - row) * width
          if row > 0 {
            take(first..<first + width, from: -step * width, straight)
            take(first + 1..<first + width, from: -step * width - 1, slanting)
            take(first..<first + width - 1, from: -step * width + 1, slanting)
          }
          var carried = Float.infinity
          for column in 0..<width {
            let cell = first &+ (step > 0 ? column : width &- 1 &- column)
            carried = carried + straight < field[cell] ? carried + straight : field[cell]
            field[cell] = carried
          }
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

  func box(around island: [Int]) -> CellBox {
    let (columns, rows) = (island.map { $0 % width }, island.map { $0 / width })
    return CellBox(
      low: SIMD2(columns.min() ?? 0, rows.min() ?? 0),
      high: SIMD2(columns.max() ?? 0, rows.max() ?? 0) &+ 1)
  }

  /// The cells of each connected part, as indices into `pixels`.
  func islands() -> [[Int]] {
    var (left, islands) = (self, [[Int]]())
    for first in pixels.indices where left.pixels[first] {
      left.pixels[first] = false
      var (island, next) = ([first], 0)
      while next < island.count {
        let (y, x) = island[next].quotientAndRemainder(dividingBy: width)
        @inline(__always) func visit(_ x: Int, _ y: Int) {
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
      islands.append(island)
    }
    return islands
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
