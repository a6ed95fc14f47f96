import ScanloomCore

extension Model {
  /// The mesh, unless it has no area and must count as its vertices.
  var surface: Mesh? {
    guard let mesh else { return nil }
    return mesh.triangles.contains { mesh.area(of: $0) > 0 } ? mesh : nil
  }

  /// The finite points of a cloud, or one point from each of `count` equal shares of the area, with
  /// its face's normal and its colour.
  package func evenPoints(_ count: Int, seed: UInt64 = 0) -> PointCloud {
    guard let mesh = surface else {
      let cloud = points
      if cloud.positions.allSatisfy({ $0.isFinite }) { return cloud }
      return cloud.selecting(cloud.positions.indices.filter { cloud.positions[$0].isFinite })
    }
    let share = mesh.triangles.reduce(0) { $0 + mesh.area(of: $1) } / Double(count)
    let isColored = !mesh.colors.isEmpty || mesh.texture != nil
    var random = SeededRandom(seed: seed)
    var cloud = PointCloud(origin: mesh.origin)
    var covered = 0.0
    for (index, face) in mesh.triangles.enumerated() {
      covered += mesh.area(of: face)
      let (a, b, c) = mesh.corners(of: face)
      while (Double(cloud.count) + 0.5) * share < covered {
        let (reach, side) = (random.uniform().squareRoot(), random.uniform())
        let offset: Vector3 = (b - a) + (c - b) * side
        cloud.positions.append(a + offset * reach)
        cloud.normals.append(mesh.areaNormal(of: face).normalized)
        guard isColored else { continue }
        let weights = Vector3(1 - reach, reach * (1 - side), reach * side)
        cloud.colors.append(mesh.color(ofTriangle: index, at: weights))
      }
    }
    return cloud
  }
}

extension Mesh {
  /// Zero for a triangle that is not finite.
  fileprivate func area(of face: Triangle) -> Double {
    let area = areaNormal(of: face).widened.length / 2
    return area.isFinite ? area : 0
  }
}
