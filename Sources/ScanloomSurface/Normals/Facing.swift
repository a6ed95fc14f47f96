import ScanloomCore

/// Which way estimated normals point.
public enum Facing: Sendable, Equatable, Codable {
  /// Into the rooms of an interior and out of an object, whichever the cloud appears to be.
  case automatic
  /// Into the space that the cloud surrounds, as in a room or a cave.
  case inward
  /// Away from the cloud, as on an object or on a building seen from the street.
  case outward
  /// Toward a scanner's position, in coordinates that include the cloud's `origin`.
  case toward(SIMD3<Double>)
}

extension SurfaceSamples {
  /// How much one sample's view counts against one link to a neighbour.
  private static let voteWeight: Float = 0.2

  /// Sets `normals` to the patches' normals, turned as asked. Returns the choice that was made.
  mutating func orient(_ facing: Facing, origin: SIMD3<Double>) throws -> Facing {
    if case .toward(let viewpoint) = facing {
      guard viewpoint.isFinite else {
        throw ScanloomError(.invalidOption, "the viewpoint must be finite")
      }
      let eye = (viewpoint - origin - center) / unit
      normals = zip(positions, patches).map { point, patch in
        patch.normal.widened.dot(eye - point.widened) < 0 ? -patch.normal : patch.normal
      }
      return facing
    }
    let visibility = Visibility(self)
    let isInterior = facing == .automatic ? visibility.isInterior : facing == .inward
    var votes = faintVotes(isInterior: isInterior)
    let weight = Self.voteWeight * Float(count) / Float(visibility.probes.count)
    for (probe, vote) in zip(visibility.probes, visibility.votes(isInterior: isInterior)) {
      votes[probe] += weight * vote
    }
    let signs = SignGraph(links: links(), votes: votes).signs(
      maxVoters: visibility.probes.count)
    normals = zip(patches, signs).map { $0.normal * $1 }
    for _ in 0..<3 { mendDoubtfulNormals() }
    return isInterior ? .inward : .outward
  }

  /// In a ball of noise a normal can point anywhere, and a few such would pierce a wall. Where the
  /// surroundings agree with each other but not with it, it takes their direction.
  private mutating func mendDoubtfulNormals() {
    let (old, patches) = (normals, patches)
    normals = Parallel.map(count, size: 1 << 13) { sample in
      guard patches[sample].doubt > 0.3 else { return old[sample] }
      var sum = Vector3.zero
      for near in 0..<4 {
        let neighbor = patches[Int(patches[sample].links[near])]
        for far in 0..<4 { sum += old[Int(neighbor.links[far])] }
      }
      let length = sum.length
      return length > 0.5 * 16 && old[sample].dot(sum) < 0.5 * length ? sum / length : old[sample]
    }
  }

  /// Guesses for pieces about which rays say nothing: by the cloud's middle, or else upward.
  private func faintVotes(isInterior: Bool) -> [Float] {
    let up = Vector3(0.001, 0.003, 0.002)
    return zip(positions, patches).map { point, patch in
      patch.normal.dot(point.normalized * (isInterior ? -0.01 : 0.01) + up)
    }
  }

  private func links() -> [SignGraph.Link] {
    Parallel.map(4 * count, size: 1 << 14) { number in
      let sample = tree.index(atPlace: number / 4)
      let other = patches[sample].links[number % 4]
      return SignGraph.Link(
        first: Int32(sample), second: other, weight: agreement(sample, Int(other)))
    }
  }

  /// From -1 to 1, how sure it is that two neighbours' normals point to the same side.
  private func agreement(_ first: Int, _ second: Int) -> Float {
    guard first != second else { return 0 }
    let (a, b) = (patches[first], patches[second])
    let step = positions[second] - positions[first]
    let (riseA, riseB) = (a.normal.dot(step), b.normal.dot(step))
    // Only the parts across the step are compared. That carries the sign over a crease, and says
    // nothing about samples that lie one above the other, in noise or on two sides of a plate.
    let cosine = a.normal.dot(b.normal) - riseA * riseB / max(step.lengthSquared, 1e-12)
    // Where the neighbourhood is no sheet, the normal itself is in doubt.
    let doubt = 2 * max(a.doubt, b.doubt)
    return cosine * cosine * cosine / (1 + 4 * doubt * doubt * doubt * doubt)
  }
}
