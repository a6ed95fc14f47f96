import ScanloomCore

/// Finds closed doors in the relief of a wall: a flat leaf that reaches the floor, and is set back
/// from the wall above it and beside it. Only steps are compared, so the wall may lean or bow.
struct DoorLeaves {
  private static let pixelSize = 0.05
  /// From a leaf at the back of a thick wall to a frame that stands proud of it.
  private static let relief = -0.3...0.1
  /// The least step that a phone's depth shows reliably.
  private static let leastSetback = 0.018
  private static let headHeights = 1.8...2.3, widths = 0.55...4.0
  /// A leaf may be broken by a handle, a glazing bar or a patch that was missed.
  private static let widestBreak = 0.16
  /// Shelves and appliances in a recess are less even than any panelled door.
  private static let leastFlatShare = 0.7

  private let wall: Segment
  /// How far the foremost surface stands before the wall's line.
  private var depths: Raster<Double?>

  init(in wall: Segment, of scan: StoreyScan) {
    self.wall = wall
    let top = min((scan.ceilingHeight ?? .infinity) - 0.04, Self.headHeights.upperBound + 0.4)
    var depths = Raster<Double?>(
      width: Self.pixel(wall.length) + 1, height: Self.pixel(top) + 1, repeating: nil)
    scan.forEachSample(along: wall.line, span: 0...wall.length, aside: Self.relief) {
      _, sample, place in
      let cosine = wall.direction.cross(sample.facing)
      guard (0...top).contains(sample.height), scan.knowsFronts ? cosine > 0.8 : abs(cosine) > 0.8
      else { return }
      let (x, y) = (Self.pixel(place.x), Self.pixel(sample.height))
      depths[x, y] = max(depths[x, y] ?? place.y, place.y)
    }
    self.depths = depths
  }

  private static func pixel(_ meters: Double) -> Int { Int(meters / pixelSize + 1e-6) }

  /// The median over a rectangle; nil where under a third of it was seen.
  private func depth(_ columns: Range<Int>, _ rows: Range<Int>) -> Double? {
    let (columns, rows) = (
      columns.clamped(to: 0..<depths.width), rows.clamped(to: 0..<depths.height)
    )
    let seen = rows.flatMap { y in columns.compactMap { depths[$0, y] } }
    return 3 * seen.count >= columns.count * rows.count ? seen.median : nil
  }

  /// How far the 30 cm below a row lie behind the 20 cm above it.
  private func setback(_ columns: Range<Int>, under head: Int) -> Double? {
    guard let lintel = depth(columns, head + 1..<head + 5),
      let leaf = depth(columns, head - 7..<head - 1)
    else { return nil }
    return lintel - leaf
  }

  /// The widest first. Those that were found at several heights overlap.
  var doors: [FloorPlan.Opening] {
    let heads = Self.pixel(Self.headHeights.lowerBound)...Self.pixel(Self.headHeights.upperBound)
    return heads.flatMap { head in
      (0..<depths.width).filter { setback($0..<$0 + 1, under: head) ?? 0 > Self.leastSetback }
        .map(Double.init).runs(maxGap: Self.widestBreak / Self.pixelSize)
        .flatMap { panels(in: Int($0.lowerBound)..<Int($0.upperBound) + 1, under: head) }
        .compactMap { door(in: $0, under: head) }
    }.sorted { $0.widthMeters > $1.widthMeters }
  }

  /// The columns, parted wherever a post stands between two leaves.
  private func panels(in columns: Range<Int>, under head: Int) -> [Range<Int>] {
    let usual = setback(columns, under: head) ?? 0
    let isPost = { (x: Int) in setback(x..<x + 1, under: head) ?? usual < usual / 3 }
    return columns.filter { !(isPost($0) && (isPost($0 - 1) || isPost($0 + 1))) }.map(Double.init)
      .runs(maxGap: 1).map { Int($0.lowerBound)..<Int($0.upperBound) + 1 }
  }

  /// The share of a rectangle's seen pixels that lie at the depth of their column.
  private func flatShare(_ columns: Range<Int>, _ rows: Range<Int>) -> Double {
    let misfits = columns.flatMap { x in
      let seen = rows.clamped(to: 0..<depths.height).compactMap { depths[x, $0] }
      let middle = seen.median ?? 0
      return seen.map { abs($0 - middle) }
    }
    return Double(misfits.count { $0 < Self.leastSetback }) / Double(max(1, misfits.count))
  }

  private func door(in columns: Range<Int>, under head: Int) -> FloorPlan.Opening? {
    let (body, foot) = (Self.pixel(1)..<head - 1, Self.pixel(0.15)..<Self.pixel(0.75))
    let (first, last) = (columns.lowerBound, columns.upperBound)
    let span = (Double(first) * Self.pixelSize)...min(Double(last) * Self.pixelSize, wall.length)
    guard Self.widths.contains(span.length), let step = setback(columns, under: head),
      let lintel = depth(columns, head + 1..<head + 5),
      // A window's blind stops at the sill.
      [body, foot].allSatisfy({ lintel - (depth(columns, $0) ?? lintel) > step / 2 })
    else { return nil }
    guard flatShare(columns, foot.lowerBound..<body.upperBound) > Self.leastFlatShare else {
      return nil
    }
    // Under a beam the wall runs on. A door has a jamb, or else a corner, on either side.
    let jambs = [(first - 3..<first, first..<first + 4), (last..<last + 3, last - 4..<last)]
      .map { jamb, leaf in depth(jamb, body).flatMap { at in depth(leaf, body).map { at - $0 } } }
    guard jambs.contains(where: { $0 ?? 0 > step / 2 }),
      zip(jambs, [first, depths.width - last]).allSatisfy({ $0 ?? step > step / 3 || $1 < 4 })
    else { return nil }
    let top = (head - 7..<head + 5).last {
      lintel - (depth(columns, $0..<$0 + 1) ?? lintel) > step / 2
    }
    let ends = wall.line.segment(span)
    return FloorPlan.Opening(
      start: ends.start, end: ends.end,
      heightMeters: Double((top ?? head) + 1) * Self.pixelSize, sillMeters: 0, isClosed: true)
  }
}
