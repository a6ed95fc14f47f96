import ScanloomCore
import ScanloomRooms

extension FloorPlan.Object {
  /// Something this near to a wall or a ceiling may hang on it.
  private static let hangingGapMeters: Float = 0.05
  /// What hangs lower than this stands on legs too thin to scan.
  private static let lowestHangingMeters: Float = 0.25
  /// A box square to the walls is preferred unless another is smaller by this factor.
  private static let squareBias: Float = 1.08

  /// The box around a thing in the plan's coordinates. Its width is its longer side.
  init(around mesh: Mesh, in enclosure: Enclosure) {
    let bounds = mesh.bounds
    let floor = enclosure.reliefs[enclosure.nearestFace(to: mesh.centroid(of: 0)).face].face
    let room = enclosure.rooms[floor.room]
    let points = mesh.positions.map { Vector2($0.x, $0.z) }
    func extent(at angle: Float) -> (low: Vector2, high: Vector2) {
      let (along, across) = (Vector2(cos(angle), sin(angle)), Vector2(-sin(angle), cos(angle)))
      return points.reduce((Vector2(repeating: .infinity), Vector2(repeating: -.infinity))) {
        let local = Vector2(($1 * along).sum(), ($1 * across).sum())
        return (pointwiseMin($0.0, local), pointwiseMax($0.1, local))
      }
    }
    func area(at angle: Float) -> Float {
      let (low, high) = extent(at: angle)
      return (high.x - low.x) * (high.y - low.y)
    }
    let touched = room.faces.filter { face in
      mesh.positions.contains { enclosure.distance(of: $0, from: face) < Self.hangingGapMeters }
    }.map { enclosure.reliefs[$0].face }
    // The floor's axes are those of the room's main walls.
    let square =
      (touched.filter { $0.kind == .wall } + [enclosure.reliefs[room.faces.lowerBound].face]).map {
        face in
        let along = face.faceFromPlan.rotation.transposed.x
        return atan2(along.z, along.x)
      }
    let choices =
      square.map { ($0, area(at: $0)) }
      + (0..<90).map { Float($0) * .pi / 180 }.map { ($0, Self.squareBias * area(at: $0)) }
    var angle = choices.min { $0.1 < $1.1 }?.0 ?? 0
    var (low, high) = extent(at: angle)
    if high.y - low.y > high.x - low.x {
      angle += .pi / 2
      (low, high) = extent(at: angle)
    }
    let (middle, size) = ((low + high) / 2, high - low)
    let center =
      Vector2(cos(angle), sin(angle)) * middle.x + Vector2(-sin(angle), cos(angle)) * middle.y
    let hangs =
      touched.contains { $0.kind != .floor }
      && bounds.min.y - room.heights.lowerBound > Self.lowestHangingMeters
    let base = hangs ? bounds.min.y : room.heights.lowerBound
    let step = Double(base) - enclosure.plan.storeys[room.shape.storey].floorLevelMeters
    self.init(
      storey: room.shape.storey, center: SIMD2<Double>(center),
      angleRadians: Double(angle).remainder(dividingBy: .pi),
      sizeMeters: Vector3(size.x, size.y, bounds.max.y - base).greater(Vector3(repeating: 0.001))
        .widened,
      baseMeters: abs(step) < 0.001 ? 0 : step)
  }
}
