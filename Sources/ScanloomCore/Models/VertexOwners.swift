/// Lets threads work on a mesh's vertices without locks: each owns a range of them, and visits the
/// faces that use those in order. So the result does not depend on the ranges.
@usableFromInline package struct VertexOwners {
  @usableFromInline let triangles: [Triangle]
  @usableFromInline let vertexCount, verticesPerOwner: Int
  /// Faces and vertices come in much the same order, so a run of faces has few owners: a bit for each.
  @usableFromInline let runs: [(faces: Range<Int>, owners: UInt64)]

  package init(of mesh: Mesh) {
    let (faces, least) = (
      mesh.triangles, max(1 << 14, mesh.positions.count / min(4 * Parallel.threadCount, 64))
    )
    let shift = Int.bitWidth - least.leadingZeroBitCount
    (triangles, vertexCount, verticesPerOwner) = (faces, mesh.positions.count, 1 << shift)
    runs = Parallel.map((faces.count + 1023) / 1024, size: 16) { run in
      let range = 1024 * run..<min(1024 * (run + 1), faces.count)
      var owners: UInt64 = 0
      for index in range {
        for corner in 0..<3 {
          owners |= 1 &<< (faces[index][corner] &>> UInt32(truncatingIfNeeded: shift))
        }
      }
      return (range, owners)
    }
  }

  /// Calls `body` in parallel with each owner's vertices.
  package func forEachOwner(_ body: (Range<Int>) -> Void) {
    Parallel.forEachRange(vertexCount, size: verticesPerOwner, body)
  }

  /// Calls `body` with at least the faces that use one of an owner's vertices.
  @inlinable @inline(__always) package func forEachFace(
    near owned: Range<Int>, _ body: (Triangle) -> Void
  ) {
    let bit: UInt64 = 1 << (owned.lowerBound / verticesPerOwner)
    for run in runs where run.owners & bit != 0 {
      for index in run.faces { body(triangles[index]) }
    }
  }
}
