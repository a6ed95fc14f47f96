import ScanloomCore
import ScanloomSurface

/// Guesses where one scan lies in another, by letting pairs of oriented points vote (Drost et al.,
/// "Model globally, match locally", 2010).
///
/// How one point lies as seen from another does not change when both move. So each pair that a
/// point of the moving scan makes with its neighbours votes for the fixed points that make such a
/// pair, and for the spin about their normal. A kind of pair counts for less the commoner it is.
struct PairVoting {
  /// A pose, the moving point that it is most exact at, and its votes.
  typealias Guess = (pose: Pose, at: Vector3, votes: Float)

  /// A surfel with axes of its own. The third is its normal.
  private struct Anchor {
    let position: Vector3
    let anchorFromScan: Matrix3

    init(_ position: Vector3, normal: Vector3) {
      let (u, v) = normal.tangents
      (self.position, anchorFromScan) = (position, Matrix3(rows: u, v, normal))
    }

    var normal: Vector3 { anchorFromScan.transposed.z }
  }

  /// Anchors lie this many voxels apart, and are paired with those within `reachSteps` of that.
  private static let stepVoxels: Float = 3
  private static let reachSteps = 12
  /// A bearing is a byte, whose top five bits are its bin.
  private static let spinBins = 32
  /// A kind is a height, a radius, and five bins for each component of the second normal.
  private static let kindCount = (2 * reachSteps + 1) * (reachSteps + 1) * 125
  private static let voterCount = 240
  private static let guessesPerVoter = 2
  /// The commonest kinds would take most of the time, and say the least. They are left out beyond
  /// this many pairs for each anchor.
  private static let maxPairsPerAnchor: Float = 0.25

  private let anchors: [Anchor]
  private let isSided: Bool
  /// For each pair, by kind: its first anchor, and in the low byte the bearing of its second.
  private let entries: [UInt32]
  private let starts: [Int]

  init(fixed: ScanShape, isSided: Bool) {
    let anchors = Self.anchors(of: fixed)
    let tree = KDTree(anchors.map(\.position))
    let pairs = Parallel.map(anchors.count, size: 32) {
      Self.pairs(of: anchors[$0], among: anchors, in: tree, isSided: isSided)
    }
    var starts = [Int](repeating: 0, count: Self.kindCount + 1)
    for list in pairs { for pair in list { starts[Int(pair >> 8) + 1] += 1 } }
    for kind in 0..<Self.kindCount { starts[kind + 1] += starts[kind] }
    var (entries, ends) = ([UInt32](repeating: 0, count: starts[Self.kindCount]), starts)
    for (anchor, list) in pairs.enumerated() {
      for pair in list {
        entries[ends[Int(pair >> 8)]] = UInt32(anchor) << 8 | pair & 0xFF
        ends[Int(pair >> 8)] += 1
      }
    }
    (self.anchors, self.isSided, self.entries, self.starts) = (anchors, isSided, entries, starts)
  }

  /// Guesses at `fixedFromMoving`.
  func guesses(for moving: ScanShape, gravity: Gravity?) -> [Guess] {
    let partners = Self.anchors(of: moving)
    let tree = KDTree(partners.map(\.position))
    // Half stand on small things, and half anywhere, for scans that share little but planes.
    let voters =
      Array(moving.probes.prefix(Self.voterCount / 2)) + moving.sheets.prefix(Self.voterCount / 2)
    return Parallel.mapRanges(voters.count, size: 8) { range in
      var tally = [Float](repeating: 0, count: anchors.count * Self.spinBins)
      return voters[range].flatMap { surfel in
        (isSided ? [1] : [1, -1]).flatMap { (side: Float) in
          let voter = Anchor(moving.positions[surfel], normal: moving.normals[surfel] * side)
          count(Self.pairs(of: voter, among: partners, in: tree, isSided: isSided), in: &tally)
          return peaks(of: tally, for: voter, gravity: gravity)
        }
      }
    }.flatMap { $0 }
  }

  private func count(_ pairs: [UInt32], in tally: inout [Float]) {
    let most = max(Int(Self.maxPairsPerAnchor * Float(anchors.count)), 64)
    tally.withUnsafeMutableBufferPointer { tally in
      tally.update(repeating: 0)
      entries.withUnsafeBufferPointer { entries in
        for pair in pairs {
          let (start, end) = (starts[Int(pair >> 8)], starts[Int(pair >> 8) + 1])
          guard end - start <= most else { continue }
          let weight = 1 / Float(end - start + 16).squareRoot()
          for place in start..<end {
            let entry = entries[place]
            let spin = (entry &- pair &+ 4) & 0xFF
            tally[Int(truncatingIfNeeded: (entry >> 8) << 5 | spin >> 3)] += weight
          }
        }
      }
    }
  }

  private func peaks(of tally: [Float], for voter: Anchor, gravity: Gravity?)
    -> [Guess]
  {
    var best: [Guess] = []
    var least: Float = 0
    for cell in tally.indices where tally[cell] > least {
      let anchor = anchors[cell / Self.spinBins]
      if let gravity, !gravity.allows(turning: voter.normal, to: anchor.normal) { continue }
      let spin = 2 * Float.pi * Float(cell % Self.spinBins) / Float(Self.spinBins)
      let rotation =
        anchor.anchorFromScan.transposed * Matrix3(rotationVector: Vector3(0, 0, spin))
        * voter.anchorFromScan
      guard gravity?.allows(rotation) ?? true else { continue }
      let level = gravity?.levelled(rotation) ?? rotation
      let pose = Pose(rotation: level, translation: anchor.position - level * voter.position)
      // A peak spills into the cells around it.
      if let same = best.firstIndex(where: { $0.pose.isSameGuess(as: pose, at: voter.position) }) {
        guard tally[cell] > best[same].votes else { continue }
        best.remove(at: same)
      }
      let place = best.firstIndex { $0.votes < tally[cell] } ?? best.count
      best.insert((pose, voter.position, tally[cell]), at: place)
      if best.count > Self.guessesPerVoter { best.removeLast() }
      if best.count == Self.guessesPerVoter { least = best[best.count - 1].votes }
    }
    return best
  }

  /// Surfels about a step apart, and nearer where they face different ways.
  private static func anchors(of shape: ScanShape) -> [Anchor] {
    var isCovered = [Bool](repeating: false, count: shape.positions.count)
    var (anchors, found) = ([Anchor](), [Neighbor]())
    for surfel in shape.sheets where !isCovered[surfel] {
      let normal = shape.normals[surfel]
      anchors.append(Anchor(shape.positions[surfel], normal: normal))
      shape.tree.neighbors(of: shape.positions[surfel], within: 0.85 * stepVoxels, into: &found)
      for near in found where abs(shape.normals[near.index].dot(normal)) > 0.7 {
        isCovered[near.index] = true
      }
    }
    return anchors
  }

  /// Each pair's kind, and in the low byte its bearing. Pairs in one plane say nothing.
  private static func pairs(of anchor: Anchor, among all: [Anchor], in tree: KDTree, isSided: Bool)
    -> [UInt32]
  {
    var found: [Neighbor] = []
    tree.neighbors(of: anchor.position, within: Float(reachSteps) * stepVoxels, into: &found)
    @inline(__always) func bin(_ value: Float) -> Int {
      Int(Int32(bitPattern: value.nearestInteger))
    }
    var pairs: [UInt32] = []
    pairs.reserveCapacity(found.count)
    for near in found {
      let other = all[near.index]
      let offset = anchor.anchorFromScan * (other.position - anchor.position) / stepVoxels
      let normal = anchor.anchorFromScan * other.normal
      let radius = (offset.x * offset.x + offset.y * offset.y).squareRoot()
      guard radius > 1, abs(offset.z) > 0.5 || abs(normal.z) < 0.9 else { continue }
      let outward = (normal.x * offset.x + normal.y * offset.y) / radius
      let around = (normal.y * offset.x - normal.x * offset.y) / radius
      let facing = (bin(2 * normal.z) * 5 + bin(2 * outward)) * 5 + bin(2 * around)
      let place = (bin(offset.z) + reachSteps) * (reachSteps + 1) + bin(radius)
      let kind = place * 125 + 62 + (isSided ? facing : abs(facing))
      let bearing = (atan2(offset.y, offset.x) * (128 / .pi)).nearestInteger & 0xFF
      pairs.append(UInt32(kind) << 8 | bearing)
    }
    return pairs
  }
}

extension Pose {
  private static let (sameGuessVoxels, sameGuessRadians): (Float, Float) = (8, 0.32)

  /// Whether two guesses are one, give or take the coarseness of the votes.
  func isSameGuess(as other: Pose, at point: Vector3) -> Bool {
    (self * point - other * point).length < Self.sameGuessVoxels
      && angleRadians(to: other) < Self.sameGuessRadians
  }
}
