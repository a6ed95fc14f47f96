import ScanloomCore

typealias Point = FloorPlan.Point

extension SIMD2<Double> {
  func dot(_ other: Self) -> Double { x * other.x + y * other.y }
  func cross(_ other: Self) -> Double { x * other.y - y * other.x }
  var length: Double { dot(self).squareRoot() }
  func distance(to other: Self) -> Double { (self - other).length }
  var angle: Double { atan2(y, x) }
  init(angle: Double) { self.init(cos(angle), sin(angle)) }
  /// A quarter turn, from the first axis to the second.
  var turned: Self { Self(-y, x) }
  /// Whether two unit directions are square or parallel, by default to within 6°.
  func isSquare(to other: Self, withinSine sine: Double = 0.1) -> Bool {
    abs(dot(other) * cross(other)) < sine
  }
  /// The nearest of the four directions that are square or parallel to a unit `axis`.
  func squared(to axis: Self) -> Self {
    let (along, across) = (dot(axis), axis.cross(self))
    if abs(along) > abs(across) { return along < 0 ? -axis : axis }
    return across < 0 ? -axis.turned : axis.turned
  }
  /// The coordinates along a unit `axis` and along `axis.turned`.
  func inFrame(_ axis: Self) -> Self { Self(dot(axis), axis.cross(self)) }
}

extension ClosedRange<Double> {
  init(between first: Double, _ second: Double) {
    self = Swift.min(first, second)...Swift.max(first, second)
  }

  var length: Double { upperBound - lowerBound }
  var middle: Double { (lowerBound + upperBound) / 2 }

  func widened(by margin: Double) -> Self {
    Self(between: lowerBound - margin, upperBound + margin)
  }

  func overlap(with other: Self) -> Double {
    Swift.max(0, Swift.min(upperBound, other.upperBound) - Swift.max(lowerBound, other.lowerBound))
  }

  /// What is left after taking `others` away.
  func subtracting(_ others: [Self]) -> [Self] {
    var (rest, from): ([Self], Double) = ([], lowerBound)
    for other in others.sorted(by: { $0.lowerBound < $1.lowerBound }) where overlaps(other) {
      if other.lowerBound > from { rest.append(from...other.lowerBound) }
      from = Swift.max(from, other.upperBound)
    }
    return from < upperBound ? rest + [from...upperBound] : rest
  }
}

extension [ClosedRange<Double>] {
  /// In order, with those that touch as one.
  var merged: Self {
    sorted { $0.lowerBound < $1.lowerBound }.reduce(into: []) { merged, next in
      guard let last = merged.last, last.overlaps(next) else { return merged.append(next) }
      merged[merged.count - 1] = last.lowerBound...Swift.max(last.upperBound, next.upperBound)
    }
  }
}

extension [Double] {
  /// The stretches that the values cover, broken wherever two lie more than `maxGap` apart.
  func runs(maxGap: Double) -> [ClosedRange<Double>] {
    var runs: [ClosedRange<Double>] = []
    for value in sorted() {
      if let last = runs.last, value - last.upperBound <= maxGap {
        runs[runs.count - 1] = last.lowerBound...value
      } else {
        runs.append(value...value)
      }
    }
    return runs
  }
}

/// An endless line with its own axes: along it from `origin`, and to the side of `turned`.
struct Line {
  var origin: Point
  var direction: Point

  func local(_ point: Point) -> Point { (point - origin).inFrame(direction) }

  func point(at along: Double, aside: Double = 0) -> Point {
    let ahead: Point = origin + direction * along
    return ahead + direction.turned * aside
  }

  func segment(_ span: ClosedRange<Double>) -> Segment {
    Segment(start: point(at: span.lowerBound), end: point(at: span.upperBound))
  }

  /// The corners of a rectangle in the line's axes, with a positive area.
  func box(along: ClosedRange<Double>, aside: ClosedRange<Double>) -> [Point] {
    let ends = [
      Point(along.lowerBound, aside.lowerBound), Point(along.upperBound, aside.upperBound),
    ]
    return Rectangle(around: ends).corners.map { point(at: $0.x, aside: $0.y) }
  }

  func span(of segment: Segment) -> ClosedRange<Double> {
    ClosedRange(between: local(segment.start).x, local(segment.end).x)
  }

  func crossing(_ other: Line) -> Point? {
    let sine = direction.cross(other.direction)
    guard abs(sine) > 1e-12 else { return nil }
    return point(at: (other.origin - origin).cross(other.direction) / sine)
  }

  /// The least-squares line through `points`, of which those much farther than `scale` from this
  /// line count for little. It keeps this line's sense.
  func refitted(to points: [Point], scale: Double) -> Line {
    var (total, mean, squares, product) = (0.0, Point.zero, Point.zero, 0.0)
    for point in points {
      let place = local(point)
      let falloff: Double = 1 + place.y * place.y / (scale * scale)
      let weight = 1 / (falloff * falloff)
      total += weight
      mean += place * weight
      squares += place * place * weight
      product += place.x * place.y * weight
    }
    guard total > 0 else { return self }
    mean /= total
    let variance: Point = squares / total - mean * mean
    // The small term holds the direction where the points are too bunched to give one.
    let angle = atan2(2 * (product / total - mean.x * mean.y), variance.x - variance.y + 1e-4) / 2
    let turned: Point = direction * cos(angle) + direction.turned * sin(angle)
    return Line(origin: point(at: mean.x, aside: mean.y), direction: turned)
  }

  /// Closes in on the densest line among `points`, so that pictures and frames do not pull it.
  func settled(on points: [Point]) -> Line {
    [0.05, 0.03, 0.02, 0.015, 0.015].reduce(self) { $0.refitted(to: points, scale: $1) }
  }
}

/// A straight piece. As the side of a room, it has the room on the side of `direction.turned`.
struct Segment {
  var start, end: Point

  var length: Double { start.distance(to: end) }
  var middle: Point { (start + end) / 2 }
  var direction: Point { length > 0 ? (end - start) / length : Point(1, 0) }
  var line: Line { Line(origin: start, direction: direction) }
  var reversed: Segment { Segment(start: end, end: start) }

  func distance(to point: Point) -> Double {
    let place = line.local(point)
    return place.distance(to: Point(place.x.clamped(to: 0...length), 0))
  }

  /// Whether each has its ends on either side of the other, by more than `margin`.
  func crosses(_ other: Segment, margin: Double = 1e-6) -> Bool {
    func parts(_ first: Segment, _ second: Segment) -> Bool {
      let along = first.end - first.start
      let (a, b) = (along.cross(second.start - first.start), along.cross(second.end - first.start))
      return a * b < 0 && min(abs(a), abs(b)) > margin * along.length
    }
    return parts(self, other) && parts(other, self)
  }

  /// The distance to a side that lies back to back with this one, if `other` does.
  func gap(toBackOf other: Segment) -> Double? {
    guard direction.dot(other.direction) < -0.99 else { return nil }
    let shared = line.span(of: other).clamped(to: 0...length)
    let gap = -other.line.local(line.point(at: shared.middle)).y
    return shared.length > 0.25 && gap > -Self.deepestOverlap ? gap : nil
  }
}

/// A box aligned with the axes.
struct Rectangle {
  var low = Point(repeating: .infinity), high = Point(repeating: -.infinity)

  init(around points: [Point], margin: Double = 0) {
    for point in points {
      low = Point(min(low.x, point.x - margin), min(low.y, point.y - margin))
      high = Point(max(high.x, point.x + margin), max(high.y, point.y + margin))
    }
  }

  var size: Point { high - low }
  var middle: Point { (low + high) / 2 }
  var corners: [Point] { [low, Point(high.x, low.y), high, Point(low.x, high.y)] }
}
