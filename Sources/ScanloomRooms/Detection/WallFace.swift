import ScanloomCore

/// An upright plane of the scan that may be one face of a wall.
struct WallFace {
  /// How far a sample may lie from its face.
  static let tolerance = 0.045
  /// A face carries on across a gap as wide as a door.
  static let widestDoor = 1.3
  /// The heights that a face must span to part two rooms, as a beam or a sideboard does not.
  static let barrierHeights = 1.1...1.7
  /// The sines within which two faces count as parallel, and as lying in one line.
  static let parallelSine = 0.2, alignedSine = 0.1
  /// A face that shows this much height along its length is fully believed.
  private static let convincingHeight = 1.2
  /// An echo lies within this distance behind a wall, for this share of its length.
  private static let (echoDepth, echoShare) = (0.6, 0.7)
  /// A face that starts higher may be hanging on the wall.
  private static let lowestCupboard = 0.5
  static let pieceLength = 0.05
  /// The floor is cut along every face, which costs the square of their number.
  private static let maxCount = 400

  /// It was seen from the side of `line.direction.turned`, unless `isTwoSided`.
  var line: Line
  var isTwoSided = false
  /// The stretches of the line where it was seen.
  var runs: [ClosedRange<Double>]
  /// The heights between which it was seen.
  let heights: ClosedRange<Double>
  /// Its area for each metre of `runs`.
  let seenHeight: Double
  /// Whether it is large and flat enough to be believed at any angle. Other faces count only if they
  /// are square to such a one, since clutter offers small planes in every direction.
  var isPlain = false

  var span: ClosedRange<Double> { runs[0].lowerBound...runs[runs.count - 1].upperBound }
  var seenLength: Double { runs.reduce(0) { $0 + $1.length } }
  var area: Double { seenLength * seenHeight }
  /// From 0 to 1.
  var credence: Double { min(1, seenHeight / Self.convincingHeight) }
  /// Whether it reaches above the head, as a wall or a lintel does.
  var isHigh: Bool { heights.upperBound > Self.barrierHeights.upperBound }
  var isBarrier: Bool { isHigh && heights.lowerBound < Self.barrierHeights.lowerBound }

  /// The runs in short pieces.
  var pieces: [ClosedRange<Double>] {
    runs.flatMap { run in
      let ends = Array(stride(from: run.lowerBound, to: run.upperBound, by: Self.pieceLength))
      return zip(ends, ends.dropFirst() + [run.upperBound]).map { $0...$1 }
    }
  }

  /// Whether it is flat and stands from the floor to the ceiling.
  func isWhole(in storey: StoreyScan) -> Bool { isPlain && isBarrier && reachesCeiling(of: storey) }

  func seenLength(within stretch: ClosedRange<Double>) -> Double {
    runs.reduce(0) { $0 + $1.overlap(with: stretch) }
  }

  func isParallel(to other: Line, withinSine sine: Double = parallelSine) -> Bool {
    abs(line.direction.cross(other.direction)) < sine
  }

  /// Whether it may have been seen from the side that `other` has its front on.
  func faces(like other: Line) -> Bool { isTwoSided || line.direction.dot(other.direction) > 0 }

  /// The storey's faces, largest first, without those of furniture; and the fitted units.
  static func all(in storey: StoreyScan) -> (faces: [WallFace], units: [FittedUnits]) {
    let grown = planes(in: storey).sorted { $0.area > $1.area }.prefix(maxCount)
    let plain = grown.filter(\.isPlain)
    let whole = plain.filter {
      $0.isWhole(in: storey) && $0.heights.lowerBound < Self.lowestCupboard
    }
    let plausible = grown.compactMap { $0.isPlain ? $0 : $0.squared(to: plain) }
      .filter { !$0.isEcho(of: whole) }
    let units = plausible.flatMap { FittedUnits.all(along: $0, among: plausible, in: storey) }
    let ragged = raggedFaces(in: storey, besides: plausible)
    let walls = (plausible.filter { $0.isPlain || !ragged.contains(where: $0.isFold) } + ragged)
      .filter { !$0.isFurniture(in: storey, among: plausible) }
      .compactMap { units.reduce($0 as WallFace?) { $0?.outside($1) } }
    let closed = walls.map { face in
      let hidden = units.flatMap(\.endWalls).filter { $0.line.origin == face.line.origin }
      var longer = face
      longer.runs = (face.runs + hidden.map(\.run)).merged
      return longer.closingDoors(among: walls, in: storey)
    }
    return (closed + walls.flatMap { $0.missingSteps(among: walls) }, units)
  }

  /// Nothing is seen through a wall, so a lesser face that looks the same way from close behind
  /// one is that wall mismeasured from afar, or a door or a blind in it.
  private func isEcho(of walls: [WallFace]) -> Bool {
    let before = walls.filter {
      $0.area > area && !$0.isTwoSided && $0.isParallel(to: line) && faces(like: $0.line)
    }
    let hidden = pieces.count { piece in
      before.contains { wall in
        let place = wall.line.local(line.point(at: piece.middle))
        return (0...Self.echoDepth).contains(-place.y)
          && wall.runs.contains { $0.contains(place.x) }
      }
    }
    return Double(hidden) > Self.echoShare * Double(pieces.count)
  }

  /// The face turned square to the largest of `plain` that it is nearly square to.
  private func squared(to plain: [WallFace]) -> WallFace? {
    let axes = plain.lazy.map(\.line.direction)
    guard let axis = axes.first(where: { $0.isSquare(to: line.direction) }) else { return nil }
    var turned = self
    turned.line.direction = line.direction.squared(to: axis)
    turned.line.origin = line.point(at: span.middle) - turned.line.direction * span.middle
    return turned
  }
}

/// What was not seen of a wall, but follows from what was.
extension WallFace {
  /// How far a chimney breast or a step stands out of its wall.
  private static let stepDepths = 0.1...0.6
  /// Faces are looked at over this length on either side of a step or a gap.
  private static let flank = 0.5
  /// Faces that come this close meet.
  private static let meetingGap = 0.15
  /// No door is higher, so level surface above this is the ceiling.
  private static let highestLintel = 2.2

  /// The sides of a chimney breast, or of a step in the wall, that were too narrow to be found:
  /// where this face ends and a parallel one takes over.
  private func missingSteps(among faces: [WallFace]) -> [WallFace] {
    guard isBarrier, isPlain else { return [] }
    let ends = runs.filter { $0.length > Self.flank }.flatMap {
      [(end: $0.lowerBound, outward: -1.0), (end: $0.upperBound, outward: 1.0)]
    }
    return ends.compactMap { end, outward in
      let corner = line.point(at: end)
      let next = faces.first { other in
        func isSeen(_ from: Double, _ to: Double) -> Bool {
          let stretch = line.segment(ClosedRange(between: end + outward * from, end + outward * to))
          return other.seenLength(within: other.line.span(of: stretch)) > Self.meetingGap
        }
        return other.isBarrier && other.isPlain && other.area > area && other.faces(like: line)
          && other.isParallel(to: line, withinSine: Self.alignedSine)
          && Self.stepDepths.contains(abs(other.line.local(corner).y))
          && isSeen(0, Self.flank) && !isSeen(-Self.flank, -Self.meetingGap)
      }
      guard let next else { return nil }
      let step = Segment(start: corner, end: next.line.point(at: next.line.local(corner).x))
      let isJoined = faces.contains { other in
        other.isBarrier && !other.isParallel(to: line)
          && other.runs.contains { other.line.segment($0).distance(to: corner) < Self.meetingGap }
      }
      return isJoined
        ? nil
        : WallFace(
          line: step.line, isTwoSided: true, runs: [0...step.length], heights: heights,
          seenHeight: seenHeight)
    }
  }

  /// Joins the runs on either side of a doorway whose top was not scanned.
  private func closingDoors(among faces: [WallFace], in storey: StoreyScan) -> WallFace {
    guard isBarrier else { return self }
    var closed = self
    let gaps = span.subtracting(runs).filter { gap in
      gap.length > Self.widestDoor || isCorridor(gap, among: faces)
        || roofedShare(of: gap, above: Self.highestLintel, in: storey) > 0.5
    }
    closed.runs = span.subtracting(gaps)
    return closed
  }

  /// Whether a gap lies between two walls that pass it on both sides.
  private func isCorridor(_ gap: ClosedRange<Double>, among faces: [WallFace]) -> Bool {
    [gap.lowerBound, gap.upperBound].allSatisfy { end in
      faces.contains { other in
        let place = other.line.local(line.point(at: end))
        let passing = (place.x...place.x).widened(by: Self.flank)
        return other.isBarrier && !other.isParallel(to: line) && abs(place.y) < Self.meetingGap
          && passing.length - other.seenLength(within: passing) < Self.tolerance
      }
    }
  }
}
