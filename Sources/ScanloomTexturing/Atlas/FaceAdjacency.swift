import ScanloomCore

/// Which faces meet along each edge. Vertices at one place count as one, so the mesh need not be
/// welded, and any number of faces may share an edge.
struct FaceAdjacency {
  /// For each triangle, its corners' numbers among the distinct places.
  let places: [SIMD3<Int32>]
  let placeCount: Int
  /// For edge `3 * face + corner`, the next edge in the ring of those with the same ends.
  private var nextEdges: [Int32]

  init(_ mesh: Mesh) {
    var placeIndex = KeyIndex(capacity: mesh.positions.count)
    let vertexPlaces = mesh.positions.map { Int32(placeIndex.insert(Self.key(of: $0))) }
    placeCount = placeIndex.count
    places = mesh.triangles.map {
      SIMD3(vertexPlaces[Int($0.x)], vertexPlaces[Int($0.y)], vertexPlaces[Int($0.z)])
    }
    nextEdges = Array(0..<Int32(3 * places.count))
    var edgeIndex = KeyIndex(capacity: 3 * places.count / 2)
    var firstEdges: [Int] = []
    for edge in nextEdges.indices {
      let (start, end) = (places[edge / 3][edge % 3], places[edge / 3][(edge + 1) % 3])
      let ring = edgeIndex.insert(UInt64(min(start, end)) << 32 | UInt64(max(start, end)))
      if ring == firstEdges.count {
        firstEdges.append(edge)
      } else {
        nextEdges.swapAt(edge, firstEdges[ring])
      }
    }
  }

  /// The face across the edge that starts at `corner`; `face` itself on a border.
  func neighbor(of face: Int, across corner: Int) -> Int { Int(nextEdges[3 * face + corner]) / 3 }

  /// The cell of 0.1 mm. Keys repeat every 200 m, which at worst offers a chart a distant face.
  private static func key(of position: Vector3) -> UInt64 {
    func cell(_ meters: Float) -> Int32 { Int32((meters * 1e4).rounded().clamped(to: -1e9...1e9)) }
    return GridCell(cell(position.x), cell(position.y), cell(position.z)).gridKey
  }
}
