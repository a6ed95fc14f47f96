import ScanloomCore

/// A wall of a room, and the border's corners between it and the next wall.
private struct Stretch {
  var wall: Segment
  var detour: [Point] = []

  /// The way to `next`, without the steps that the cells left in it.
  func path(to next: Stretch) -> [Point] {
    ([wall.end] + detour + [next.wall.start]).thinned(tolerance: 0.45)
  }

  /// Whether `next` is the same wall carrying on.
  func continues(as next: Stretch) -> Bool {
    let whole = Segment(start: wall.start, end: next.wall.end)
    return wall.direction.dot(next.wall.direction) > 0.98 && path(to: next).count == 2
      && abs(wall.line.local(next.wall.start).y) < 0.12
      && max(whole.distance(to: wall.end), whole.distance(to: next.wall.start)) < 0.08
  }

  /// Whether `next` runs back along it, with too little between them to be a wall.
  func isFolded(against next: Stretch) -> Bool {
    let (short, long) = wall.length < next.wall.length ? (wall, next.wall) : (next.wall, wall)
    return wall.direction.dot(next.wall.direction) < -0.98
      && min(long.distance(to: short.start), long.distance(to: short.end)) < 0.05
      && wall.end.distance(to: next.wall.start) < 0.3
  }

  /// Whether it is too short to be a wall unless it is square to its neighbours, and is not.
  func isOdd(between previous: Stretch, _ next: Stretch) -> Bool {
    wall.length < 0.45
      && [previous, next].contains { abs($0.wall.direction.dot(wall.direction)) > 0.2 }
  }
}

/// A border with each wall in one piece and fitted to its own samples, and corners where they meet.
func straightened(_ loop: [Side], in storey: StoreyScan) -> [Side] {
  // Fitting can bring two pieces into line, and joining them calls for another fit.
  var stretches = (0..<2).reduce(wallStretches(of: loop)) { pieces, _ in
    unfolded(joined(pieces)).map { Stretch(wall: refitted($0.wall, in: storey), detour: $0.detour) }
  }
  let axis = stretches.map { FloorPlan.Wall(start: $0.wall.start, end: $0.wall.end) }
    .mainDirection()
  let fits = stretches.map(\.wall.line)
  for index in stretches.indices {
    stretches[index].wall = squared(stretches[index].wall, to: axis, in: storey)
  }
  var links: [[Point]] = []
  for index in stretches.indices {
    let next = (index + 1) % stretches.count
    let (wall, nextWall) = (stretches[index].wall, stretches[next].wall)
    let path = stretches[index].path(to: stretches[next])
    guard path.count == 2, let corner = wall.line.crossing(nextWall.line),
      corner.distance(to: wall.end) + corner.distance(to: nextWall.start)
        < 0.2 + 1.5 * min(wall.end.distance(to: nextWall.start), 1),
      wall.line.local(corner).x > 0.05, nextWall.line.local(corner).x < nextWall.length - 0.05
    else {
      links.append(Array(path.dropFirst().dropLast()))
      continue
    }
    (stretches[index].wall.end, stretches[next].wall.start) = (corner, corner)
    links.append([])
  }
  return stretches.indices.flatMap { index -> [Side] in
    let (wall, next) = (stretches[index].wall, stretches[(index + 1) % stretches.count].wall)
    let pieces = ([wall.end] + links[index] + [next.start]).sides.dropLast()
    // A short link is the end of a wall or a step in it, too narrow to be found as a face.
    return [Side(segment: wall, isWall: true, fitted: fits[index])]
      + pieces.filter { $0.length > 0 }.map { Side(segment: $0, isWall: $0.length < 0.3) }
  }
}

private func wallStretches(of loop: [Side]) -> [Stretch] {
  func isWall(_ side: Side) -> Bool { side.isWall && side.segment.length > 0.18 }
  guard let first = loop.firstIndex(where: isWall) else { return [] }
  var stretches: [Stretch] = []
  for side in loop[first...] + loop[..<first] {
    if isWall(side) {
      stretches.append(Stretch(wall: side.segment))
    } else {
      stretches[stretches.count - 1].detour.append(side.segment.start)
    }
  }
  return stretches
}

/// The stretches without the spikes where one runs back along another.
private func unfolded(_ pieces: [Stretch]) -> [Stretch] {
  var stretches = pieces
  while stretches.count > 3,
    let index = stretches.indices.first(where: {
      stretches[$0].isFolded(against: stretches[($0 + 1) % stretches.count])
    })
  {
    let nextIndex = (index + 1) % stretches.count
    let (wall, next) = (stretches[index].wall, stretches[nextIndex].wall)
    if wall.length > next.length {
      stretches[index].wall.end = wall.line.point(at: wall.length - next.length)
    } else {
      stretches[index].wall = Segment(start: next.line.point(at: wall.length), end: next.end)
    }
    stretches[index].detour = stretches[nextIndex].detour
    stretches.remove(at: nextIndex)
  }
  return stretches
}

/// The stretches with each wall's pieces joined, and without the odd little ones between walls.
private func joined(_ pieces: [Stretch]) -> [Stretch] {
  var stretches = pieces
  func after(_ index: Int, _ steps: Int = 1) -> Stretch {
    stretches[(index + steps) % stretches.count]
  }
  while stretches.count > 2 {
    let whole = stretches.indices.first { stretches[$0].continues(as: after($0)) }
    let odd = stretches.indices.first { after($0).isOdd(between: stretches[$0], after($0, 2)) }
    guard let index = whole ?? odd else { break }
    let next = after(index)
    if whole != nil {
      (stretches[index].wall.end, stretches[index].detour) = (next.wall.end, next.detour)
    } else {
      stretches[index].detour += [next.wall.start, next.wall.end] + next.detour
    }
    stretches.remove(at: (index + 1) % stretches.count)
  }
  return stretches
}

/// One face may run through several rooms whose walls are not quite in line.
private func refitted(_ wall: Segment, in storey: StoreyScan) -> Segment {
  let (rough, reach) = (wall.line, WallFace.tolerance)
  var points: [Point] = []
  storey.forEachSample(along: rough, span: 0...wall.length, aside: -reach...reach) { _, sample, _ in
    if abs(sample.facing.cross(rough.direction)) > 0.9 { points.append(sample.point) }
  }
  let line = rough.settled(on: points)
  let fitted = line.segment(line.span(of: wall))
  let shift = max(fitted.start.distance(to: wall.start), fitted.end.distance(to: wall.end))
  return points.count > 30 && shift < 2 * reach ? fitted : wall
}

/// The wall turned square to `axis`, if that moves its ends by no more than its own samples stray
/// from it. So a cleanly scanned slant stays, however slight.
private func squared(_ wall: Segment, to axis: Point, in storey: StoreyScan) -> Segment {
  let (line, reach) = (wall.line, 3 * WallFace.tolerance)
  guard line.direction.isSquare(to: axis) else { return wall }
  var distances: [Double] = []
  storey.forEachSample(along: line, span: 0...wall.length, aside: -reach...reach) {
    // The wall's other face, and what stands on the floor, say nothing of this one.
    if $1.isUpright, $1.height > 1, $2.y > -WallFace.tolerance { distances.append(abs($2.y)) }
  }
  let nearest = [axis, axis.turned, -axis, -axis.turned].max {
    $0.dot(line.direction) < $1.dot(line.direction)
  }
  let half: Point = (nearest ?? line.direction) * (wall.length / 2)
  let square = Segment(start: wall.middle - half, end: wall.middle + half)
  let allowed = min(3 * (distances.median ?? 0), 0.7 * WallFace.tolerance)
  return square.end.distance(to: wall.end) <= allowed ? square : wall
}
