import ScanloomCore

extension Occupancy {
  /// The votes, boiled down to a byte for each lattice point.
  package var sight: Sight {
    let verdicts = SparseLattice(like: evidence, background: Sight.Verdict.unseen) { votes in
      if votes.hits > 0, votes.balance >= 0 { return .surface }
      if votes.misses > 0 { return .empty }
      return votes.blanks > 0 ? .blank : .unseen
    }
    return Sight(cameraPositions: cameras.map(\.translation)) { [cellMeters] in
      verdicts[GridCell(nearest: $0 / cellMeters)]
    }
  }
}
