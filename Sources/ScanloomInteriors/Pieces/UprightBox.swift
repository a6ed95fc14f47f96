import ScanloomCore
import ScanloomRooms

/// The box around a thing in the plan's coordinates, turned about the vertical so that it fits.
struct UprightBox {
  /// Something this near to a wall or a ceiling may hang on it.
  private static let touchingMeters: Float = 0.06
  /// What hangs lower than this stands on legs too thin to scan.
  private static let lowestHangingMeters: Float = 0.25
  /// A box square to the walls is preferred unless another is smaller by this factor.
  private static let squareBias: Float = 1.12
  private static let anglesTried = 90

  let boxFromPlan: Matrix3
  /// In its own axes, of which x is the longer level one.
  let bounds: Bounds
  let object: FloorPlan.Object

  init(around mesh: Mesh, in enclosure: Enclosure) {
    let nearest = enclosure.nearestFace(to: mesh.centroid(of: mesh.triangles.count / 2)).face
    let room = enclosure.rooms[enclosure.reliefs[nearest].face.room]
    let touched = room.faces.filter { face in
      mesh.positions.contains { enclosure.distance(of: $0, from: face) < Self.touchingMeters }
    }.map { enclosure.reliefs[$0].face }
    let walls = touched.filter { $0.kind == .wall }
    func turn(_ angle: Float) -> Matrix3 { Matrix3(rotationVector: Vector3(0, angle, 0)) }
    func extent(at angle: Float) -> Bounds {
      let turn = turn(angle)
      return mesh.positions.reduce(into: Bounds.empty) { $0.include(turn * $1) }
    }
    func area(at angle: Float) -> Float {
      let size = extent(at: angle).size
      return size.x * size.z
    }
    // The floor's axes are those of the room's main walls.
    let square = (walls + [enclosure.reliefs[room.faces.lowerBound].face]).map { face in
      let along = face.faceFromPlan.rotation.transposed.x
      return atan2(along.z, along.x)
    }
    let others = (0..<Self.anglesTried).map { Float($0) * .pi / Float(2 * Self.anglesTried) }
    let choices =
      square.map { ($0, area(at: $0)) } + others.map { ($0, Self.squareBias * area(at: $0)) }
    var angle = choices.min { $0.1 < $1.1 }?.0 ?? 0
    let size = extent(at: angle).size
    if size.z > size.x { angle += .pi / 2 }
    (boxFromPlan, bounds) = (turn(angle), extent(at: angle))

    let hangs =
      touched.contains { $0.kind != .floor }
      && bounds.min.y - room.heights.lowerBound > Self.lowestHangingMeters
    let base = hangs ? bounds.min.y : room.heights.lowerBound
    let rise = Double(base) - enclosure.plan.storeys[room.shape.storey].floorLevelMeters
    let millimeter = 0.001
    object = FloorPlan.Object(
      storey: room.shape.storey, center: (boxFromPlan.transposed * bounds.center).onPlan,
      angleRadians: Double(angle).remainder(dividingBy: .pi),
      sizeMeters: Vector3(bounds.size.x, bounds.size.z, bounds.max.y - base).widened.greater(
        SIMD3(repeating: millimeter)),
      baseMeters: abs(rise) < millimeter ? 0 : rise)
  }
}
