import ScanloomCore

/// An upright mirror that hangs on a solid. Depth and photographs show the room behind it.
package struct Mirror: Sendable {
  /// The glass stands this far before its wall, so that rays meet it first.
  private static let standoffMeters: Float = 0.001

  private let center, normal, across: Vector3
  private let halfSize: SIMD2<Float>

  /// `center` lies on the wall, and `facing` is the level direction out of it.
  package init(center: Vector3, facing: Vector3, width: Float = 0.8, height: Float = 1.2) {
    normal = facing.normalized
    self.center = center + normal * Self.standoffMeters
    across = Vector3(0, 1, 0).cross(normal)
    halfSize = SIMD2(width, height) / 2
  }

  /// Where a ray meets the front of the glass, in lengths of `direction`, and how it goes on.
  func bounce(from origin: Vector3, along direction: Vector3) -> (
    distance: Float, direction: Vector3
  )? {
    let approach = direction.dot(normal)
    let distance = (center - origin).dot(normal) / approach
    let place = origin + direction * distance - center
    guard approach < 0, distance > 0, abs(place.dot(across)) < halfSize.x, abs(place.y) < halfSize.y
    else { return nil }
    return (distance, direction - normal * (2 * approach))
  }
}

extension SimulatedScene {
  /// What a ray sees after one bounce, and the length of its whole path; nil if it meets no mirror
  /// before `limit`. There is no solid if it then leaves the scene.
  func reflection(from origin: Vector3, along direction: Vector3, before limit: Float) -> (
    solid: Int?, distance: Float, point: Vector3
  )? {
    let bounces = mirrors.lazy.compactMap { $0.bounce(from: origin, along: direction) }
    guard let bounce = bounces.min(by: { $0.distance < $1.distance }), bounce.distance < limit
    else { return nil }
    let glass = origin + direction * bounce.distance
    let (solid, onward) = firstEntry(from: glass, along: bounce.direction, before: .infinity)
    return (solid, bounce.distance + onward, glass + bounce.direction * onward)
  }
}
