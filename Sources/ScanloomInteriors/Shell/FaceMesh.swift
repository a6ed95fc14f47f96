import ScanloomCore
import ScanloomRooms

/// Flat surface that is built in a face's axes, and painted from that face's picture.
struct FaceMesh {
  private let grid: FaceGrid
  private var mesh = Mesh()
  /// For each vertex, the place on the face whose colour it has.
  private var paints: [Vector2] = []

  init(on grid: FaceGrid) { self.grid = grid }

  /// Anticlockwise, from `low`.
  static func corners(_ low: Vector2, _ high: Vector2) -> [Vector2] {
    [low, Vector2(high.x, low.y), high, Vector2(low.x, high.y)]
  }

  /// A region that faces the room.
  mutating func add(_ loops: [[Vector2]], atDepth depth: Float = 0) {
    var (points, numbers) = ([Vector3](), [[Int]]())
    for loop in loops {
      numbers.append(Array(points.count..<points.count + loop.count))
      points += loop.map { Vector3($0, depth) }
    }
    let first = UInt32(mesh.positions.count)
    mesh.triangles += EarClipping.triangulate(loops: numbers, of: points, normal: Vector3(0, 0, 1))
      .map { Triangle(truncatingIfNeeded: $0) &+ first }
    mesh.positions += points
    paints += loops.joined()
  }

  /// A rectangle that faces away from the room, in the colour of its first corner.
  mutating func addBack(_ corners: [Vector2], atDepth depth: Float) {
    addQuad(corners.reversed().map { Vector3($0, depth) }, paints: corners.map { _ in corners[0] })
  }

  /// The sides of a shaft along the edges of `path`, which face to its left. They have the colour
  /// that the face has `paintOffsetMeters` to the right.
  mutating func addSides(
    around path: [Vector2], isClosed: Bool = true, from front: Float, to back: Float,
    paintOffsetMeters: Float
  ) {
    for (start, end) in zip(path, path.dropFirst() + path.prefix(isClosed ? 1 : 0)) {
      let along = Vector3(end - start, 0).normalized
      let offset = Vector2(along.y, -along.x) * paintOffsetMeters
      addQuad(
        [Vector3(start, front), Vector3(end, front), Vector3(end, back), Vector3(start, back)],
        paints: [start, end, end, start].map { $0 + offset })
    }
  }

  private mutating func addQuad(_ corners: [Vector3], paints: [Vector2]) {
    let first = UInt32(mesh.positions.count)
    mesh.triangles += [Triangle(0, 1, 2) &+ first, Triangle(0, 2, 3) &+ first]
    mesh.positions += corners
    self.paints += paints
  }

  /// In the plan's coordinates. The picture covers the whole grid.
  func mesh(showing picture: Raster<RGBA>?) -> Mesh {
    var placed = mesh.transformed(by: grid.faceFromPlan.inverse)
    placed.computeNormals()
    let size = Vector2(Float(grid.width), Float(grid.height)) * FaceGrid.cellMeters
    let uvs = paints.map { (($0 - grid.start) / size).clamped(lowerBound: .zero, upperBound: .one) }
    placed.texture = picture.map {
      MeshTexture(
        pages: [$0],
        cornerUVs: mesh.triangles.flatMap { [uvs[Int($0.x)], uvs[Int($0.y)], uvs[Int($0.z)]] },
        trianglePages: mesh.triangles.map { _ in 0 })
    }
    return placed
  }
}

extension FaceMesh {
  /// A face of the empty room: a wall with the reveals, leaves and panes of its openings, or a
  /// floor with the thresholds of its doors.
  init(of relief: Relief, among others: [Relief]) {
    self.init(on: relief.grid)
    let face = relief.face
    add(face.loops)
    for recess in face.recesses {
      let corners = Self.corners(recess.low, recess.high)
      addSides(
        around: Array(corners[1...] + corners[..<1]), isClosed: recess.low.y > 0, from: 0,
        to: -recess.depthMeters,
        paintOffsetMeters: 0.03)
      if recess.isShut { add([corners], atDepth: -recess.depthMeters) }
    }
    for wall in others.map(\.face) where face.kind == .floor {
      let floorFromWall = face.faceFromPlan * wall.faceFromPlan.inverse
      for door in wall.recesses where door.low.y == 0 {
        let corners = Self.corners(Vector2(door.low.x, -door.depthMeters), Vector2(door.high.x, 0))
        add([
          corners.reversed().map { floorFromWall * Vector3($0.x, 0, $0.y) }.map {
            Vector2($0.x, $0.y)
          }
        ])
      }
    }
  }
}
