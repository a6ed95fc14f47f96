import ScanloomCore
import ScanloomMeshEditing
import ScanloomRooms
import ScanloomTexturing

/// The steps from a scan and its room model to an `Interior`. They work in the plan's coordinates.
package struct Splitting {
  /// The pictures of all faces have about this many texels at most.
  private static let mostTexels: Float = 10e6
  /// Texels to a cell's side, at most: 4 mm.
  private static let finestScale = 5
  /// A thing marks a wall or a ceiling if it comes this near, and then with all of it within a metre.
  private static let (markingGapMeters, markingDepthMeters): (Float, Float) = (0.3, 1)

  private let survey: RoomSurvey
  private let enclosure: Enclosure
  private let scanOrigin: SIMD3<Double>
  private let faceCount: Int
  private let reporter: Reporter

  package init(_ scan: Mesh, as survey: RoomSurvey, reporter: Reporter) throws {
    (self.survey, self.reporter, scanOrigin, faceCount) = (
      survey, reporter, scan.origin, scan.triangles.count
    )
    enclosure = try reporter.timing(.split) {
      try reporter.progress(.split, 0, of: 2)
      return Enclosure(of: survey.plan(from: scan.origin), fittedTo: Self.onPlan(scan, survey))
    }
  }

  /// Surface to paint after the scan's own faces, where the rooms' faces were not measured.
  package func backdrop() throws -> Mesh { try inScan(enclosure.backdrop().welded()) }

  /// - Parameters:
  ///   - painted: The scan with its colours, followed by any `backdrop()`.
  ///   - unseen: Where those colours are guesses.
  package func interior(painted: Mesh, unseen: [UnseenSpot] = []) throws -> Interior {
    let painted = Self.onPlan(painted, survey)
    let (scan, things, built) = try reporter.timing(.split) {
      try reporter.progress(.split, 1, of: 2)
      let scan = try painted.keeping(Array(0..<faceCount)).welded()
      let clear = Enclosure.part(of: scan) {
        enclosure.nearestFace(to: $0, isBeyondSkin: true).depthMeters
      }
      let furnishings = Furnishings(of: clear, in: enclosure)
      let things = Parallel.map(furnishings.things.count) {
        clear.keeping(furnishings.things[$0]).closed(in: enclosure)
      }
      return (scan, things, [clear.keeping(furnishings.builtIn), enclosure.surroundings(in: scan)])
    }
    let (faces, panels) = try reporter.timing(.empty) {
      try emptyFaces(of: painted, unseen: unseen, without: things, scanned: TriangleTree(scan))
    }
    return try reporter.timing(.split) {
      let (meshes, start) = (things + panels, survey.onPlan(scanOrigin))
      let pieces = Parallel.map(meshes.count) { index in
        var box = FloorPlan.Object(around: meshes[index], in: enclosure)
        box.center += FloorPlan.Point(start.x, start.z)
        return Interior.Piece(
          name: "object-\(index + 1)", mesh: inScan(meshes[index].repacked()), box: box)
      }
      var plan = survey.plan
      try plan.setObjects(pieces.map(\.box))
      return Interior(
        plan: plan, shell: inScan(Mesh(joining: faces + built).repacked()), pieces: pieces)
    }
  }

  /// The rooms' faces without a trace of the things, and the flat things that were on them.
  private func emptyFaces(
    of painted: Mesh, unseen: [UnseenSpot], without things: [Mesh], scanned: TriangleTree
  ) throws
    -> (faces: [Mesh], panels: [Mesh])
  {
    let reliefs = enclosure.reliefs.filter { !enclosure.isOpen($0, in: scanned) }
    let unseen = unseen.map { spot in
      var turned = spot
      (turned.position, turned.normal) = (
        survey.planFromScan * spot.position, survey.planFromScan * spot.normal
      )
      return turned
    }
    let hasColor = painted.texture != nil || !painted.colors.isEmpty
    let cells = reliefs.filter { $0.face.kind != .ceiling }.reduce(0) {
      $0 + $1.grid.width * $1.grid.height
    }
    let fine = Int((Self.mostTexels / Float(cells)).squareRoot()).clamped(
      to: 1...(painted.texture == nil ? 2 : Self.finestScale))
    try reporter.progress(.empty, 0, of: 2)
    let found = Parallel.map(reliefs.count) { index -> (clearing: Clearing?, panels: [Mesh]) in
      let (relief, grid) = (reliefs[index], reliefs[index].grid)
      var covered = cover(of: relief, by: things)
      let panels = Panel.all(on: relief, hidden: covered)
      for panel in panels { covered.set(panel.cells, to: true) }
      let fitting = (TextureOptions().maxPageSide - 16) / max(grid.width, grid.height)
      let scale = max(min(relief.face.kind == .ceiling ? fine / 2 : fine, fitting), 1)
      let picture =
        hasColor ? FacePicture(on: grid, scale: scale, of: painted, unseen: unseen) : nil
      return (
        picture.map { Clearing($0, of: relief, covered: covered) },
        panels.map { $0.mesh(on: grid, picture: picture?.texels) }
      )
    }
    try reporter.progress(.empty, 1, of: 2)
    let faces = Parallel.map(reliefs.count) { index in
      let face = reliefs[index].face
      let alike = reliefs.indices.filter {
        reliefs[$0].face.kind == face.kind && found[$0].clearing?.usualColor != nil
      }
      let near = alike.filter { reliefs[$0].face.room == face.room }
      let colors = (near.isEmpty ? alike : near).compactMap { found[$0].clearing?.usualColor }
      // Dark walls are most often walls in shadow.
      let picture = found[index].clearing?.cleared(
        fallback: colors.max { $0.levels.sum() < $1.levels.sum() } ?? .neutral)
      return FaceMesh(of: reliefs[index], among: reliefs.filter { $0.face.room == face.room }).mesh(
        showing: picture)
    }
    return (faces, found.flatMap(\.panels))
  }

  /// The cells of a face that things stand on, or close before.
  private func cover(of relief: Relief, by things: [Mesh]) -> Mask {
    let (grid, room) = (relief.grid, enclosure.rooms[relief.face.room])
    var covered = grid.raster(of: false)
    let isFloor = relief.face.kind == .floor
    let depths =
      0...(isFloor ? room.heights.upperBound - room.heights.lowerBound : Self.markingDepthMeters)
    for thing in things {
      let gap = isFloor ? Self.markingDepthMeters : Self.markingGapMeters
      guard
        thing.positions.contains(where: {
          (0...gap).contains((grid.faceFromPlan * $0).z) && room.shape.contains($0.onPlan)
        })
      else { continue }
      for face in thing.triangles.indices
      where depths.contains((grid.faceFromPlan * thing.centroid(of: face)).z) {
        thing.forEachPoint(on: face, spacingMeters: 2 * FaceGrid.cellMeters) {
          let pixel = grid.pixel(of: $0)
          let cell = SIMD2<Int>(Vector2(pixel.x, pixel.y), rounding: .toNearestOrEven)
          if covered.box.contains(cell.x, cell.y) { covered[cell.x, cell.y] = true }
        }
      }
    }
    return covered.closed(radiusMeters: 3 * FaceGrid.cellMeters)
  }

  private static func onPlan(_ scan: Mesh, _ survey: RoomSurvey) -> Mesh {
    var mesh = scan
    mesh.origin = .zero
    return mesh.transformed(by: Pose(rotation: survey.planFromScan))
  }

  private func inScan(_ mesh: Mesh) -> Mesh {
    var placed = mesh.transformed(by: Pose(rotation: survey.planFromScan.transposed))
    placed.origin = scanOrigin
    if placed.normals.isEmpty { placed.computeNormals() }
    return placed
  }
}
