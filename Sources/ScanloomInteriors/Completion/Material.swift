import ScanloomCore

/// Which cells of a face show what it is made of: its boards, tiles or paint, and not a poster, a
/// shadow, or the chair that had no depth and was painted on the floor.
///
/// A tile of cells is the material's if it is like many others that lie clear of the furniture. A
/// skirting board or a carpet's edge is rare, but is like the others in its own row or column.
struct Material {
  private typealias Traits = SIMD8<Float>

  private static let tileCells = 5
  /// A tile is common if this share of the clear ones is like it, or of those in its line.
  private static let (commonShare, lineShare): (Float, Float) = (0.04, 0.3)
  /// Tiles are alike within the distance at which this share of the clear ones is common.
  private static let ordinaryShare = 0.8
  private static let likenesses: ClosedRange<Float> = 0.1...0.45
  /// Light varies over a face, so brightness counts for less here.
  private static let brightnessWeight: Float = 0.4
  private static let (mostReferences, shortestLine) = (400, 6)

  /// The cells that may be copied anywhere, and those that may be copied along their row or column.
  let common, alongRows, alongColumns: Mask

  /// - Parameters:
  ///   - usable: The cells that were seen, and that no thing covers.
  ///   - clearMeters: How far each is from the furniture.
  init(of looks: Raster<Look>, usable: Mask, clearMeters: Raster<Float>, clearFromMeters: Float) {
    let side = Self.tileCells
    let (columns, rows) = ((looks.width + side - 1) / side, (looks.height + side - 1) / side)
    let traits = (0..<columns * rows).map { tile -> Traits? in
      let low = SIMD2(tile % columns, tile / columns) &* side
      return Self.traits(
        of: CellBox(low: low, high: low &+ side).clamped(to: looks.box), in: looks, usable: usable)
    }
    func clearance(_ tile: Int) -> Float {
      clearMeters[nearest: tile % columns * side + side / 2, tile / columns * side + side / 2]
    }
    let known = traits.indices.filter { traits[$0] != nil }
    // In a crowded room the clearest half must do.
    let least = min(clearFromMeters, known.map(clearance).median ?? 0)
    let clear = known.filter { clearance($0) >= least }
    let references = clear.spread(Self.mostReferences).compactMap { traits[$0] }
    func gap(_ first: Traits, _ second: Traits) -> Float {
      ((first - second) * (first - second)).sum()
    }
    let needed = Int(Self.commonShare * Float(references.count)) + 1
    let reaches = references.map { own in
      references.map { gap(own, $0) }.sorted()[min(needed, references.count - 1)]
    }
    let likeness = (reaches.quantile(Self.ordinaryShare) ?? 0).squareRoot().clamped(
      to: Self.likenesses)
    let inRows = Dictionary(grouping: clear) { $0 / columns }
    let inColumns = Dictionary(grouping: clear) { $0 % columns }
    func runs(_ own: Traits, along line: [Int]?) -> Bool {
      let alike = (line ?? []).count {
        traits[$0].map { gap(own, $0) < likeness * likeness } ?? false
      }
      return alike >= max(Self.shortestLine, Int(Self.lineShare * Float(line?.count ?? 0)))
    }
    let verdicts = traits.indices.map { tile -> (common: Bool, row: Bool, column: Bool) in
      guard let own = traits[tile] else { return (false, false, false) }
      if references.count(where: { gap(own, $0) < likeness * likeness }) >= needed {
        return (true, true, true)
      }
      return (
        false, runs(own, along: inRows[tile / columns]), runs(own, along: inColumns[tile % columns])
      )
    }
    // A lone odd tile is a knot or a joint, and part of the material.
    func mask(_ isSo: ((common: Bool, row: Bool, column: Bool)) -> Bool) -> Mask {
      let tiles = Mask(width: columns, height: rows, pixels: verdicts.map(isSo))
      let kept = Mask(width: columns, height: rows) { x, y in
        tiles[x, y] || (0..<9).count { tiles[nearest: x + $0 % 3 - 1, y + $0 / 3 - 1] } >= 7
      }
      return Mask(width: looks.width, height: looks.height) {
        usable[$0, $1] && kept[$0 / side, $1 / side]
      }
    }
    (common, alongRows, alongColumns) = (mask { $0.common }, mask { $0.row }, mask { $0.column })
  }

  var whole: Mask { alongRows.zipped(with: alongColumns) { $0 || $1 } }

  /// A tile's mean look, how much it varies, and how much across, up and aslant.
  private static func traits(of box: CellBox, in looks: Raster<Look>, usable: Mask) -> Traits? {
    var (sum, squares, slopes, count) = (Look.zero, Look.zero, Vector3.zero, Float(0))
    box.forEachCell { x, y in
      guard usable[x, y] else { return }
      let look = looks[x, y]
      (sum, squares, count) = (sum + look, squares + look * look, count + 1)
      guard usable[nearest: x + 1, y], usable[nearest: x, y + 1], usable[nearest: x + 1, y + 1]
      else { return }
      let (right, above) = (
        looks[nearest: x + 1, y].x - look.x, looks[nearest: x, y + 1].x - look.x
      )
      slopes += Vector3(
        abs(right), abs(above), abs(looks[nearest: x + 1, y + 1].x - look.x - right - above))
    }
    guard 2 * count > Float(box.area) else { return nil }
    let mean = sum / count
    let spread = pointwiseMax(squares / count - mean * mean, .zero).squareRoot()
    slopes *= 2 / count
    return Traits(
      brightnessWeight * mean.x, mean.y / 2, mean.z / 2, 2 * spread.x, spread.y + spread.z,
      slopes.x, slopes.y, slopes.z)
  }
}
