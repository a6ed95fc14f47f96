/// Chooses the set of nodes with the greatest gain less the cost of its border (Dinic's method).
struct MinimumCut {
  private static let tolerance = 1e-9

  /// Arcs come in pairs: `arc ^ 1` runs the other way.
  private var heads: [Int] = []
  private var spare: [Double] = []
  private var arcs: [[Int]]
  private var levels: [Int] = []
  private var nextArc: [Int] = []
  private let source: Int, sink: Int

  /// `gains` holds what each node adds if it is chosen; a loss is negative.
  init(gains: [Double]) {
    (source, sink) = (gains.count, gains.count + 1)
    arcs = Array(repeating: [], count: gains.count + 2)
    for (node, gain) in gains.enumerated() {
      link(node, gain > 0 ? source : sink, cost: abs(gain))
    }
  }

  /// Charges `cost` if exactly one of the two is chosen.
  mutating func link(_ first: Int, _ second: Int, cost: Double) {
    arcs[first].append(heads.count)
    arcs[second].append(heads.count + 1)
    heads += [second, first]
    spare += [cost, cost]
  }

  mutating func chosen() -> [Bool] {
    while findLevels() {
      nextArc = Array(repeating: 0, count: arcs.count)
      while push(.infinity, from: source) > 0 {}
    }
    return levels[..<source].map { $0 >= 0 }
  }

  /// Numbers the nodes by their distance from the source, and says whether the sink was reached.
  private mutating func findLevels() -> Bool {
    levels = Array(repeating: -1, count: arcs.count)
    levels[source] = 0
    var (queue, place) = ([source], 0)
    while place < queue.count {
      let node = queue[place]
      place += 1
      for arc in arcs[node] where spare[arc] > Self.tolerance && levels[heads[arc]] < 0 {
        levels[heads[arc]] = levels[node] + 1
        queue.append(heads[arc])
      }
    }
    return levels[sink] >= 0
  }

  private mutating func push(_ limit: Double, from node: Int) -> Double {
    guard node != sink else { return limit }
    while nextArc[node] < arcs[node].count {
      let arc = arcs[node][nextArc[node]]
      if spare[arc] > Self.tolerance && levels[heads[arc]] == levels[node] + 1 {
        let flow = push(min(limit, spare[arc]), from: heads[arc])
        spare[arc] -= flow
        spare[arc ^ 1] += flow
        if flow > 0 { return flow }
      }
      nextArc[node] += 1
    }
    return 0
  }
}
