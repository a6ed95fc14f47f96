import ScanloomCore

/// A stand-in for the surface that rays can hit: a triangle in the plane of each of some samples,
/// large enough for them to leave few gaps.
struct Occluders {
  private let tree: TriangleTree
  private let centers: [Vector3]
  private let chosen: [Int]

  init(_ samples: SurfaceSamples, surface: [Int], maxCount: Int = 24_000) {
    chosen = surface.thinned(to: maxCount)
    let samplesPerTriangle = Float(surface.count) / Float(chosen.count)
    var mesh = Mesh()
    for sample in chosen {
      let (point, patch) = (samples.positions[sample], samples.patches[sample])
      let radius = 2 * (patch.area * samplesPerTriangle).squareRoot()
      let (u, v) = patch.normal.tangents
      let (along, across) = (u * (radius / 2), v * (radius * 0.866))
      let back: Vector3 = point - along
      mesh.triangles.append(Triangle(0, 1, 2) &+ UInt32(mesh.positions.count))
      mesh.positions += [point + along * 2, back + across, back - across]
    }
    (tree, centers) = (TriangleTree(mesh), chosen.map { samples.positions[$0] })
  }

  /// The sample whose triangle a ray meets first.
  func firstSample(from start: Vector3, along direction: Vector3) -> Int? {
    tree.firstHit(from: start, along: direction).map { chosen[$0.triangle] }
  }

  /// How many lengths of `direction` a ray runs from just above a surface with this normal, or nil
  /// if it meets nothing.
  func distance(from start: Vector3, along direction: Vector3, leaving normal: Vector3) -> Float? {
    var travelled: Float = 0
    for _ in 0..<16 {
      guard let hit = tree.firstHit(from: start + direction * travelled, along: direction)
      else { return nil }
      travelled += hit.distance
      // Around a bump, triangles of the ray's own surface stick out over it.
      if normal.dot(centers[hit.triangle] - start) > 0 { break }
      travelled = travelled * 1.001 + 0.01 / direction.length
    }
    return travelled
  }
}

extension Vector3 {
  /// Two unit vectors at right angles to this unit vector and to each other.
  package var tangents: (Vector3, Vector3) {
    let u = cross(abs(x) < 0.6 ? Vector3(1, 0, 0) : Vector3(0, 1, 0)).normalized
    return (u, cross(u))
  }
}
