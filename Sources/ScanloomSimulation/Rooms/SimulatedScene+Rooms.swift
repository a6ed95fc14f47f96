import ScanloomCore

extension SimulatedScene {
  /// A furnished living room from (0, 0, 0) to (5, 2.6, 4.2), with a door and a window.
  package static func demoRoom() -> SimulatedScene {
    let layout = FlatLayout(
      rooms: [.init(from: [0, 0], to: [5, 4.2])],
      openings: [.window(at: [0, 1.45], width: 1.3, height: 1.2, sill: 1), .door(at: [1.1, 4.2])])
    var random = SeededRandom(seed: 3)
    var room = Furniture()
    let striped = Paint.stripes(Palette.cream, Palette.navy, widthMeters: 0.045)
    let cushions: [Paint] = [.matte(Palette.mustard), .matte(Palette.rust), striped]
    room.add(.rug(width: 2.5, depth: 1.75), at: [2.3, 0, 0.75])
    room.add(.sofa(seats: 3, color: Palette.teal, cushions: cushions), at: [2.3, 0, 0.03])
    room.add(.coffeeTable(), at: [2.3, 0.012, 1.4])
    let armchair = Furniture.sofa(seats: 1, color: Palette.mustard, cushions: [striped])
    room.add(armchair, at: [0.45, 0, 1.95], degrees: 100)
    room.add(.floorLamp(height: 1.2), at: [0.93, 0, 0.16])
    room.add(.plant(height: 1.2), at: [0.4, 0, 0.15])
    room.add(.sideboard(front: Palette.cream), at: [4.1, 0, 0.02])
    room.add(.bookshelf(levels: 3, random: &random), at: [0.01, 0, 3.1], degrees: 90)
    room.add(.diningSet(seat: Palette.rust), at: [3.6, 0, 2.9])
    let pictures: [(x: Float, width: Float, height: Float, sky: RGBA, hills: RGBA)] = [
      (1.95, 1, 0.7, Palette.blush, Palette.navy), (2.9, 0.5, 0.7, Palette.mustard, Palette.rust),
      (4.1, 0.62, 0.48, Palette.sage, Palette.teal),
    ]
    for (x, width, height, sky, hills) in pictures {
      room.add(.picture(width: width, height: height, sky: sky, hills: hills), at: [x, 0, 0])
    }
    let small = Furniture.picture(width: 0.8, height: 0.55, sky: Palette.sage, hills: Palette.navy)
    room.add(small, at: [0, 0.15, 3.1], degrees: 90)
    let wide = Furniture.picture(width: 1.2, height: 0.7, sky: Palette.blush, hills: Palette.teal)
    room.add(wide, at: [5, 0, 2], degrees: -90)
    room.add(wide, at: [3.2, 0, 4.2], degrees: 180)
    let daylight = Lamp(
      center: [0.3, 1.7, 1.45], radius: 0.28, power: [0.3, 0.33, 0.38], reachMeters: 2)
    let shell = layout.shell { _, wall in .matte(wall == 0 ? Palette.sage : Palette.plaster) }
    return SimulatedScene(
      solids: shell + room.solids, lamps: room.lamps + [daylight] + ceilingLamps(in: layout),
      layout: layout)
  }

  /// Builds and lights a layout. `seed` chooses the paint and the furniture along its walls.
  package init(layout: FlatLayout, furnished: Bool = true, seed: UInt64 = 0) {
    var random = SeededRandom(seed: seed)
    let colors = layout.rooms.map { _ in
      random.pick([Palette.plaster, Palette.sage, Palette.blush])
    }
    var contents = Furniture(solids: layout.shell { room, _ in .matte(colors[room]) })
    for room in layout.rooms where furnished {
      contents.add(Self.furniture(for: room, in: layout, random: &random))
    }
    self.init(
      solids: contents.solids, lamps: contents.lamps + Self.ceilingLamps(in: layout), layout: layout
    )
    furniture = contents.boxes
  }

  /// A furnished `FlatLayout.generated`.
  package static func generatedFlat(seed: UInt64, roomCount: Int = 3) -> SimulatedScene {
    SimulatedScene(layout: .generated(seed: seed, roomCount: roomCount), seed: seed)
  }

  private static func ceilingLamps(in layout: FlatLayout) -> [Lamp] {
    layout.rooms.flatMap(\.standpoints).map { point in
      Lamp(
        center: point.raised(to: layout.ceilingHeight - 0.55), radius: 0.45,
        power: [0.72, 0.68, 0.6], reachMeters: 2.8)
    }
  }

  /// Tries each piece at random places against the walls, clear of openings and other pieces.
  private static func furniture(
    for room: FlatLayout.Room, in layout: FlatLayout, random: inout SeededRandom
  ) -> Furniture {
    let (first, second) = (random.pick(Palette.accents), random.pick(Palette.accents))
    let pieces: [Furniture] = [
      .sofa(seats: random.pick([1, 2, 3]), color: first, cushions: [.matte(second)]),
      .bookshelf(random: &random), .sideboard(front: second), .plant(height: 1.2),
      .chair(seat: first), .floorLamp(),
      .picture(width: 0.9, height: 0.6, sky: Palette.blush, hills: first),
      .picture(width: 0.5, height: 0.7, sky: Palette.sage, hills: second),
    ]
    var taken = layout.openings.map { opening in
      Solid.sphere(
        center: opening.center.raised(to: 1), radius: opening.width / 2 + 0.2, paint: Palette.iron
      ).bounds
    }
    var result = Furniture()
    for piece in pieces {
      let size = piece.bounds.size
      for _ in 0..<20 {
        let wall = random.pick(room.walls)
        let slack = wall.length - size.x - 0.3
        guard slack > 0 else { continue }
        let along = 0.15 + size.x / 2 + random.uniform(0...slack)
        let pose = wall.worldFromWall * Pose(translation: [along, 0, 0.015])
        let placed = piece.moved(by: pose)
        let bounds = placed.bounds
        let staysInside = [-size.x / 2, size.x / 2].allSatisfy { x in
          let corner = pose * Vector3(x, 0, size.z)
          return room.clearance(at: [corner.x, corner.z]) > 0
        }
        let isFree = taken.allSatisfy {
          Bounds(min: $0.min.greater(bounds.min), max: $0.max.lesser(bounds.max)).isEmpty
        }
        guard staysInside && isFree else { continue }
        taken.append(bounds)
        result.add(placed)
        result.boxes.append(FurnitureBox(worldFromBox: pose, solids: piece.solids))
        break
      }
    }
    return result
  }
}

extension FlatLayout {
  /// A row of rooms joined by doors and turned by any angle. Each has a window, and is a
  /// rectangle, an L or has a slanted wall; any three neighbours show all three shapes.
  package static func generated(seed: UInt64, roomCount: Int = 3) -> FlatLayout {
    var random = SeededRandom(seed: seed)
    let thickness = random.uniform(0.1...0.2)
    let firstShape = random.pick([0, 1, 2])
    var (rooms, openings): ([Room], [Opening]) = ([], [])
    var left: Float = 0
    for index in 0..<roomCount {
      let (right, depth) = (left + random.uniform(3.2...5), random.uniform(3.4...5))
      let (cutX, cutZ) = (right - random.uniform(1.1...1.6), depth - random.uniform(1...1.4))
      let farCorners: [[Point]] = [
        [Point(right, depth)], [Point(right, cutZ), Point(cutX, cutZ), Point(cutX, depth)],
        [Point(right, cutZ), Point(cutX, depth)],
      ]
      let far = farCorners[(firstShape + index) % 3]
      rooms.append(Room(outline: [Point(left, 0), Point(right, 0)] + far + [Point(left, depth)]))
      openings.append(
        .window(
          at: Point(random.uniform(left + 1.2...right - 1.2), 0), width: random.uniform(0.9...1.7),
          height: random.uniform(1...1.3), sill: random.uniform(0.8...0.95)))
      if index > 0 {
        let center = Point(left - thickness / 2, random.uniform(0.8...1.3))
        openings.append(.door(at: center, width: random.uniform(0.8...1)))
      }
      left = right + thickness
    }
    let layout = FlatLayout(
      rooms: rooms, openings: openings, ceilingHeight: random.uniform(2.4...2.9),
      wallThickness: thickness)
    return layout.turned(byRadians: random.uniform(0...2 * .pi))
  }
}
