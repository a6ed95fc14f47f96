/// The parts of a mesh that hang together by vertices, numbered in order of their first vertex.
/// A vertex that no face uses is a piece without triangles.
@usableFromInline package struct MeshPieces: Sendable {
  @inlinable static var facesPerTask: Int { 1 << 15 }

  @usableFromInline package let ofVertex: [UInt32]
  /// For each piece.
  package private(set) var triangleCounts: [Int] = []
  @usableFromInline package let count: Int

  package init(of triangles: [Triangle], vertexCount: Int) {
    (ofVertex, count) = DisjointSets(count: vertexCount, joining: triangles).numbered()
    triangleCounts = sums(over: triangles) { _ in 1 }
  }

  @inlinable package func piece(of triangle: Triangle) -> Int { Int(ofVertex[Int(triangle.x)]) }

  /// For each piece of `mesh`.
  package func areasSquareMeters(in mesh: Mesh) -> [Double] {
    sums(over: mesh.triangles) { Double(mesh.areaNormal(of: $0).length) / 2 }
  }

  /// For each closed piece of `mesh`; negative for one that faces inwards, such as a bubble.
  package func signedVolumes(in mesh: Mesh) -> [Double] {
    let center = mesh.bounds.center
    return sums(over: mesh.triangles) {
      Double(mesh.areaNormal(of: $0).dot(mesh.positions[Int($0.x)] - center)) / 6
    }
  }

  @inlinable @inline(__always) package func sums<Value: AdditiveArithmetic>(
    over triangles: [Triangle], of value: (Triangle) -> Value
  ) -> [Value] {
    sums(over: triangles, from: .zero, adding: +, of: value)
  }

  /// Faces come in long runs of one piece, which are summed in parallel.
  @inlinable @inline(__always) package func sums<Value>(
    over triangles: [Triangle], from zero: Value, adding add: (Value, Value) -> Value,
    of value: (Triangle) -> Value
  ) -> [Value] {
    let runs = Parallel.mapRanges(triangles.count, size: Self.facesPerTask) { faces in
      var runs: [(piece: Int, sum: Value)] = []
      var run = (piece: 0, sum: zero)
      for face in triangles[faces] {
        if piece(of: face) != run.piece {
          runs.append(run)
          run = (piece(of: face), zero)
        }
        run.sum = add(run.sum, value(face))
      }
      return runs + [run]
    }
    var sums = [Value](repeating: zero, count: count)
    for run in runs.joined() { sums[run.piece] = add(sums[run.piece], run.sum) }
    return sums
  }
}

extension Mesh {
  /// The mesh must be valid, and should be welded.
  package func pieces() -> MeshPieces { MeshPieces(of: triangles, vertexCount: positions.count) }

  /// Removes those of the mesh's `pieces` whose number passes, and vertices that no face uses.
  package mutating func remove(_ pieces: MeshPieces, where isRemoved: (_ piece: Int) -> Bool) {
    let isKept = (0..<pieces.count).map { pieces.triangleCounts[$0] > 0 && !isRemoved($0) }
    texture = texture?.selectingTriangles(
      triangles.indices.filter { isKept[pieces.piece(of: triangles[$0])] })
    keepVertices { isKept[Int(pieces.ofVertex[$0])] }
  }
}
