import ScanloomCore

/// Finds closed doors in a picture of a wall: an even leaf that reaches the floor, and is lower than
/// the wall above it and beside it. The picture is of relief or of brightness, either way up. Only
/// steps are compared, so the wall may lean, bow or lie in shade.
struct DoorLeaves {
  /// From a leaf at the back of a thick wall to a frame that stands proud of it.
  private static let relief = -0.3...0.1
  /// A step in relief must exceed the wall's own unevenness this many times, within these bounds.
  private static let (unevennessMultiple, leastSetbacks) = (4.0, 0.008...0.018)
  /// A leaf that laps over its frame stands out no more than this.
  private static let thickestLeaf = 0.06
  /// The least ratio of brightness between a leaf and its wall is e to this power.
  private static let leastLogContrast = 0.35
  private static let headHeights = 1.8...2.3
  /// From a cupboard's door to a row of sliding ones, and an ordinary door.
  private static let (widths, singleWidths) = (0.4...4.0, 0.6...1.2)
  /// A leaf may be broken by a handle, a glazing bar or a patch that was missed.
  private static let widestBreak = 0.16
  /// Shelves and appliances in a recess are less even than any panelled door.
  private static let leastEvenShare = 0.6
  /// The parts of a leaf that are compared with the wall. A window's blind stops at the sill.
  private static let (footHeights, lowestBody) = (0.15...0.75, 1.0)
  /// In pixels: how much is compared above the head, below it, and on either side of a jamb.
  private static let (lintelRows, leafRows, jambColumns) = (4, 6, 3)
  private static let frontCosine = 0.8

  private let wall: Segment
  private let values: Raster<Double?>
  /// The steps that count, and how much a leaf may vary within itself.
  private let steps: ClosedRange<Double>
  private let unevenness: Double
  /// Only a recess under a lintel is believed at any width, or with one jamb unseen.
  private let isSure: Bool
  /// Where a scan stops at the heads of its doors, a deep recess is compared with the wall's line.
  private let isHeadless: Bool

  /// The surest first. Those that were found in several ways, or at several heights, overlap.
  static func all(in wall: Segment, of scan: StoreyScan) -> [FloorPlan.Opening] {
    let top = pixel(min(scan.ceilingHeight ?? .infinity, headHeights.upperBound * 2))
    // How far the foremost surface stands before the wall's line, and its brightness.
    var depths = Raster<Double?>(width: pixel(wall.length) + 1, height: top, repeating: nil)
    var shades = depths
    scan.forEachSample(along: wall.line, span: 0...wall.length, aside: relief) { _, sample, place in
      let (x, y) = (pixel(place.x), pixel(sample.height))
      guard sample.height > 0, y < top, scan.cosine(of: sample, toFrontOf: wall.line) > frontCosine,
        place.y > depths[x, y] ?? -.infinity
      else { return }
      (depths[x, y], shades[x, y]) = (place.y, sample.logBrightness.map(Double.init))
    }
    func search(
      _ values: Raster<Double?>, _ sign: Double, steps: ClosedRange<Double>,
      unevenness: Double = leastSetbacks.upperBound, isSure: Bool = false, isHeadless: Bool = false
    ) -> DoorLeaves {
      DoorLeaves(
        wall: wall, values: values.map { $0.map { sign * $0 } }, steps: steps,
        unevenness: unevenness, isSure: isSure, isHeadless: isHeadless)
    }
    let usual = search(depths, 1, steps: leastSetbacks).usualStep
    let least = (unevennessMultiple * usual).clamped(to: leastSetbacks)
    let contrasts = leastLogContrast...Double.infinity
    var searches = [
      search(depths, 1, steps: least...relief.length, isSure: true),
      search(depths, -1, steps: least...thickestLeaf),
      search(shades, 1, steps: contrasts, unevenness: leastLogContrast),
      search(shades, -1, steps: contrasts, unevenness: leastLogContrast),
    ]
    if scan.ceilingHeight == nil {
      let deep = thickestLeaf...relief.length
      searches.append(search(depths, 1, steps: deep, unevenness: thickestLeaf, isHeadless: true))
    }
    return searches.flatMap(\.doors)
  }

  private static func pixel(_ meters: Double) -> Int { Int(meters / Elevation.pixelSize + 1e-6) }

  /// The median over a rectangle; nil where under a third of it was seen.
  private func value(_ columns: Range<Int>, _ rows: Range<Int>) -> Double? {
    let (columns, rows) = (
      columns.clamped(to: 0..<values.width), rows.clamped(to: 0..<values.height)
    )
    let seen = rows.flatMap { y in columns.compactMap { values[$0, y] } }
    return 3 * seen.count >= columns.count * rows.count ? seen.median : nil
  }

  private func lintel(_ columns: Range<Int>, over head: Int) -> Double? {
    isHeadless ? 0 : value(columns, head + 1..<head + 1 + Self.lintelRows)
  }

  /// How far the rows below a row lie under those above it.
  private func step(_ columns: Range<Int>, under head: Int) -> Double? {
    guard let lintel = lintel(columns, over: head),
      let leaf = value(columns, head - 1 - Self.leafRows..<head - 1)
    else { return nil }
    return lintel - leaf
  }

  /// The size of a step at a height where no door has one.
  private var usualStep: Double {
    let row = Self.pixel(WallFace.barrierHeights.middle)
    return (0..<values.width).compactMap { step($0..<$0 + 1, under: row).map(abs) }.median ?? 0
  }

  /// The widest first.
  private var doors: [FloorPlan.Opening] {
    Elevation.pixels(Self.headHeights).prefix(isHeadless ? 1 : .max).flatMap { head in
      (0..<values.width).filter { step($0..<$0 + 1, under: head) ?? 0 > steps.lowerBound }
        .map(Double.init).runs(maxGap: Self.widestBreak / Elevation.pixelSize)
        .flatMap { panels(in: Int($0.lowerBound)..<Int($0.upperBound) + 1, under: head) }
        .compactMap { door(in: $0, under: head) }
    }.sorted { $0.widthMeters > $1.widthMeters }
  }

  /// The columns, parted wherever a post stands between two leaves.
  private func panels(in columns: Range<Int>, under head: Int) -> [Range<Int>] {
    let usual = step(columns, under: head) ?? 0
    let isPost = { (x: Int) in step(x..<x + 1, under: head) ?? usual < usual / 3 }
    return columns.filter { !(isPost($0) && (isPost($0 - 1) || isPost($0 + 1))) }.map(Double.init)
      .runs(maxGap: 1).map { Int($0.lowerBound)..<Int($0.upperBound) + 1 }
  }

  /// The share of a rectangle's seen pixels that are like the rest of their column.
  private func evenShare(_ columns: Range<Int>, _ rows: Range<Int>) -> Double {
    let misfits = columns.flatMap { x in
      let seen = rows.clamped(to: 0..<values.height).compactMap { values[x, $0] }
      let middle = seen.median ?? 0
      return seen.map { abs($0 - middle) }
    }
    return Double(misfits.count { $0 < unevenness }) / Double(max(1, misfits.count))
  }

  private func door(in columns: Range<Int>, under head: Int) -> FloorPlan.Opening? {
    let (body, foot) = (Self.pixel(Self.lowestBody)..<head - 1, Elevation.pixels(Self.footHeights))
    let (first, last, size) = (columns.lowerBound, columns.upperBound, Elevation.pixelSize)
    let span = ClosedRange(between: Double(first) * size, min(Double(last) * size, wall.length))
    guard (isSure ? Self.widths : Self.singleWidths).contains(span.length),
      let step = step(columns, under: head), steps.contains(step),
      let lintel = lintel(columns, over: head),
      [body, foot].allSatisfy({ lintel - (value(columns, $0) ?? lintel) > step / 2 }),
      evenShare(columns, foot.lowerBound..<body.upperBound) > Self.leastEvenShare
    else { return nil }
    // Under a beam the wall runs on. A door has a jamb, or else a corner, on either side.
    let width = Self.jambColumns
    let sides = [
      (jamb: first - width..<first, leaf: first..<first + width + 1, room: first),
      (jamb: last..<last + width, leaf: last - width - 1..<last, room: values.width - last),
    ]
    // A narrow patch is more easily set back by chance.
    guard span.length >= Self.singleWidths.lowerBound || step > 2 * Self.leastSetbacks.upperBound
    else { return nil }
    for rows in isSure || isHeadless ? [body] : [body, foot] {
      let jambs = sides.map { side in
        value(side.jamb, rows).flatMap { at in value(side.leaf, rows).map { at - $0 } }
      }
      guard jambs.contains(where: { $0 ?? 0 > step / 2 }),
        zip(jambs, sides).allSatisfy({ $0 ?? step > step / 3 || isSure && $1.room <= width })
      else { return nil }
    }
    let top = (head - Self.leafRows...head + Self.lintelRows).last {
      lintel - (value(columns, $0..<$0 + 1) ?? lintel) > step / 2
    }
    let ends = wall.line.segment(span)
    return FloorPlan.Opening(
      start: ends.start, end: ends.end,
      heightMeters: isHeadless ? nil : Double((top ?? head) + 1) * size,
      sillMeters: 0, isClosed: true, uncertaintyMeters: 2 * size)
  }
}
