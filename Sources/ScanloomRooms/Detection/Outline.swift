import ScanloomCore

/// Makes a room's border as simple as its evidence allows. Sides are taken out, or moved, for as
/// long as that lowers the cost of the border and its corners less the gain of what it holds.
struct OutlineSearch {
  /// What a corner costs, in square metres of seen floor. It is raised in steps, so that the least
  /// useful corners go first.
  private static let cornerCosts = [0.005, 0.015, 0.05]
  /// A side that lies on no face is a guess, and costs this much more than its corner.
  private static let guessCost = 0.1
  /// A plain wall earns a little, or a partition that juts into the room would be smoothed away.
  private static let plainWallCost = -0.1
  /// The most sides that one change takes out: a notch in a notch, and the wall after it.
  private static let mostRemoved = 8
  /// How far a side may move onto a face, and by what steps it slides where there is none.
  private static let (reach, slides) = (0.9, [0.05, -0.05, 0.2, -0.2])
  /// Sides that are nearer to parallel than this make no corner.
  private static let leastCornerSine = 0.1
  /// Faces that are nearer than this, such as a wall and a door in it, are one side.
  static let leastStep = 0.07
  /// What a shorter side costs.
  private static let sliverCost = 0.5
  /// Less is rounding.
  private static let leastSaving = 1e-4

  private let evidence: FloorEvidence
  private let faces: [WallFace]
  /// The pixel of `sums[0, 0]`, and the gain of each row up to the left edge of each pixel.
  private let first: SIMD2<Int>
  private let sums: Raster<Double>

  /// `gain` is told what the evidence says of a place, and may overrule it.
  init(
    around borders: [[Point]], in evidence: FloorEvidence, faces: [WallFace],
    gain: (_ place: Point, _ evidence: Double) -> Double
  ) {
    let margin = Self.reach / FloorEvidence.pixelSize
    let box = Rectangle(
      around: borders.joined().map { Point(evidence.pixel(at: $0)) }, margin: margin)
    let (first, size) = (SIMD2<Int>(box.low), SIMD2<Int>(box.size))
    var sums = Raster(width: size.x + 1, height: size.y, repeating: 0.0)
    for y in 0..<size.y {
      for x in 0..<size.x {
        let pixel = first &+ SIMD2(x, y)
        let value = gain(evidence.point(ofPixel: pixel), evidence.gain(ofPixel: pixel))
        sums[x + 1, y] = sums[x, y] + value * FloorEvidence.pixelSize * FloorEvidence.pixelSize
      }
    }
    (self.evidence, self.first, self.sums) = (evidence, first, sums)
    let sides = borders.flatMap(\.sides)
    self.faces = faces.filter { face in
      let extent = face.line.segment(face.span)
      return sides.contains { $0.distance(to: extent.middle) < Self.reach + extent.length }
    }
  }

  /// The faces that a side lies on, and that look into its room.
  func faces(under side: Segment) -> [WallFace] {
    let line = side.line
    return faces.filter { face in
      guard face.isParallel(to: line, withinSine: WallFace.alignedSine), face.faces(like: line)
      else { return false }
      let shared = face.line.span(of: side).clamped(to: face.span)
      let ends = face.line.segment(shared)
      return max(abs(line.local(ends.start).y), abs(line.local(ends.end).y)) < Self.leastStep
    }
  }

  /// The side's share of the whole cost. By Green's theorem, the gain inside is a sum over sides.
  private func cost(of side: Segment) -> Double {
    let (from, to) = (place(of: side.start), place(of: side.end))
    let box = Rectangle(around: [from, to])
    guard all(box.low .>= 0), all(box.high .< Point(Double(sums.width - 1), Double(sums.height)))
    else { return .infinity }
    var gain = 0.0
    for row in Int(box.low.y)...Int(box.high.y) where from.y != to.y {
      let part = (box.low.y...box.high.y).clamped(to: Double(row)...Double(row + 1))
      let x = from.x + (to.x - from.x) * (part.middle - from.y) / (to.y - from.y)
      let (left, right) = (sums[Int(x), row], sums[Int(x) + 1, row])
      gain += part.length * (left + (right - left) * (x - floor(x)))
    }
    let open = side.length * FloorEvidence.openCost
    let savings = faces(under: side).map { face in
      let isWall = face.isPlain && face.isBarrier
      // Of several faces in one line, the true one is that which the side is on.
      let miss = abs(face.line.local(side.middle).y) * FloorEvidence.faceCost
      return open - miss
        - FloorEvidence.cost(
          of: face.line.span(of: side), along: face,
          faceCost: isWall ? Self.plainWallCost : FloorEvidence.faceCost)
    }
    let saving = savings.max().map { max($0, min(savings.reduce(0, +), open)) } ?? -Self.guessCost
    let penalty = side.length < Self.leastStep ? Self.sliverCost : 0
    return open + penalty - saving - (to.y > from.y ? gain : -gain)
  }

  private func place(of point: Point) -> Point {
    (evidence.frame.local(point) - evidence.box.low) / FloorEvidence.pixelSize - Point(first)
  }

  func simplified(_ border: [Point]) -> [Point] {
    var corners = border
    for cornerCost in Self.cornerCosts {
      // Each turn starts at the next side, and a whole round without a change ends the search.
      var idle = 0
      while idle < corners.count {
        let better = improvement(of: corners, cornerCost: cornerCost)
        idle = better == nil ? idle + 1 : 0
        corners = better ?? corners.dropFirst() + [corners[0]]
      }
    }
    return corners
  }

  /// The best change to the sides that follow the first, if any is worth making.
  private func improvement(of corners: [Point], cornerCost: Double) -> [Point]? {
    let sides = corners.sides
    var (before, changes) = (cost(of: sides[0]), [(saving: Double, path: [Point], last: Int)]())
    /// Tries these lines between the first side and the side `last`.
    func consider(_ lines: [Line], upTo last: Int) {
      let all = [sides[0].line] + lines + [sides[last].line]
      var path = [sides[0].start]
      for (line, next) in zip(all, all.dropFirst()) {
        guard abs(line.direction.cross(next.direction)) > Self.leastCornerSine,
          let corner = line.crossing(next)
        else { return }
        path.append(corner)
      }
      path.append(sides[last].end)
      let pieces = Array(path.sides.dropLast())
      guard zip(pieces, all).allSatisfy({ ($0.end - $0.start).dot($1.direction) > 0 }) else {
        return
      }
      let saving = before - pieces.reduce(0) { $0 + cost(of: $1) }
      changes.append((saving + Double(last - 1 - lines.count) * cornerCost, path, last))
    }
    for last in 1..<min(sides.count, Self.mostRemoved + 2) {
      before += cost(of: sides[last])
      if last > 1, sides.count - last > 1 { consider([], upTo: last) }
      if last == 2 { for lines in replacements(for: sides[1]) { consider(lines, upTo: 2) } }
    }
    return changes.filter { $0.saving > Self.leastSaving }.sorted { $0.saving > $1.saving }.lazy
      .map { Array($0.path.dropLast() + corners[($0.last + 1)...]) }
      .first { $0.isSimple && $0.signedArea * corners.signedArea > 0 }
  }

  /// What could take a side's place: another line, or one for part of it and a step to the rest.
  private func replacements(for side: Segment) -> [[Line]] {
    let own = side.line
    let onFaces = faces.filter {
      $0.isParallel(to: own) && $0.faces(like: own)
        && abs($0.line.local(side.middle).y) < Self.reach
    }.flatMap { face -> [[Line]] in
      let line = Line(
        origin: face.line.origin, direction: own.direction.squared(to: face.line.direction))
      let seen = own.span(of: face.line.segment(face.span))
      let steps = [seen.upperBound, seen.lowerBound].map { own.point(at: $0) }.map { place in
        Line(origin: place, direction: own.direction.turned * (line.local(place).y < 0 ? 1 : -1))
      }
      let back = Line(origin: steps[0].origin, direction: -steps[0].direction)
      return face.isPlain ? [[line], [line, back, own], [own, steps[1], line]] : [[line]]
    }
    guard faces(under: side).isEmpty else { return onFaces }
    let square = own.direction.squared(to: evidence.frame.direction)
    return onFaces
      + ([0] + Self.slides).map {
        [Line(origin: side.middle + square.turned * $0, direction: square)]
      }
  }
}
