import ScanloomCore

/// The parts of a room that a doll's house lacks: the ceiling, and the walls that turn their
/// backs on the eye, along with whatever hangs on them.
///
/// Hiding back faces alone would leave door frames, curtains and noise floating in mid-air.
struct Cutaway {
  /// Cupboards and shelves stand within this many cells of their wall. Seen from behind they are
  /// shards, so they are cut off at this share of the room's height, just above a worktop.
  private static let (fittingCells, worktopShare): (Int, Float) = (12, 0.45)
  private static let leastFittingVotes: Int32 = 3

  /// The axes of the walls: x and z in grid cells, y in the model's units.
  let gridFromUpright: Matrix3
  let gridOrigin: Vector3
  let floorY, topY: Float
  let isWallCut: Raster<Bool>
  private let isFittingCut: Raster<Bool>
  private let worktopY: Float

  init(of subject: Subject, eye: Vector3) {
    let (floorY, topY) = Self.levels(of: subject)
    let height = topY - floorY
    let cellSize = max(height / 45, subject.bounds.size.max() / 1000)
    let turn = Matrix3(rotationVector: Vector3(0, -subject.samples.wallAzimuth, 0))
    let scale = Vector3(1 / cellSize, 1, 1 / cellSize)
    let grid = Matrix3(columns: turn.x * scale, turn.y * scale, turn.z * scale)
    let bounds = Bounds(of: subject.samples.map { grid * $0.position })
    let origin: Vector3 = (bounds.min - 12) * Vector3(1, 0, 1)
    let samples = subject.samples.map {
      SurfaceSample(position: grid * $0.position - origin, normal: turn * $0.normal)
    }
    var hasFloor = Raster(
      width: Int(bounds.size.x.clamped(to: 0...1500)) + 25,
      height: Int(bounds.size.z.clamped(to: 0...1500)) + 25, repeating: false)
    for sample in samples where sample.normal.y > 0.9 {
      Self.forEachCell(around: sample.position, reach: 1, in: &hasFloor) { cell, _ in cell = true }
    }
    // Only samples above the furniture vote, and none with floor behind it, like a hanging lamp's.
    var votes = hasFloor.map { _ in Int32(0) }
    var nearVotes = votes
    for (sample, upright) in zip(samples, subject.samples)
    where sample.isUpright && sample.position.y > floorY + 0.75 * height {
      let isBack = upright.normal.dot(eye - upright.position) < 0
      let (x, z) = Self.cell(sample.position - sample.normal * 8, in: hasFloor)
      guard !(isBack && hasFloor[x, z]) else { continue }
      Self.vote(&votes, around: sample, isBack: isBack)
      guard isBack else { continue }
      Self.forEachCell(around: sample.position, reach: Self.fittingCells, in: &nearVotes) {
        votes, offset in
        if abs(offset.cross(sample.normal).y) < 5 { votes += 1 }
      }
    }
    (gridFromUpright, gridOrigin) = (grid, origin)
    (self.floorY, self.topY) = (floorY + 0.012 * height, topY)
    (isWallCut, worktopY) = (votes.map { $0 > 0 }, floorY + Self.worktopShare * height)
    isFittingCut = Raster(width: votes.width, height: votes.height) { x, z in
      votes[x, z] == 0 && nearVotes[x, z] >= Self.leastFittingVotes
    }
  }

  @inline(__always) func removes(_ upright: Vector3) -> Bool {
    guard upright.y <= topY else { return true }
    guard upright.y > floorY else { return false }
    let (x, z) = Self.cell(gridFromUpright * upright - gridOrigin, in: isWallCut)
    return isWallCut[x, z] || (upright.y > worktopY && isFittingCut[x, z])
  }

  @inline(__always)
  private static func cell<Value>(_ place: Vector3, in grid: Raster<Value>) -> (Int, Int) {
    (
      Int(place.x.clamped(to: 0...Float(grid.width - 1))),
      Int(place.z.clamped(to: 0...Float(grid.height - 1)))
    )
  }

  private static func forEachCell<Value>(
    around place: Vector3, reach: Int, in grid: inout Raster<Value>,
    _ body: (inout Value, _ offset: Vector3) -> Void
  ) {
    let (x, z) = cell(place, in: grid)
    for row in max(z - reach, 0)...min(z + reach, grid.height - 1) {
      for column in max(x - reach, 0)...min(x + reach, grid.width - 1) {
        body(&grid[column, row], Vector3(Float(column) + 0.5, place.y, Float(row) + 0.5) - place)
      }
    }
  }

  /// Votes on a patch that is long along the wall, so that sparse samples leave no gaps. A wall
  /// that also has a face to the eye, as between two rooms, is kept.
  private static func vote(
    _ votes: inout Raster<Int32>, around sample: SurfaceSample, isBack: Bool
  ) {
    forEachCell(around: sample.position, reach: 6, in: &votes) { votes, offset in
      let (out, along) = (offset.dot(sample.normal), abs(offset.cross(sample.normal).y))
      if isBack && out > -5 && out < 2 && along < 5 { votes += 1 }
      if !isBack && out > -5 && out < 3 && along < 3 { votes -= 4 }
    }
  }

  /// The floor, and the height just under the ceiling, or the top if there is no ceiling.
  static func levels(of subject: Subject) -> (floor: Float, top: Float) {
    let (bottom, height) = (subject.bounds.min.y, subject.bounds.size.y)
    func commonHeight(facing: Float, within shares: ClosedRange<Float>) -> Float? {
      let heights = subject.samples.filter {
        $0.normal.y * facing > 0.9 && shares.contains(($0.position.y - bottom) / height)
      }
      return heights.count > subject.samples.count / 100
        ? heights.map(\.position.y).quantile(0.35) : nil
    }
    let floor = commonHeight(facing: 1, within: 0...0.3) ?? bottom
    let ceiling = commonHeight(facing: -1, within: 0.7...1)
    return (floor, ceiling.map { $0 - 0.06 * ($0 - floor) } ?? bottom + height)
  }
}
