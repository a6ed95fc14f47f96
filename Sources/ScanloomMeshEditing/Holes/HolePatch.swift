import ScanloomCore

/// The triangles that close one hole (after Liepa, "Filling holes in meshes", 2003): the lightest
/// triangulation of the rim, split to the rim's edge length and relaxed like a soap film.
struct HolePatch {
  typealias Face = SIMD3<Int>

  /// The rim's vertices, then new ones; from the first of them, in mean lengths of a rim edge.
  private(set) var positions: [Vector3]
  private(set) var attributes: [VertexAttributes]
  private(set) var faces: [Face] = []
  private let rim: [UInt32]
  private let taken: KeyIndex
  private let origin: Vector3
  private let unitMeters: Float

  /// Nil where every triangulation would repeat one of the edges `taken`.
  init?(closing hole: Hole, in mesh: Mesh, avoiding taken: KeyIndex) {
    let points = hole.vertices.map { mesh.positions[Int($0)] }
    let perimeter = zip(points, points.dropFirst() + [points[0]]).reduce(0.0) {
      $0 + ($1.0.widened - $1.1.widened).length
    }
    let unit = Float(perimeter / Double(points.count))
    (rim, origin, unitMeters, self.taken) = (hole.vertices, points[0], unit, taken)
    positions = points.map { ($0 - points[0]) / unit }
    attributes = rim.map { mesh.attributes(of: Int($0)) }
    guard points.count >= 3, triangulateRim() else { return nil }
    flipToDelaunay()
    for _ in 0..<16 {
      guard splitLargeFaces() else { break }
      flipToDelaunay()
      relax()
      flipToDelaunay()
    }
  }

  func meters(of vertex: Int) -> Vector3 { origin + positions[vertex] * unitMeters }

  /// The keys of the patch's inner edges that join two vertices of the rim.
  var chords: [UInt64] {
    faces.flatMap { [($0.x, $0.y), ($0.y, $0.z), ($0.z, $0.x)] }
      .filter { from, to in from + 1 < to && to < rim.count }
      .map { edgeKey(rim[$0], rim[$1]) }
  }

  func rimVertex(nearest face: Face) -> Int {
    let center = centroid(of: face)
    func gap(_ vertex: Int) -> Float { (positions[vertex] - center).lengthSquared }
    return rim.indices.min { gap($0) < gap($1) } ?? 0
  }

  private func centroid(of face: Face) -> Vector3 {
    (positions[face.x] + positions[face.y] + positions[face.z]) / 3
  }

  private func normal(_ a: Int, _ b: Int, _ c: Int) -> Vector3 {
    (positions[b] - positions[a]).cross(positions[c] - positions[a])
  }

  private func isTaken(_ first: Int, _ second: Int) -> Bool {
    first < rim.count && second < rim.count && taken[edgeKey(rim[first], rim[second])] != nil
  }

  /// Dynamic programming over the rim's spans. Area counts most, because an overlap adds to it.
  private mutating func triangulateRim() -> Bool {
    let count = rim.count
    let span = (2..<count).reduce(Vector3.zero) { $0 + normal(0, $1 - 1, $1) }.normalized
    var weights = [Float](repeating: .infinity, count: count * count)
    var apexes = [Int](repeating: 0, count: count * count)
    for first in 0..<count - 1 { weights[first * count + first + 1] = 0 }
    for length in 2..<count {
      for first in 0..<count - length where length == count - 1 || !isTaken(first, first + length) {
        let last = first + length
        let base = (positions[last] - positions[first]).lengthSquared
        for apex in first + 1..<last {
          let normal = normal(first, apex, last)
          let size = normal.length
          let penalty: Float = size < 0.01 * base || normal.dot(span) < 0 ? 1 + size : 0
          let parts = weights[first * count + apex] + weights[apex * count + last]
          let weight = parts + size + 0.01 * base + penalty
          if weight < weights[first * count + last] {
            (weights[first * count + last], apexes[first * count + last]) = (weight, apex)
          }
        }
      }
    }
    guard weights[count - 1].isFinite else { return false }
    var pending = [(0, count - 1)]
    while let (first, last) = pending.popLast() {
      guard last - first > 1 else { continue }
      let apex = apexes[first * count + last]
      faces.append(Face(first, apex, last))
      pending += [(first, apex), (apex, last)]
    }
    return true
  }

  /// Puts a vertex in the middle of each face that has room for one; returns whether any had.
  private mutating func splitLargeFaces() -> Bool {
    let before = faces.count
    for (index, face) in faces.enumerated() where normal(face.x, face.y, face.z).length > 2 {
      let middle = positions.count
      positions.append(centroid(of: face))
      attributes.append(
        attributes[face.x].mixed(with: attributes[face.y], share: 0.5)
          .mixed(with: attributes[face.z], share: 1 / 3))
      faces[index] = Face(face.x, face.y, middle)
      faces += [Face(face.y, face.z, middle), Face(face.z, face.x, middle)]
    }
    return faces.count > before
  }

  private mutating func flipToDelaunay() {
    for _ in 0..<64 where !flipOnce() { return }
  }

  /// One sweep in which each face may take part in one flip; returns whether any did.
  private mutating func flipOnce() -> Bool {
    var edges = KeyIndex(capacity: 2 * faces.count)
    var owners: [(face: Int, apex: Int)] = []
    var pairs: [(face: Int, corner: Int, other: (face: Int, apex: Int))] = []
    for (index, face) in faces.enumerated() {
      for corner in 0..<3 {
        let edge = edges.insert(edgeKey(UInt32(face[corner]), UInt32(face[(corner + 1) % 3])))
        if edge < owners.count {
          pairs.append((index, corner, owners[edge]))
        } else {
          owners.append((index, face[(corner + 2) % 3]))
        }
      }
    }
    var isFlipped = [Bool](repeating: false, count: faces.count)
    for (index, corner, other) in pairs where !isFlipped[index] && !isFlipped[other.face] {
      let face = faces[index]
      let (a, b, c, d) = (face[corner], face[(corner + 1) % 3], face[(corner + 2) % 3], other.apex)
      let key = edgeKey(UInt32(c), UInt32(d))
      guard edges[key] == nil, !isTaken(c, d), shouldFlip(a, b, between: c, d) else { continue }
      edges.insert(key)
      (faces[index], faces[other.face]) = (Face(c, a, d), Face(d, b, c))
      (isFlipped[index], isFlipped[other.face]) = (true, true)
    }
    return isFlipped.contains(true)
  }

  /// Whether the angles that face edge ab add up to over 180°, and edge cd would make no fold.
  private func shouldFlip(_ a: Int, _ b: Int, between c: Int, _ d: Int) -> Bool {
    func cosine(at apex: Int) -> Float {
      (positions[a] - positions[apex]).normalized.dot((positions[b] - positions[apex]).normalized)
    }
    return cosine(at: c) + cosine(at: d) < -1e-3 && normal(c, a, d).dot(normal(d, b, c)) > 0
  }

  /// Moves each new vertex, and its attributes, to the mean of its neighbours a few times.
  private mutating func relax() {
    var neighbors = [[Int]](repeating: [], count: positions.count)
    for face in faces {
      for corner in 0..<3 { neighbors[face[corner]].append(face[(corner + 1) % 3]) }
    }
    for _ in 0..<8 {
      for vertex in rim.count..<positions.count {
        var (position, mean) = (Vector3.zero, VertexAttributes())
        for (seen, neighbor) in neighbors[vertex].enumerated() {
          position += positions[neighbor]
          mean = mean.mixed(with: attributes[neighbor], share: 1 / Float(seen + 1))
        }
        positions[vertex] = position / Float(neighbors[vertex].count)
        attributes[vertex] = mean
      }
    }
  }
}
