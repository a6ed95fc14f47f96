import ScanloomCore
import ScanloomRooms

/// The rooms of a plan as hollow prisms, fitted to a scan in the plan's coordinates (x, height, y).
struct Enclosure {
  struct Room {
    let shape: FloorPlan.Room
    /// Of its floor and its ceiling, or of the top of its walls.
    let heights: ClosedRange<Float>
    /// The floor comes first.
    let faces: Range<Int>
    let surroundings: Bounds
  }

  /// Beyond this from every room, distances are not told apart.
  private static let reachMeters: Float = 0.5
  /// Where a room's own floor is looked for, about its storey's, and what counts as a step.
  private static let (ownFloorRises, leastStepMeters): (ClosedRange<Float>, Float) = (
    -0.3...0.8, 0.08
  )
  /// Walls without a ceiling are built at least this high.
  private static let lowestOpenWallMeters: Float = 2.2

  let plan: FloorPlan
  private(set) var rooms: [Room] = []
  let reliefs: [Relief]

  init(of plan: FloorPlan, fittedTo scan: Mesh) {
    var faces: [RoomFace] = []
    let samples = scan.samples(50_000)
    for (index, room) in plan.rooms.enumerated() {
      let storey = plan.storeys[room.storey]
      let level = Float(storey.floorLevelMeters)
      let own = samples.filter { room.contains($0.position.onPlan) }
      let floor = level + Self.step(up: own, from: level)
      let ceiling = (room.ceilingHeightMeters ?? storey.ceilingHeightMeters).map {
        level + Float($0)
      }
      let next = plan.storeys.dropFirst(room.storey + 1).first.map { Float($0.floorLevelMeters) }
      let tops = samples.filter { $0.isUpright && $0.position.y < next ?? .infinity }.map(
        \.position.y)
      let top = ceiling ?? max(tops.quantile(0.99) ?? floor, floor + Self.lowestOpenWallMeters)
      let first = faces.count
      faces += plan.faces(
        ofRoom: index, heights: Double(floor)...Double(top), hasCeiling: ceiling != nil)
      let box = Bounds(of: room.outline.map { Vector3(Float($0.x), floor, Float($0.y)) })
      let highest = Vector3(box.max.x, ceiling ?? next ?? .infinity, box.max.z)
      rooms.append(
        Room(
          shape: room, heights: floor...top, faces: first..<faces.count,
          surroundings: Bounds(min: box.min - Self.reachMeters, max: highest + Self.reachMeters)))
    }
    self.plan = plan
    reliefs = Parallel.map(faces.count) { Relief(of: faces[$0], in: scan, samples: samples) }
  }

  /// How far a room's floor lies above its storey's: the lowest level that covers much of it.
  private static func step(up samples: [SurfaceSample], from level: Float) -> Float {
    let rises = samples.filter { $0.normal.y > 0.9 }.map { $0.position.y - level }
      .filter(ownFloorRises.contains)
    let rise = rises.quantile(0.15) ?? 0
    return abs(rise) > leastStepMeters ? rise : 0
  }

  /// The distance from a face; for a wall, from the stretch of it that exists.
  func distance(of place: Vector3, from face: Int) -> Float {
    let local = reliefs[face].face.faceFromPlan * place
    guard reliefs[face].face.kind == .wall else { return local.z }
    return Vector3(local.x - local.x.clamped(to: 0...reliefs[face].face.high.x), 0, local.z).length
  }

  /// The room that a place lies deepest in, its nearest face, and how far within it lies: less than
  /// zero outside. With `isBeyondSkin`, that is measured from where the scanned faces end.
  func nearestFace(to place: Vector3, isBeyondSkin: Bool = false) -> (face: Int, depthMeters: Float)
  {
    var best = (face: 0, depthMeters: -Self.reachMeters)
    for room in rooms.indices where rooms[room].surroundings.contains(place) {
      let isInside = rooms[room].shape.contains(place.onPlan)
      var (level, wall) = (
        (face: 0, depthMeters: Float.infinity), (face: 0, depthMeters: Float.infinity)
      )
      for face in rooms[room].faces {
        var gap = distance(of: place, from: face)
        let isWall = reliefs[face].face.kind == .wall
        if isBeyondSkin {
          let skin = gap < Self.reachMeters ? reliefs[face].limitMeters(at: place) : 0
          gap += isWall && !isInside ? skin : -skin
        }
        if isWall, gap < wall.depthMeters { wall = (face, gap) }
        if !isWall, gap < level.depthMeters { level = (face, gap) }
      }
      if !isInside { wall.depthMeters = -wall.depthMeters }
      let own = wall.depthMeters < level.depthMeters ? wall : level
      if own.depthMeters > best.depthMeters { best = own }
    }
    return best
  }

  /// The part of a scan at which `field` is positive. The field has creases, so edges across them
  /// are split before the cut.
  static func part(of scan: Mesh, where field: (Vector3) -> Float) -> Mesh {
    let (shortestSplitMeters, toleranceMeters): (Float, Float) = (0.05, 0.004)
    var mesh = scan
    mesh.splitEdges { start, end in
      let length = (start - end).length
      guard length > shortestSplitMeters else { return false }
      let values = Vector3(field(start), field((start + end) / 2), field(end))
      return values.max() > 0 && values.min() < 0
        && abs(values.y - (values.x + values.z) / 2) > toleranceMeters
    }
    let values = Parallel.map(mesh.positions.count, size: 4096) { [mesh] in
      field(mesh.positions[$0])
    }
    mesh.clip(toPositive: values)
    mesh.keepTriangles { _ in true }
    return mesh
  }
}

extension Vector3 {
  var onPlan: FloorPlan.Point { FloorPlan.Point(Double(x), Double(z)) }
}

extension Mesh {
  func centroid(of face: Int) -> Vector3 {
    let (a, b, c) = corners(of: triangles[face])
    return (a + b + c) / 3
  }

  func areaSquareMeters(of face: Int) -> Float { areaNormal(of: triangles[face]).length / 2 }

  func keeping(_ faces: [Int]) -> Mesh {
    var isKept = [Bool](repeating: false, count: triangles.count)
    for face in faces { isKept[face] = true }
    var mesh = self
    mesh.keepTriangles { isKept[$0] }
    return mesh
  }
}
