import ScanloomCore

extension Mesh {
  /// The mesh with one vertex for each position, so that faces that touch also share edges.
  ///
  /// Merged vertices get the mean of their colours, normals and densities; the texture is kept.
  /// Dropped are faces with a repeated or non-finite corner, later copies of a face in either
  /// winding, and vertices that no face uses. A face whose three corners lie on a line stays,
  /// because its neighbours would come apart without it.
  public func welded() throws -> Mesh {
    try validate()
    var mesh = self
    let firsts = firstVertexAtEachPosition()
    if firsts.indices.contains(where: { Int(firsts[$0]) != $0 }) {
      mesh.triangles = Parallel.map(triangles.count, size: 65536) { face in
        let old = triangles[face]
        return Triangle(firsts[Int(old.x)], firsts[Int(old.y)], firsts[Int(old.z)])
      }
      mesh.averageAttributes(into: firsts)
    }
    let isSound = mesh.soundFaces()
    mesh.keepTriangles { isSound[$0] }
    return mesh
  }

  private func firstVertexAtEachPosition() -> [UInt32] {
    let bits = Int.bitWidth - (2 * positions.count + 1).leadingZeroBitCount
    var table = [UInt32](repeating: .max, count: 1 << bits)
    var firsts = [UInt32](repeating: 0, count: positions.count)
    for (vertex, position) in positions.enumerated() {
      firsts[vertex] = UInt32(vertex)
      guard position.isFinite else { continue }
      var slot = Int(truncatingIfNeeded: Self.hash(position) &>> UInt64(64 - bits))
      while table[slot] != .max && positions[Int(table[slot])] != position {
        slot = (slot + 1) & (table.count - 1)
      }
      if table[slot] == .max { table[slot] = UInt32(vertex) } else { firsts[vertex] = table[slot] }
    }
    return firsts
  }

  @inline(__always)
  private static func hash(_ position: Vector3) -> UInt64 {
    func mix(_ hash: UInt64, _ value: Float) -> UInt64 {
      // Adding zero turns −0 into 0.
      (hash ^ hash >> 32 ^ UInt64((value + 0).bitPattern)) &* 0x9E37_79B9_7F4A_7C15
    }
    return mix(mix(mix(0, position.x), position.y), position.z)
  }

  private mutating func averageAttributes(into firsts: [UInt32]) {
    guard !(colors.isEmpty && normals.isEmpty && densities.isEmpty) else { return }
    var counts = [Float](repeating: 1, count: firsts.count)
    for (vertex, first) in firsts.enumerated() where Int(first) != vertex {
      let first = Int(first)
      counts[first] += 1
      let mean = attributes(of: first).mixed(with: attributes(of: vertex), share: 1 / counts[first])
      setAttributes(mean, of: first)
    }
    for vertex in normals.indices where counts[vertex] > 1 {
      normals[vertex] = normals[vertex].unitOrUp
    }
  }

  private func soundFaces() -> [Bool] {
    var isSound = [Bool](repeating: false, count: triangles.count)
    let lowest = triangles.map { Swift.min($0.x, $0.y, $0.z) }
    let byLowest = Buckets(keys: lowest, keyCount: positions.count)
    func otherCorners(_ face: Int) -> UInt64 {
      let corners = triangles[face]
      let highest = Swift.max(corners.x, corners.y, corners.z)
      return UInt64(highest) << 32 | UInt64(corners.x ^ corners.y ^ corners.z ^ highest)
    }
    isSound.withUnsafeMutableBufferPointer { buffer in
      let isSound = buffer
      Parallel.forEachRange(positions.count, size: 8192) { vertices in
        byLowest.forEachRun(inKeys: vertices, subkey: otherCorners) { copies in
          let face = copies[copies.startIndex].number
          let indices = triangles[face]
          let (a, b, c) = corners(of: indices)
          let isDistinct =
            indices.x != indices.y && indices.y != indices.z && indices.z != indices.x
          isSound[face] = isDistinct && a.isFinite && b.isFinite && c.isFinite
        }
      }
    }
    return isSound
  }
}
