import ScanloomCore

/// Curtains and glass are scanned too unevenly to be found as planes, but they still stand in the
/// way from knee to head. Such columns are gathered into faces that are square to the plain walls.
extension WallFace {
  private static let columnSize = 0.1, bandHeight = 0.1
  /// A column counts if this share of the bands between these heights has surface in it.
  private static let blockedHeights = 0.4...2.0, leastBlockedShare = 0.6
  /// How far a curtain's folds stray from its line.
  static let raggedness = 0.18
  private static let leastRaggedLength = 1.0
  /// How many columns a line is tried through.
  private static let seedCount = 200
  /// Plants and shelves block the way too, so a ragged face counts as a flat one of only this height.
  private static let worth = 0.6

  static func raggedFaces(in storey: StoreyScan, besides faces: [WallFace]) -> [WallFace] {
    guard let axis = faces.first(where: \.isPlain)?.line.direction else { return [] }
    let walls = faces.filter(\.isHigh).flatMap { face in
      face.runs.filter { face.isPlain || $0.length > leastRaggedLength }.map(face.line.segment)
    }
    var columns = blockedColumns(in: storey).filter { column in
      !walls.contains { $0.distance(to: column.point) < 2 * raggedness }
    }
    var found: [WallFace] = []
    while true {
      let candidates = [axis, axis.turned].flatMap { direction in
        columns.spread(seedCount).map { seed -> (line: Line, runs: [ClosedRange<Double>]) in
          let line = Line(origin: seed.point, direction: direction)
          let places = columns.map { line.local($0.point) }.filter { abs($0.y) < raggedness }
          let runs = places.map(\.x).runs(maxGap: 3 * columnSize).filter {
            $0.length > leastRaggedLength
          }
          return (line, runs)
        }
      }
      let lengths = candidates.map { $0.runs.reduce(0) { $0 + $1.length } }
      guard let longest = lengths.max(), longest > 0,
        let (line, runs) = lengths.firstIndex(of: longest).map({ candidates[$0] })
      else { return found }
      let isMember = { (point: Point) in
        let place = line.local(point)
        return abs(place.y) < 2 * raggedness
          && runs.contains { $0.widened(by: raggedness).contains(place.x) }
      }
      let members = columns.filter { isMember($0.point) }
      let top = members.map(\.top).median ?? 0
      let middle = line.point(at: 0, aside: members.map { line.local($0.point).y }.median ?? 0)
      found.append(
        WallFace(
          line: Line(origin: middle, direction: line.direction), isTwoSided: true,
          runs: runs.map { $0.widened(by: columnSize) },
          heights: ClosedRange(between: blockedHeights.lowerBound, top),
          seenHeight: worth))
      columns.removeAll { isMember($0.point) }
    }
  }

  /// Whether it is one of the small planes that were found in a ragged face.
  func isFold(of ragged: WallFace) -> Bool {
    let extent = line.segment(span)
    return [extent.start, extent.end].map(ragged.line.local).allSatisfy {
      abs($0.y) < 2 * Self.raggedness
        && ragged.seenLength(within: ($0.x...$0.x).widened(by: Self.raggedness)) > 0
    }
  }

  private static func blockedColumns(in storey: StoreyScan) -> [(point: Point, top: Double)] {
    var (keys, columns) = (KeyIndex(), [(cell: GridCell, bands: UInt64)]())
    for sample in storey.samples
    where !sample.isLevel && (0..<bandHeight * Double(UInt64.bitWidth - 1)).contains(sample.height)
    {
      let place = sample.point / columnSize
      let cell = GridCell(Int32(floor(place.x)), Int32(floor(place.y)), 0)
      let index = keys.insert(cell.gridKey)
      if index == columns.count { columns.append((cell, 0)) }
      columns[index].bands |= 1 << UInt64(sample.height / bandHeight)
    }
    let count = Int((blockedHeights.length / bandHeight).rounded())
    let wanted: UInt64 = (1 << UInt64(count) - 1) << UInt64(blockedHeights.lowerBound / bandHeight)
    return columns.compactMap { cell, _ in
      // A fold leans, and so passes through the neighbouring columns.
      let bands = (0..<4).reduce(UInt64(0)) { bands, step in
        let neighbor = keys[(cell &+ GridCell(Int32(step % 2), Int32(step / 2), 0)).gridKey]
        return bands | (neighbor.map { columns[$0].bands } ?? 0)
      }
      guard Double((bands & wanted).nonzeroBitCount) > leastBlockedShare * Double(count) else {
        return nil
      }
      let top = Double(bands.bitWidth - bands.leadingZeroBitCount) * bandHeight
      return (Point(Double(cell.x + 1), Double(cell.y + 1)) * columnSize, top)
    }
  }
}
