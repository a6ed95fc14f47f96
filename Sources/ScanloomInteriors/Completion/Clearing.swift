import ScanloomCore
import ScanloomRooms

/// Takes the furniture's traces out of a face's picture, and fills in what was never seen.
struct Clearing {
  /// Shadow and smear always lie this near to a thing.
  private static let marginMeters: Float = 0.08
  /// Marks that hang together with it are its own up to this far. Chairs without depth are painted
  /// far across a floor, but a poster beside a wardrobe is there to stay.
  private static let (floorReachMeters, wallReachMeters): (Float, Float) = (1.3, 0.25)
  /// What is left between marks must hold a disc of this radius to be trusted.
  private static let leastClearRadiusMeters: Float = 0.14
  /// A face that shows less material than this takes the colour of the others.
  private static let leastMaterialSquareMeters: Float = 0.25
  /// What a window shows where no photograph did.
  private static let daylight = RGBA(226, 236, 246)

  private let relief: Relief
  private var picture: FacePicture
  private let looks: Raster<Look>
  private let material: Material
  private let gap, spoilt: Mask
  /// Nil if too little of the face was seen.
  let usualColor: RGBA?

  /// - Parameter covered: The cells that things stood on or before.
  init(_ picture: FacePicture, of relief: Relief, covered: Mask) {
    let (grid, face) = (relief.grid, relief.face)
    let inside = grid.mask(of: face.loops)
    let clearMeters = covered.distancesMeters()
    let spoilt = picture.isSeen.zipped(with: clearMeters) { !$0 || $1 < Self.marginMeters }
    let reach = face.kind == .floor ? Self.floorReachMeters : Self.wallReachMeters
    looks = picture.looks()
    material = Material(
      of: looks, usable: inside.zipped(with: spoilt) { $0 && !$1 }, clearMeters: clearMeters,
      clearFromMeters: reach * 0.7)
    let whole = material.whole
    let marks = Mask(width: grid.width, height: grid.height) {
      inside[$0, $1] && !whole[$0, $1] && clearMeters[$0, $1] < reach
    }
    var gap = spoilt.zipped(with: inside) { $0 && $1 }
    for island in marks.closed(radiusMeters: 0.06).islands()
    where island.contains(where: { clearMeters.pixels[$0] <= Self.marginMeters }) {
      for cell in island { gap.pixels[cell] = true }
    }
    gap = gap.grown(byMeters: 0.03).closed(radiusMeters: Self.leastClearRadiusMeters)
    // Beyond its outline a floor shows only in doorways.
    let wanted = face.kind == .floor ? inside.grown(byMeters: 0.26) : grid.raster(of: true)
    self.gap = Mask(width: grid.width, height: grid.height) {
      wanted[$0, $1] && (inside[$0, $1] ? gap[$0, $1] : spoilt[$0, $1])
    }
    let clear = material.common.zipped(with: gap) { $0 && !$1 }
    let isShown =
      Float(clear.count) * FaceGrid.cellMeters * FaceGrid.cellMeters
      > Self.leastMaterialSquareMeters
    usualColor = isShown ? picture.usualColor(of: clear) : nil
    (self.relief, self.picture, self.spoilt) = (relief, picture, spoilt)
  }

  /// - Parameter fallback: The colour of a face of which too little was seen.
  func cleared(fallback: RGBA) -> Raster<RGBA> {
    var result = picture
    let plain = Look(levels: (usualColor ?? fallback).levels)
    Quilt(
      covering: gap, in: looks, of: material, plain: plain, allowsPlain: relief.face.kind != .floor
    )
    .sew(into: &result, over: gap)
    for recess in relief.face.recesses where recess.isShut { restore(recess, in: &result) }
    return result.texels
  }

  /// A leaf or a pane is of no wall's material: it keeps what was seen, and is plain elsewhere.
  private func restore(_ recess: RoomFace.Recess, in result: inout FacePicture) {
    let box = relief.grid.cells(from: recess.low, to: recess.high)
    let seen = Mask(width: spoilt.width, height: spoilt.height) {
      box.contains($0, $1) && !spoilt[$0, $1]
    }
    let plain = recess.isWindow ? Self.daylight : picture.usualColor(of: seen) ?? .neutral
    let (scale, clearMeters) = (picture.scale, spoilt.closed(radiusMeters: 0.06).distancesMeters())
    box.scaled(by: scale).forEachCell { x, y in
      let share = min(clearMeters[x / scale, y / scale] / 0.1, 1)
      result.texels[x, y] = RGBA(
        levels: plain.levels + (picture.texels[x, y].levels - plain.levels) * share)
    }
  }
}
