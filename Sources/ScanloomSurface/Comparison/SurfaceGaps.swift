import ScanloomCore

/// How far each surfel of one scan lies from another scan, and what those that lie far off are.
/// Lengths are in voxels, of which both scans must have the same.
struct SurfaceGaps {
  enum Kind { case shared, changed, unseen }

  /// A verdict for each surfel.
  struct Sorting {
    let kinds: [Kind]
    let pieces: [ModelChanges.Piece]
    fileprivate let areas: [Float]

    func squareMeters(_ kind: Kind) -> Float {
      Float(zip(kinds, areas).reduce(0) { $0 + ($1.0 == kind ? Double($1.1) : 0) })
    }
  }

  private let own, other: Surfels
  /// The own surfels among the other's.
  private let places: [Vector3]
  private let distances: [Float]

  /// Surfels of one surface lie up to this far apart.
  private static let leastTolerance: Float = 1.5
  /// Three standard deviations of noise, in median distances.
  private static let mediansPerNoise: Float = 4.5
  /// Greater distances are not told apart, and changed surfels this near are one piece.
  private static let (farVoxels, pieceVoxels): (Float, Float) = (64, 2.5)
  /// A surfel is judged together with those around it, this far each way.
  private static let votingRadius: Float = 5
  /// The share of rays that must find something which the surfel would have hidden.
  private static let leastHiddenShare: Float = 0.6
  /// A change has this many surfels that stand this many tolerances off. Anything less is a fringe,
  /// or a wall that one scan has bent.
  private static let (leastClearSurfels, clearTolerances): (Int, Float) = (12, 1.5)

  init(from own: Surfels, to other: Surfels) {
    let shift = ((own.center - other.center) / own.voxel).narrowed
    let places = own.positions.map { $0 + shift }
    (self.own, self.other, self.places) = (own, other, places)
    distances = Parallel.map(places.count, size: 1024) {
      other.tree.nearest(to: places[$0], within: Self.farVoxels)?.distanceSquared.squareRoot()
        ?? Self.farVoxels
    }
  }

  /// The distance within which two scans of one surface lie, going by those that are near.
  var noiseVoxels: Float {
    let heights = places.thinned(to: 4096).compactMap { place in
      other.tree.nearest(to: place, within: 4).map {
        abs(other.normals[$0.index].dot(place - other.positions[$0.index]))
      }
    }
    return max(Self.leastTolerance, Self.mediansPerNoise * (heights.median ?? 0))
  }

  func sorted(tolerance: Float) -> Sorting {
    let apart = places.indices.filter { distances[$0] > tolerance }
    let tree = KDTree(apart.map { places[$0] })
    let hidden = hiddenShares(of: apart)
    let isChanged = Parallel.mapRanges(apart.count, size: 256) { range in
      var found: [Neighbor] = []
      return range.map { number in
        tree.neighbors(of: places[apart[number]], within: Self.votingRadius, into: &found)
        return found.reduce(0) { $0 + hidden[$1.index] } > Self.leastHiddenShare
          * Float(found.count)
      }
    }.flatMap { $0 }
    var (sets, found) = (DisjointSets(count: apart.count), [Neighbor]())
    for number in apart.indices where isChanged[number] {
      tree.neighbors(of: places[apart[number]], within: Self.pieceVoxels, into: &found)
      for near in found where isChanged[near.index] { sets.join(number, near.index) }
    }
    let (groupOf, groupCount) = sets.numbered()
    var groups = [[Int]](repeating: [], count: groupCount)
    var kinds = [Kind](repeating: .shared, count: places.count)
    for (number, surfel) in apart.enumerated() {
      if isChanged[number] {
        groups[Int(groupOf[number])].append(surfel)
      } else {
        kinds[surfel] = .unseen
      }
    }
    let changes = groups.filter { group in
      group.count { distances[$0] > Self.clearTolerances * tolerance && own.doubt(of: $0) < 1 }
        >= Self.leastClearSurfels
    }
    for surfel in changes.joined() { kinds[surfel] = .changed }
    let areas = own.samples.patches.map { min($0.area, 2) * Float(own.voxel * own.voxel) }
    let pieces = changes.map { group in
      ModelChanges.Piece(
        squareMeters: group.reduce(0) { $0 + areas[$1] },
        bounds: Bounds(
          of: group.map { (own.positions[$0].widened * own.voxel + own.center).narrowed }))
    }
    return Sorting(
      kinds: kinds, pieces: pieces.sorted { $0.squareMeters > $1.squareMeters }, areas: areas)
  }

  /// For each surfel, the share of a few rays, going on as the camera's would have, that meet the
  /// front of the other scan's surface. Behind a gap in that scan they meet a back, or nothing.
  private func hiddenShares(of surfels: [Int]) -> [Float] {
    let sheets = (0..<other.count).map(other.tree.index(atPlace:)).filter {
      other.doubt(of: $0) < 1
    }
    guard !sheets.isEmpty else { return surfels.map { _ in 0 } }
    let occluders = Occluders(other.samples, surface: sheets, maxCount: .max)
    let rayCount = 4
    return Parallel.map(surfels.count, size: 256) { number in
      let (start, normal) = (places[surfels[number]], own.normals[surfels[number]])
      let (u, v) = normal.tangents
      let hits = (0..<rayCount).count { ray in
        let (tilt, angle) = (0.15 + 0.2 * Float(ray), Float(number % 64) + 2.4 * Float(ray))
        let sideways: Vector3 = u * cos(angle) + v * sin(angle)
        let direction: Vector3 = sideways * sin(tilt) - normal * cos(tilt)
        return occluders.firstSample(from: start, along: direction)
          .map { other.normals[$0].dot(direction) < 0 } ?? false
      }
      return Float(hits) / Float(rayCount)
    }
  }
}
