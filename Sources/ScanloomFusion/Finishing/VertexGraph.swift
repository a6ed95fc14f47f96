import ScanloomCore

/// Each vertex's neighbours in a consistently wound mesh.
package struct VertexGraph {
  private let starts: [Int32]
  /// For each corner of each face, the next corner's vertex.
  private let targets: [UInt32]
  /// The vertices on an open border.
  let borderVertices: [Int]

  package init(_ mesh: Mesh) {
    var starts = [Int32](repeating: 0, count: mesh.positions.count + 1)
    // Around a vertex that is not on a border, every neighbour comes once before it and once after.
    var imbalance = [UInt32](repeating: 0, count: mesh.positions.count)
    for face in mesh.triangles {
      for corner in 0..<3 {
        starts[Int(face[corner])] &+= 1
        imbalance[Int(face[corner])] &+= face[(corner + 1) % 3] &- face[(corner + 2) % 3]
      }
    }
    for vertex in 1..<starts.count { starts[vertex] &+= starts[vertex - 1] }
    targets = Array(count: 3 * mesh.triangles.count) { targets in
      for face in mesh.triangles {
        for corner in 0..<3 {
          starts[Int(face[corner])] &-= 1
          targets[Int(starts[Int(face[corner])])] = face[(corner + 1) % 3]
        }
      }
    }
    self.starts = starts
    borderVertices = imbalance.indices.filter { imbalance[$0] != 0 }
  }

  var vertexCount: Int { starts.count - 1 }

  @inline(__always) package func forEachNeighbor(of vertex: Int, _ body: (Int) -> Void) {
    for place in Int(starts[vertex])..<Int(starts[vertex + 1]) { body(Int(targets[place])) }
  }

  /// The vertices within `hops` edges of `sources`, nearest first, along those that pass `isOpen`.
  /// Each comes with the one that it was reached from.
  @inline(__always) func spread(
    from sources: [Int], hops: Int = .max, through isOpen: (Int) -> Bool
  ) -> [(vertex: Int, from: Int)] {
    var isReached = [Bool](repeating: false, count: vertexCount)
    for source in sources { isReached[source] = true }
    var (reached, ring, hop) = ([(vertex: Int, from: Int)](), sources, 0)
    while !ring.isEmpty, hop < hops {
      let start = reached.count
      for vertex in ring {
        forEachNeighbor(of: vertex) {
          guard !isReached[$0], isOpen($0) else { return }
          isReached[$0] = true
          reached.append(($0, vertex))
        }
      }
      (ring, hop) = (reached[start...].map(\.vertex), hop + 1)
    }
    return reached
  }

  /// The vertices that pass, and have a neighbour that does not.
  @inline(__always) func rim(of isInside: (Int) -> Bool) -> [Int] {
    Parallel.mapRanges(vertexCount, size: 1 << 15) { range in
      range.filter { vertex in
        var isRim = false
        if isInside(vertex) { forEachNeighbor(of: vertex) { isRim = isRim || !isInside($0) } }
        return isRim
      }
    }.flatMap { $0 }
  }

  /// Moves the values of `vertices` towards their neighbours' mean, `rounds` times.
  func diffuse(_ values: inout [Vector3], at vertices: [Int], rounds: Int) {
    var isChosen = [Bool](repeating: false, count: vertexCount)
    for vertex in vertices { isChosen[vertex] = true }
    // In the order of memory, and in place, which is the same on any number of threads.
    let ordered = isChosen.indices.filter { isChosen[$0] }
    values.withUnsafeMutableBufferPointer { values in
      for _ in 0..<rounds {
        for vertex in ordered {
          var sum = values[vertex]
          for place in Int(starts[vertex])..<Int(starts[vertex + 1]) {
            sum += values[Int(targets[place])]
          }
          values[vertex] = sum / Float(1 + starts[vertex + 1] - starts[vertex])
        }
      }
    }
  }
}
