import ScanloomCore
import ScanloomRooms

extension Enclosure {
  /// What lies this far outside every room is kept as it was scanned, if it has floor.
  private static let outsideMeters: Float = 0.12
  private static let leastOutsideFloorSquareMeters = 0.3
  /// A backdrop is made of squares of this many cells.
  private static let backdropCells = 5

  /// The hall that was glimpsed through a door, and the like. What has no floor is left out: it is
  /// the false depth beyond glass, or a niche, which is drawn on its wall.
  func surroundings(in scan: Mesh) -> Mesh {
    var outside = Self.part(of: scan) { -nearestFace(to: $0).depthMeters - Self.outsideMeters }
    let levels = rooms.map(\.heights.lowerBound)
    let pieces = outside.pieces()
    let floors = pieces.sums(over: outside.triangles) { [outside] face -> Double in
      let (normal, height) = (outside.areaNormal(of: face), outside.positions[Int(face.x)].y)
      let isFloor = normal.normalized.y > 0.9 && levels.contains { abs($0 - height) < 0.3 }
      return isFloor ? Double(normal.length) / 2 : 0
    }
    outside.remove(pieces) { floors[$0] < Self.leastOutsideFloorSquareMeters }
    return outside
  }

  /// Whether a side was never seen and has floor beyond it, so that no wall may be built there.
  func isOpen(_ relief: Relief, in scan: TriangleTree) -> Bool {
    guard !relief.face.isSeen else { return false }
    let beyondMeters: Float = 0.2
    let planFromFace = relief.face.faceFromPlan.inverse
    let places = (0..<10).map {
      Vector3((Float($0) + 0.5) / 10 * relief.face.high.x, 0, -beyondMeters)
    }
    return 2 * places.count { scan.nearest(to: planFromFace * $0, within: 0.06) != nil }
      > places.count
  }

  /// Flat surface wherever the faces have none. Photographs reach farther than depth does, and
  /// show glass and black doors too, so they can paint much of it.
  func backdrop() -> Mesh {
    Mesh(
      joining: reliefs.filter(\.face.isSeen).map { relief in
        let (grid, face, side) = (relief.grid, relief.face, Self.backdropCells)
        var inside = grid.mask(of: face.loops)
        for recess in face.recesses where recess.isShut {
          inside.set(grid.cells(from: recess.low, to: recess.high), to: true)
        }
        let bare = SummedMask(inside.zipped(with: relief.depths) { $0 && !$1.isFinite })
        var sheet = FaceMesh(on: grid)
        var squares: [[Vector2]] = []
        for y in stride(from: 0, to: grid.height, by: side) {
          for x in stride(from: 0, to: grid.width, by: side) {
            let box = CellBox(low: SIMD2(x, y), high: SIMD2(x, y) &+ side).clamped(to: inside.box)
            guard bare.count(in: box) > 0 else { continue }
            let ends = [box.low, box.high].map { grid.start + Vector2($0) * FaceGrid.cellMeters }
            squares.append(FaceMesh.corners(ends[0], ends[1]))
          }
        }
        // Behind the scanned surface, so that it hides none of it.
        for square in squares { sheet.add([square], atDepth: -Self.backdropDepthMeters) }
        return sheet.mesh(showing: nil)
      })
  }

  private static let backdropDepthMeters: Float = 0.03
}
