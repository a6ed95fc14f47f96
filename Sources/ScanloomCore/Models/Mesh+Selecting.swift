extension Mesh {
  /// Keeps the triangles whose index passes, with their texture, and only the vertices that they
  /// use. The mesh must pass `validate()`.
  public mutating func keepTriangles(where isKept: (Int) -> Bool) {
    var isUsed = [Bool](repeating: false, count: positions.count)
    var (keptCount, texturedFaces) = (0, [Int]())
    let hasTexture = texture != nil
    for face in triangles.indices where isKept(face) {
      let triangle = triangles[face]
      for corner in 0..<3 { isUsed[Int(triangle[corner])] = true }
      triangles[keptCount] = triangle
      keptCount += 1
      if hasTexture { texturedFaces.append(face) }
    }
    triangles.removeLast(triangles.count - keptCount)
    texture = texture?.selectingTriangles(texturedFaces)
    keepVertices { isUsed[$0] }
  }

  /// Keeps the vertices that pass, and their faces. A face's corners must all pass or all fail.
  @inline(__always) mutating func keepVertices(where isKept: (Int) -> Bool) {
    var keptCount = 0
    let newIndex = [UInt32](count: positions.count) { newIndex in
      for old in newIndex.indices {
        newIndex[old] = isKept(old) ? UInt32(truncatingIfNeeded: keptCount) : .max
        if newIndex[old] != .max { keptCount += 1 }
      }
    }
    guard keptCount < positions.count else { return }
    func compact<Value>(_ values: inout [Value]) {
      guard !values.isEmpty else { return }
      for (old, new) in newIndex.enumerated() where new != .max { values[Int(new)] = values[old] }
      values.removeLast(values.count - keptCount)
    }
    compact(&positions)
    compact(&normals)
    compact(&colors)
    compact(&densities)
    renumberTriangles(newIndex)
  }

  /// Drops the faces whose vertices have `UInt32.max` for their new index.
  private mutating func renumberTriangles(_ newIndex: [UInt32]) {
    let keptCount = triangles.withUnsafeMutableBufferPointer { buffer in
      let faces = buffer
      let kept = Parallel.mapRanges(faces.count, size: 1 << 16) { range in
        var end = range.lowerBound
        for old in faces[range] where newIndex[Int(old.x)] != .max {
          faces[end] = Triangle(newIndex[Int(old.x)], newIndex[Int(old.y)], newIndex[Int(old.z)])
          end += 1
        }
        return range.lowerBound..<end
      }
      guard let base = faces.baseAddress else { return 0 }
      return kept.reduce(0) { count, range in
        (base + count).update(from: base + range.lowerBound, count: range.count)
        return count + range.count
      }
    }
    triangles.removeLast(triangles.count - keptCount)
  }
}
