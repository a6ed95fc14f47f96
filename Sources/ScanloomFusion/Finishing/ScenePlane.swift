import ScanloomCore

/// A large flat part of the scene, such as a wall or a table top.
struct ScenePlane: Sendable {
  /// A small piece of measured surface.
  struct Patch: Sendable {
    var center, normal: Vector3
    var squareMeters: Float
  }

  /// Its axes: two along it, and its normal, which faces the cameras.
  let planeFromWorld: Pose
  let patches: [Patch]

  var normal: Vector3 { planeFromWorld.rotation.transposed.z }
  var squareMeters: Float { patches.reduce(0) { $0 + $1.squareMeters } }

  /// How far a point lies in front of it.
  @inline(__always) func height(of point: Vector3) -> Float { (planeFromWorld * point).z }

  /// The least-squares plane.
  init(_ patches: [Patch]) {
    let area = patches.reduce(0) { $0 + Double($1.squareMeters) }
    let center =
      patches.reduce(SIMD3<Double>.zero) { $0 + $1.center.widened * Double($1.squareMeters) } / area
    let facing = patches.reduce(Vector3.zero) { $0 + $1.normal * $1.squareMeters }.normalized
    // The patches' own normals hold a narrow strip from rolling.
    var scatter = SymmetricMatrix3()
    scatter.add(outerProductOf: facing.widened, weight: -0.002 * area)
    for patch in patches {
      scatter.add(outerProductOf: patch.center.widened - center, weight: Double(patch.squareMeters))
    }
    let axes = scatter.eigen.vectors
    let normal = axes.x.dot(facing) < 0 ? -axes.x : axes.x
    let rotation = Matrix3(columns: axes.z, normal.cross(axes.z), normal)
    (planeFromWorld, self.patches) = (
      Pose(rotation: rotation, translation: center.narrowed).inverse, patches
    )
  }
}

extension ScenePlane {
  static let patchMeters: Float = 0.16
  private static let leastSquareMeters: Float = 0.5
  /// A plane grows over patches that lie this near to it, face within 25° of it, and are at most
  /// this far from one that it has.
  static let slackMeters: Float = 0.03
  private static let (leastCosine, gapMeters): (Float, Float) = (0.9, 0.5)

  /// The planes among a mesh's faces, largest first.
  static func all(among faces: [Patch]) -> [ScenePlane] {
    let patches = patches(of: faces)
    let tree = KDTree(patches.map(\.center))
    let neighbors = Parallel.map(patches.count, size: 256) { index in
      var found: [Neighbor] = []
      tree.neighbors(of: patches[index].center, within: gapMeters, into: &found)
      return found.map(\.index).filter { patches[$0].normal.dot(patches[index].normal) > 0.8 }
    }
    // The patches that agree best with those around them make the best seeds.
    let agreement = Parallel.map(patches.count, size: 1024) { index in
      neighbors[index].reduce(Float(0)) { sum, other in
        let height = abs((patches[other].center - patches[index].center).dot(patches[index].normal))
        return sum + patches[other].squareMeters * max(0, 1 - height / slackMeters)
      }
    }
    var (isTaken, isTried) = (patches.map { _ in false }, patches.map { _ in false })
    var planes: [ScenePlane] = []
    for seed in patches.indices.sorted(by: { (agreement[$0], $1) > (agreement[$1], $0) })
    where !isTried[seed] && agreement[seed] > leastSquareMeters / 4 {
      var (plane, members) = (ScenePlane([patches[seed]]), [seed])
      // Growing again from a better plane reaches farther.
      for _ in 0..<3 {
        var (isMember, next) = (KeyIndex(), 0)
        members = [seed]
        isMember.insert(UInt64(seed))
        while next < members.count {
          for other in neighbors[members[next]]
          where !isTaken[other] && abs(plane.height(of: patches[other].center)) < slackMeters
            && patches[other].normal.dot(plane.normal) > leastCosine
            && isMember.insert(UInt64(other)) == members.count
          { members.append(other) }
          next += 1
          if next.nonzeroBitCount == 1, members.count > plane.patches.count {
            plane = ScenePlane(members.map { patches[$0] })
          }
        }
        plane = ScenePlane(members.map { patches[$0] })
      }
      for member in members { isTried[member] = true }
      guard plane.squareMeters >= leastSquareMeters else { continue }
      for member in members { isTaken[member] = true }
      planes.append(plane.centeredOnItsMode())
    }
    return planes.sorted { $0.squareMeters > $1.squareMeters }
  }

  /// The standard deviation of surface about its planes, which shows the sensor's errors.
  static func roughnessMeters(of planes: [ScenePlane]) -> Float {
    // A normal distribution's deviation is 1.5 times its median size.
    1.5
      * (planes.flatMap { plane in plane.patches.map { abs(plane.height(of: $0.center)) } }.median
        ?? 0)
  }

  /// Fitted to the greater part alone, so that a rug or a poster does not tilt it.
  private func centeredOnItsMode() -> ScenePlane {
    let core = (0..<3).reduce(self) { plane, _ in
      let heights = patches.map { plane.height(of: $0.center) }
      let middle = heights.median ?? 0
      let spread = heights.map { abs($0 - middle) }.median ?? 0
      return ScenePlane(zip(patches, heights).filter { abs($1 - middle) <= 2.5 * spread }.map(\.0))
    }
    return ScenePlane(planeFromWorld: core.planeFromWorld, patches: patches)
  }

  /// The same plane with its first axis as near to `direction` as it can be.
  func turned(along direction: Vector3) -> ScenePlane {
    let first = (direction - normal * direction.dot(normal)).normalized
    guard first != .zero else { return self }
    let rotation = Matrix3(columns: first, normal.cross(first), normal)
    let pose = Pose(rotation: rotation, translation: planeFromWorld.inverse.translation)
    return ScenePlane(planeFromWorld: pose.inverse, patches: patches)
  }

  private init(planeFromWorld: Pose, patches: [Patch]) {
    (self.planeFromWorld, self.patches) = (planeFromWorld, patches)
  }

  /// The faces gathered by cube and by the axis that they face along, where they are fairly flat.
  private static func patches(of faces: [Patch]) -> [Patch] {
    var (numbers, sums) = (KeyIndex(), [Patch]())
    for face in faces {
      let (center, normal) = (face.center, face.normal * face.squareMeters)
      let size = normal.greater(-normal)
      let axis = size.x > max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2
      var cell = GridCell(nearest: center / patchMeters)
      cell.x = 6 &* cell.x &+ Int32(2 * axis + (normal[axis] < 0 ? 1 : 0))
      let number = numbers.insert(cell.gridKey)
      if number == sums.count { sums.append(Patch(center: center, normal: .zero, squareMeters: 0)) }
      sums[number].normal += normal
      sums[number].squareMeters += normal.length
      let share = normal.length / max(sums[number].squareMeters, .leastNormalMagnitude)
      sums[number].center += (center - sums[number].center) * share
    }
    return sums.filter {
      $0.squareMeters > patchMeters * patchMeters / 6 && $0.normal.length > 0.9 * $0.squareMeters
    }.map { Patch(center: $0.center, normal: $0.normal.normalized, squareMeters: $0.squareMeters) }
  }
}
