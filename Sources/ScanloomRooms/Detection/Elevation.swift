import ScanloomCore

/// A wall seen from its room: x runs along it and y up from the floor.
struct Elevation {
  static let pixelSize = 0.05
  /// Samples this far into the room belong to the wall: frames, skirting and pictures.
  private static let slab: ClosedRange<Double> = -0.045...0.07
  /// What lies within these distances is looked at: the wall's other face, and what hides it.
  private static let surroundings: ClosedRange<Double> = -0.4...0.8
  /// The floor and the ceiling curve into the wall over these heights.
  private static let (floorCove, ceilingCove) = (0.08, 0.04)
  /// How high a wall is looked at where no ceiling was scanned.
  private static let openTop = 3.0
  /// Shorter gaps in a wall are not worth marking.
  private static let leastUnknownLength = 0.3
  /// In pixels: the widest glazing bar, the narrowest pane, and the least side of an opening.
  private static let (widestBar, leastPane, leastHoleSide) = (3, 6, 7)
  /// In pixels: how far short of its frame the space that was looked into may stop.
  private static let sightMargin = 8
  /// The same for a hole above the floor, where false depth may float in the glass.
  private static let paneMargin = 20

  let wall: Segment
  let storey: StoreyScan
  /// Samples on the wall, and behind it.
  private(set) var surface: [Point] = [], behind: [Point] = []
  /// Where there is surface on the wall, in the room before it, and behind it.
  private(set) var isSolid, isHidden, isBacked: Raster<Bool>
  /// Where what is behind it looks the other way, as the wall's other face does.
  private(set) var hasOtherFace: Raster<Bool>
  /// The usual distance between samples.
  private(set) var spacing = 0.0
  /// What the camera found at each pixel; nil for a model.
  let verdicts: Raster<Sight.Verdict>?

  init(of wall: Segment, in storey: StoreyScan) {
    (self.wall, self.storey) = (wall, storey)
    let top = storey.ceilingHeight ?? Self.openTop
    isSolid = Raster(
      width: Int(wall.length / Self.pixelSize) + 1, height: Int(top / Self.pixelSize),
      repeating: false)
    (isHidden, isBacked, hasOtherFace) = (isSolid, isSolid, isSolid)
    verdicts =
      !storey.hasSight
      ? nil
      : Raster(width: isSolid.width, height: isSolid.height) {
        let place: Point = (Point(Double($0), Double($1)) + 0.5) * Self.pixelSize
        let behind = wall.line.point(at: place.x, aside: Self.slab.lowerBound)
        return storey.verdict(at: behind, height: place.y) ?? .unseen
      }
    var sizes: [Double] = []
    let back = wall.reversed.line
    let span = (0...wall.length).widened(by: WallHole.edgeReach)
    storey.forEachSample(along: wall.line, span: span, aside: Self.surroundings) {
      _, sample, place in
      guard sample.height > Self.floorCove, sample.height < top - Self.ceilingCove else { return }
      let point = Point(place.x, sample.height)
      if Self.slab.contains(place.y) {
        surface.append(point)
        sizes.append(sample.size)
        Self.mark(point, size: sample.size, in: &isSolid)
      } else if place.y < 0 {
        behind.append(point)
        Self.mark(point, size: sample.size, in: &isBacked)
        if storey.cosine(of: sample, toFrontOf: back) > 0.5 {
          Self.mark(point, size: sample.size, in: &hasOtherFace)
        }
      } else {
        Self.mark(point, size: sample.size, in: &isHidden)
      }
    }
    spacing = sizes.median ?? 0
  }

  private static func mark(_ point: Point, size: Double, in raster: inout Raster<Bool>) {
    func pixels(_ center: Double, below limit: Int) -> Range<Int> {
      let (low, high) = ((center - size / 2) / pixelSize, (center + size / 2) / pixelSize)
      return (Int(floor(low))..<Int(floor(high)) + 1).clamped(to: 0..<limit)
    }
    for y in pixels(point.y, below: raster.height) {
      for x in pixels(point.x, below: raster.width) { raster[x, y] = true }
    }
  }

  /// The stretches with no wall at any height.
  func unknownSpans(besides openings: [FloorPlan.Opening]) -> [ClosedRange<Double>] {
    let least = max(Self.leastUnknownLength, 3 * spacing)
    let seen =
      surface.map { $0.x }.runs(maxGap: least) + openings.map { wall.line.span(of: $0.segment) }
    return (0...wall.length).subtracting(seen).filter { $0.length > least }
  }

  /// The holes that are doors or windows, and then the closed doors.
  func openings() -> [FloorPlan.Opening] {
    var (taken, found): (Raster<Bool>, [FloorPlan.Opening]) = (solidWithoutBars(), [])
    func add(_ opening: FloorPlan.Opening) {
      let span = wall.line.span(of: opening.segment)
      let known = found.firstIndex {
        wall.line.span(of: $0.segment).overlap(with: span) > Self.pixelSize * 2
      }
      guard let known else { return found.append(opening) }
      if opening.isClosed, found[known].sillMeters == 0 { found[known].isClosed = true }
    }
    func search(_ open: Raster<Bool>, margin: Int) {
      var blocked = open
      blocked.pixels = zip(open.pixels, taken.pixels).map { !$0 || $1 }
      while let (columns, rows) = Self.largestHole(in: blocked) {
        let (wide, high) = taken.grown(
          columns, rows, by: rows.lowerBound > Self.sightMargin ? Self.paneMargin : margin)
        blocked.fill(wide, high)
        guard let opening = WallHole(columns: wide, rows: high, in: self).opening else { continue }
        taken.fill(wide, high)
        add(opening)
      }
    }
    // What was looked into comes first, since a hole may reach far into wall that was hidden.
    if let verdicts {
      search(verdicts.map { $0 == .empty || $0 == .blank }, margin: Self.sightMargin)
    }
    search(taken.map { !$0 }, margin: 0)
    for door in DoorLeaves.all(in: wall, of: storey) {
      let span = wall.line.span(of: door.segment)
      // Behind a wardrobe only the wall's far face is seen, and that too is set back.
      let upperHalf = Self.pixels(WallFace.barrierHeights)
      if isHidden.share(Self.pixels(span), upperHalf) < 0.5 { add(door) }
    }
    return found
  }

  static func pixels(_ span: ClosedRange<Double>) -> Range<Int> {
    Int(span.lowerBound / pixelSize)..<Int(span.upperBound / pixelSize)
  }

  /// Leaves out what is narrow and has a gap on either side, so that a window's panes are one hole.
  private func solidWithoutBars() -> Raster<Bool> {
    var solid = isSolid
    for y in 0..<solid.height {
      let runs = (0..<solid.width).filter { isSolid[$0, y] }.map(Double.init).runs(maxGap: 1)
        .map { Int($0.lowerBound)..<Int($0.upperBound) + 1 }
      for index in runs.indices.dropFirst().dropLast() where runs[index].count <= Self.widestBar {
        let before = runs[index].lowerBound - runs[index - 1].upperBound
        let after = runs[index + 1].lowerBound - runs[index].upperBound
        guard min(before, after) >= Self.leastPane else { continue }
        for x in runs[index] { solid[x, y] = false }
      }
    }
    return solid
  }

  /// The largest empty rectangle, unless it is too narrow for an opening.
  private static func largestHole(in taken: Raster<Bool>) -> (Range<Int>, Range<Int>)? {
    var depths = [Int](repeating: 0, count: taken.width + 1)
    var (best, bestArea): ((Range<Int>, Range<Int>)?, Int) = (nil, 0)
    for y in 0..<taken.height {
      for x in 0..<taken.width { depths[x] = taken[x, y] ? 0 : depths[x] + 1 }
      var rising: [Int] = []
      for x in depths.indices {
        while let last = rising.last, depths[last] >= depths[x] {
          rising.removeLast()
          let (columns, depth) = ((rising.last ?? -1) + 1..<x, depths[last])
          if min(columns.count, depth) >= leastHoleSide && columns.count * depth > bestArea {
            (best, bestArea) = ((columns, y + 1 - depth..<y + 1), columns.count * depth)
          }
        }
        rising.append(x)
      }
    }
    return best
  }
}

extension Raster where Pixel: Equatable {
  func share(of value: Pixel, _ columns: Range<Int>, _ rows: Range<Int>) -> Double {
    let (columns, rows) = (columns.clamped(to: 0..<width), rows.clamped(to: 0..<height))
    let count = rows.reduce(0) { sum, y in sum + columns.count { self[$0, y] == value } }
    return Double(count) / Double(Swift.max(1, columns.count * rows.count))
  }
}

extension Raster<Bool> {
  func share(_ columns: Range<Int>, _ rows: Range<Int>) -> Double { share(of: true, columns, rows) }

  fileprivate mutating func fill(_ columns: Range<Int>, _ rows: Range<Int>) {
    for y in rows {
      for x in columns { self[x, y] = true }
    }
  }

  /// A rectangle with each side moved out to where the raster is mostly set, if that is within reach.
  fileprivate func grown(_ columns: Range<Int>, _ rows: Range<Int>, by reach: Int) -> (
    Range<Int>, Range<Int>
  ) {
    func grown(_ range: Range<Int>, below limit: Int, share: (Range<Int>) -> Double) -> Range<Int> {
      let (low, high) = (range.lowerBound, range.upperBound)
      let first = (low - reach...low).last { $0 <= 0 || share($0 - 1..<$0) > 0.5 }
      let end = (high...high + reach).first { $0 >= limit || share($0..<$0 + 1) > 0.5 }
      return (first ?? low)..<(end ?? high)
    }
    return (
      grown(columns, below: width) { share($0, rows) },
      grown(rows, below: height) { share(columns, $0) }
    )
  }
}
