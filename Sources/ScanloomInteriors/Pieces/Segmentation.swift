import ScanloomCore
import ScanloomMeshEditing

/// A mesh parted at its necks. Fusion welds a plant to the sofa that it touches, but only along a
/// line that is short beside the size of either.
///
/// Regions grow from single faces, the smallest first, each into the neighbour that it shares the
/// most border with.
struct Segmentation {
  /// Two regions are one if their border is this long beside the side of a square as large as the
  /// smaller. A patch of an unbroken surface reaches about 1.
  private static let leastBorderShare: Float = 0.3
  /// A border along a groove counts for this much: things meet in grooves.
  private static let grooveWeight: Float = 0.35
  private static let (firstSquareMeters, growth): (Float, Float) = (1e-4, 1.7)

  struct Contact {
    var first, second: Int
    var meters: Float
  }

  /// The faces of each segment.
  private(set) var segments: [[Int]] = []
  /// The borders that are left between segments.
  private(set) var contacts: [Contact] = []

  init(of mesh: Mesh) {
    let edges = EdgeAdjacency(mesh)
    for halfEdge in edges.halfEdges {
      let other = edges.next(around: halfEdge)
      guard other < halfEdge else { continue }
      let (first, second, ends) = (halfEdge / 3, other / 3, edges.ends(of: halfEdge))
      let turn =
        mesh.areaNormal(of: mesh.triangles[first]).normalized
        - mesh.areaNormal(of: mesh.triangles[second]).normalized
      let isGroove = turn.dot(mesh.centroid(of: second) - mesh.centroid(of: first)) > 0
      let weight = isGroove ? max(1 - turn.length, Self.grooveWeight) : 1
      let length = (mesh.positions[Int(ends.from)] - mesh.positions[Int(ends.to)]).length
      contacts.append(Contact(first: first, second: second, meters: weight * length))
    }
    var regions = DisjointSets(count: mesh.triangles.count)
    var areas = mesh.triangles.indices.map(mesh.areaSquareMeters)
    let total = areas.reduce(0, +)
    var limit = Self.firstSquareMeters
    while merge(&regions, areas: &areas, smallerThan: limit) || limit < total {
      limit *= Self.growth
    }
    let (ofFace, count) = regions.numbered()
    segments = Array(repeating: [], count: count)
    for (face, segment) in ofFace.enumerated() { segments[Int(segment)].append(face) }
    contacts = contacts.map {
      Contact(first: Int(ofFace[$0.first]), second: Int(ofFace[$0.second]), meters: $0.meters)
    }
  }

  /// One round, in which no region both takes and is taken. Returns whether any two were joined.
  private mutating func merge(
    _ regions: inout DisjointSets, areas: inout [Float], smallerThan limit: Float
  )
    -> Bool
  {
    var best = [(other: Int, meters: Float)](repeating: (-1, 0), count: areas.count)
    for contact in contacts {
      if contact.meters > best[contact.first].meters {
        best[contact.first] = (contact.second, contact.meters)
      }
      if contact.meters > best[contact.second].meters {
        best[contact.second] = (contact.first, contact.meters)
      }
    }
    var isTaken = [Bool](repeating: false, count: areas.count)
    var hasGrown = isTaken
    for (region, (other, meters)) in best.enumerated() where other >= 0 && areas[region] < limit {
      guard !hasGrown[region], !isTaken[other],
        meters > Self.leastBorderShare * min(areas[region], areas[other]).squareRoot()
      else { continue }
      let area = areas[regions.root(of: region)] + areas[regions.root(of: other)]
      regions.join(region, other)
      areas[regions.root(of: region)] = area
      (isTaken[region], hasGrown[other]) = (true, true)
    }
    guard isTaken.contains(true) else { return false }
    var (pairs, joined) = (KeyIndex(capacity: contacts.count), [Contact]())
    for contact in contacts {
      let (first, second) = (regions.root(of: contact.first), regions.root(of: contact.second))
      guard first != second else { continue }
      let pair = pairs.insert(UInt64(min(first, second)) << 32 | UInt64(max(first, second)))
      if pair == joined.count { joined.append(Contact(first: first, second: second, meters: 0)) }
      joined[pair].meters += contact.meters
    }
    contacts = joined
    return true
  }
}
