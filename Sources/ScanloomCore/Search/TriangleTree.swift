/// A point on a mesh that a search found.
package struct SurfaceHit: Sendable {
  /// The index of its triangle.
  package var triangle: Int
  /// The share of each of the triangle's corners; they add up to one.
  package var weights: Vector3
  package var position: Vector3
  /// From the query point; for a ray, in lengths of its direction.
  package var distance: Float
}

/// Nearest points and ray casts on a valid mesh. Any number of threads may query one tree.
///
/// Triangles with a corner that is not finite are never found.
package struct TriangleTree: Sendable {
  private let tree: BoxTree
  private let mesh: Mesh

  package init(_ source: Mesh) {
    let mesh = Mesh(positions: source.positions, triangles: source.triangles)
    var items: [BoxTree.Item] = []
    items.reserveCapacity(mesh.triangles.count)
    for index in mesh.triangles.indices {
      let (a, b, c) = mesh.corners(of: mesh.triangles[index])
      let sum: Vector3 = a + b + c
      if sum.isFinite { items.append(BoxTree.Item(sum, index: index)) }
    }
    self.mesh = mesh
    tree = BoxTree(items, leafSize: 4) { box, item in
      let (a, b, c) = mesh.corners(of: mesh.triangles[Int(item.index)])
      box.include(a)
      box.include(b)
      box.include(c)
    }
  }

  /// The nearest point of the surface, if there is one within `radius`.
  package func nearest(to point: Vector3, within radius: Float = .infinity) -> SurfaceHit? {
    guard point.isFinite else { return nil }
    let best = cheapest(under: (radius * radius).nextUp) {
      $0.distanceSquared(to: point)
    } triangleCost: { a, b, c in
      let (u, v) = (b - a, c - a)
      let shares = Self.nearestShares(to: point - a, u, v)
      let offset: Vector3 = u * shares.x + v * shares.y
      return ((offset - (point - a)).lengthSquared, shares)
    }
    guard var hit = best else { return nil }
    hit.distance.formSquareRoot()
    return hit
  }

  /// Where the ray first meets either side of a triangle, before `limit` lengths of `direction`.
  package func firstHit(
    from start: Vector3, along direction: Vector3, before limit: Float = .infinity
  )
    -> SurfaceHit?
  {
    guard start.isFinite, direction.isFinite else { return nil }
    // A finite inverse avoids 0 × ∞ for rays that run along a box's face.
    let inverse: Vector3 = 1 / direction.replacing(with: 1e-30, where: direction .== 0)
    return cheapest(under: limit) { box in
      let margin: Vector3 = (box.max - box.min) * 1e-5
      let low: Vector3 = (box.min - start - margin) * inverse
      let high: Vector3 = (box.max - start + margin) * inverse
      let (near, far) = (low.lesser(high), low.greater(high))
      let entry = max(max(near.x, near.y), max(near.z, 0))
      return entry <= min(far.x, far.y, far.z) * 1.000001 ? entry : .infinity
    } triangleCost: { a, b, c in
      Self.crossing(from: start - a, along: direction, b - a, c - a)
    }
  }

  /// The triangle of least cost, with that cost as its distance. Shares are of corners 1 and 2.
  @inline(__always)
  private func cheapest(
    under limit: Float, boxCost: (Bounds) -> Float,
    triangleCost: (Vector3, Vector3, Vector3) -> (cost: Float, shares: SIMD2<Float>)
  ) -> SurfaceHit? {
    var (face, least, shares) = (-1, limit, SIMD2<Float>.zero)
    tree.search(under: limit, cost: boxCost) { places in
      for place in places {
        let index = Int(tree.items[place].index)
        let (a, b, c) = mesh.corners(of: mesh.triangles[index])
        let found = triangleCost(a, b, c)
        if found.cost < least { (face, least, shares) = (index, found.cost, found.shares) }
      }
      return least
    }
    guard face >= 0 else { return nil }
    let (a, b, c) = mesh.corners(of: mesh.triangles[face])
    let offset: Vector3 = (b - a) * shares.x + (c - a) * shares.y
    let weights = Vector3(1 - shares.x - shares.y, shares.x, shares.y)
    return SurfaceHit(triangle: face, weights: weights, position: a + offset, distance: least)
  }

  /// The nearest point of the triangle (0, u, v) as shares of u and v. Sound for slivers too.
  @inline(__always)
  private static func nearestShares(to point: Vector3, _ u: Vector3, _ v: Vector3) -> SIMD2<Float> {
    let normal = u.cross(v)
    let area = normal.lengthSquared
    let (s, t) = (point.cross(v).dot(normal) / area, u.cross(point).dot(normal) / area)
    let isSliver = area <= 1e-12 * u.lengthSquared * v.lengthSquared
    if s >= 0 && t >= 0 && s + t <= 1 && !isSliver { return SIMD2(s, t) }
    @inline(__always) func onEdge(_ offset: Vector3, _ edge: Vector3) -> (Float, gap: Float) {
      let share = (offset.dot(edge) / edge.lengthSquared).clamped(to: 0...1)
      return (share, (offset - edge * share).lengthSquared)
    }
    let (first, second, third) = (onEdge(point, u), onEdge(point, v), onEdge(point - u, v - u))
    if first.gap <= second.gap && first.gap <= third.gap { return SIMD2(first.0, 0) }
    return second.gap <= third.gap ? SIMD2(0, second.0) : SIMD2(1 - third.0, third.0)
  }

  /// Möller and Trumbore's test on the triangle (0, u, v), widened a little to seal shared edges.
  @inline(__always)
  private static func crossing(
    from start: Vector3, along direction: Vector3, _ u: Vector3, _ v: Vector3
  ) -> (cost: Float, shares: SIMD2<Float>) {
    let (side, up) = (direction.cross(v), start.cross(u))
    let scale = 1 / u.dot(side)
    let (s, t) = (start.dot(side) * scale, direction.dot(up) * scale)
    let distance = v.dot(up) * scale
    let slack: Float = 1e-5
    let isHit = s >= -slack && t >= -slack && s + t <= 1 + slack && distance >= 0
    return (isHit ? distance : .infinity, SIMD2(s, t))
  }
}
