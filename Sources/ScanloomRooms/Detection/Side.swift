import ScanloomCore

/// A piece of a room's border.
struct Side {
  var segment: Segment
  /// False where the border only marks the end of the scan.
  var isWall: Bool
  /// Where its samples lie, if it has enough of them. It may have been turned from there.
  var fit: WallFit?
}

/// The line through one wall's own samples, and how well they fix it.
struct WallFit {
  /// Of 25°, by which a sample's normal may differ from the wall's.
  private static let memberCosine = 0.9
  private static let leastSamples = 30
  /// Curtains, frames and clutter within this distance blur where the wall is.
  private static let clutterReach = 0.135

  /// What no fit shows: a sensor's error of scale, and the least error of any fused surface.
  static let scaleError = 0.003
  private static let leastError = 0.005
  /// The wall is taken to be within this many times its scatter, since errors of neighbouring
  /// samples go together and do not average out.
  private static let scatters = 2.0

  let line: Line
  /// The stretch of the line that has samples.
  let span: ClosedRange<Double>
  /// The median distance of the surface near it.
  let scatter: Double

  /// One face may run through several rooms whose walls are not quite in line.
  init?(near wall: Segment, in storey: StoreyScan) {
    let (rough, reach) = (wall.line, OutlineSearch.leastStep)
    // A wide door has more samples than its wall.
    let doors = DoorLeaves.all(in: wall, of: storey).map { rough.span(of: $0.segment) }
      .filter { $0.length > WallFace.widestDoor }
    var (members, near): ([Point], [Point]) = ([], [])
    storey.forEachSample(along: rough, span: 0...wall.length, aside: -reach...Self.clutterReach) {
      _, sample, place in
      guard storey.cosine(of: sample, toFrontOf: rough) > Self.memberCosine,
        !doors.contains(where: { $0.contains(place.x) })
      else { return }
      if place.y < reach { members.append(sample.point) }
      // What stands on the floor says nothing of the wall.
      if place.y < reach || sample.height > WallFace.barrierHeights.lowerBound {
        near.append(sample.point)
      }
    }
    let line = rough.settled(on: members)
    let places = members.map { line.local($0).x }
    guard members.count >= Self.leastSamples, let first = places.min(), let last = places.max()
    else { return nil }
    let shifts = [wall.start, wall.end].map { abs(line.local($0).y) }
    // Samples that are bunched at one end fix the wall's place, but not its direction.
    self.line =
      max(shifts[0], shifts[1]) < Self.clutterReach
      ? line : Line(origin: line.origin, direction: rough.direction)
    (span, scatter) = (first...last, near.map { abs(line.local($0).y) }.median ?? 0)
  }

  /// How far the wall may be from a corner that was drawn on it. That grows away from the samples.
  func uncertainty(at corner: Point) -> Double {
    let place = line.local(corner)
    let leverage = max(1, abs(place.x - span.middle) / max(span.length, Self.clutterReach))
    return hypot(Self.leastError + Self.scatters * scatter * leverage, place.y)
  }
}

extension [Side] {
  /// No wall is turned square by more than 5°. Up to half a degree it always is, since the scan
  /// itself bends by that much. Between those, its ends may move by this many times its scatter.
  private static let (mostTurnSine, freeTurnSine, scatters) = (0.087, 0.009, 4.0)
  /// Samples along a shorter stretch cannot show a slant of a few degrees.
  private static let leastSlantLength = 1.0
  /// A corner that fitting would move farther than this stays between its two walls' ends. A
  /// shorter side is a step, and always square.
  private static let mostCornerShift = 0.3

  var outline: [Point] { map(\.segment.start) }

  /// By how much each side's true length may differ; nil where one of its ends is not at a wall.
  var lengthUncertainties: [Double?] {
    indices.map { index in
      let side = self[index].segment
      let ends = [
        (self[(index + count - 1) % count], side.start), (self[(index + 1) % count], side.end),
      ]
      let errors = ends.compactMap { next, corner -> Double? in
        let sine = abs(next.segment.direction.cross(side.direction))
        return next.fit.map { $0.uncertainty(at: corner) / Swift.max(sine, WallFace.alignedSine) }
      }
      guard errors.count == 2 else { return nil }
      return hypot(errors[0], errors[1]) + WallFit.scaleError * side.length
    }
  }

  /// With each wall on its samples, square to the others where they allow it, and new corners.
  func fitted(in storey: StoreyScan) -> [Side] {
    var sides = self
    for index in indices where self[index].isWall {
      sides[index].fit = WallFit(near: self[index].segment, in: storey)
    }
    let axis = sides.axis
    let lines = sides.map { side -> Line in
      let line =
        side.fit?.line ?? Line(origin: side.segment.middle, direction: side.segment.direction)
      let square = line.direction.squared(to: axis)
      let sine = abs(square.cross(line.direction))
      var allowed = side.segment.length < Self.mostCornerShift ? 1 : Self.mostTurnSine
      if let fit = side.fit, fit.span.length > Self.leastSlantLength {
        let byScatter = Self.scatters * fit.scatter / (fit.span.length / 2)
        allowed = Swift.min(allowed, Self.freeTurnSine + byScatter)
      }
      return sine < allowed
        ? Line(origin: line.origin, direction: square) : line
    }
    for index in indices {
      let (next, old) = ((index + 1) % count, self[index].segment.end)
      let corner = lines[index].crossing(lines[next]).flatMap {
        $0.distance(to: old) < Self.mostCornerShift ? $0 : nil
      }
      let between = [index, next].map { lines[$0].point(at: lines[$0].local(old).x) }.middle
      (sides[index].segment.end, sides[next].segment.start) = (corner ?? between, corner ?? between)
    }
    return sides
  }

  /// The direction that the walls are nearest to being square to, by length: a weighted median.
  private var axis: Point {
    let walls = compactMap(\.fit)
    func misfit(_ axis: Point) -> Double {
      walls.reduce(0) {
        let sine = abs($1.line.direction.squared(to: axis).cross($1.line.direction))
        return $0 + Swift.min(sine, Self.mostTurnSine) * $1.span.length * $1.span.length
      }
    }
    return walls.map(\.line.direction).min { misfit($0) < misfit($1) } ?? self[0].segment.direction
  }
}
