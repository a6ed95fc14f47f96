import ScanloomCore

extension FlatLayout.Room {
  /// Open places from which, between them, every wall is in plain view; the most open comes first.
  var standpoints: [FlatLayout.Point] {
    let bounds = Bounds(of: outline.map { $0.raised(to: 0) })
    let middle = FlatLayout.Point(bounds.center.x, bounds.center.z)
    var candidates: [(point: FlatLayout.Point, score: Float)] = []
    for z in stride(from: bounds.min.z, to: bounds.max.z, by: 0.1) {
      for x in stride(from: bounds.min.x, to: bounds.max.x, by: 0.1) {
        let point = FlatLayout.Point(x, z)
        candidates.append((point, clearance(at: point) - 0.01 * (point - middle).length))
      }
    }
    candidates.sort { $0.score > $1.score }
    var chosen = candidates.prefix(1).map(\.point)
    for wall in walls {
      for along in stride(from: min(0.3, wall.length / 2), to: wall.length, by: 0.6) {
        let spot = wall.worldFromWall * Vector3(along, 0, 0.05)
        func isInView(from point: FlatLayout.Point) -> Bool {
          let sight = FlatLayout.Point(spot.x, spot.z) - point
          return sight.length < 3.8 && wall.local(point).y > 0.15 * sight.length
            && (0..<16).allSatisfy { clearance(at: point + sight * (Float($0) / 16)) > 0 }
        }
        guard !chosen.contains(where: isInView) else { continue }
        if let best = candidates.first(where: { isInView(from: $0.point) }) {
          chosen.append(best.point)
        }
      }
    }
    return chosen
  }
}

extension SimulatedScene {
  /// The shortest walk, in 10 cm steps, that keeps a camera at `height` clear of everything and
  /// indoors. Where there is none, as between rooms with no door, it is a straight line.
  func route(from start: FlatLayout.Point, to end: FlatLayout.Point, height: Float) -> [FlatLayout
    .Point]
  {
    func place(_ cell: GridCell) -> FlatLayout.Point {
      start + FlatLayout.Point(Float(cell.x), Float(cell.z)) * 0.1
    }
    var visited = KeyIndex()
    visited.insert(GridCell.zero.gridKey)
    var parents = [0]
    var current = 0
    while current < visited.count {
      let cell = GridCell(gridKey: visited.keys[current])
      if (place(cell) - end).length < 0.1 {
        let trail = sequence(first: current) { $0 == 0 ? nil : parents[$0] }
        return trail.map { place(GridCell(gridKey: visited.keys[$0])) }.reversed()
      }
      for step: Int32 in [1, 3, 5, 7, 0, 2, 6, 8] {
        let next = cell &+ GridCell(step % 3 - 1, 0, step / 3 - 1)
        let point = place(next).raised(to: height)
        guard visited[next.gridKey] == nil, signedDistance(to: point) > 0.28,
          layout?.contains(point, margin: 0) ?? false
        else { continue }
        visited.insert(next.gridKey)
        parents.append(current)
      }
      current += 1
    }
    return [start, end]
  }
}
