import ScanloomCore

/// The true place and size of a piece of furniture.
package struct FurnitureBox: Sendable {
  package let worldFromBox: Pose
  let solids: [Solid]

  package var bounds: Bounds { SimulatedScene(solids: solids).surfaceMesh().bounds }
}

/// A piece of furniture. It stands on y = 0, is centred on x = 0, has its back at z = 0 and faces +z.
struct Furniture {
  var solids: [Solid] = []
  var lamps: [Lamp] = []
  var boxes: [FurnitureBox] = []

  var bounds: Bounds { Bounds(of: solids.flatMap { [$0.bounds.min, $0.bounds.max] }) }

  func moved(by pose: Pose) -> Furniture {
    var moved = Furniture(solids: solids.map { $0.moved(by: pose) }, lamps: lamps)
    moved.boxes = boxes.map {
      FurnitureBox(worldFromBox: pose * $0.worldFromBox, solids: $0.solids)
    }
    for index in lamps.indices { moved.lamps[index].center = pose * lamps[index].center }
    return moved
  }

  /// Adds another piece at `place`, turned from facing +z towards +x.
  mutating func add(_ piece: Furniture, at place: Vector3 = .zero, degrees: Float = 0) {
    let turn = Matrix3(rotationVector: Vector3(0, degrees * .pi / 180, 0))
    let placed = piece.moved(by: Pose(rotation: turn, translation: place))
    solids += placed.solids
    lamps += placed.lamps
    boxes += placed.boxes
  }

  mutating func box(_ from: Vector3, _ to: Vector3, _ paint: Paint, rounded radius: Float = 0) {
    solids.append(.box(from: from, to: to, edgeRadius: radius, paint: paint))
  }

  mutating func rod(_ from: Vector3, _ to: Vector3, radius: Float, _ paint: Paint) {
    solids.append(.cylinder(from: from, to: to, radius: radius, paint: paint))
  }

  /// An upright cylinder standing on `base`.
  mutating func drum(_ base: Vector3, height: Float, radius: Float, _ paint: Paint) {
    rod(base, base + Vector3(0, height, 0), radius: radius, paint)
  }

  /// Four legs at ±`x` and at each of `z`.
  mutating func legs(x: Float, z: [Float], height: Float, radius: Float, _ paint: Paint) {
    for depth in z {
      for side in [-x, x] { drum([side, 0, depth], height: height, radius: radius, paint) }
    }
  }
}

/// Colours that go together.
enum Palette {
  static let teal = RGBA(52, 116, 128)
  static let navy = RGBA(48, 66, 102)
  static let mustard = RGBA(228, 172, 60)
  static let rust = RGBA(192, 92, 62)
  static let sage = RGBA(164, 186, 168)
  static let cream = RGBA(238, 228, 208)
  static let plaster = RGBA(232, 224, 210)
  static let blush = RGBA(232, 190, 164)
  static let accents = [teal, navy, mustard, rust, sage, cream, RGBA(128, 52, 60)]

  static let walnut = Paint.wood(RGBA(128, 86, 58))
  static let oak = Paint.wood(RGBA(214, 176, 128))
  static let iron = Paint.plain(RGBA(52, 52, 56))
  static let china = Paint.plain(RGBA(242, 240, 234))
}

extension SeededRandom {
  mutating func pick<Value>(_ values: [Value]) -> Value {
    values[Int(next() % UInt64(values.count))]
  }
}
