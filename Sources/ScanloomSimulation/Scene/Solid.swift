import ScanloomCore

/// A convex body whose surface is known exactly. Its own axes start at its centre.
package struct Solid: Sendable {
  enum Shape { case box, sphere, cylinder }

  let shape: Shape
  let halfSize: Vector3
  /// A sphere's or cylinder's radius, or that of a box's edges.
  let radius: Float
  let paint: Paint
  private(set) var worldFromSolid: Pose

  /// A box, turned about its centre by the rotation vector `turn`.
  package static func box(
    center: Vector3, size: Vector3, turn: Vector3 = .zero, edgeRadius: Float = 0, paint: Paint
  ) -> Solid {
    Solid(
      shape: .box, halfSize: size / 2, radius: min(edgeRadius, size.min() / 2), paint: paint,
      worldFromSolid: Pose(rotation: Matrix3(rotationVector: turn), translation: center))
  }

  /// A box between two opposite corners.
  package static func box(
    from first: Vector3, to second: Vector3, edgeRadius: Float = 0, paint: Paint
  ) -> Solid {
    let size = first.greater(second) - first.lesser(second)
    return box(center: (first + second) / 2, size: size, edgeRadius: edgeRadius, paint: paint)
  }

  package static func sphere(center: Vector3, radius: Float, paint: Paint) -> Solid {
    Solid(
      shape: .sphere, halfSize: Vector3(repeating: radius), radius: radius, paint: paint,
      worldFromSolid: Pose(translation: center))
  }

  /// A cylinder between the centres of its flat ends.
  package static func cylinder(from start: Vector3, to end: Vector3, radius: Float, paint: Paint)
    -> Solid
  {
    let axis = (end - start).normalized
    let side = axis.perpendicular
    return Solid(
      shape: .cylinder, halfSize: Vector3(radius, (end - start).length / 2, radius), radius: radius,
      paint: paint,
      worldFromSolid: Pose(
        rotation: Matrix3(columns: side, axis, side.cross(axis)), translation: (start + end) / 2))
  }

  package func moved(by pose: Pose) -> Solid {
    var moved = self
    moved.worldFromSolid = pose * worldFromSolid
    return moved
  }

  var bounds: Bounds {
    let reach = Vector3(
      extent(along: Vector3(1, 0, 0)), extent(along: Vector3(0, 1, 0)),
      extent(along: Vector3(0, 0, 1)))
    return Bounds(min: worldFromSolid.translation - reach, max: worldFromSolid.translation + reach)
  }

  /// How far the solid's box reaches from its centre along a world direction.
  func extent(along direction: Vector3) -> Float {
    localDirection(direction).magnitudes.dot(halfSize)
  }

  @inline(__always) func localDirection(_ direction: Vector3) -> Vector3 {
    let axes = worldFromSolid.rotation
    return Vector3(axes.x.dot(direction), axes.y.dot(direction), axes.z.dot(direction))
  }

  @inline(__always) func localPoint(_ point: Vector3) -> Vector3 {
    localDirection(point - worldFromSolid.translation)
  }

  /// The distance to the surface, negative inside, and the outward normal at the nearest point.
  @inline(__always) func nearestSurface(toLocal point: Vector3) -> (
    distance: Float, normal: Vector3
  ) {
    switch shape {
    case .sphere:
      return (point.length - radius, point == .zero ? Vector3(0, 1, 0) : point.normalized)
    case .box:
      let (distance, normal) = Self.nearestOnBox(point, halfSize: halfSize - radius)
      return (distance - radius, normal)
    case .cylinder:
      // In the plane through the axis and the point, a cylinder is a rectangle.
      let outward = Vector3(point.x, 0, point.z)
      let (distance, flat) = Self.nearestOnBox(
        Vector3(outward.length, point.y, 0), halfSize: Vector3(radius, halfSize.y, .infinity))
      let radial = outward == .zero ? Vector3(1, 0, 0) : outward.normalized
      return (distance, radial * flat.x + Vector3(0, flat.y, 0))
    }
  }

  @inline(__always)
  private static func nearestOnBox(_ point: Vector3, halfSize: Vector3) -> (Float, Vector3) {
    let excess = point.magnitudes - halfSize
    let signs = Vector3(point.x < 0 ? -1 : 1, point.y < 0 ? -1 : 1, point.z < 0 ? -1 : 1)
    let outside = excess.greater(.zero)
    let squared = outside.lengthSquared
    if squared > 1e-10 {
      let distance = squared.squareRoot()
      return (distance, outside * signs / distance)
    }
    if excess.x >= excess.y && excess.x >= excess.z { return (excess.x, Vector3(signs.x, 0, 0)) }
    if excess.y >= excess.z { return (excess.y, Vector3(0, signs.y, 0)) }
    return (excess.z, Vector3(0, 0, signs.z))
  }

  /// Where a ray in the solid's axes enters it, in lengths of `direction`, if that is between zero
  /// and `limit`; otherwise `limit`.
  @inline(__always) func entry(origin: Vector3, direction: Vector3, before limit: Float) -> Float {
    var (near, far) = slabs(low: -halfSize - origin, high: halfSize - origin, 1 / direction)
    guard near <= far, far > 0, near < limit else { return limit }
    if radius > 0 { near = curvedEntry(origin: origin, direction: direction, near: near, far: far) }
    return near > 0 && near < limit ? near : limit
  }

  /// Distance to a convex body is convex along a ray, so Newton's method never steps past it.
  private func curvedEntry(origin: Vector3, direction: Vector3, near: Float, far: Float) -> Float {
    var along = max(near, 0)
    for _ in 0..<24 {
      let (distance, normal) = nearestSurface(toLocal: origin + direction * along)
      if distance < 4e-6 { return along }
      let approach = -normal.dot(direction)
      along += distance / approach
      guard approach > 0, along <= far else { break }
    }
    return .infinity
  }
}

/// The span of a ray inside a box whose corners are given relative to the ray's origin.
@inline(__always)
func slabs(low: Vector3, high: Vector3, _ inverseDirection: Vector3) -> (near: Float, far: Float) {
  let (first, second) = (low * inverseDirection, high * inverseDirection)
  let (near, far) = (first.lesser(second), first.greater(second))
  return (max(max(near.x, near.y), near.z), min(min(far.x, far.y), far.z))
}

extension Vector3 {
  @inline(__always) var magnitudes: Vector3 { Vector3(abs(x), abs(y), abs(z)) }

  /// A unit vector at right angles to this unit vector.
  var perpendicular: Vector3 {
    cross(abs(z) < 0.9 ? Vector3(0, 0, 1) : Vector3(1, 0, 0)).normalized
  }
}
