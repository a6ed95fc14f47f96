import ScanloomCore

/// The convex cells into which lines cut a box, and the edges between them.
struct Arrangement {
  /// The border between two cells. `inner` lies on the side of `segment.direction.turned`.
  struct Edge {
    var segment: Segment
    /// Numbers for the two ends, shared by all edges that meet there.
    var from, to: Int
    let line: Int
    var inner: Int
    /// Nil on the border of the box.
    var outer: Int?
  }

  /// A corner of a cell, and the line of the side that starts there.
  private struct Corner {
    let vertex, line: Int
  }

  private(set) var edges: [Edge] = []
  private var corners: [[Corner]] = []
  private var vertices: [Point]

  var cellCount: Int { corners.count }

  func outline(ofCell cell: Int) -> [Point] { corners[cell].map { vertices[$0.vertex] } }

  /// `box` is convex, with a positive area. Its own edges have the line number -1.
  init(box: [Point], lines: [Line]) {
    vertices = box
    corners = [box.indices.map { Corner(vertex: $0, line: -1) }]
    for (number, line) in lines.enumerated() { cut(along: line, number: number) }
    var known = KeyIndex()
    for (cell, ring) in corners.enumerated() {
      for (index, corner) in ring.enumerated() {
        let next = ring[(index + 1) % ring.count].vertex
        let edge = known.insert(Self.key(corner.vertex, next))
        guard edge == edges.count else {
          edges[edge].outer = cell
          continue
        }
        let segment = Segment(start: vertices[corner.vertex], end: vertices[next])
        edges.append(
          Edge(segment: segment, from: corner.vertex, to: next, line: corner.line, inner: cell))
      }
    }
  }

  /// The same for an edge in either sense.
  static func key(_ first: Int, _ second: Int) -> UInt64 {
    UInt64(min(first, second)) << 32 | UInt64(max(first, second))
  }

  /// Each vertex is put on one side once, and neighbours share each new vertex, so the cells fit
  /// together however nearly lines coincide.
  private mutating func cut(along line: Line, number: Int) {
    let offsets: [Double] = vertices.map { line.local($0).y }
    var crossed = KeyIndex()
    for cell in corners.indices {
      let ring = corners[cell]
      let firstIsAbove = offsets[ring[0].vertex] > 0
      guard ring.contains(where: { (offsets[$0.vertex] > 0) != firstIsAbove }) else { continue }
      var halves: [[Corner]] = [[], []]
      for (index, corner) in ring.enumerated() {
        let (here, next) = (corner.vertex, ring[(index + 1) % ring.count].vertex)
        let half = offsets[here] > 0 ? 1 : 0
        halves[half].append(corner)
        guard (offsets[next] > 0) != (offsets[here] > 0) else { continue }
        let vertex = offsets.count + crossed.insert(Self.key(here, next))
        if vertex == vertices.count {
          let share: Double = offsets[here] / (offsets[here] - offsets[next])
          let step: Point = vertices[next] - vertices[here]
          vertices.append(vertices[here] + step * share)
        }
        halves[half].append(Corner(vertex: vertex, line: number))
        halves[1 - half].append(Corner(vertex: vertex, line: corner.line))
      }
      corners[cell] = halves[0]
      corners.append(halves[1])
    }
  }

  /// The closed borders of the cells that share each label from zero up. Each runs with its cells
  /// on its inner side.
  func borders(of labels: [Int]) -> [Int: [[Edge]]] {
    var open: [Int: [Edge]] = [:]
    for edge in edges where labels[edge.inner] != edge.outer.map({ labels[$0] }) {
      open[labels[edge.inner], default: []].append(edge)
      guard let outer = edge.outer else { continue }
      let back = Edge(
        segment: edge.segment.reversed, from: edge.to,
        to: edge.from, line: edge.line, inner: outer, outer: edge.inner)
      open[labels[outer], default: []].append(back)
    }
    return open.filter { $0.key >= 0 }.mapValues { border in
      var leaving = Dictionary(grouping: border, by: \.from)
      return border.compactMap { first in
        var loop: [Edge] = []
        while let next = leaving[loop.last?.to ?? first.from]?.popLast() { loop.append(next) }
        return loop.isEmpty ? nil : loop
      }
    }
  }
}
