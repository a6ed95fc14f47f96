import ScanloomCore
import ScanloomRooms

/// Takes the furniture's traces out of a face's picture, and fills in what was never seen.
struct Clearing {
  /// How far a thing's traces are followed on one kind of face.
  private struct Reach {
    /// Shadow and smear always lie this near to it.
    let marginMeters: Float
    /// Marks that hang together with it are its own up to this far.
    let marksMeters: Float
    /// What is left between marks must hold a disc of this radius to be trusted.
    let clearRadiusMeters: Float

    /// Chairs without depth are painted far across a floor.
    static let floor = Reach(marginMeters: 0.08, marksMeters: 1.3, clearRadiusMeters: 0.16)
    /// A poster beside a wardrobe is there to stay.
    static let other = Reach(marginMeters: 0.05, marksMeters: 0.3, clearRadiusMeters: 0.07)
  }

  /// What is darker than its covering by this much, in the logarithm, lies in shadow.
  private static let shadowDepth: Float = 0.35
  /// What differs by more than this from a wall's usual look is not its paint.
  private static let paintTolerance = Look(0.55, 0.3, 0.3, .infinity)
  private static let leastScrapCells = 0.6 / (FaceGrid.cellMeters * FaceGrid.cellMeters)
  /// What a window shows where no photograph did.
  private static let daylight = RGBA(226, 236, 246)

  private let relief: Relief
  private let picture: FacePicture
  private let looks: Raster<Look>
  private let material: Material
  private let gap, spoilt: Mask
  /// The face's coverings, each with its median look.
  private let coverings: [(cells: Mask, usual: Look?)]
  /// How much of its material is left to go by, and how that looks.
  let shownSquareMeters: Float
  let usualLook: Look?

  /// - Parameter covered: The cells that things stood on or before.
  init(_ picture: FacePicture, of relief: Relief, covered: Mask) {
    let (grid, isFloor) = (relief.grid, relief.face.kind == .floor)
    let reach = isFloor ? Reach.floor : .other
    let (inside, clearMeters, looks) = (
      grid.mask(of: relief.face.loops), covered.distancesMeters(), picture.looks()
    )
    let spoilt = picture.isSeen.zipped(with: clearMeters) { !$0 || $1 < reach.marginMeters }
    let usable = inside.zipped(with: spoilt) { $0 && !$1 }
    let material = Material(of: looks, usable: usable, keepsKnots: isFloor)
    let (whole, broad) = (material.whole, looks.blurred(reach: 3, within: usable))
    let parts = isFloor ? Coverings.all(in: looks, seen: whole) : [grid.raster(of: true)]
    // Glass and black cupboards are painted on the backdrop, and are no wall's material.
    let solid = material.common.zipped(with: relief.depths) { $0 && $1.isFinite }
    coverings = parts.map { ($0, looks.median(over: solid.intersection($0))) }
    var marks = grid.raster(of: false)
    for (cells, usual) in coverings {
      marks.box.forEachCell { x, y in
        guard cells[x, y], usable[x, y], clearMeters[x, y] < reach.marksMeters else { return }
        let isDark = broad[x, y].x < (usual?.x ?? .infinity) - Self.shadowDepth
        marks[x, y] = isDark || (isFloor && !whole[x, y])
      }
    }
    var gap = spoilt.intersection(inside)
    let touching = gap.grown(byMeters: 0.05)
    for island in marks.closed(radiusMeters: 0.06).islands()
    where island.contains(where: { touching.pixels[$0] }) {
      for cell in island { gap.pixels[cell] = true }
    }
    gap = gap.grown(byMeters: 0.03).closed(radiusMeters: reach.clearRadiusMeters)
    // A scrap of wall between cupboards says little, and is most often a part of them.
    for island in inside.intersection(gap.inverted).islands()
    where !isFloor && Float(island.count) < min(Self.leastScrapCells, Float(inside.count) / 4) {
      for cell in island { gap.pixels[cell] = true }
    }
    // Beyond its outline a floor shows only in doorways.
    let wanted =
      isFloor ? inside.grown(byMeters: FaceGrid.floorMarginMeters) : grid.raster(of: true)
    self.gap = Mask(width: grid.width, height: grid.height) {
      wanted[$0, $1] && (inside[$0, $1] ? gap[$0, $1] : spoilt[$0, $1] || gap[$0, $1])
    }
    let shown = solid.intersection(gap.inverted)
    shownSquareMeters = Float(shown.count) * FaceGrid.cellMeters * FaceGrid.cellMeters
    usualLook = looks.median(over: shown)
    (self.relief, self.picture, self.spoilt, self.looks, self.material) = (
      relief, picture, spoilt, looks, material
    )
  }

  /// - Parameter plain: How the face is taken to look, unless it has several coverings.
  func cleared(plain: Look) -> Raster<RGBA> {
    var result = picture
    for (cells, usual) in coverings {
      var own = material.intersection(cells)
      let gap = gap.intersection(cells)
      if relief.face.kind != .floor {
        let broad = looks.blurred(reach: 3, within: spoilt.inverted)
        let isPaint = broad.map { all(pointwiseMax($0 - plain, plain - $0) .< Self.paintTolerance) }
        own.keepCommon(within: isPaint)
      }
      Quilt(
        covering: gap, in: looks, of: own, plain: coverings.count > 1 ? usual ?? plain : plain,
        isFloor: relief.face.kind == .floor
      )
      .sew(into: &result, over: gap, within: cells)
    }
    for glass in relief.glazing(in: looks, seen: spoilt.inverted) {
      restore(glass, isWindow: true, in: &result)
    }
    for recess in relief.shutRecesses {
      restore(
        relief.grid.cells(from: recess.low, to: recess.high), isWindow: recess.isWindow, in: &result
      )
    }
    return result.texels
  }

  /// A leaf or a pane is of no wall's material: it keeps what was seen, and is plain elsewhere.
  private func restore(_ box: CellBox, isWindow: Bool, in result: inout FacePicture) {
    let fadeMeters: Float = 0.1
    let within = Mask(width: spoilt.width, height: spoilt.height) { box.contains($0, $1) }
    let leaf = looks.median(over: within.intersection(spoilt.inverted))?.levels
    let plain = isWindow ? Self.daylight.levels : leaf ?? RGBA.neutral.levels
    let clearMeters = spoilt.intersection(within).closed(radiusMeters: 0.06).distancesMeters()
    box.scaled(by: picture.scale).forEachCell { x, y in
      let share = min(clearMeters[x / picture.scale, y / picture.scale] / fadeMeters, 1)
      result.texels[x, y] = RGBA(levels: plain + (picture.texels[x, y].levels - plain) * share)
    }
  }
}
