import ScanloomCore

/// Polygons and lines laid over one another: the cells that their sides cut the plane into, and
/// which polygons cover each. Any union, difference or intersection is a choice among the cells.
struct Overlay {
  /// Points nearer than this are one, so that sides which nearly coincide leave no sliver.
  private static let snapMeters = 0.001
  private static let maxSnappingRounds = 6

  private var vertices: [Point] = []
  /// Half-edges come in pairs: `edge ^ 1` runs the other way. Each has its cell on its turned side.
  private var heads: [Int] = [], next: [Int] = []
  /// For each half-edge, the polygons that cover its cell, in ascending order.
  private var covers: [[Int]] = []
  private var cycles: [[Int]] = []

  init(polygons: [[Point]] = [], lines: [Segment] = []) {
    addEdges(along: lines + polygons.flatMap(\.sides))
    var leaving = [[Int]](repeating: [], count: vertices.count)
    for edge in heads.indices { leaving[heads[edge ^ 1]].append(edge) }
    next = heads
    for fan in leaving {
      let ordered = fan.sorted { segment($0).direction.angle < segment($1).direction.angle }
      for (place, edge) in ordered.enumerated() {
        next[edge ^ 1] = ordered[(place + fan.count - 1) % fan.count]
      }
    }
    cycles = chains(of: Array(heads.indices)) { next[$0] }
    covers = Array(repeating: [], count: heads.count)
    for cycle in cycles {
      let side = cycle.map(segment).max { $0.length < $1.length } ?? segment(cycle[0])
      let probe = side.line.point(at: side.length / 2, aside: 2 * Self.snapMeters)
      let covering = polygons.indices.filter { polygons[$0].encloses(probe) }
      for edge in cycle { covers[edge] = covering }
    }
  }

  /// The outline of each bounded cell.
  var cells: [[Point]] {
    cycles.map { $0.map { vertices[heads[$0]] } }.filter { $0.signedArea > 0 }
  }

  /// Each piece of border, once in either sense, with what covers its turned side and the other.
  var borders: [(segment: Segment, inner: [Int], outer: [Int])] {
    heads.indices.map { (segment($0), covers[$0], covers[$0 ^ 1]) }
  }

  /// The borders of the chosen cells: outer ones with a positive area, and holes with a negative.
  func loops(where isChosen: (_ covering: [Int]) -> Bool) -> [[Point]] {
    let isInside = covers.map(isChosen)
    let border = heads.indices.filter { isInside[$0] && !isInside[$0 ^ 1] }
    let loops = chains(of: border) { edge in
      var following = next[edge]
      while isInside[following ^ 1] { following = next[following ^ 1] }
      return following
    }
    return loops.map { $0.map { vertices[heads[$0]] } }
  }

  private func segment(_ edge: Int) -> Segment {
    Segment(start: vertices[heads[edge ^ 1]], end: vertices[heads[edge]])
  }

  private func chains(of edges: [Int], following: (Int) -> Int) -> [[Int]] {
    var isUsed = [Bool](repeating: false, count: heads.count)
    return edges.compactMap { first in
      var (chain, edge): ([Int], Int) = ([], first)
      while !isUsed[edge] {
        isUsed[edge] = true
        chain.append(edge)
        edge = following(edge)
      }
      return chain.isEmpty ? nil : chain
    }
  }

  /// Snapping bends a segment a little, which may make it cross another; so it is done again until
  /// nothing changes.
  private mutating func addEdges(along segments: [Segment]) {
    heads = segments.flatMap { [vertex(at: $0.end), vertex(at: $0.start)] }
    for _ in 0..<Self.maxSnappingRounds {
      let before = heads
      splitEdges()
      if heads == before { break }
    }
  }

  /// Breaks each edge where it crosses another or passes a vertex, and drops repeated pieces.
  private mutating func splitEdges() {
    let all = stride(from: 0, to: heads.count, by: 2).map { (edge: Int) -> (Int, Int) in
      (heads[edge + 1], heads[edge])
    }
    let ends = all.filter { $0.0 != $0.1 }
    let snapped = ends.map { Segment(start: vertices[$0], end: vertices[$1]) }
    for (index, segment) in snapped.enumerated() {
      for other in snapped[..<index] where segment.crosses(other, margin: 1e-9) {
        if let crossing = segment.line.crossing(other.line) { _ = vertex(at: crossing) }
      }
    }
    var known = KeyIndex()
    heads = []
    for ((first, last), segment) in zip(ends, snapped) {
      let (line, length) = (segment.line, segment.length)
      let between = vertices.indices.filter { index in
        let place = line.local(vertices[index])
        return abs(place.y) <= Self.snapMeters && place.x > 0 && place.x < length
          && index != first && index != last
      }
      let inOrder = between.sorted { line.local(vertices[$0]).x < line.local(vertices[$1]).x }
      for (from, to) in zip([first] + inOrder, inOrder + [last])
      where known.insert(Arrangement.key(from, to)) == heads.count / 2 {
        heads += [to, from]
      }
    }
  }

  private mutating func vertex(at point: Point) -> Int {
    let reach = Self.snapMeters * Self.snapMeters
    if let known = vertices.firstIndex(where: { ($0 - point).dot($0 - point) < reach }) {
      return known
    }
    vertices.append(point)
    return vertices.count - 1
  }
}

extension [Point] {
  /// The largest piece of this polygon that none of the others covers, with the holes in it. Where
  /// its own sides cross, they are cut there.
  func subtracting(_ others: [[Point]]) -> (outline: [Point], holes: [[Point]]) {
    let loops = Overlay(polygons: [self] + others).loops { $0 == [0] }
      .map { $0.withoutIdleCorners() }
    let largest = loops.max { $0.signedArea < $1.signedArea } ?? []
    return (largest, loops.filter { $0.signedArea < 0 && largest.encloses($0[0]) })
  }
}
