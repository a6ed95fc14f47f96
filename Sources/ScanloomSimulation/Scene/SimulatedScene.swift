import ScanloomCore

/// Solids whose surface and colour are known exactly: the truth that a scan is measured against.
///
/// Light is baked, so a point has one colour from every side. +Y is up.
package struct SimulatedScene: Sendable {
  /// A point on the surface.
  package struct Hit: Sendable {
    /// How far it is from where the search began.
    package let distance: Float
    package let point: Vector3
    package let normal: Vector3
    package let color: RGBA
  }

  package private(set) var solids: [Solid]
  /// The rooms, if the scene was built from a layout.
  package let layout: FlatLayout?
  /// What a furnished layout was furnished with.
  package internal(set) var furniture: [FurnitureBox] = []
  private(set) var tree: SolidTree
  private(set) var mirrors: [Mirror] = []
  private var lightMaps: LightMaps?

  /// Without `lamps`, every surface shows exactly the colour of its paint.
  package init(solids: [Solid], lamps: [Lamp] = [], layout: FlatLayout? = nil) {
    self.solids = solids
    self.layout = layout
    tree = SolidTree(solids)
    if !lamps.isEmpty { lightMaps = LightMaps(scene: self, lamps: lamps) }
  }

  /// The same scene with more solids, which take no light and cast no shadow.
  package func adding(_ others: [Solid]) -> SimulatedScene {
    guard !others.isEmpty else { return self }
    var scene = self
    scene.solids += others
    scene.tree = SolidTree(scene.solids)
    return scene
  }

  /// The same scene with a mirror, which only cameras see: the true surface is the wall behind it.
  package func adding(_ mirror: Mirror) -> SimulatedScene {
    var scene = self
    scene.mirrors.append(mirror)
    return scene
  }

  package var bounds: Bounds { tree.bounds }

  /// The first surface along a ray. `distance` is in lengths of `direction`.
  package func cast(from origin: Vector3, along direction: Vector3) -> Hit? {
    let (solid, distance) = firstEntry(from: origin, along: direction, before: .infinity)
    return solid.map { hit(on: $0, at: origin + direction * distance, distance: distance) }
  }

  /// The distance to the surface, negative inside a solid.
  ///
  /// Outside it is exact. Inside it is the depth in the solid that the point is deepest in, which
  /// falls short only near a place where solids meet.
  package func signedDistance(to point: Vector3) -> Float { nearestSolid(to: point).distance }

  package func distance(to point: Vector3) -> Float { abs(signedDistance(to: point)) }

  package func meanDistance(to points: [Vector3]) -> Float {
    let sums = Parallel.mapRanges(points.count, size: 2048) { range in
      points[range].reduce(0.0) { $0 + Double(distance(to: $1)) }
    }
    return Float(sums.reduce(0, +) / Double(points.count))
  }

  /// The nearest point of the surface; nil for an empty scene.
  package func nearest(to point: Vector3) -> Hit? {
    guard let index = nearestSolid(to: point).index else { return nil }
    let solid = solids[index]
    let (distance, normal) = solid.nearestSurface(toLocal: solid.localPoint(point))
    let foot = point - solid.worldFromSolid.rotation * normal * distance
    return hit(on: index, at: foot, distance: abs(distance))
  }

  /// The true colour of the surface nearest to `point`.
  package func color(at point: Vector3) -> RGBA { nearest(to: point)?.color ?? .neutral }

  /// The lit colour, on the 0 to 255 scale, of a point on a solid in that solid's axes.
  @inline(__always) func levels(of index: Int, atLocal point: Vector3) -> Vector3 {
    let solid = solids[index]
    let paint = solid.paint.levels(at: point, halfSize: solid.halfSize)
    guard !solid.paint.isGlowing,
      let light = lightMaps?.light(on: solid, index: index, atLocal: point)
    else { return paint }
    return (paint * light).lesser(Vector3(repeating: 255))
  }

  func firstEntry(
    from origin: Vector3, along direction: Vector3, before limit: Float, skipsGlowing: Bool = false
  ) -> (index: Int?, distance: Float) {
    var best: (index: Int?, distance: Float) = (nil, limit)
    let inverse = 1 / direction
    tree.search { bounds in
      let (near, far) = slabs(low: bounds.min - origin, high: bounds.max - origin, inverse)
      return near <= far && far > 0 && near < best.distance
    } _: { index in
      let solid = solids[index]
      if skipsGlowing && solid.paint.isGlowing { return }
      let distance = solid.entry(
        origin: solid.localPoint(origin), direction: solid.localDirection(direction),
        before: best.distance)
      if distance < best.distance { best = (index, distance) }
    }
    return best
  }

  private func nearestSolid(to point: Vector3) -> (index: Int?, distance: Float) {
    var best: (index: Int?, distance: Float) = (nil, .infinity)
    tree.search { bounds in
      let gap = (bounds.min - point).greater(point - bounds.max).greater(.zero)
      let reach = max(best.distance, 0)
      return gap.lengthSquared <= reach * reach
    } _: { index in
      let distance = solids[index].nearestSurface(toLocal: solids[index].localPoint(point)).distance
      if distance < best.distance { best = (index, distance) }
    }
    return best
  }

  private func hit(on index: Int, at point: Vector3, distance: Float) -> Hit {
    let solid = solids[index]
    let local = solid.localPoint(point)
    return Hit(
      distance: distance, point: point,
      normal: solid.worldFromSolid.rotation * solid.nearestSurface(toLocal: local).normal,
      color: RGBA(levels: levels(of: index, atLocal: local)))
  }
}

/// Tiny unlit scenes. Scan the walls with `CameraPath.sweep` and the sphere with `CameraPath.orbit`.
extension SimulatedScene {
  /// A wall 4 m wide and 3 m high, centred on the origin, whose face is z = 0 and looks along +z.
  package static func wall(paint: Paint = .mottled(blotchMeters: 0.15)) -> SimulatedScene {
    SimulatedScene(solids: [.box(from: [-2, -1.5, -0.2], to: [2, 1.5, 0], paint: paint)])
  }

  /// A sphere at the origin.
  package static func sphere(radius: Float = 0.5, paint: Paint = .mottled(blotchMeters: 0.15))
    -> SimulatedScene
  {
    SimulatedScene(solids: [.sphere(center: .zero, radius: radius, paint: paint)])
  }

  /// A red (220, 30, 30) cube of 40 cm centred on (0, 0, 0.5), before a grey (200) `wall`.
  package static func redBoxBeforeWall() -> SimulatedScene {
    let box = Solid.box(
      center: [0, 0, 0.5], size: [0.4, 0.4, 0.4], paint: .plain(RGBA(220, 30, 30)))
    return SimulatedScene(solids: wall(paint: .plain(RGBA(200, 200, 200))).solids + [box])
  }
}
