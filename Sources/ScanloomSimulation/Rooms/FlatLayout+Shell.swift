import ScanloomCore

extension FlatLayout {
  private static let trim = Paint.plain(RGBA(246, 244, 238))
  private static let frameWidth: Float = 0.06
  /// How far frames and skirting stand out from the wall.
  private static let trimDepth: Float = 0.01

  /// The floor, ceiling, walls and frames. `wallPaint` is asked for each wall of each room.
  package func shell(wallPaint: (_ room: Int, _ wall: Int) -> Paint) -> [Solid] {
    let bounds = Bounds(of: rooms.flatMap(\.outline).map { $0.raised(to: 0) })
    let center = bounds.center
    let size: Vector3 = bounds.size + Vector3(2 * wallThickness, 0.2, 2 * wallThickness)
    var solids: [Solid] = [
      .box(center: center - Vector3(0, 0.1, 0), size: size, paint: .planks(RGBA(200, 156, 110))),
      .box(center: center + Vector3(0, ceilingHeight + 0.1, 0), size: size, paint: Self.trim),
    ]
    for (roomIndex, room) in rooms.enumerated() {
      for (wallIndex, wall) in room.walls.enumerated() {
        let parts = parts(of: wall, paint: wallPaint(roomIndex, wallIndex))
        solids += parts.map { $0.moved(by: wall.worldFromWall) }
        solids += extensions(of: wall, in: room, paint: wallPaint(roomIndex, wallIndex))
      }
    }
    return solids
  }

  /// Stops short of the next room's face, which has its own paint.
  private var wallBack: Float { 0.002 - wallThickness }

  private func parts(of wall: Wall, paint: Paint) -> [Solid] {
    var solids: [Solid] = []
    func slab(_ left: Float, _ right: Float, _ bottom: Float, _ top: Float) {
      solids.append(.box(from: [left, bottom, wallBack], to: [right, top, 0], paint: paint))
      guard bottom < 0 else { return }
      solids.append(
        .box(from: [left, bottom, -0.05], to: [right, 0.08, Self.trimDepth], paint: Self.trim))
    }
    // Pieces overlap, so that no hidden face lies close under a visible one.
    let (bottom, top, lap): (Float, Float, Float) = (-0.1, ceilingHeight + 0.1, Self.frameWidth / 2)
    var start: Float = 0
    for opening in openings(in: wall) {
      let middle = wall.local(opening.center).x
      let (left, right) = (middle - opening.width / 2, middle + opening.width / 2)
      slab(start, left - lap, bottom, top)
      let (from, to) = (max(left - 0.1, 0), min(right + 0.1, wall.length))
      slab(from, to, opening.sill + opening.height + lap, top)
      if opening.sill > 0 { slab(from, to, bottom, opening.sill - lap) }
      solids += frame(of: opening, left: left, right: right)
      start = right + lap
    }
    slab(start, wall.length, bottom, top)
    return solids
  }

  private func frame(of opening: Opening, left: Float, right: Float) -> [Solid] {
    let (width, low, high) = (Self.frameWidth, opening.sill, opening.sill + opening.height)
    func bar(_ left: Float, _ right: Float, _ bottom: Float, _ top: Float) -> Solid {
      .box(from: [left, bottom, wallBack], to: [right, top, Self.trimDepth], paint: Self.trim)
    }
    let sides = [
      bar(left - width, left, low - width, high + width),
      bar(right, right + width, low - width, high + width),
      bar(left - width, right + width, high, high + width),
    ]
    return low > 0 ? sides + [bar(left - width, right + width, low - width, low)] : sides
  }

  /// Carries the wall on behind each hollow corner, so that no ray slips through the joint.
  private func extensions(of wall: Wall, in room: Room, paint: Paint) -> [Solid] {
    let reach = wallThickness / 2
    return [(0, -reach), (wall.length, reach)].compactMap { (end: Float, step: Float) in
      let beyond = wall.worldFromWall * Vector3(end + step, 0, 0.0001)
      guard room.clearance(at: Point(beyond.x, beyond.z)) < -0.001 else { return nil }
      let piece = Solid.box(
        from: [end - step, -0.1, -reach], to: [end + step, ceilingHeight + 0.1, 0], paint: paint)
      return piece.moved(by: wall.worldFromWall)
    }
  }
}
