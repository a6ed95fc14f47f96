import ScanloomCore
import ScanloomMeshEditing

/// Which faces meet along each edge. Vertices at one place count as one, so the mesh need not be
/// welded, and any number of faces may share an edge.
struct FaceAdjacency {
  /// For each triangle, its corners' numbers among the distinct places.
  let places: [Triangle]
  let placeCount: Int
  private let edges: EdgeAdjacency

  init(_ mesh: Mesh) {
    var placeIndex = KeyIndex(capacity: mesh.positions.count)
    let vertexPlaces = mesh.positions.map { UInt32(placeIndex.insert(Self.key(of: $0))) }
    placeCount = placeIndex.count
    places = mesh.triangles.map {
      SIMD3(vertexPlaces[Int($0.x)], vertexPlaces[Int($0.y)], vertexPlaces[Int($0.z)])
    }
    edges = EdgeAdjacency(places, vertexCount: placeCount)
  }

  /// The face across the edge that starts at `corner`; `face` itself on a border.
  func neighbor(of face: Int, across corner: Int) -> Int {
    edges.next(around: 3 * face + corner) / 3
  }

  /// The cell of 0.1 mm. Keys repeat every 200 m, which at worst offers a chart a distant face.
  private static func key(of position: Vector3) -> UInt64 {
    func cell(_ meters: Float) -> Int32 { Int32((meters * 1e4).rounded().clamped(to: -1e9...1e9)) }
    return GridCell(cell(position.x), cell(position.y), cell(position.z)).gridKey
  }
}
