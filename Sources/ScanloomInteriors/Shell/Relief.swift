import ScanloomCore
import ScanloomRooms

/// How the scanned surface lies against one flat face of the room model. Real floors sag and real
/// walls lean, so what counts as standing out is measured from the scan's own surface.
struct Relief {
  /// Surface this far behind a face, as in a niche, and this far before it is drawn on the face.
  static let flattenedDepths: ClosedRange<Float> = -0.45...0.15
  /// Surface farther behind than this is not the face's own.
  static let deepestOwnMeters: Float = -0.1
  /// The face's own level is a low quantile of blocks of 30 cm, over 5 by 5 of them.
  private static let (blockCells, blockReach, ownQuantile) = (15, 2, 0.3)
  /// What stands out by this many times the roughness, within these limits, is something else.
  private static let marginPerRoughness: Float = 5
  private static let margins: ClosedRange<Float> = 0.018...0.06

  private static let panelMarginCells = 5
  /// Floor that was seen here shows that a door stood open.
  private static let beyondDoorDepths: ClosedRange<Float> = (-1.2)...(-0.5)

  let face: RoomFace
  let grid: FaceGrid
  /// The foremost surface in each cell, in metres before the face; minus infinity where there is none.
  let depths: Raster<Float>
  let roughnessMeters: Float
  /// The openings that get a leaf or a pane: those seen shut, and those with no floor beyond.
  let shutRecesses: [RoomFace.Recess]
  private(set) var panels: [Panel] = []
  private let ownLevels: Raster<Float>

  init(of face: RoomFace, in scan: Mesh, samples: [SurfaceSample]) {
    shutRecesses = face.recesses.filter { recess in
      recess.isShut
        || !samples.contains {
          let local = face.faceFromPlan * $0.position
          return $0.normal.y > 0.9 && abs(local.y) < 0.3 && Self.beyondDoorDepths.contains(local.z)
            && (recess.low.x...recess.high.x).contains(local.x)
        }
    }
    let grid = FaceGrid(over: face)
    var depths = grid.raster(of: -Float.infinity)
    grid.rasterize(scan, depths: Self.flattenedDepths) { x, y, depth in
      depths[x, y] = max(depths[x, y], depth)
    }
    let side = Self.blockCells
    let blocks = Raster<Float>(width: grid.width / side + 1, height: grid.height / side + 1) {
      let box = CellBox(low: SIMD2($0, $1), high: SIMD2($0, $1) &+ 1).scaled(by: side)
        .clamped(to: depths.box)
      let own = depths.values(in: box).filter { $0 > Self.deepestOwnMeters }
      return 4 * own.count > box.area ? own.median ?? .nan : .nan
    }
    ownLevels = Raster(width: blocks.width, height: blocks.height) {
      let around = CellBox(low: SIMD2($0, $1), high: SIMD2($0, $1) &+ 1).widened(
        by: Self.blockReach)
      return blocks.values(in: around).filter(\.isFinite).quantile(Self.ownQuantile) ?? 0
    }
    let misfits = blocks.zipped(with: ownLevels) { abs($0 - $1) }.pixels.filter(\.isFinite)
    (self.face, self.grid, self.depths) = (face, grid, depths)
    roughnessMeters = misfits.median ?? 0
    panels = Panel.all(on: self)
  }

  var marginMeters: Float { (Self.marginPerRoughness * roughnessMeters).clamped(to: Self.margins) }

  /// The face's own surface at a place in cells, in metres before the plane.
  func ownLevel(atColumn x: Float, row y: Float) -> Float {
    let limit = Vector2(Float(ownLevels.width - 1), Float(ownLevels.height - 1))
    let place = (Vector2(x, y) / Float(Self.blockCells) - 0.5)
      .clamped(lowerBound: .zero, upperBound: limit)
    let first = SIMD2<Int>(place)
    let share = place - Vector2(first)
    func row(_ y: Int) -> Float {
      ownLevels[nearest: first.x, y] * (1 - share.x) + ownLevels[nearest: first.x + 1, y] * share.x
    }
    return row(first.y) * (1 - share.y) + row(first.y + 1) * share.y
  }

  /// How far before the plane a place must lie to be no part of the face.
  func limitMeters(at place: Vector3) -> Float {
    let pixel = grid.pixel(of: place)
    let cell = SIMD2<Int>(Vector2(pixel.x, pixel.y), rounding: .toNearestOrEven)
    let panel = panels.first {
      $0.cells.widened(by: Self.panelMarginCells).contains(cell.x, cell.y)
    }
    return max(ownLevel(atColumn: pixel.x, row: pixel.y), panel?.thicknessMeters ?? 0)
      + marginMeters
  }
}

extension Raster<Float> {
  /// Those of the box's values that lie in the raster.
  func values(in box: CellBox) -> [Float] {
    let box = box.clamped(to: self.box)
    return box.rows.flatMap { pixels[$0 * width + box.low.x..<$0 * width + box.high.x] }
  }
}
