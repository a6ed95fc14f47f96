import ScanloomCore

/// Rectangles packed on pages, in whole tiles. The lowest gap of a page's skyline always takes the
/// widest rectangle that fits (Burke, Kendall and Whitwell's best fit).
package struct PageLayout {
  package struct Place: Equatable {
    package var page = 0, column = 0, row = 0
  }

  package typealias Size = (columns: Int, rows: Int)

  package private(set) var places: [Place]
  package private(set) var pageSizes: [Size] = []
  private let sizes: [Size]
  /// The rectangles not yet placed, by width, with the tallest last.
  private var waiting: [[Int]]
  private var waitingArea: Int

  /// No rectangle may be empty or larger than a page.
  package init(sizes: [Size], pageSide: Int) {
    self.sizes = sizes
    places = Array(repeating: Place(), count: sizes.count)
    waiting = Array(repeating: [], count: pageSide + 1)
    for index in sizes.indices.sorted(by: { sizes[$0].rows < sizes[$1].rows }) {
      waiting[sizes[index].columns].append(index)
    }
    waitingArea = sizes.reduce(0) { $0 + $1.columns * $1.rows }
    while let widest = waiting.lastIndex(where: { !$0.isEmpty }) {
      var columns = 1
      while columns < widest || columns * columns < waitingArea { columns *= 2 }
      fillPage(columns: min(columns, pageSide), rows: pageSide)
    }
  }

  private mutating func fillPage(columns: Int, rows: Int) {
    var skyline = [Int](repeating: 0, count: columns)
    var used: Size = (0, 0)
    while waitingArea > 0, let level = skyline.min(), level < rows {
      let start = skyline.firstIndex(of: level) ?? 0
      let end = skyline[start...].firstIndex { $0 != level } ?? columns
      guard let index = takeWidest(within: (end - start, rows - level)) else {
        let rim = min(start > 0 ? skyline[start - 1] : rows, end < columns ? skyline[end] : rows)
        for column in start..<end { skyline[column] = rim }
        continue
      }
      let size = sizes[index]
      places[index] = Place(page: pageSizes.count, column: start, row: level)
      for column in start..<start + size.columns { skyline[column] = level + size.rows }
      used = (max(used.columns, start + size.columns), max(used.rows, level + size.rows))
      waitingArea -= size.columns * size.rows
    }
    pageSizes.append(used)
  }

  private mutating func takeWidest(within gap: Size) -> Int? {
    for width in (1...gap.columns).reversed() {
      guard let shortest = waiting[width].first, sizes[shortest].rows <= gap.rows,
        let place = waiting[width].lastIndex(where: { sizes[$0].rows <= gap.rows })
      else { continue }
      return waiting[width].remove(at: place)
    }
    return nil
  }
}
