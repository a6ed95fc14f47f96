import ScanloomCore

/// The parts of a room that a doll's house lacks: the ceiling, and the walls that turn their
/// backs on the eye, along with whatever hangs on them.
///
/// Hiding back faces alone would leave door frames, curtains and noise floating in mid-air.
struct Cutaway {
  /// The axes of the walls: x and z in grid cells, y in the model's units.
  private let gridFromUpright: Matrix3
  private let gridOrigin: Vector3
  private let floorY, topY: Float
  private let isWallCut: Raster<Bool>

  init(of subject: Subject, eye: Vector3) {
    let (floorY, topY) = Self.levels(of: subject)
    let height = topY - floorY
    let cellSize = max(height / 45, subject.bounds.size.max() / 1000)
    let turn = Matrix3(rotationVector: Vector3(0, -subject.wallAzimuth, 0))
    let scale = Vector3(1 / cellSize, 1, 1 / cellSize)
    let grid = Matrix3(columns: turn.x * scale, turn.y * scale, turn.z * scale)
    let bounds = Bounds(of: subject.samples.map { grid * $0.position })
    let origin: Vector3 = (bounds.min - 12) * Vector3(1, 0, 1)
    // Above most furniture, each upright sample votes on the cells around it.
    var votes = Raster<Int32>(
      width: Int(bounds.size.x.clamped(to: 0...1500)) + 25,
      height: Int(bounds.size.z.clamped(to: 0...1500)) + 25, repeating: 0)
    for sample in subject.samples
    where sample.isUpright && sample.position.y > floorY + 0.55 * height {
      let facing = sample.normal.dot((eye - sample.position).normalized)
      let place: Vector3 = grid * sample.position - origin
      Self.vote(&votes, at: place, normal: turn * sample.normal, isBack: facing < 0)
    }
    (gridFromUpright, gridOrigin) = (grid, origin)
    (self.floorY, self.topY) = (floorY + 0.012 * height, topY)
    isWallCut = votes.map { $0 > 0 }
  }

  @inline(__always) func removes(_ upright: Vector3) -> Bool {
    guard upright.y <= topY else { return true }
    guard upright.y > floorY else { return false }
    let (x, z) = Self.cell(gridFromUpright * upright - gridOrigin, in: isWallCut)
    return isWallCut[x, z]
  }

  @inline(__always)
  private static func cell<Value>(_ place: Vector3, in grid: Raster<Value>) -> (Int, Int) {
    (
      Int(place.x.clamped(to: 0...Float(grid.width - 1))),
      Int(place.z.clamped(to: 0...Float(grid.height - 1)))
    )
  }

  /// Votes on a patch that is long along the wall, so that sparse samples leave no gaps. A wall
  /// that also has a face to the eye, as between two rooms, is kept.
  private static func vote(
    _ votes: inout Raster<Int32>, at place: Vector3, normal: Vector3, isBack: Bool
  ) {
    let (x, z) = cell(place, in: votes)
    for row in max(z - 6, 0)...min(z + 6, votes.height - 1) {
      for column in max(x - 6, 0)...min(x + 6, votes.width - 1) {
        let offset: Vector3 = Vector3(Float(column) + 0.5, place.y, Float(row) + 0.5) - place
        let (out, along) = (offset.dot(normal), abs(offset.cross(normal).y))
        if isBack {
          if out > -5 && out < 2 && along < 5 { votes[column, row] += 1 }
        } else if out > -5 && out < 3 && along < 3 {
          votes[column, row] -= 4
        }
      }
    }
  }

  /// The floor, and the height just under the ceiling, or the top if there is no ceiling.
  private static func levels(of subject: Subject) -> (floor: Float, top: Float) {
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
