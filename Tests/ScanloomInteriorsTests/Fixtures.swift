import ScanloomEngine
import ScanloomSimulation

extension Mesh {
  var squareMeters: Float { triangles.reduce(0) { $0 + areaNormal(of: $1).length / 2 } }

  /// The colour where a ray first meets the surface, on the 0 to 255 scale.
  func levels(from start: Vector3, along direction: Vector3, in tree: TriangleTree) -> Vector3? {
    tree.firstHit(from: start, along: direction).map {
      color(ofTriangle: $0.triangle, at: $0.weights).levels
    }
  }
}

extension Interior {
  /// The piece whose box has its middle nearest to a place.
  func piece(nearest place: Vector3) -> Piece {
    func gap(_ piece: Piece) -> Double {
      let box = piece.box
      return
        (SIMD3(box.center.x, box.baseMeters + box.sizeMeters.z / 2, box.center.y) - place.widened)
        .length
    }
    return pieces.min { gap($0) < gap($1) }!
  }

  /// For each true piece, by how much the size of its box is wrong, at most.
  func sizeErrorsMeters(of furniture: [FurnitureBox]) -> [Double] {
    furniture.map { truth in
      let bounds = truth.bounds
      let size = bounds.size.widened
      let gap =
        piece(nearest: truth.worldFromBox * bounds.center).box.sizeMeters
        - SIMD3(max(size.x, size.z), min(size.x, size.z), size.y)
      return max(gap.max(), -gap.min())
    }
  }
}

/// A room of 4 by 3.4 by 2.5 m as an exact mesh, with the colours that `floor` gives.
struct PlainRoom {
  static let wall = RGBA(220, 214, 200)

  var floor: (_ x: Float, _ z: Float) -> RGBA = { _, _ in RGBA(170, 130, 90) }
  var things: [(from: Vector3, to: Vector3, color: RGBA)] = []
  var hasCeiling = true

  var mesh: Mesh {
    let paint = Paint.plain(Self.wall)
    let shell = SimulatedScene(
      layout: FlatLayout(
        rooms: [.init(from: [0, 0], to: [4, 3.4])], openings: [], ceilingHeight: 2.5),
      furnished: false)
    let scene = SimulatedScene(
      solids: shell.solids + things.map { .box(from: $0.from, to: $0.to, paint: paint) },
      layout: shell.layout)
    var mesh = scene.surfaceMesh(spacingMeters: 0.025)
    for (index, place) in mesh.positions.enumerated() {
      let thing = things.first { Bounds(min: $0.from - 0.001, max: $0.to + 0.001).contains(place) }
      let isFloor = abs(place.y) < 0.001 && mesh.normals[index].y > 0.9
      mesh.colors[index] = isFloor ? floor(place.x, place.z) : thing?.color ?? Self.wall
    }
    if !hasCeiling {
      mesh.keepTriangles { [mesh] in mesh.areaNormal(of: mesh.triangles[$0]).normalized.y > -0.9 }
    }
    return mesh
  }
}
