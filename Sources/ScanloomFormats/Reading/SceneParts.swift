import ScanloomCore

/// Bounds a scene's vertices and faces, as a small file can use one mesh very many times.
struct SceneBudget {
  private var elementsLeft = min(SystemMemory.totalBytes / 96, Int(Int32.max))

  mutating func spend(_ count: Int) throws {
    guard count <= elementsLeft else {
      throw ScanloomError(.outOfMemory, "the scene needs more memory than this machine has")
    }
    elementsLeft -= count
  }
}

extension ModelDraft {
  /// For a scene of many meshes: fills in the values that only some of them had.
  mutating func finishParts() {
    let count = mesh.positions.count
    if !mesh.normals.isEmpty { mesh.normals.adopt([], at: count, padding: .zero) }
    if !vertexUVs.isEmpty { vertexUVs.adopt([], at: count, padding: FaceList.noUV) }
    let isPlainCloud = faces.triangles.isEmpty && plainParts.contains { !$0.color.isGray }
    guard !mesh.colors.isEmpty || isPlainCloud else { return }
    mesh.colors.adopt([], at: count, padding: .neutral)
    for (vertices, color) in plainParts {
      for index in vertices { mesh.colors[index] = color }
    }
    colorsMultiplyTexture = true
  }
}

extension Array {
  /// Appends `values` at `first` or later, after padding for meshes that lacked them.
  mutating func adopt(_ values: [Element], at first: Int, padding: Element) {
    self += repeatElement(padding, count: Swift.max(0, first - count))
    if isEmpty { self = values } else { self += values }
  }
}

extension Mesh {
  /// Joins the vertices that were split so that each has one texture coordinate and one part.
  mutating func joinSeams() {
    var (pairs, distinct) = (KeyIndex(), KeyIndex())
    var originals: [Int] = []
    let joined = positions.indices.map { index in
      // The bits of all its values, paired off one by one.
      var key = UInt64(positions[index].x.bitPattern)
      func add(_ bits: UInt32) { key = UInt64(pairs.insert(key << 32 | UInt64(bits))) }
      for axis in 1..<3 { add(positions[index][axis].bitPattern) }
      if !normals.isEmpty { add((normals[index] * Vector3(1, 3, 9)).sum().bitPattern) }
      if texture == nil, !colors.isEmpty { add(unsafeBitCast(colors[index], to: UInt32.self)) }
      let number = distinct.insert(key)
      if number == originals.count { originals.append(index) }
      return UInt32(number)
    }
    let kept = vertices.selecting(originals)
    (positions, normals, colors) = (kept.positions, kept.normals, kept.colors)
    triangles = triangles.map { Triangle(joined[Int($0.x)], joined[Int($0.y)], joined[Int($0.z)]) }
  }

  /// Removes the vertices that no face uses, if any lies outside the box of those that one does.
  /// Returns a warning if they reached well beyond it, which the few in ARKit's own meshes do not.
  mutating func removeLooseVertices() -> String? {
    guard !triangles.isEmpty else { return nil }
    var isUsed = [Bool](repeating: false, count: positions.count)
    for triangle in triangles {
      for corner in 0..<3 { isUsed[Int(triangle[corner])] = true }
    }
    let count = isUsed.count { !$0 }
    guard count > 0 else { return nil }
    let (all, surface) = (bounds, Bounds(of: zip(positions, isUsed).filter(\.1).map(\.0)))
    guard all.min != surface.min || all.max != surface.max else { return nil }
    keepTriangles { _ in true }
    guard (all.size - surface.size).length > surface.size.length / 10 else { return nil }
    return "left out \(count.counting("vertex", plural: "vertices")) that no face uses"
  }
}
