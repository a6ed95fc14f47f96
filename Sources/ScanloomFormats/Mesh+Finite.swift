import ScanloomCore

extension Vector3 {
  /// Whether the length is one, give or take rounding.
  @inline(__always) var isUnit: Bool { abs(lengthSquared - 1) < 1e-4 }
}

extension Mesh {
  /// Removes the vertices that hold NaN or infinity, and their triangles.
  /// Returns a warning if there were any.
  mutating func removeNonFiniteVertices() -> String? {
    let all = positions
    let count = Parallel.mapRanges(all.count, size: 1 << 16) { range in
      range.count { !all[$0].isFinite }
    }.reduce(0, +)
    guard count > 0 else { return nil }
    let faces = triangles
    if faces.isEmpty {
      let cloud = vertices.selecting(all.indices.filter { all[$0].isFinite })
      self = Mesh(cloud)
    } else {
      keepTriangles { face in (0..<3).allSatisfy { all[Int(faces[face][$0])].isFinite } }
    }
    let lost = faces.count - triangles.count
    return "left out \(count.counting("point")) with NaN or infinite coordinates"
      + (lost > 0 ? ", and \(lost.counting("triangle")) with them" : "")
  }

  /// A cloud as a mesh without triangles, which is how readers and writers handle it.
  package init(_ cloud: PointCloud) {
    self.init(
      positions: cloud.positions, normals: cloud.normals, colors: cloud.colors,
      origin: cloud.origin)
  }
}
