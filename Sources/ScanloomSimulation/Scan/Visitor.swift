import ScanloomCore

/// Something that is there for only part of a scan. It takes no light and casts no shadow.
package struct Visitor: Sendable {
  package let solids: [Solid]
  /// The positions of the frames that it is there for.
  package let frames: Range<Int>

  package init(solids: [Solid], frames: Range<Int>) {
    self.solids = solids
    self.frames = frames
  }

  /// The colour of a person's clothes, which nothing in the ready-made rooms has.
  package static let clothes = RGBA(200, 20, 200)
  /// The colour of a door's leaf, which nothing in the ready-made rooms has either.
  package static let doorPaint = RGBA(20, 200, 40)

  /// Someone 1.75 m tall and 0.56 m across, who stands on `feet` and faces +z.
  package static func person(at feet: Vector3, frames: Range<Int>) -> Visitor {
    var body = Furniture()
    let cloth = Paint.plain(clothes)
    body.box([-0.19, 0.8, -0.12], [0.19, 1.5, 0.12], cloth, rounded: 0.08)
    for side: Float in [-1, 1] {
      body.drum([0.1 * side, 0, 0], height: 0.9, radius: 0.08, cloth)
      body.drum([0.23 * side, 0.8, 0], height: 0.65, radius: 0.05, cloth)
    }
    body.drum([0, 1.45, 0], height: 0.15, radius: 0.05, Palette.walnut)
    body.solids.append(.sphere(center: [0, 1.64, 0], radius: 0.11, paint: Palette.walnut))
    return Visitor(solids: body.moved(by: Pose(translation: feet)).solids, frames: frames)
  }

  /// A leaf 4 cm thick that closes `door`, and from frame `opensAt` on stands at right angles to
  /// its wall, in the first room that the door leads to: the closed leaf, then the open one.
  package static func leaf(of door: FlatLayout.Opening, in layout: FlatLayout, opensAt: Int)
    -> [Visitor]
  {
    let walls = layout.rooms.flatMap(\.walls)
    guard let wall = walls.first(where: { layout.pierces(door, $0) }) else { return [] }
    let (hinge, thickness) = (wall.local(door.center).x - door.width / 2, Float(0.04))
    func leaf(to corner: Vector3, frames: Range<Int>) -> Visitor {
      let solid = Solid.box(from: [hinge, 0, 0], to: corner, paint: .plain(doorPaint))
      return Visitor(solids: [solid.moved(by: wall.worldFromWall)], frames: frames)
    }
    return [
      leaf(to: [hinge + door.width, door.height, -thickness], frames: 0..<opensAt),
      leaf(to: [hinge + thickness, door.height, door.width], frames: opensAt..<Int.max),
    ]
  }
}
