import ScanloomCore

/// A growing surface, as the faces around each vertex. It keeps every edge manifold and the winding
/// consistent, by admitting no edge twice in one direction.
struct Fans {
  /// A face's other corners, anticlockwise.
  struct Blade {
    let ahead, behind: UInt32
    /// The vertex's next blade, or −1.
    let next: Int32
  }

  /// The vertices that faces may use.
  let vertices: Range<Int>
  private(set) var triangles: [Triangle] = []
  private var firsts: [Int32]
  private var blades: [Blade] = []
  /// For each vertex, how many edges leave it with no face on their other side.
  private var openCounts: [Int32]

  init(vertexCount: Int) { self.init(vertices: 0..<vertexCount) }

  init(vertices: Range<Int>) {
    self.vertices = vertices
    firsts = Array(repeating: -1, count: vertices.count)
    openCounts = Array(repeating: 0, count: vertices.count)
    blades.reserveCapacity(6 * vertices.count)
  }

  /// The faces of `parts`, whose vertices must follow one another from zero.
  init(joining parts: [Fans]) {
    self.init(vertices: 0..<(parts.last?.vertices.upperBound ?? 0))
    for part in parts {
      let shift = Int32(blades.count)
      func shifted(_ blade: Int32) -> Int32 { blade < 0 ? -1 : blade + shift }
      firsts.replaceSubrange(part.vertices, with: part.firsts.map(shifted))
      openCounts.replaceSubrange(part.vertices, with: part.openCounts)
      blades += part.blades.map {
        Blade(ahead: $0.ahead, behind: $0.behind, next: shifted($0.next))
      }
      triangles += part.triangles
    }
  }

  @inline(__always) func isUnused(_ vertex: UInt32) -> Bool { firsts[place(vertex)] < 0 }
  @inline(__always) func isOnBorder(_ vertex: UInt32) -> Bool { openCounts[place(vertex)] > 0 }

  /// The first of the vertex's blades that passes, newest first.
  @inline(__always)
  func blade(at vertex: UInt32, where passes: (Blade) -> Bool) -> Blade? {
    var index = firsts[place(vertex)]
    while index >= 0 {
      let blade = blades[Int(index)]
      if passes(blade) { return blade }
      index = blade.next
    }
    return nil
  }

  @inline(__always)
  func hasEdge(from: UInt32, to: UInt32) -> Bool { blade(at: from) { $0.ahead == to } != nil }

  /// The far ends of the vertex's edges that have a face on one side only.
  func borderNeighbors(of vertex: UInt32) -> (leaving: [UInt32], arriving: [UInt32]) {
    var (leaving, arriving): ([UInt32], [UInt32]) = ([], [])
    _ = blade(at: vertex) { blade in
      if !hasEdge(from: blade.ahead, to: vertex) { leaving.append(blade.ahead) }
      if !hasEdge(from: vertex, to: blade.behind) { arriving.append(blade.behind) }
      return false
    }
    return (leaving, arriving)
  }

  /// Whether the face repeats no edge, and is not the back of one that is there.
  @inline(__always)
  func admits(_ face: Triangle) -> Bool {
    let clash = blade(at: face.x) {
      $0.ahead == face.y || $0.behind == face.z || ($0.ahead == face.z && $0.behind == face.y)
    }
    return clash == nil && !hasEdge(from: face.y, to: face.z)
  }

  mutating func add(_ face: Triangle) {
    triangles.append(face)
    attach(face.x, ahead: face.y, behind: face.z)
    attach(face.y, ahead: face.z, behind: face.x)
    attach(face.z, ahead: face.x, behind: face.y)
  }

  @inline(__always) private func place(_ vertex: UInt32) -> Int {
    Int(vertex) &- vertices.lowerBound
  }

  @inline(__always)
  private mutating func attach(_ vertex: UInt32, ahead: UInt32, behind: UInt32) {
    var change: Int32 = 1
    _ = blade(at: vertex) {
      change &-= ($0.behind == ahead ? 1 : 0) &+ ($0.ahead == behind ? 1 : 0)
      return false
    }
    openCounts[place(vertex)] &+= change
    blades.append(Blade(ahead: ahead, behind: behind, next: firsts[place(vertex)]))
    firsts[place(vertex)] = Int32(truncatingIfNeeded: blades.count &- 1)
  }
}
