import ScanloomCore

extension Furniture {
  /// With one seat, an armchair.
  static func sofa(seats: Int, color: RGBA, cushions: [Paint]) -> Furniture {
    var sofa = Furniture()
    let (cloth, seatWidth): (Paint, Float) = (.matte(color), 0.62)
    let half = Float(seats) * seatWidth / 2
    sofa.legs(x: half + 0.06, z: [0.1, 0.78], height: 0.16, radius: 0.028, Palette.walnut)
    sofa.box([-half - 0.1, 0.12, 0.02], [half + 0.1, 0.32, 0.86], cloth, rounded: 0.03)
    sofa.box([-half - 0.1, 0.14, 0], [half + 0.1, 0.78, 0.18], cloth, rounded: 0.05)
    for side: Float in [-1, 1] {
      sofa.box([side * half, 0.12, 0], [side * (half + 0.18), 0.62, 0.88], cloth, rounded: 0.06)
    }
    for seat in 0..<seats {
      let left = Float(seat) * seatWidth - half
      sofa.box([left, 0.3, 0.16], [left + seatWidth, 0.46, 0.9], cloth, rounded: 0.055)
      sofa.solids.append(
        .box(
          center: [left + seatWidth / 2, 0.66, 0.24], size: [seatWidth, 0.46, 0.19],
          turn: [-0.2, 0, 0], edgeRadius: 0.075, paint: cloth))
    }
    for (paint, x) in zip(cushions, [0.28 - half, half - 0.28, 0.64 - half]) {
      sofa.solids.append(
        .box(
          center: [x, 0.63, 0.43], size: [0.4, 0.38, 0.14], turn: [-0.42, -0.4 * x, 0],
          edgeRadius: 0.068, paint: paint))
    }
    return sofa
  }

  static func coffeeTable() -> Furniture {
    var table = Furniture()
    table.legs(x: 0.46, z: [0.08, 0.48], height: 0.38, radius: 0.026, Palette.walnut)
    table.box([-0.55, 0.36, 0], [0.55, 0.41, 0.56], Palette.walnut, rounded: 0.015)
    table.box([-0.4, 0.41, 0.14], [-0.1, 0.44, 0.37], .plain(Palette.cream))
    table.solids.append(
      .box(
        center: [-0.25, 0.452, 0.26], size: [0.24, 0.026, 0.17], turn: [0, 0.35, 0],
        paint: .plain(Palette.navy)))
    table.add(fruitBowl(), at: [0.24, 0.41, 0.28])
    return table
  }

  /// A round table with three chairs, centred on the origin.
  static func diningSet(seat: RGBA) -> Furniture {
    var set = Furniture()
    set.drum(.zero, height: 0.04, radius: 0.24, Palette.china)
    set.drum(.zero, height: 0.72, radius: 0.055, Palette.china)
    set.drum([0, 0.7, 0], height: 0.045, radius: 0.48, Palette.china)
    set.drum([0, 0.74, 0], height: 0.24, radius: 0.035, .plain(Palette.teal))
    set.solids.append(.sphere(center: [0, 0.82, 0], radius: 0.085, paint: .plain(Palette.teal)))
    for degrees: Float in [-20, 95, 215] {
      var place = Furniture()
      place.add(chair(seat: seat), at: [0, 0, -0.82])
      place.drum([0, 0.74, -0.31], height: 0.015, radius: 0.11, .plain(Palette.sage))
      set.add(place, degrees: degrees)
    }
    return set
  }

  static func chair(seat: RGBA) -> Furniture {
    var chair = Furniture()
    chair.legs(x: 0.18, z: [0.03, 0.39], height: 0.42, radius: 0.025, Palette.walnut)
    chair.legs(x: 0.18, z: [0.03], height: 0.8, radius: 0.025, Palette.walnut)
    chair.box([-0.22, 0.4, 0], [0.22, 0.47, 0.44], .matte(seat), rounded: 0.03)
    chair.box([-0.22, 0.62, 0], [0.22, 0.86, 0.065], .matte(seat), rounded: 0.03)
    return chair
  }

  static func bookshelf(levels: Int = 5, random: inout SeededRandom) -> Furniture {
    var shelf = Furniture()
    let height: Float = 0.1 + 0.36 * Float(levels)
    shelf.box([-0.6, 0, 0], [0.6, height, 0.03], Palette.oak)
    for side: Float in [-1, 1] {
      shelf.box([side * 0.57, 0, 0], [side * 0.61, height, 0.3], Palette.oak)
    }
    for level in 0...levels {
      let top: Float = 0.1 + 0.36 * Float(level)
      shelf.box([-0.6, level == 0 ? 0 : top - 0.04, 0], [0.6, top, 0.3], Palette.oak)
      guard level < levels else { continue }
      let side: Float = level % 2 == 0 ? 1 : -1
      var x: Float = -0.57
      let end = random.uniform(0.05...0.3)
      while x < end {
        let next = x + random.uniform(0.035...0.07)
        let corner = Vector3(
          side * next, top + random.uniform(0.2...0.29), random.uniform(0.23...0.27))
        shelf.box([side * x, top, 0.02], corner, .book(random.pick(Palette.accents)))
        x = next
      }
      let ornament = Paint.plain(random.pick(Palette.accents))
      shelf.solids.append(
        .sphere(center: [side * 0.45, top + 0.07, 0.19], radius: 0.075, paint: ornament))
      shelf.drum([side * 0.45, top, 0.19], height: 0.2, radius: 0.03, ornament)
    }
    return shelf
  }

  static func sideboard(front: RGBA) -> Furniture {
    var board = Furniture()
    board.legs(x: 0.55, z: [0.06, 0.34], height: 0.2, radius: 0.026, Palette.iron)
    board.box([-0.65, 0.18, 0], [0.65, 0.72, 0.4], Palette.walnut)
    for x: Float in [-0.415, 0, 0.415] {
      board.box([x - 0.197, 0.215, 0.3], [x + 0.197, 0.685, 0.41], .matte(front))
      board.rod([x, 0.6, 0.4], [x, 0.6, 0.425], radius: 0.02, .plain(Palette.mustard))
    }
    board.drum([-0.42, 0.72, 0.2], height: 0.3, radius: 0.06, .plain(Palette.rust))
    board.drum([-0.27, 0.72, 0.24], height: 0.17, radius: 0.05, Palette.china)
    board.add(plant(height: 0.45), at: [0.38, 0.72, 0.07])
    return board
  }

  static func picture(width: Float, height: Float, sky: RGBA, hills: RGBA) -> Furniture {
    var picture = Furniture()
    let corner = Vector3(width / 2, height / 2, 0)
    let center = Vector3(0, 1.6, 0)
    let frame: Vector3 = corner + Vector3(0.025, 0.025, 0.025)
    picture.box(center - frame, center + frame, Palette.iron)
    let canvas: Vector3 = corner + Vector3(0, 0, 0.027)
    picture.box(center - canvas, center + canvas, .landscape(sky: sky, hills: hills))
    return picture
  }

  static func rug(width: Float, depth: Float) -> Furniture {
    var rug = Furniture()
    let paint = Paint.rug(field: Palette.cream, figure: Palette.navy, border: Palette.rust)
    rug.box([-width / 2, -0.05, 0], [width / 2, 0.012, depth], paint)
    return rug
  }

  static func floorLamp(height: Float = 1.67) -> Furniture {
    var lamp = Furniture()
    lamp.drum([0, 0, 0.24], height: 0.035, radius: 0.16, Palette.iron)
    lamp.drum([0, 0, 0.24], height: height - 0.31, radius: 0.026, Palette.iron)
    lamp.drum([0, height - 0.32, 0.24], height: 0.32, radius: 0.2, .glowing(RGBA(255, 238, 196)))
    lamp.lamps = [
      Lamp(
        center: [0, height - 0.11, 0.24], radius: 0.12, power: [0.75, 0.5, 0.2], reachMeters: 0.55)
    ]
    return lamp
  }

  /// Broad leaves spiralling up a stem, in a pot.
  static func plant(height: Float) -> Furniture {
    var plant = Furniture()
    let base = Vector3(0, 0, 0.28 * height)
    func above(_ share: Float) -> Vector3 { base + Vector3(0, share * height, 0) }
    plant.rod(base, above(0.26), radius: 0.12 * height, Palette.china)
    plant.rod(base, above(0.263), radius: 0.1 * height, .matte(RGBA(70, 52, 40)))
    plant.rod(base, above(0.9), radius: 0.018 * height, Palette.walnut)
    for leaf in 0..<24 {
      let rise = Float(leaf) / 23
      let around = Matrix3(rotationVector: Vector3(0, Float(leaf) * 2.4, 0))
      let lift = Matrix3(rotationVector: Vector3(-0.2 - 0.8 * rise, 0, 0))
      let green = blend(Vector3(44, 104, 60), Vector3(112, 166, 84), Float(leaf * 7 % 10) / 9)
      var blade = Furniture()
      for (reach, radius): (Float, Float) in [(0.07, 0.05), (0.16, 0.078)] {
        blade.drum(
          [0, 0, reach * height], height: 0.03, radius: radius * height, .plain(RGBA(levels: green))
        )
      }
      plant.add(blade.moved(by: Pose(rotation: around * lift)), at: above(0.42 + 0.42 * rise))
    }
    return plant
  }

  private static func fruitBowl() -> Furniture {
    var bowl = Furniture()
    bowl.drum(.zero, height: 0.04, radius: 0.13, Palette.china)
    let fruit = [RGBA(240, 140, 36), RGBA(200, 52, 44), RGBA(164, 190, 70)]
    for (index, color) in fruit.enumerated() {
      let angle = Float(index) * 2.1
      let center = Vector3(0.055 * cos(angle), 0.07, 0.055 * sin(angle))
      bowl.solids.append(.sphere(center: center, radius: 0.045, paint: .plain(color)))
    }
    return bowl
  }
}
