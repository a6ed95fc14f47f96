import ScanloomCore

/// A convex shell around a scene, tight against its main walls and loose elsewhere.
struct SceneHull {
  /// The share of the normals that lie, within 12°, along one of the three commonest axes.
  let flatShare: Float
  private let planes: [(outward: Vector3, offset: Float)]

  init(points: [Vector3], normals: [Vector3]) {
    let all = normals.thinned(to: 1000)
    var (rest, axes) = (all, [Vector3]())
    while axes.count < 3, let axis = Self.commonestAxis(of: rest) {
      axes.append(axis)
      rest.removeAll { Self.isAlong(axis, $0) }
    }
    flatShare = 1 - Float(rest.count) / Float(all.count)
    let spiral = (0..<13).map { turn -> Vector3 in
      let (height, angle) = ((Float(turn) + 0.5) / 13, 2.4 * Float(turn))
      let radius = (1 - height * height).squareRoot()
      return Vector3(radius * cos(angle), height, radius * sin(angle))
    }
    planes = (axes + spiral).flatMap { [$0, -$0] }.map { outward in
      // The last few points may be strays.
      (outward, points.map { outward.dot($0) }.roughQuantile(0.995))
    }
  }

  /// How far a ray runs before it leaves; zero if it starts outside, heading away.
  func exitDistance(from start: Vector3, along direction: Vector3) -> Float {
    var distance = Float.infinity
    for (outward, offset) in planes where outward.dot(direction) > 0 {
      distance = min(distance, (offset - outward.dot(start)) / outward.dot(direction))
    }
    return distance.isFinite ? max(0, distance) : 0
  }

  private static func isAlong(_ axis: Vector3, _ normal: Vector3) -> Bool {
    abs(normal.dot(axis)) > 0.978
  }

  private static func commonestAxis(of normals: [Vector3]) -> Vector3? {
    let sums = normals.thinned(to: 100).map { axis in
      normals.reduce(Vector3.zero) { isAlong(axis, $1) ? $0 + $1 * $1.dot(axis) : $0 }
    }
    return sums.max { $0.lengthSquared < $1.lengthSquared }?.normalized
  }
}
