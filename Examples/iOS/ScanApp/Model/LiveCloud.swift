import Scanloom

/// The growing cloud, laid out for the GPU.
struct LiveCloud {
  /// Laid out as `CloudPoint` in Cloud.metal.
  struct Point {
    let x, y, z: Float
    let color: RGBA
  }

  private(set) var points: [Point] = []
  /// Changes when points are discarded. Otherwise they are only appended.
  private(set) var generation = 0

  mutating func clear() { (points, generation) = ([], generation + 1) }

  mutating func apply(_ update: ScanUpdate) {
    if update.startsOver { clear() }
    let cloud = update.newPoints
    for (index, position) in cloud.positions.enumerated() {
      let color = cloud.colors.isEmpty ? RGBA.neutral : cloud.colors[index]
      points.append(Point(x: position.x, y: position.y, z: position.z, color: color))
    }
  }
}
