import ScanloomCore

extension Mesh {
  /// Surface within this many deviations of a plane's own roughness is taken to lie on it.
  private static let roughnessFactor: Float = 4
  /// Anything that stands out farther is relief, however noisy the sensor.
  private static let maxReliefMeters: Float = 0.01
  /// A vertex on a rounded corner goes this share of the way to it, and so its faces keep an area.
  private static let cornerShare: Float = 0.9

  /// Moves the vertices that are on a plane but for noise onto it, and those on a rounded edge
  /// between two planes into the corner. It ends with normals and no densities.
  mutating func flatten(onto regions: [PlaneRegion], roughnessMeters: Float, voxelMeters: Float) {
    let tolerance = min(Self.roughnessFactor * roughnessMeters, Self.maxReliefMeters)
    densities = []
    computeNormals()
    guard tolerance > 0 else { return }
    defer { computeNormals() }
    let reach = max(2 * tolerance, voxelMeters)
    let planes = regions.map { SIMD4($0.plane.normal, $0.plane.planeFromWorld.translation.z) }
    positions = Parallel.map(positions.count, size: 4096) { [positions, normals] vertex in
      let (point, normal) = (positions[vertex], normals[vertex])
      var (first, second): (Nearby?, Nearby?)
      for number in planes.indices {
        let facing = Vector3(planes[number].x, planes[number].y, planes[number].z)
        guard abs(facing.dot(point) + planes[number].w) < reach + ScenePlane.slackMeters,
          facing.dot(normal) > 0.25, second == nil, abs(first?.normal.dot(facing) ?? 0) < 0.5
        else { continue }
        let local = regions[number].plane.planeFromWorld * point
        let (height, share) = (regions[number].height(at: local), regions[number].share(at: local))
        guard abs(height) < reach, share > 0 else { continue }
        let near = Nearby(normal: facing, height: height, share: share)
        if first == nil { first = near } else { second = near }
      }
      guard var own = first else { return point }
      if var other = second {
        if other.normal.dot(normal) > own.normal.dot(normal) { swap(&own, &other) }
        if max(abs(own.height), abs(other.height)) < 0.6 * voxelMeters + tolerance {
          let across = (other.normal - own.normal * own.normal.dot(other.normal))
          let onOwn = point - own.normal * own.height
          let remaining = other.height - own.height * own.normal.dot(other.normal)
          let isOnEdge = abs(remaining) < 0.6 * voxelMeters
          return onOwn - across
            * (isOnEdge ? Self.cornerShare * remaining / across.lengthSquared : 0)
        }
      }
      // The pull fades out, so that relief rises from the plane without a step.
      let nearness = (2 - abs(own.height) / tolerance).clamped(to: 0...1)
      let squareness = ((own.normal.dot(normal) - 0.5) / 0.3).clamped(to: 0...1)
      return point - own.normal * (own.height * nearness * squareness * own.share)
    }
  }

  /// A plane that a vertex is near.
  private struct Nearby {
    let normal: Vector3
    let height, share: Float
  }
}
