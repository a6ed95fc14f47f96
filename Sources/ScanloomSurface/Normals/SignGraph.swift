import ScanloomCore
import ScanloomMeshEditing

/// Chooses a sign for every node so that linked nodes agree and each follows its own vote.
///
/// Nodes merge along their strongest links, round after round, and the links between two groups
/// add up. A whole border thus decides each merge, where a spanning tree would trust one link and
/// could turn half a room over. On the way back down, a group turns if that does better.
struct SignGraph {
  struct Link {
    var first, second: Int32
    /// Positive if the two should have the same sign, negative if opposite signs.
    var weight: Float
  }

  var links: [Link]
  /// For each node, the evidence for a positive sign.
  var votes: [Float]

  /// +1 or -1 for each node. Votes are too sparse to be heard while there are more than
  /// `maxVoters` groups.
  func signs(maxVoters: Int) -> [Float] {
    guard !links.isEmpty else { return votes.map { $0 < 0 ? -1 : 1 } }
    let (groups, turns, groupCount) = mergedAlongStrongestLinks(
      hearsVotes: votes.count <= maxVoters)
    let groupSigns = contracted(groups: groups, turns: turns, count: groupCount)
      .signs(maxVoters: maxVoters)
    var signs = votes.indices.map { groupSigns[Int(groups[$0])] * turns[$0] }
    if votes.count <= maxVoters { improve(&signs) }
    return signs
  }

  /// Each node's group, and its sign relative to that group.
  private func mergedAlongStrongestLinks(hearsVotes: Bool) -> (
    groups: [Int32], turns: [Float], count: Int
  ) {
    var best = votes.indices.map { (partner: Int32($0), weight: Float(0)) }
    for link in links {
      let (first, second) = (Int(link.first), Int(link.second))
      var weight = link.weight
      if hearsVotes {
        // Two groups that each know their sign must not be merged against it.
        let shared = min(abs(votes[first]), abs(votes[second]))
        weight += votes[first] * votes[second] < 0 ? -shared : shared
        if weight == 0 { weight = link.weight }
      }
      if abs(weight) > abs(best[first].weight) { best[first] = (link.second, weight) }
      if abs(weight) > abs(best[second].weight) { best[second] = (link.first, weight) }
    }
    var groups = [Int32](repeating: -1, count: votes.count)
    var turns = [Float](repeating: 1, count: votes.count)
    var (count, path) = (Int32(0), [Int]())
    for start in votes.indices {
      // Following the strongest links ends at a known group, or at two nodes that choose each
      // other: ties go to the earlier link, so there is no longer cycle.
      var node = start
      while groups[node] < 0 {
        let partner = Int(best[node].partner)
        if Int(best[partner].partner) == node && groups[partner] < 0 {
          groups[node] = count
          count += 1
        } else {
          path.append(node)
          node = partner
        }
      }
      while let child = path.popLast() {
        groups[child] = groups[node]
        turns[child] = best[child].weight < 0 ? -turns[node] : turns[node]
        node = child
      }
    }
    return (groups, turns, Int(count))
  }

  private func contracted(groups: [Int32], turns: [Float], count: Int) -> SignGraph {
    var groupVotes = [Float](repeating: 0, count: count)
    for node in votes.indices { groupVotes[Int(groups[node])] += votes[node] * turns[node] }
    // Pieces are summed apart; the links that they have in common meet in a second pass.
    func summed(_ links: ArraySlice<Link>, renamed: (Link) -> Link) -> [Link] {
      var pairs = KeyIndex(capacity: links.count / 3)
      var sums: [Link] = []
      for link in links.lazy.map(renamed) where link.first != link.second {
        let (low, high) = (min(link.first, link.second), max(link.first, link.second))
        let number = pairs.insert(UInt64(low) << 32 | UInt64(high))
        if number == sums.count { sums.append(link) } else { sums[number].weight += link.weight }
      }
      return sums
    }
    let pieces = Parallel.mapRanges(links.count, size: 1 << 15) { range in
      summed(links[range]) { link in
        let (first, second) = (Int(link.first), Int(link.second))
        let weight = link.weight * turns[first] * turns[second]
        return Link(first: groups[first], second: groups[second], weight: weight)
      }
    }
    let merged = summed(Array(joining: pieces)[...]) { $0 }
    return SignGraph(links: merged.filter { $0.weight != 0 }, votes: groupVotes)
  }

  /// Turns single nodes for as long as that pays.
  private func improve(_ signs: inout [Float]) {
    let ends = Buckets(
      keys: links.flatMap { [UInt32($0.first), UInt32($0.second)] }, keyCount: votes.count)
    for _ in 0..<8 {
      var hasChanged = false
      for node in votes.indices {
        var pull = votes[node]
        for end in ends[node] {
          let link = links[Int(end / 2)]
          pull += link.weight * signs[Int(end % 2 == 0 ? link.second : link.first)]
        }
        if pull * signs[node] < 0 { (signs[node], hasChanged) = (-signs[node], true) }
      }
      if !hasChanged { return }
    }
  }
}
