import ScanloomCore

extension Mesh {
  /// Drops loose pieces too small to be an object, and vertices that no triangle uses.
  package mutating func removeSpeckle(voxelMeters: Float) {
    let pieces = pieceOfEachVertex()
    var sizes = [Int32](repeating: 0, count: positions.count)
    for triangle in triangles { sizes[Int(pieces[Int(triangle.x)])] += 1 }
    // A patch 6 voxels or 6 cm across, but never much beside the largest piece: a small object
    // scanned alone is not speckle.
    let sideVoxels = Swift.max(6, 0.06 / voxelMeters)
    let minTriangles = Swift.min(Int32(2 * sideVoxels * sideVoxels), (sizes.max() ?? 0) / 10)
    let isKept = triangles.map { sizes[Int(pieces[Int($0.x)])] >= minTriangles }
    keepTriangles { isKept[$0] }
  }

  /// For each vertex, the least vertex that triangles join it to.
  private func pieceOfEachVertex() -> [UInt32] {
    var parents = Array(0..<UInt32(positions.count))
    @inline(__always) func root(_ vertex: UInt32, in parents: inout [UInt32]) -> UInt32 {
      var vertex = vertex
      while parents[Int(vertex)] != vertex {
        parents[Int(vertex)] = parents[Int(parents[Int(vertex)])]
        vertex = parents[Int(vertex)]
      }
      return vertex
    }
    for triangle in triangles {
      let first = root(triangle.x, in: &parents)
      let second = root(triangle.y, in: &parents)
      let third = root(triangle.z, in: &parents)
      let least = Swift.min(first, second, third)
      (parents[Int(first)], parents[Int(second)], parents[Int(third)]) = (least, least, least)
    }
    // A parent is never greater than its child, so one pass upward reaches every root.
    for vertex in parents.indices { parents[vertex] = parents[Int(parents[vertex])] }
    return parents
  }
}
