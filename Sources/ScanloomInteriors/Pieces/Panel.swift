import ScanloomCore
import ScanloomRooms

/// A thing too flat to be cut from its face, such as a picture or a rug: a rectangle of the relief
/// with a step all round it.
struct Panel {
  /// Things stand this far from the faces that they were on.
  static let standOffMeters: Float = 0.002
  /// The step must be this high, and this many times the face's roughness.
  private static let (leastStepMeters, stepPerRoughness): (Float, Float) = (0.008, 3)
  private static let shortestSideMeters: Float = 0.2
  /// The share of the rectangle that must be raised, where it was seen.
  private static let leastFullness: Float = 0.85
  /// The step is measured this many cells to either side of the edge, which fusion rounds.
  private static let stepReach = 3

  let cells: CellBox
  /// Its corners on the face, to less than a cell.
  let low, high: Vector2
  let thicknessMeters: Float

  /// - Parameter hidden: The cells behind other things.
  static func all(on relief: Relief, hidden: Mask) -> [Panel] {
    let (grid, face) = (relief.grid, relief.face)
    guard face.kind != .ceiling else { return [] }
    let least = max(leastStepMeters, stepPerRoughness * relief.roughnessMeters)
    let inside = grid.mask(of: face.loops)
    let level = relief.depths.zipped(with: inside) { $1 ? $0 : .nan }.pixels.filter(\.isFinite)
      .roughQuantile(0.3)
    let rises = Raster<Float>(width: grid.width, height: grid.height) { x, y in
      guard inside[x, y], !hidden[x, y], relief.depths[x, y].isFinite else { return .nan }
      return relief.depths[x, y]
        - min(relief.ownLevel(atColumn: Float(x), row: Float(y)), level + least)
    }
    // Opening it parts a picture from the frames and skirting boards that it touches.
    let raised = rises.map { $0 > least }.shrunk(byMeters: 0.05).grown(byMeters: 0.06)
    return raised.islands().compactMap { island in
      let (columns, rows) = (island.map { $0 % grid.width }, island.map { $0 / grid.width })
      let box = CellBox(
        low: SIMD2(columns.min() ?? 0, rows.min() ?? 0),
        high: SIMD2(columns.max() ?? 0, rows.max() ?? 0) &+ 1)
      return Panel(
        in: box, of: rises, leastStepMeters: least, grid: grid, mustBeClear: face.kind == .wall)
    }
  }

  /// On a wall, what reaches the floor or a corner is a door or a pier.
  private init?(
    in box: CellBox, of rises: Raster<Float>, leastStepMeters least: Float, grid: FaceGrid,
    mustBeClear: Bool
  ) {
    let reach = Self.stepReach
    guard Float(box.size.min()) >= FaceGrid.cells(Self.shortestSideMeters),
      !mustBeClear
        || box.widened(by: reach + 1).clamped(to: rises.box).area == box.widened(by: reach + 1).area
    else { return nil }
    let seen = rises.values(in: box.widened(by: -reach)).filter(\.isFinite)
    guard Float(seen.count { $0 > least }) > Self.leastFullness * Float(seen.count),
      let top = seen.median
    else { return nil }
    var (edges, steps) = ([Vector2(box.low), Vector2(box.high)], [Float]())
    for axis in 0..<2 {
      for end in 0..<2 {
        // The levels of the lines of cells along this edge, from within to without.
        let (outward, first) =
          end == 0 ? (-1, box.low[axis] + reach) : (1, box.high[axis] - reach - 1)
        let levels = (0...2 * reach).map { offset -> Float? in
          var line = box.widened(by: -reach)
          line.low[axis] = first + outward * offset
          line.high[axis] = line.low[axis] + 1
          return rises.values(in: line).filter(\.isFinite).median
        }
        guard let inner = levels[0], let outer = levels[2 * reach] else { continue }
        guard inner - outer > least else { return nil }
        steps.append(top - outer)
        // Rounding moves as much of the step outwards as inwards.
        let covered = levels.reduce(0) {
          $0 + ((($1 ?? outer) - outer) / (inner - outer)).clamped(to: 0...1)
        }
        edges[end][axis] = Float(first + 1 - end) + Float(outward) * covered
      }
    }
    guard steps.count >= 3, let step = steps.median, step > least else { return nil }
    (cells, thicknessMeters) = (box.widened(by: 1).clamped(to: rises.box), step)
    (low, high) = (
      grid.start + edges[0] * FaceGrid.cellMeters, grid.start + edges[1] * FaceGrid.cellMeters
    )
  }

  /// A closed box that shows its part of the face's `picture`.
  func mesh(on grid: FaceGrid, picture: Raster<RGBA>?) -> Mesh {
    var sheet = FaceMesh(on: grid)
    let corners = FaceMesh.corners(low, high)
    let front = Self.standOffMeters + thicknessMeters
    sheet.add([corners], atDepth: front)
    sheet.addSides(
      around: corners.reversed(), from: front, to: Self.standOffMeters, paintOffsetMeters: 0.01)
    sheet.addBack(corners, atDepth: Self.standOffMeters)
    return sheet.mesh(showing: picture)
  }
}
