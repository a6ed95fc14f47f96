import ScanloomCore
import ScanloomSimulation

/// Seeded clouds whose true surface is known. Each carries its true normals.
enum Clouds {
  static func sphere(_ count: Int, noise: Float = 0, seed: UInt64 = 1) -> PointCloud {
    var random = SeededRandom(seed: seed)
    let normals = (0..<count).map { _ in random.gaussianVector().normalized }
    return PointCloud(
      positions: normals.map { $0 * (1 + noise * random.gaussian()) }, normals: normals)
  }

  /// A ring of radius 1 around +y, with a tube of radius 0.35.
  static func torus(_ count: Int) -> PointCloud {
    var random = SeededRandom(seed: 2)
    var cloud = PointCloud()
    for _ in 0..<count {
      let (around, over) = (random.uniform(0...6.2832), random.uniform(0...6.2832))
      let spoke = Vector3(cos(around), 0, sin(around))
      let normal: Vector3 = spoke * cos(over) + Vector3(0, sin(over), 0)
      cloud.positions.append(spoke + normal * 0.35)
      cloud.normals.append(normal)
    }
    return cloud
  }

  /// An exact lattice on the faces of a box from zero to `size`.
  static func box(_ size: SIMD3<Int>) -> PointCloud {
    var cloud = PointCloud()
    for face in 0..<6 {
      let (axis, u, v) = (face % 3, (face + 1) % 3, (face + 2) % 3)
      for place in 0..<size[u] * size[v] {
        var (point, normal) = (Vector3.zero, Vector3.zero)
        (point[u], point[v]) = (Float(place % size[u]) + 0.5, Float(place / size[u]) + 0.5)
        (point[axis], normal[axis]) = face < 3 ? (0, -1) : (Float(size[axis]), 1)
        cloud.positions.append(point)
        cloud.normals.append(normal)
      }
    }
    return cloud
  }

  /// Random points on the square from (0, 0, 0) to (1, 0, 1), facing up.
  static func square(_ count: Int) -> PointCloud {
    var random = SeededRandom(seed: 3)
    return PointCloud(
      positions: (0..<count).map { _ in Vector3(random.uniform(), 0, random.uniform()) },
      normals: Array(repeating: Vector3(0, 1, 0), count: count))
  }

  /// The six sides of an empty room of 4 × 2.5 × 5 m, facing in, with a door 0.9 m wide at `door`.
  static func room(spacing: Float, isOnLattice: Bool) -> PointCloud {
    var random = SeededRandom(seed: 5)
    let size = Vector3(4, 2.5, 5)
    var cloud = box(SIMD3(size / spacing, rounding: .toNearestOrEven))
    for (index, normal) in cloud.normals.enumerated() {
      let anywhere = Vector3(random.uniform(), random.uniform(), random.uniform()) * size
      let point = cloud.positions[index] * spacing
      cloud.positions[index] =
        isOnLattice ? point : point.replacing(with: anywhere, where: normal .== 0)
      cloud.normals[index] = -normal
    }
    return cloud.keeping { $0.z > 0 || abs($0.x - door.x) > 0.45 || $0.y > 2.05 }
  }

  static let door = Vector3(2, 1, 0)

  /// What a walk through a furnished flat sees, with noise, far from the coordinates' zero.
  static func flat(seed: UInt64, roomCount: Int) -> PointCloud {
    let scene = SimulatedScene.generatedFlat(seed: seed, roomCount: roomCount)
    var random = SeededRandom(seed: seed)
    var cloud = PointCloud()
    let eyes = CameraPath.handHeld(through: scene, frameCount: 60).map(\.translation)
    for ray in 0..<25_000 * roomCount {
      guard let hit = scene.cast(from: eyes[ray % eyes.count], along: random.gaussianVector())
      else { continue }
      cloud.positions.append(hit.point + random.gaussianVector() * 0.003 + 50)
      cloud.normals.append(hit.normal)
    }
    return cloud
  }
}

extension SeededRandom {
  mutating func gaussianVector() -> Vector3 { Vector3(gaussian(), gaussian(), gaussian()) }
}

extension PointCloud {
  var withoutNormals: PointCloud {
    PointCloud(positions: positions, colors: colors, origin: origin)
  }

  func keeping(_ isKept: (Vector3) -> Bool) -> PointCloud {
    selecting(positions.indices.filter { isKept(positions[$0]) })
  }

  /// Each point repeated with a little jitter, as a phone at rest records it.
  func clumped(by copies: Int, jitter: Vector3) -> PointCloud {
    var random = SeededRandom(seed: 4)
    var cloud = selecting((0..<count * copies).map { $0 / copies })
    cloud.positions = cloud.positions.map { $0 + random.gaussianVector() * jitter }
    return cloud
  }

  /// The share of `normals` whose cosine with this cloud's true ones exceeds `cosine`.
  func share(of normals: [Vector3], above cosine: Float = 0) -> Float {
    Float(zip(self.normals, normals).count { $0.dot($1) > cosine }) / Float(count)
  }
}
