import ScanloomCore

/// Tells measured surface from the curtain that hangs behind a silhouette. A depth camera blends
/// near and far there, and fusion keeps the blend wherever no other view saw through it. Such
/// surface lies along the lines of sight, so no camera had it face on.
struct Witnesses {
  private static let mostCameras = 600
  /// A camera is taken to see this far from its axis: 33°.
  private static let viewCosine: Float = 0.84
  private static let leastFacingCosine: Float = 0.4
  /// Of the cameras that face a place, this many are asked whether they could see it.
  private static let mostTries = 8
  private static let rayOffsetMeters: Float = 0.01
  /// What lies this near to measured surface is kept.
  private static let marginMeters: Float = 0.006
  /// A curtain is wrinkled, so this much of it may still face a camera.
  private static let (straySquareMeters, sampleMeters): (Float, Float) = (0.0004, 0.03)
  /// Curtains end on the wall behind, so surface this near to one counts for this much.
  private static let (wallZoneMeters, wallZoneWeight): (Float, Float) = (0.16, 0.015)

  /// A thing stands at the wall that it has the most surface near, and at those with this share of it.
  private static let backShare: Float = 0.5

  private let cameras: [Pose]
  private let scan: TriangleTree

  init(cameras: [Pose], scan: TriangleTree) {
    (self.cameras, self.scan) = (cameras.spread(Self.mostCameras), scan)
  }

  /// A thing less what reaches beyond the box around its measured surface, except downwards and
  /// towards a wall that it stands at. Without cameras, nothing is known, and nothing is cut.
  func trimming(_ thing: Mesh, in enclosure: Enclosure) -> Mesh {
    let measured = thing.triangles.indices.filter { isWitnessed($0, of: thing) }
    let areas = thing.triangles.indices.map(thing.areaSquareMeters)
    guard 4 * measured.reduce(0, { $0 + areas[$1] }) > areas.reduce(0, +) else { return thing }
    let box = UprightBox(around: thing.keeping(measured), in: enclosure)
    var points: [(place: Vector3, squareMeters: Float)] = []
    var atWalls: [Int: Float] = [:]
    for face in measured {
      let first = points.count
      thing.forEachPoint(on: face, spacingMeters: Self.sampleMeters) {
        points.append((box.boxFromPlan * $0, 0))
      }
      let nearest = enclosure.nearestFace(to: thing.centroid(of: face))
      let isAtWall =
        enclosure.reliefs[nearest.face].face.kind == .wall
        && nearest.depthMeters < Self.wallZoneMeters
      if isAtWall { atWalls[nearest.face, default: 0] += areas[face] }
      let share = areas[face] * (isAtWall ? Self.wallZoneWeight : 1) / Float(points.count - first)
      for index in first..<points.count { points[index].squareMeters = share }
    }
    /// The coordinate that only stray surface lies beyond.
    func limit(along axis: Int, sign: Float) -> Float {
      var beyond: Float = 0
      // The outermost few nearly always hold enough surface, and then the rest need no sorting.
      let bar = points.map { sign * $0.place[axis] }.roughQuantile(0.95)
      let outer = points.filter { sign * $0.place[axis] >= bar }
      let isEnough = outer.reduce(0) { $0 + $1.squareMeters } > 2 * Self.straySquareMeters
      let inwards = (isEnough ? outer : points).sorted {
        sign * $0.place[axis] > sign * $1.place[axis]
      }
      let last = inwards.first { point in
        beyond += point.squareMeters
        return beyond > Self.straySquareMeters
      }
      return (last ?? inwards[0]).place[axis]
    }
    var bounds = box.bounds
    for axis in [0, 2] {
      (bounds.min[axis], bounds.max[axis]) = (
        limit(along: axis, sign: -1), limit(along: axis, sign: 1)
      )
    }
    bounds.max.y = limit(along: 1, sign: 1)
    bounds.min.y = -Pose.reachMeters
    for (wall, squareMeters) in atWalls
    where squareMeters > Self.backShare * (atWalls.values.max() ?? 0) {
      let outward =
        box.boxFromPlan * -enclosure.reliefs[wall].face.faceFromPlan.rotation.transposed.z
      for axis in [0, 2] where abs(outward[axis]) > 0.99 {
        if outward[axis] > 0 {
          bounds.max[axis] = Pose.reachMeters
        } else {
          bounds.min[axis] = -Pose.reachMeters
        }
      }
    }
    var trimmed = thing
    for side in 0..<6 {
      trimmed.clip(
        toPositive: trimmed.positions.map { place in
          let (axis, local) = (side / 2, box.boxFromPlan * place)
          return Self.marginMeters
            + (side % 2 == 0 ? local[axis] - bounds.min[axis] : bounds.max[axis] - local[axis])
        })
    }
    trimmed.keepTriangles { _ in true }
    return trimmed.triangles.isEmpty ? thing : trimmed
  }

  private func isWitnessed(_ face: Int, of mesh: Mesh) -> Bool {
    let normal = mesh.areaNormal(of: mesh.triangles[face]).normalized
    let start = mesh.centroid(of: face) + normal * Self.rayOffsetMeters
    let rays = cameras.compactMap { camera -> Vector3? in
      let ray = camera.translation - start
      let length = ray.length
      return ray.dot(normal) > Self.leastFacingCosine * length
        && -ray.dot(camera.rotation.z) > Self.viewCosine * length ? ray : nil
    }
    return rays.spread(Self.mostTries).contains {
      scan.firstHit(from: start, along: $0.normalized, before: $0.length) == nil
    }
  }
}
