import ScanloomCore

extension Relief {
  /// Daylight is at least this bright, of 255.
  private static let daylightLevel: Float = 225
  /// Panes this near to one another are one window, whose frame is this wide.
  private static let (glazingBarMeters, frameMeters): (Float, Float) = (0.1, 0.06)
  private static let shortestWindowMeters: Float = 0.4
  private static let (leastGlassShare, leastFrameShare): (Float, Float) = (0.25, 0.05)

  /// The windows of a wall that the plan lacks: rectangles around daylight that gave no depth.
  func glazing(in looks: Raster<Look>, seen: Mask) -> [CellBox] {
    guard face.kind == .wall else { return [] }
    let least = Look(levels: Vector3(repeating: Self.daylightLevel)).x
    let glass = Mask(width: grid.width, height: grid.height) {
      seen[$0, $1] && looks[$0, $1].x > least && depths[$0, $1] < Self.deepestOwnMeters
    }
    let hasWindow = face.recesses.contains(where: \.isWindow)
    let panes = glass.closed(radiusMeters: Self.glazingBarMeters).islands().compactMap {
      island -> CellBox? in
      let box = glass.box(around: island).widened(by: Int(FaceGrid.cells(Self.frameMeters)))
        .clamped(to: glass.box)
      // A wall under a lamp is as bright, but has no frame set back in it.
      let frame = depths.values(in: box).count { $0.isFinite && $0 < Self.deepestOwnMeters }
      let isWindow =
        Float(box.size.min()) > FaceGrid.cells(Self.shortestWindowMeters)
        && Float(island.count) > Self.leastGlassShare * Float(box.area)
        && (hasWindow || Float(frame) > Self.leastFrameShare * Float(box.area))
      return isWindow ? box : nil
    }
    // The windows of one wall have one sill and one head, though few are photographed whole.
    let (sill, head) = (panes.map(\.low.y).median ?? 0, panes.map(\.high.y).max() ?? 0)
    return panes.map {
      CellBox(low: SIMD2($0.low.x, min(sill, $0.low.y)), high: SIMD2($0.high.x, head))
    }
  }
}
