import ScanloomCore

/// Which cells of a face show what it is made of: its boards, tiles or paint, and not a poster or
/// the chair that had no depth and was painted on the floor.
///
/// A tile of cells is the material's if it is like many others; smears are all unlike. A skirting
/// board is rare, but is like the others in its own row.
struct Material {
  private typealias Traits = SIMD8<Float>

  private static let tileCells = 5
  /// A tile is common if this share of all is like it, or of those in its row.
  private static let (commonShare, rowShare): (Float, Float) = (0.03, 0.4)
  /// Tiles are alike within the distance at which this share of them is common.
  private static let ordinaryShare = 0.75
  private static let likenesses: ClosedRange<Float> = 0.2...0.45
  /// Light varies over a face, so brightness counts for less here.
  private static let brightnessWeight: Float = 0.4
  /// Contrasts are compared by their ratio, above this floor and with this weight.
  private static let (faintContrast, contrastWeight): (Float, Float) = (0.03, 0.3)
  private static let (mostReferences, shortestRow) = (400, 6)

  /// The cells that may be copied anywhere.
  private(set) var common: Mask
  /// The cells that may be copied only along their row.
  private var banded: Mask

  /// - Parameters:
  ///   - usable: The cells that were seen, and that no thing covers.
  ///   - keepsKnots: Whether a lone odd tile is part of the material. On a wall it is a switch.
  init(of looks: Raster<Look>, usable: Mask, keepsKnots: Bool) {
    let side = Self.tileCells
    let (columns, rows) = ((looks.width + side - 1) / side, (looks.height + side - 1) / side)
    let traits = (0..<columns * rows).map { tile -> Traits? in
      let low = SIMD2(tile % columns, tile / columns) &* side
      return Self.traits(
        of: CellBox(low: low, high: low &+ side).clamped(to: looks.box), in: looks, usable: usable)
    }
    let references = traits.compactMap { $0 }.spread(Self.mostReferences)
    func gap(_ first: Traits, _ second: Traits) -> Float {
      ((first - second) * (first - second)).sum()
    }
    let needed = Int(Self.commonShare * Float(references.count)) + 1
    let reaches = references.map { own in
      references.map { gap(own, $0) }.sorted()[min(needed, references.count - 1)]
    }
    let likeness = (reaches.quantile(Self.ordinaryShare) ?? 0).squareRoot().clamped(
      to: Self.likenesses)
    func alike(_ own: Traits?, among others: [Traits]) -> Int {
      own.map { own in others.count { gap(own, $0) < likeness * likeness } } ?? 0
    }
    let isCommon = Mask(
      width: columns, height: rows, pixels: traits.map { alike($0, among: references) >= needed })
    let inRows = (0..<rows).map { traits[$0 * columns..<($0 + 1) * columns].compactMap { $0 } }
    let isBanded = Mask(width: columns, height: rows) { x, y in
      !keepsKnots && !isCommon[x, y]
        && alike(traits[y * columns + x], among: inRows[y])
          >= max(Self.shortestRow, Int(Self.rowShare * Float(inRows[y].count)))
    }
    let withKnots = Mask(width: columns, height: rows) { x, y in
      isCommon[x, y]
        || (keepsKnots && (0..<9).count { isCommon[nearest: x + $0 % 3 - 1, y + $0 / 3 - 1] } >= 6)
    }
    func cells(of tiles: Mask) -> Mask {
      Mask(width: looks.width, height: looks.height) {
        usable[$0, $1] && tiles[$0 / side, $1 / side]
      }
    }
    (common, banded) = (cells(of: withKnots), cells(of: isBanded))
  }

  init(throughout cells: Mask) { (common, banded) = (cells, cells.map { _ in false }) }

  var whole: Mask { common.zipped(with: banded) { $0 || $1 } }

  func intersection(_ cells: Mask) -> Material {
    var part = self
    (part.common, part.banded) = (common.intersection(cells), banded.intersection(cells))
    return part
  }

  /// Leaves bands only at the foot, where a skirting board is.
  mutating func keepCommon(within cells: Mask) {
    let (whole, footCells) = (whole, 3 * Self.tileCells)
    common = common.intersection(cells)
    banded = Mask(width: cells.width, height: cells.height) { $1 < footCells && whole[$0, $1] }
  }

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
    func contrast(_ value: Float) -> Float { contrastWeight * log(value + faintContrast) }
    return Traits(
      brightnessWeight * mean.x, mean.y / 2, mean.z / 2, contrast(spread.x),
      contrast((spread.y + spread.z) / 2),
      contrast(slopes.x / count), contrast(slopes.y / count), contrast(slopes.z / count))
  }
}
