import ScanloomCore

extension Mesh {
  /// The same shape without most of the vertices that lie inside flat parts.
  ///
  /// A collapse within a plane needs no error measure, and is sound whenever no face turns over. So
  /// this is many times quicker than simplifying, for which it leaves far less to do. The mesh must
  /// be a welded manifold. Only positions and triangles are kept.
  package func withoutCoplanarVertices() -> Mesh {
    var faces = triangles
    let isFlat = flatVertices()
    // Each task owns a range of faces, and removes only vertices that no other task's faces use.
    for size in [1 << 15, 3 << 15] {
      var owners = [Int32](repeating: -1, count: positions.count)
      for (index, face) in faces.enumerated() {
        let task = Int32(index / size)
        for corner in 0..<3 {
          let owner = owners[Int(face[corner])]
          owners[Int(face[corner])] = owner == -1 || owner == task ? task : -2
        }
      }
      faces = Parallel.mapRanges(faces.count, size: size) { [faces, owners] range in
        var patch = FlatPatch(Array(faces[range]), positions: positions) {
          isFlat[$0] && owners[$0] >= 0
        }
        return patch.thinned()
      }.flatMap { $0 }
    }
    var mesh = Mesh(positions: positions, triangles: faces, origin: origin)
    mesh.keepTriangles { _ in true }
    return mesh
  }

  /// Those whose neighbours all lie in one plane with them.
  private func flatVertices() -> [Bool] {
    // Rounding moves a point of a room by about a micrometre.
    let toleranceMeters: Float = 2e-5
    var smooth = Mesh(positions: positions, triangles: triangles, normals: normals)
    if normals.isEmpty { smooth.computeNormals() }
    var isFlat = [Bool](repeating: true, count: positions.count)
    for face in triangles {
      for corner in 0..<3 {
        let (own, next) = (Int(face[corner]), Int(face[(corner + 1) % 3]))
        if abs(smooth.normals[own].dot(positions[next] - positions[own])) > toleranceMeters {
          isFlat[own] = false
        }
      }
    }
    return isFlat
  }
}

/// Some faces with their own numbering of vertices, and a list of the corners at each.
private struct FlatPatch {
  /// Vertices with many neighbours would make slivers, and every later collapse slow.
  private static let maxValence = 18
  private static let passes = 8
  /// The least ratio of twice a new face's area to its sides' squares.
  private static let leastFatness: Float = 0.02

  private var faces: [SIMD3<Int32>]
  private var isDead: [Bool]
  private let numbers: [UInt32]
  private let points: [Vector3]
  private var isRemovable: [Bool]
  private var firstCorner: [Int32]
  private var nextCorner: [Int32]

  init(_ triangles: [Triangle], positions: [Vector3], canRemove: (Int) -> Bool) {
    var index = KeyIndex(capacity: triangles.count * 2 / 3)
    faces = triangles.map {
      SIMD3(
        Int32(index.insert(UInt64($0.x))), Int32(index.insert(UInt64($0.y))),
        Int32(index.insert(UInt64($0.z))))
    }
    numbers = index.keys.map { UInt32($0) }
    points = numbers.map { positions[Int($0)] }
    isRemovable = numbers.map { canRemove(Int($0)) }
    isDead = Array(repeating: false, count: faces.count)
    firstCorner = Array(repeating: -1, count: numbers.count)
    nextCorner = Array(repeating: -1, count: 3 * faces.count)
    for corner in nextCorner.indices {
      let vertex = Int(faces[corner / 3][corner % 3])
      (nextCorner[corner], firstCorner[vertex]) = (firstCorner[vertex], Int32(corner))
    }
  }

  mutating func thinned() -> [Triangle] {
    var ring: [(corner: Int, from: Int32, to: Int32)] = []
    for _ in 0..<Self.passes {
      // A vertex takes in one other a pass, so that faces grow evenly.
      var isBusy = [Bool](repeating: false, count: points.count)
      for vertex in points.indices where isRemovable[vertex] && !isBusy[vertex] {
        gather(vertex, into: &ring)
        guard ring.count <= Self.maxValence,
          let target = target(for: vertex, ring: ring, isBusy: isBusy)
        else { continue }
        for (corner, from, to) in ring {
          guard from != target, to != target else {
            isDead[corner / 3] = true
            continue
          }
          faces[corner / 3][corner % 3] = target
          (nextCorner[corner], firstCorner[Int(target)]) = (firstCorner[Int(target)], Int32(corner))
        }
        (isRemovable[vertex], isBusy[Int(target)]) = (false, true)
      }
    }
    return faces.indices.filter { !isDead[$0] }.map {
      Triangle(numbers[Int(faces[$0].x)], numbers[Int(faces[$0].y)], numbers[Int(faces[$0].z)])
    }
  }

  /// The living corners at a vertex, each with the edge opposite it.
  @inline(__always) private func gather(
    _ vertex: Int, into ring: inout [(corner: Int, from: Int32, to: Int32)]
  ) {
    ring.removeAll(keepingCapacity: true)
    var corner = Int(firstCorner[vertex])
    while corner >= 0 {
      let face = faces[corner / 3]
      if !isDead[corner / 3] {
        ring.append((corner, face[(corner + 1) % 3], face[(corner + 2) % 3]))
      }
      corner = Int(nextCorner[corner])
    }
  }

  /// The nearest free neighbour, if the vertex is not on a border and can move there without
  /// turning a face over or making a sliver.
  @inline(__always) private func target(
    for vertex: Int, ring: [(corner: Int, from: Int32, to: Int32)], isBusy: [Bool]
  ) -> Int32? {
    let center = points[vertex]
    var (nearest, least, balance, normal) = (Int32(-1), Float.infinity, Int32(0), Vector3.zero)
    for (_, from, to) in ring {
      let spoke = points[Int(from)] - center
      balance &+= from &- to
      normal += spoke.cross(points[Int(to)] - center)
      if !isBusy[Int(from)], spoke.lengthSquared < least {
        (nearest, least) = (from, spoke.lengthSquared)
      }
    }
    guard balance == 0, nearest >= 0, ring.count >= 3 else { return nil }
    let (apex, unit) = (points[Int(nearest)], normal.normalized)
    for (_, from, to) in ring where from != nearest && to != nearest {
      let (a, b) = (points[Int(from)] - apex, points[Int(to)] - apex)
      guard a.cross(b).dot(unit) > Self.leastFatness * (a.lengthSquared + b.lengthSquared) else {
        return nil
      }
    }
    return nearest
  }
}
