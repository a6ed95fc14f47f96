import ScanloomCore

/// A flat surface that things stand on or against, fitted to samples.
struct SupportPlane {
  /// A sample belongs if it faces within about 25° of the plane's way.
  private static let facingCosine: Float = 0.9
  private static let (seedCount, mostPlanes, leastSamples) = (48, 6, 30)

  private(set) var point, normal: Vector3
  private(set) var members: [Vector3] = []

  @inline(__always) func height(of position: Vector3) -> Float { (position - point).dot(normal) }

  /// The standard deviation of the members' heights, from their median.
  var roughnessMeters: Float { 1.48 * members.map { abs(height(of: $0)) }.roughQuantile(0.5) }

  func raised(by meters: Float) -> SupportPlane {
    SupportPlane(point: point + normal * meters, normal: normal)
  }

  /// With y along the normal, and the origin on the plane below `center`.
  func frame(under center: Vector3) -> Pose {
    let axis = normal.cross(Vector3(0, 1, 0)).normalized
    let turn = Matrix3(rotationVector: axis * acos(normal.y.clamped(to: -1...1)))
    return Pose(rotation: turn, translation: -(turn * (center - normal * height(of: center))))
  }

  /// The planes that face about `direction`, the best supported first.
  static func all(facing direction: Vector3, in samples: [SurfaceSample], toleranceMeters: Float)
    -> [SupportPlane]
  {
    var left = samples.filter { $0.normal.dot(direction) > facingCosine }.map(\.position)
    var planes: [SupportPlane] = []
    while planes.count < mostPlanes, left.count >= leastSamples {
      let judges = left.thinned(to: 2000)
      let seeds = left.spread(seedCount).map {
        SupportPlane(point: $0, normal: direction).refitted(to: judges, toleranceMeters)
      }
      guard let best = seeds.max(by: { $0.members.count < $1.members.count }) else { break }
      let plane = best.refitted(to: left, toleranceMeters)
      guard plane.members.count >= leastSamples, plane.normal.dot(direction) > facingCosine
      else { break }
      planes.append(plane)
      left.removeAll { abs(plane.height(of: $0)) < 2 * toleranceMeters }
    }
    return planes
  }

  private func refitted(to positions: [Vector3], _ toleranceMeters: Float) -> SupportPlane {
    var plane = self
    for _ in 0..<4 {
      plane.members = positions.filter { abs(plane.height(of: $0)) < toleranceMeters }
      guard plane.members.count >= 3 else { break }
      let mean = plane.members.reduce(.zero) { $0 + $1.widened } / Double(plane.members.count)
      var scatter = SymmetricMatrix3()
      for member in plane.members { scatter.add(outerProductOf: member.widened - mean) }
      let least = scatter.eigen.vectors.x
      (plane.point, plane.normal) = (mean.narrowed, least.dot(normal) < 0 ? -least : least)
    }
    return plane
  }
}

extension [Vector3] {
  /// With +y up: in what share of the directions from `center` some of the points lie, at a level
  /// distance within `ring`.
  func shareOfDirections(from center: Vector3, within ring: ClosedRange<Float>) -> Float {
    let (sectorCount, leastPoints) = (16, 3)
    var counts = [Int](repeating: 0, count: sectorCount)
    for point in self where ring.contains(hypot(point.x - center.x, point.z - center.z)) {
      let turns = atan2(point.x - center.x, point.z - center.z) / (2 * .pi) + 1
      counts[Int(turns * Float(sectorCount)) % sectorCount] += 1
    }
    return Float(counts.count { $0 >= leastPoints }) / Float(sectorCount)
  }
}
