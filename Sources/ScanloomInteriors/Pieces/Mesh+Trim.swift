import ScanloomCore

extension Mesh {
  /// Surface nearer than this to a face may be a skirting board, a frame or a bump of the floor.
  private static let trimDepthMeters: Float = 0.055
  private static let trimMarginMeters: Float = 0.015
  /// Loose crumbs of less surface are left of something else, such as a chair with too little depth.
  private static let crumbSquareMeters = 0.006

  /// A thing without the trim that it touches: whatever lies flat on a face of the room and reaches
  /// beyond the thing's own outline on that face.
  func withoutTrim(in enclosure: Enclosure) -> Mesh {
    var mesh = self
    let crumbs = pieces()
    let areas = crumbs.areasSquareMeters(in: self)
    let least = min(Self.crumbSquareMeters, areas.max() ?? 0)
    mesh.remove(crumbs) { areas[$0] < least }
    let nearest = mesh.positions.map { enclosure.nearestFace(to: $0) }
    let proud = zip(mesh.positions, nearest).filter { $1.depthMeters > Self.trimDepthMeters }.map(
      \.0)
    guard !proud.isEmpty else { return mesh }
    let faces = Set(nearest.filter { $0.depthMeters <= Self.trimDepthMeters }.map(\.face))
    for face in faces.sorted() {
      let faceFromPlan = enclosure.reliefs[face].face.faceFromPlan
      var outline = Bounds(of: proud.map { faceFromPlan * $0 })
      // Its own foot and its own back are flat on another face.
      if enclosure.reliefs[face].face.kind == .wall { outline.min.y -= Self.trimDepthMeters }
      let margin =
        Self.trimMarginMeters
        + (enclosure.reliefs[face].face.kind == .wall ? 0 : Self.trimDepthMeters)
      mesh = Enclosure.part(of: mesh) { place in
        let local = faceFromPlan * place
        let within = (local - outline.min).lesser(outline.max - local)
        return max(
          enclosure.distance(of: place, from: face) - Self.trimDepthMeters,
          min(within.x, within.y) + margin)
      }
    }
    return mesh
  }
}
