import ScanloomCore
import ScanloomMeshEditing

extension Mesh {
  /// A rim this near to a face of the room hid what lies between from the camera.
  private static let hiddenGapMeters: Float = 0.25
  /// A rim this near to where the face's own surface ends was cut from it.
  private static let cutGapMeters: Float = 0.012
  /// A lid that lies nearer than this to the scanned surface would only be its back.
  private static let leastHollowMeters: Float = 0.015
  /// Longer rims that lie along no face are those of foliage, which has no inside.
  private static let longestFreeRim = 300

  /// A thing that was cut out of its room, carried up to the faces that it met and closed there.
  /// The new surface has the thing's usual colour.
  func closed(in enclosure: Enclosure) -> Mesh {
    var mesh = self
    let rims = rims()
    var nearFaces = [Int?](repeating: nil, count: positions.count)
    for vertex in rims.joined() {
      let place = positions[vertex]
      let (face, gap) = enclosure.nearestFace(to: place, isBeyondSkin: true)
      if gap < Self.hiddenGapMeters { nearFaces[vertex] = face }
      guard gap < Self.cutGapMeters else { continue }
      let faceFromPlan = enclosure.reliefs[face].face.faceFromPlan
      // It stops short, so that the two surfaces do not flicker.
      let travel = (faceFromPlan * place).z - Panel.standOffMeters
      mesh.positions[vertex] = place - faceFromPlan.rotation.transposed.z * travel
    }
    let tree = TriangleTree(mesh)
    var lids: [SIMD3<Int>] = []
    var pending = rims.map { (rim: $0, done: Set<Int>()) }
    while let (rim, done) = pending.popLast() {
      guard rim.count > 2 else { continue }
      let candidates = Set(rim.compactMap { nearFaces[$0] }).subtracting(done).sorted().map {
        face in
        let outward = -enclosure.reliefs[face].face.faceFromPlan.rotation.transposed.z
        let places = rim.indices.filter { nearFaces[rim[$0]] == face }
        return (
          face: face, places: places, outward: outward,
          area: mesh.areaVector(of: places.map { rim[$0] }).dot(outward)
        )
      }
      guard let widest = candidates.max(by: { $0.area < $1.area }), widest.area > 0 else {
        if rim.count <= Self.longestFreeRim {
          lids += mesh.lid(over: rim, facing: mesh.areaVector(of: rim), clearOf: tree)
        }
        continue
      }
      lids += mesh.lid(over: widest.places.map { rim[$0] }, facing: widest.outward, clearOf: tree)
      for (from, to) in zip(
        widest.places, widest.places.dropFirst() + [widest.places[0] + rim.count])
      {
        pending.append(((from...to).map { rim[$0 % rim.count] }, done.union([widest.face])))
      }
    }
    mesh.addPlain(lids.map { Triangle(truncatingIfNeeded: $0) })
    return mesh
  }

  /// Adds faces in the median colour of the others.
  private mutating func addPlain(_ faces: [Triangle]) {
    let shown = Array(triangles.indices).spread(500).map {
      color(ofTriangle: $0, at: Vector3(repeating: 1 / 3)).levels
    }
    let usual = RGBA(
      levels: Vector3((0..<3).map { channel in shown.map { $0[channel] }.median ?? 0 }))
    triangles += faces
    guard let page = texture?.pages.count else { return }
    texture?.pages.append(Raster(width: 1, height: 1, repeating: usual))
    texture?.cornerUVs += Array(repeating: Vector2(0.5, 0.5), count: 3 * faces.count)
    texture?.trianglePages += faces.map { _ in Int32(page) }
  }

  /// The borders, each in the sense in which a lid runs round it.
  private func rims() -> [[Int]] {
    let edges = EdgeAdjacency(self)
    let borders = edges.halfEdges.filter(edges.isBorder).map(edges.ends)
    var onward = Dictionary(grouping: borders) { Int($0.to) }.mapValues { $0.map { Int($0.from) } }
    var rims: [[Int]] = []
    for start in onward.keys.sorted() {
      var (path, places) = ([start], [start: 0])
      while let next = onward[path[path.count - 1]]?.popLast() {
        guard let place = places[next] else {
          places[next] = path.count
          path.append(next)
          continue
        }
        rims.append(Array(path[place...]))
        for vertex in path[(place + 1)...] { places[vertex] = nil }
        path.removeLast(path.count - place - 1)
      }
    }
    return rims
  }

  private func areaVector(of rim: [Int]) -> Vector3 {
    zip(rim, rim.dropFirst()).reduce(.zero) {
      $0 + areaNormal(of: Triangle(truncatingIfNeeded: SIMD3(rim[0], $1.0, $1.1))) / 2
    }
  }

  /// None if most of it would lie on the scanned surface, as under a table top seen only from above.
  private func lid(over rim: [Int], facing normal: Vector3, clearOf scanned: TriangleTree)
    -> [SIMD3<Int>]
  {
    let smallSquareMeters: Float = 0.01
    guard rim.count > 2 else { return [] }
    let faces = EarClipping.triangulate(
      loops: [Array(rim.indices)], of: rim.map { positions[$0] }, normal: normal
    )
    .map { SIMD3(rim[$0.x], rim[$0.y], rim[$0.z]) }
    var (whole, hollow): (Float, Float) = (0, 0)
    for face in faces {
      let area = areaNormal(of: Triangle(truncatingIfNeeded: face)).length / 2
      let middle = (positions[face.x] + positions[face.y] + positions[face.z]) / 3
      whole += area
      if scanned.nearest(to: middle, within: Self.leastHollowMeters) == nil { hollow += area }
    }
    return whole < smallSquareMeters || 2 * hollow > whole ? faces : []
  }
}
