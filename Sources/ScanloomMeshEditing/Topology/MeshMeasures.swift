import ScanloomCore

/// A mesh's size and soundness, judged after welding, so that seams in a file do not count as holes.
public struct MeshMeasures: Sendable, Equatable {
  /// The area of the faces.
  public let areaSquareMeters: Double
  /// The volume enclosed, where the mesh is closed.
  public let volumeCubicMeters: Double?
  /// The edges that belong to one face only.
  public let borderEdgeCount: Int
  /// The edges that belong to three or more faces.
  public let nonManifoldEdgeCount: Int
  /// Whether all neighbouring faces agree about which side is the front.
  public let isConsistentlyWound: Bool
  /// The parts that hang together by edges.
  public let pieceCount: Int

  /// Whether no edge has more than two faces.
  public var isManifold: Bool { nonManifoldEdgeCount == 0 }

  /// Whether there are faces and every edge has exactly two.
  public var isClosed: Bool { pieceCount > 0 && borderEdgeCount == 0 && isManifold }
}

extension Mesh {
  /// Measures area, closedness and volume.
  ///
  /// A closed piece that faces inwards counts as a cavity. Faces that are wound against the greater
  /// part of their piece count as if they were turned over.
  public func measures() throws -> MeshMeasures {
    try validate()
    let mesh = try Mesh(positions: positions, triangles: triangles).welded()
    let adjacency = EdgeAdjacency(mesh)
    let pieces = adjacency.pieces()
    let isConsistent = !adjacency.halfEdges.contains(where: adjacency.isMiswound)
    let isTurned = isConsistent ? nil : adjacency.turnedFaces()
    let center = mesh.bounds.center.widened
    var area = 0.0
    var sums = [(volume: Double, agreeingArea: Double)](repeating: (0, 0), count: pieces.count)
    for (face, triangle) in mesh.triangles.enumerated() {
      let (a, b, c) = mesh.corners(of: triangle)
      let normal = (b.widened - a.widened).cross(c.widened - a.widened)
      let sign: Double = isTurned?[face] == true ? -1 : 1
      let piece = Int(pieces.ofFace[face])
      area += normal.length / 2
      sums[piece].volume += sign * normal.dot(a.widened - center) / 6
      sums[piece].agreeingArea += sign * normal.length
    }
    let volume = sums.reduce(0.0) { $0 + ($1.agreeingArea < 0 ? -$1.volume : $1.volume) }
    let isClosed =
      pieces.count > 0 && adjacency.borderEdgeCount == 0 && adjacency.nonManifoldEdgeCount == 0
    return MeshMeasures(
      areaSquareMeters: area, volumeCubicMeters: isClosed ? abs(volume) : nil,
      borderEdgeCount: adjacency.borderEdgeCount,
      nonManifoldEdgeCount: adjacency.nonManifoldEdgeCount,
      isConsistentlyWound: isConsistent, pieceCount: pieces.count)
  }
}
