import ScanloomCore

extension Mesh {
  /// Faces in a task. The second round's cuts fall elsewhere, and free what the first had to keep.
  private static let patchSizes = [1 << 15, 3 << 12]

  /// The same shape without most of the vertices that lie in flat or gently bent parts.
  ///
  /// A vertex moves onto a neighbour, which needs no quadric and no order. So this is many times
  /// quicker than simplifying, for which it leaves far less to do. Each face stays within about
  /// `toleranceMeters` of the vertices that it replaces, and borders stay as they are. The mesh must be
  /// a welded manifold. Only positions and triangles are kept.
  ///
  /// Faces larger than `detailMeters` across may stray less, so that a rounded edge tilts no wall.
  package func thinned(toleranceMeters: Float, detailMeters: Float) -> Mesh {
    var (faces, strays) = (triangles, [Float](inParallel: 0, count: positions.count))
    for size in Self.patchSizes {
      let parts = Parallel.mapRanges(faces.count, size: size) { [faces, strays] range in
        let patch = SurfacePatch(faces[range], positions: positions, strayMeters: strays)
        return patch.thinned((toleranceMeters, toleranceMeters * detailMeters * detailMeters))
      }
      faces = Array(joining: parts.map(\.faces))
      for (vertex, meters) in parts.lazy.flatMap(\.strays) {
        strays[Int(vertex)] = max(strays[Int(vertex)], meters)
      }
    }
    var mesh = Mesh(positions: positions, triangles: faces, origin: origin)
    mesh.keepTriangles { _ in true }
    return mesh
  }
}
