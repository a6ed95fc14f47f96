import ScanloomCore

extension PointCloud {
  /// Gives each point that no photograph saw the colour of the nearest that one did, if that is
  /// within `reachMeters`. Many recorders photograph only every few frames.
  package mutating func colorUnphotographed(reachMeters: Float) {
    let seen = colors.indices.filter { colors[$0] != .neutral }
    guard !seen.isEmpty, seen.count < colors.count else { return }
    let tree = KDTree(seen.map { positions[$0] })
    colors = Parallel.map(count, size: 4096) { [self] point in
      guard colors[point] == .neutral,
        let near = tree.nearest(to: positions[point], within: reachMeters)
      else { return colors[point] }
      return colors[seen[near.index]]
    }
  }
}
