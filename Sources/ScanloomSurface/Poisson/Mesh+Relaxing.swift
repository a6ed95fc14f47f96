import ScanloomCore

extension Mesh {
  /// A closed mesh after one round of Taubin's smoothing, a step toward the neighbours and a step
  /// back. It opens up the slivers that marching cubes leaves, and does not shrink the shape.
  func relaxed() -> Mesh {
    var mesh = self
    for share: Float in [0.5, -0.52] {
      var sums = [SIMD4<Float>](repeating: .zero, count: positions.count)
      for face in triangles {
        // On a closed mesh, each neighbour of a vertex follows it in exactly one face.
        let (a, b, c) = mesh.corners(of: face)
        sums[Int(face.x)] += SIMD4(b - a, 1)
        sums[Int(face.y)] += SIMD4(c - b, 1)
        sums[Int(face.z)] += SIMD4(a - c, 1)
      }
      for (vertex, sum) in sums.enumerated() where sum.w > 0 {
        mesh.positions[vertex] += Vector3(sum.x, sum.y, sum.z) * (share / sum.w)
      }
    }
    return mesh
  }
}
