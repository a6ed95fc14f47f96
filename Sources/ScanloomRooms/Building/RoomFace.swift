import ScanloomCore

/// The floor, the ceiling or one wall of a room, as a flat piece with axes of its own: x and y lie
/// in it, and z points into the room. A wall's y is up, and its origin is at its foot.
package struct RoomFace: Sendable {
  package enum Kind: Sendable { case floor, wall, ceiling }

  /// A door, window or passage in a wall.
  package struct Recess: Sendable {
    package let low, high: SIMD2<Float>
    /// To the middle of a wall that has a room behind it.
    package let depthMeters: Float
    package let isWindow: Bool
    /// Whether a leaf or glass fills it.
    package let isShut: Bool
  }

  /// How deep an opening is built where its wall's other face was not scanned.
  private static let usualRevealMeters = 0.12

  package let kind: Kind
  /// An index into `FloorPlan.rooms`.
  package let room: Int
  package let faceFromPlan: Pose
  /// Outlines run anticlockwise and holes clockwise. Recesses and stair wells are cut out.
  package let loops: [[SIMD2<Float>]]
  package let low, high: SIMD2<Float>
  package private(set) var recesses: [Recess] = []
  /// False for a side that only marks where the scan ends.
  package private(set) var isSeen = true

  fileprivate init(level kind: Kind, of room: Int, region: [[Point]], along: Point, height: Double)
  {
    let sign: Double = kind == .floor ? 1 : -1
    let (x, z) = (SIMD3(along.x, 0, along.y).narrowed, Vector3(0, Float(sign), 0))
    (self.kind, self.room) = (kind, room)
    faceFromPlan = Pose(
      rotation: Matrix3(rows: x, z.cross(x), z), translation: Vector3(0, 0, Float(-sign * height)))
    let flat = region.map { $0.map { $0.inFrame(along) * Point(1, -sign) } }
    loops = flat.map { (kind == .floor ? $0.reversed() : $0).map { SIMD2<Float>($0) } }
    let box = Rectangle(around: flat.flatMap { $0 })
    (low, high) = (SIMD2<Float>(box.low), SIMD2<Float>(box.high))
  }

  fileprivate init(
    _ wall: FloorPlan.Wall, of room: Int, in plan: FloorPlan, heights: ClosedRange<Double>
  ) {
    let (side, storey) = (wall.segment, plan.rooms[room].storey)
    let (x, y) = (SIMD3(side.direction.x, 0, side.direction.y).narrowed, Vector3(0, 1, 0))
    (kind, self.room, isSeen) = (.wall, room, wall.isSeen)
    faceFromPlan =
      Pose(
        rotation: Matrix3(columns: x, y, x.cross(y)),
        translation: SIMD3(side.start.x, heights.lowerBound, side.start.y).narrowed
      ).inverse
    let whole = Rectangle(around: [.zero, Point(side.length, heights.length)])
    (low, high) = (.zero, SIMD2<Float>(whole.high))
    let step = heights.lowerBound - plan.storeys[storey].floorLevelMeters
    var holes: [[Point]] = []
    for kind in OpeningKind.allCases {
      for opening in plan[kind] where opening.storey == storey {
        guard let span = side.span(piercedBy: opening) else { continue }
        let clear = opening.heights(as: kind, below: heights.length + step)
        let (sill, head) = (clear.lowerBound - step, clear.upperBound - step)
        // A door comes down to the floor, wherever its threshold was measured.
        let foot = kind == .window || sill > 0.1 ? max(sill, 0) : 0
        guard head > foot else { continue }
        let hole = Rectangle(around: [Point(span.lowerBound, foot), Point(span.upperBound, head)])
        holes.append(hole.corners)
        let half = opening.rooms.count > 1 ? wall.thicknessMeters.map { $0 / 2 } : nil
        recesses.append(
          Recess(
            low: SIMD2<Float>(hole.low), high: SIMD2<Float>(hole.high),
            depthMeters: Float(half ?? Self.usualRevealMeters), isWindow: kind == .window,
            isShut: kind == .window || opening.isClosed))
      }
    }
    loops = [whole.corners].subtracting(holes).map { $0.map { SIMD2<Float>($0) } }
  }
}

extension FloorPlan {
  /// The faces of a room whose floor and ceiling lie at `heights` along the up axis. The floor
  /// comes first.
  package func faces(ofRoom index: Int, heights: ClosedRange<Double>, hasCeiling: Bool)
    -> [RoomFace]
  {
    let room = rooms[index]
    func level(_ kind: RoomFace.Kind, height: Double, wellsFrom storey: Int) -> RoomFace {
      let whole = [room.outline] + room.islands.map { $0.map(\.start) }
      let wells = stairs.filter { $0.storey == storey }.flatMap(\.steps)
        .map { $0.solidOutline.outset(by: 0.005) }
      let region = whole.subtracting(wells)
      return RoomFace(
        level: kind, of: index, region: region.isEmpty ? whole : region,
        along: room.walls.mainDirection(), height: height)
    }
    return [level(.floor, height: heights.lowerBound, wellsFrom: room.storey - 1)]
      + room.allWalls.map { RoomFace($0, of: index, in: self, heights: heights) }
      + (hasCeiling ? [level(.ceiling, height: heights.upperBound, wellsFrom: room.storey)] : [])
  }

  /// Whether a place (x, height, y) lies on a stair or a partition, which belong to the building.
  package func isOnStairOrPartition(_ place: SIMD3<Double>, storey: Int) -> Bool {
    let (margin, handrailHeight) = (0.08, 1.1)
    let (point, height) = (Point(place.x, place.z), place.y - storeys[storey].floorLevelMeters)
    return storeys[storey].partitions.contains {
      $0.segment.distance(to: point) < ($0.thicknessMeters ?? 0) / 2 + margin
    }
      || stairs.contains { stair in
        let rise = storeys[storey].floorLevelMeters - storeys[stair.storey].floorLevelMeters
        return stair.steps.contains {
          height + rise < $0.heightMeters + handrailHeight
            && ($0.outline.encloses(point)
              || $0.outline.sides.contains { $0.distance(to: point) < margin })
        }
      }
  }
}

extension [[Point]] {
  /// What is left of the region that these borders enclose.
  fileprivate func subtracting(_ holes: [[Point]]) -> [[Point]] {
    guard !holes.isEmpty else { return self }
    return Overlay(polygons: holes + self).loops {
      $0.first ?? -1 >= holes.count && $0.count % 2 == 1
    }
    .map { $0.withoutIdleCorners(tolerance: 1e-4) }.filter { $0.count > 2 }
  }
}
