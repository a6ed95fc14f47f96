import ScanloomCore

/// A post that joins a floating thing to a closed surface, as a table top whose legs were too thin
/// to be measured must be joined to the floor.
package struct Strut {
  private static let radiusVoxels: Float = 1.25
  private static let maxMeters: Float = 4

  package let start, end: Vector3
  private let radiusMeters: Float

  package init(from start: Vector3, to end: Vector3, voxelMeters: Float) {
    (self.start, self.end, radiusMeters) = (start, end, Self.radiusVoxels * voxelMeters)
  }

  /// From the middle of a piece's `points`, straight down or up to whichever solid is nearer.
  init(holding points: [Vector3], up: Vector3, voxelMeters: Float, in occupancy: Occupancy) {
    let middle = Bounds(of: points).center
    let start = points.min { ($0 - middle).lengthSquared < ($1 - middle).lengthSquared } ?? middle
    let step = occupancy.cellMeters
    let ends = [-up, up].map { direction -> Vector3 in
      let clear = points.reduce(Float(0)) { max($0, ($1 - start).dot(direction)) } + 2 * step
      let length = stride(from: clear, to: Self.maxMeters, by: step / 2).first {
        occupancy.sample(at: start + direction * $0).distance < -0.25
      }
      return start + direction * ((length ?? Self.maxMeters) + step)
    }
    // Most things stand, so one hangs only from a ceiling that is much nearer than the floor.
    let hangs = 2 * (ends[1] - start).length < (ends[0] - start).length
    self.init(from: start, to: ends[hangs ? 1 : 0], voxelMeters: voxelMeters)
  }

  /// Along its axis, with both ends.
  func points(spacedMeters spacing: Float) -> [Vector3] {
    let count = Int((end - start).length / spacing) + 1
    return (0...count).map { start + (end - start) * (Float($0) / Float(count)) }
  }

  /// Negative inside it.
  package func distanceMeters(to point: Vector3) -> Float {
    let axis = end - start
    let share = ((point - start).dot(axis) / axis.lengthSquared).clamped(to: 0...1)
    return (point - start - axis * share).length - radiusMeters
  }
}
