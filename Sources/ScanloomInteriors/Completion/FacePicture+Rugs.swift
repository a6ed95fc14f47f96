import ScanloomCore

extension FacePicture {
  /// The picture with a rug's own pattern carried on where it was hidden or stood on.
  func completing(_ rug: CellBox, usable: Mask) -> Raster<RGBA> {
    let within = Mask(width: usable.width, height: usable.height) { rug.contains($0, $1) }
    let (shown, looks) = (usable.intersection(within), looks())
    let gap = within.intersection(usable.inverted)
    var result = self
    Quilt(
      covering: gap, in: looks, of: Material(throughout: shown),
      plain: looks.median(over: shown) ?? .zero, isFloor: true
    )
    .sew(into: &result, over: gap, within: gap)
    return result.texels
  }
}
