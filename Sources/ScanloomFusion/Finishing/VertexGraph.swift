import ScanloomCore

/// Each vertex's neighbours in a consistently wound mesh.
package struct VertexGraph {
  private let starts: [Int32]
  /// For each corner of each face, the next corner's vertex.
  private let targets: [UInt32]
  /// The vertices on an open border.
  let borderVertices: [Int]

  package init(_ mesh: Mesh) {
    let owners = VertexOwners(of: mesh)
    var (starts, borders) = ([Int32](inParallel: 0, count: mesh.positions.count + 1), [Int]())
    // Around a vertex that is not on a border, every neighbour comes once before it and once after.
    var imbalance = [UInt32](inParallel: 0, count: mesh.positions.count)
    targets = Array(count: 3 * mesh.triangles.count) { targets in
      starts.withUnsafeMutableBufferPointer { startBuffer in
        imbalance.withUnsafeMutableBufferPointer { imbalanceBuffer in
          let (starts, imbalance) = (startBuffer, imbalanceBuffer)
          @inline(__always) func forEachCorner(
            _ body: (_ own: Int, _ next: UInt32, _ last: UInt32) -> Void
          ) {
            owners.forEachOwner { owned in
              owners.forEachFace(near: owned) { face in
                if owned.contains(Int(face.x)) { body(Int(face.x), face.y, face.z) }
                if owned.contains(Int(face.y)) { body(Int(face.y), face.z, face.x) }
                if owned.contains(Int(face.z)) { body(Int(face.z), face.x, face.y) }
              }
            }
          }
          forEachCorner { own, next, last in
            starts[own] &+= 1
            imbalance[own] &+= next &- last
          }
          for vertex in 1..<starts.count { starts[vertex] &+= starts[vertex - 1] }
          forEachCorner { own, next, _ in
            starts[own] &-= 1
            targets[Int(starts[own])] = next
          }
          borders = Parallel.filter(imbalance.count) { imbalance[$0] != 0 }
        }
      }
    }
    (self.starts, borderVertices) = (starts, borders)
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
    Parallel.filter(vertexCount) { vertex in
      var isRim = false
      if isInside(vertex) { forEachNeighbor(of: vertex) { isRim = isRim || !isInside($0) } }
      return isRim
    }
  }

  /// Moves the values of `vertices` towards their neighbours' mean, `rounds` times.
  func diffuse(_ values: inout [Vector3], at vertices: [Int], rounds: Int) {
    diffuse(&values, at: vertices, rounds: rounds, adding: { $0 + $1 }, scaling: { $0 * $1 })
  }

  func diffuse(_ values: inout [Float], at vertices: [Int], rounds: Int) {
    diffuse(&values, at: vertices, rounds: rounds, adding: { $0 + $1 }, scaling: { $0 * $1 })
  }

  @inline(__always) private func diffuse<Value>(
    _ values: inout [Value], at vertices: [Int], rounds: Int, adding add: (Value, Value) -> Value,
    scaling scale: (Value, Float) -> Value
  ) {
    var isChosen = [Bool](repeating: false, count: vertexCount)
    for vertex in vertices { isChosen[vertex] = true }
    // In the order of memory, and in place, which is the same on any number of threads.
    let ordered = Parallel.filter(vertexCount) { [isChosen] in isChosen[$0] }
    values.withUnsafeMutableBufferPointer { values in
      for _ in 0..<rounds {
        for vertex in ordered {
          var sum = values[vertex]
          forEachNeighbor(of: vertex) { sum = add(sum, values[$0]) }
          values[vertex] = scale(sum, 1 / Float(1 + starts[vertex + 1] - starts[vertex]))
        }
      }
    }
  }
}
