import ScanloomCore

extension Mesh {
  /// The part inside a box or on its border. Faces that cross the border are cut there, with their
  /// colours and their texture. The corners include `origin`.
  public func cropped(from low: SIMD3<Double>, to high: SIMD3<Double>) throws -> Mesh {
    try validate()
    let box = Bounds(
      min: (low.lesser(high) - origin).narrowed, max: (low.greater(high) - origin).narrowed)
    var mesh = self
    for axis in 0..<3 {
      mesh.clip(toSide: 1, of: box.min[axis], along: axis)
      mesh.clip(toSide: -1, of: box.max[axis], along: axis)
    }
    mesh.keepTriangles { _ in true }
    return mesh
  }

  /// Keeps what lies above (`side` 1) or below (−1) a `level` of one coordinate.
  mutating func clip(toSide side: Float, of level: Float, along axis: Int, minShare: Float = 0) {
    let oldCount = positions.count
    clip(toPositive: positions.map { side * ($0[axis] - level) }, minShare: minShare)
    for vertex in oldCount..<positions.count { positions[vertex][axis] = level }
  }

  /// Keeps the surface on which `values`, one for each vertex, are zero or more, and cuts the faces
  /// that they change sign in. Vertices keep their numbers, and those on the cut come after them.
  ///
  /// - Parameter minShare: An edge is cut no nearer than this to either end, so that every face
  ///   keeps some area.
  package mutating func clip(toPositive values: [Float], minShare: Float = 0) {
    let source = self
    var (cuts, added) = (KeyIndex(), Mesh())
    texture = texture.map { MeshTexture(pages: $0.pages, cornerUVs: [], trianglePages: []) }
    // Most faces are kept or dropped whole, and without a texture those need no more thought.
    let isPlain = texture == nil
    let sorted = Parallel.mapRanges(source.triangles.count, size: 1 << 15) { faces in
      var (whole, others) = ([Triangle](), [(index: Int, wholeBefore: Int)]())
      whole.reserveCapacity(isPlain ? faces.count : 0)
      for index in faces {
        let face = source.triangles[index]
        let (a, b, c) = (values[Int(face.x)], values[Int(face.y)], values[Int(face.z)])
        if isPlain, a >= 0, b >= 0, c >= 0, face.x != face.y, face.y != face.z, face.z != face.x {
          whole.append(face)
        } else if max(a, b, c) >= 0, !(a + b + c).isNaN {
          others.append((index, whole.count))
        }
      }
      return (whole: whole, others: others)
    }
    func clip(face index: Int) {
      let face = source.triangles[index]
      let levels = Vector3(values[Int(face.x)], values[Int(face.y)], values[Int(face.z)])
      func corner(_ place: Int) -> Corner {
        (face[place % 3], source.texture?.cornerUVs[3 * index + place % 3] ?? .zero)
      }
      func add(_ a: Corner, _ b: Corner, _ c: Corner) {
        guard a.vertex != b.vertex, b.vertex != c.vertex, c.vertex != a.vertex else { return }
        added.triangles.append(Triangle(a.vertex, b.vertex, c.vertex))
        guard let page = source.texture?.trianglePages[index] else { return }
        texture?.cornerUVs += [a.uv, b.uv, c.uv]
        texture?.trianglePages.append(page)
      }
      func cut(_ inner: Corner, _ outer: Corner) -> Corner {
        let (from, to) = (Int(inner.vertex), Int(outer.vertex))
        let share = (values[from] / (values[from] - values[to]))
          .clamped(to: minShare...1 - minShare)
        guard share > 0 else { return inner }
        let number = values.count + cuts.insert(UInt64(from) << 32 | UInt64(to))
        if number == values.count + added.positions.count {
          var blend = source.attributes(of: from).mixed(
            with: source.attributes(of: to), share: share)
          // A density tells of the surface that is kept.
          blend.normalAndDensity.w = source.attributes(of: from).normalAndDensity.w
          let (start, end) = (source.positions[from], source.positions[to])
          added.appendVertex(at: start + (end - start) * share, blend, like: source)
        }
        return (UInt32(number), inner.uv + (outer.uv - inner.uv) * share)
      }
      guard min(levels.x, levels.y, levels.z) < 0 else {
        add(corner(0), corner(1), corner(2))
        return
      }
      let last = (0..<3).first { levels[$0] >= 0 && levels[($0 + 1) % 3] < 0 } ?? 0
      let (a, b, c) = (corner(last), corner(last + 1), corner(last + 2))
      if levels[(last + 2) % 3] >= 0 {
        add(a, cut(a, b), c)
        add(c, cut(a, b), cut(c, b))
      } else {
        add(a, cut(a, b), cut(a, c))
      }
    }
    let cutFaces = sorted.map { part in
      part.others.map { index, _ -> Range<Int> in
        let start = added.triangles.count
        clip(face: index)
        return start..<added.triangles.count
      }
    }
    let parts = Parallel.map(sorted.count) { [added] part -> [Triangle] in
      let whole = sorted[part].whole
      var (faces, copied) = ([Triangle](), 0)
      guard !cutFaces[part].isEmpty else { return whole }
      faces.reserveCapacity(whole.count + 2 * cutFaces[part].count)
      for (other, range) in zip(sorted[part].others, cutFaces[part]) {
        faces += whole[copied..<other.wholeBefore]
        faces += added.triangles[range]
        copied = other.wholeBefore
      }
      faces += whole[copied...]
      return faces
    }
    triangles = Array(joining: parts)
    positions = Array(joining: [positions, added.positions])
    normals = Array(joining: [normals, added.normals])
    colors = Array(joining: [colors, added.colors])
    densities = Array(joining: [densities, added.densities])
  }

  private typealias Corner = (vertex: UInt32, uv: SIMD2<Float>)

  /// The half-edges, numbered `3 * face + corner`, along the cut that `clip` made when the mesh had
  /// `uncutCount` vertices and was given a `minShare`.
  package func cutHalfEdges(uncutCount: Int) -> [Int] {
    (0..<3 * triangles.count).filter {
      min(triangles[$0 / 3][$0 % 3], triangles[$0 / 3][($0 + 1) % 3]) >= uncutCount
    }
  }

  /// The mesh with its faces and normals turned to the other side.
  public func flipped() throws -> Mesh {
    try validate()
    var mesh = self
    mesh.triangles = triangles.map { Triangle($0.x, $0.z, $0.y) }
    mesh.normals = normals.map { -$0 }
    for face in triangles.indices { mesh.texture?.cornerUVs.swapAt(3 * face + 1, 3 * face + 2) }
    return mesh
  }
}
