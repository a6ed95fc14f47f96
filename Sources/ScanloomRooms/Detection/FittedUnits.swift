import ScanloomCore

/// A row of kitchen units along a wall. Its cupboards may reach the ceiling and look like wall, but
/// the worktop gives them away: the real wall shows above it, and the tall units are flush with it.
struct FittedUnits {
  /// Standard units, with a margin: the worktop's height, where its top is clear of clutter, and
  /// how far their fronts stand from the wall. A fridge stands out farther.
  private static let worktopHeights = 0.8...1.0, worktopDepths = 0.3...0.6
  private static let frontDepths = 0.5...0.72, deepestFridge = 0.9
  private static let baseHeights = 0.15...0.75
  /// One unit, and the most that tall units take in a row. A longer flush front is a wall.
  private static let (unitWidth, longestTallRow) = (0.6, 2.2)
  /// A shorter top may be a chest of drawers in a niche, whose flush neighbour is a wall.
  private static let shortestKitchen = 1.4
  /// A black oven or a handle may break the row for this long.
  private static let widestBreak = 0.3
  /// The wall is looked along in steps of this, for fronts that face within 37° of it.
  private static let (step, frontCosine) = (0.06, 0.8)
  /// Faces this near to an end of the row are its end panel, or the wall that it ends at.
  private static let endReach = 0.15

  /// The wall's line, with the units before it.
  let wall: Line
  let span: ClosedRange<Double>
  /// The parts that it hides of the walls that it runs up to.
  let endWalls: [(line: Line, run: ClosedRange<Double>)]

  var footprint: [Point] { wall.box(along: span, aside: 0...Self.frontDepths.middle) }

  static func all(along face: WallFace, among faces: [WallFace], in storey: StoreyScan)
    -> [FittedUnits]
  {
    guard face.heights.upperBound > WallFace.barrierHeights.lowerBound else { return [] }
    let (wall, reach) = (face.line, face.span.widened(by: 2 * longestTallRow))
    /// Where there is `cover` or more of such surface for each metre along the wall.
    func stretches(cover: Double, where isWanted: (StoreyScan.Sample, _ depth: Double) -> Bool)
      -> [ClosedRange<Double>]
    {
      var areas = [Double](repeating: 0, count: Int(reach.length / step) + 1)
      storey.forEachSample(along: wall, span: reach, aside: 0...deepestFridge) { _, sample, place in
        guard isWanted(sample, place.y) else { return }
        areas[Int((place.x - reach.lowerBound) / step)] += sample.size * sample.size
      }
      return areas.indices.filter { areas[$0] > cover * step }
        .map { reach.lowerBound + (Double($0) + 0.5) * step }.runs(maxGap: widestBreak)
    }
    func isFront(_ sample: StoreyScan.Sample) -> Bool {
      storey.cosine(of: sample, toFrontOf: wall) > frontCosine
    }
    let tops = stretches(cover: worktopDepths.length / 4) {
      $0.isLevel && worktopHeights.contains($0.height) && worktopDepths.contains($1)
    }
    guard !tops.isEmpty else { return [] }
    let based = stretches(cover: baseHeights.length / 4) {
      isFront($0) && baseHeights.contains($0.height) && frontDepths.contains($1)
    }
    let tall = stretches(cover: baseHeights.length / 2) {
      isFront($0) && $0.height > WallFace.barrierHeights.middle && $1 > frontDepths.lowerBound
    }
    let worktops = tops.map { $0.widened(by: widestBreak) }.merged
      .map { $0.widened(by: -widestBreak).clamped(to: face.span.widened(by: longestTallRow)) }
      .filter { top in
        based.reduce(0) { $0 + $1.overlap(with: top) } > max(unitWidth, top.length / 2)
          && face.seenLength(within: top) > unitWidth
      }
    return worktops.map { top in
      let ends = [(top.lowerBound, -1.0), (top.upperBound, 1.0)].map { end, sense in
        let row = tall.first { row in
          top.length > shortestKitchen
            && row.overlaps(ClosedRange(between: end, end + sense * unitWidth))
        }
        let far = row.map { sense < 0 ? min($0.lowerBound, end) : max($0.upperBound, end) } ?? end
        return Self.end(
          of: top.clamped(to: face.span), withTallUnits: (end, far), along: wall, among: faces,
          in: storey)
      }
      let endWalls = ends.compactMap { end, face in
        let side = Segment(
          start: wall.point(at: end), end: wall.point(at: end, aside: deepestFridge))
        return face.map { (line: $0.line, run: $0.line.span(of: side)) }
      }
      return FittedUnits(
        wall: wall, span: ClosedRange(between: ends[0].place, ends[1].place), endWalls: endWalls)
    }
  }

  /// They stop at a wall that crosses the room. Floor behind their front shows them to be a wall.
  private static func end(
    of worktop: ClosedRange<Double>, withTallUnits tall: (start: Double, end: Double),
    along wall: Line, among faces: [WallFace],
    in storey: StoreyScan
  ) -> (place: Double, wall: WallFace?) {
    let aisle = Line(
      origin: wall.point(at: 0, aside: deepestFridge + endReach), direction: wall.direction)
    let reach = ClosedRange(between: worktop.middle, tall.end).widened(by: endReach)
    let stops = faces.filter {
      $0.isBarrier && !$0.isParallel(to: wall) && $0.reachesCeiling(of: storey)
    }
    .compactMap { face -> (place: Double, wall: WallFace?)? in
      guard let crossing = face.line.crossing(aisle), reach.contains(aisle.local(crossing).x)
      else { return nil }
      let outward = Segment(start: crossing, end: crossing + wall.direction.turned * unitWidth)
      return face.seenLength(within: face.line.span(of: outward)) > unitWidth / 2
        ? (aisle.local(crossing).x, face) : nil
    }
    let nearest = stops.min { abs($0.place - worktop.middle) < abs($1.place - worktop.middle) }
    let end = nearest ?? (tall.end, nil)
    guard abs(end.place - worktop.middle) > abs(tall.start - worktop.middle) else { return end }
    let row = ClosedRange(between: tall.start, end.place)
    let floor = storey.levelCover(
      along: wall, span: row, aside: endReach...worktopDepths.middle, heights: .floorHeights)
    return row.length < longestTallRow && floor < 0.5 ? end : (tall.start, nil)
  }

  /// Whether a piece of a face is the front or a side of these units.
  fileprivate func includes(_ piece: Segment, of face: WallFace) -> Bool {
    let (place, along) = (wall.local(piece.middle), wall.direction.dot(piece.direction.turned))
    guard (Self.endReach...Self.deepestFridge).contains(place.y) else { return false }
    // At the row's ends, a panel faces away from it, and a wall faces it.
    let isOutward = !face.isTwoSided && along * (place.x - span.middle) > 0
    let margin = face.isParallel(to: wall) || isOutward ? Self.endReach : -Self.endReach
    return span.widened(by: margin).contains(place.x)
  }
}

extension WallFace {
  /// The face without the stretches that belong to the units; nil if little is left.
  func outside(_ units: FittedUnits) -> WallFace? {
    let taken = pieces.filter { units.includes(line.segment($0), of: self) }
    guard !taken.isEmpty else { return self }
    var rest = self
    rest.runs = runs.flatMap { $0.subtracting(taken) }.filter { $0.length > 3 * Self.pieceLength }
    return rest.runs.isEmpty ? nil : rest
  }
}
