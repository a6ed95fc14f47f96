import ScanloomCore

// A doorway, a window and a mirror are each a neck in the free space, beyond which it widens again.
// So free space is parted into basins by a watershed on the distance to the nearest surface, and a
// basin that the camera never entered is a glimpse.

extension Occupancy {
  /// Fewer frames are separate views, none of which is a glimpse beside the others.
  private static let leastFrames = 8
  /// What lies this near to the visited space is kept, such as a doorway's sides and threshold.
  private static let fringeMeters: Float = 0.96
  /// Surfaces and their recesses lie within this many cells of the free space.
  private static let surfaceCells = 1

  /// Out of the visited space's reach, a surface needs this share of the usual weight.
  private static let recessShare: Float = 0.4

  /// Space with less clearance, and no corner of wider space, is a nook and not the room itself.
  private static let nookMeters: Float = 0.32

  mutating func markGlimpses() {
    guard cameras.count >= Self.leastFrames else { return }
    let found = Parallel.filter(lattice.values.count) { [lattice] in
      lattice.values[$0].emptiness < 0
    }
    let usual = found.thinned(to: 4096).map { lattice.values[$0].weight }.median ?? 0
    let basins = Basins(self, firmWeight: Self.recessShare * usual)
    var (visited, beyond) = basins.parted()
    guard visited.count > 0 else { return }
    var rooms = KeyIndex()
    for key in visited.keys where basins.clearanceMeters(at: key) >= Self.nookMeters {
      rooms.insert(key)
    }
    rooms.grow(rings: Int((Self.nookMeters / cellMeters).rounded(.up)) - 1) { [visited] in
      visited[$0] != nil
    }
    visited.grow(rings: Self.surfaceCells) { _ in true }
    // Along surfaces, since a floor goes on through a doorway but nothing does into a mirror.
    visited.grow(rings: Int((Self.fringeMeters / (2 * cellMeters)).rounded())) {
      basins.settled[$0] != nil
    }
    visited.grow(rings: 1) { _ in true }
    beyond.grow(rings: Self.surfaceCells + 4) { visited[$0] == nil }
    let recessWeight = isDoubtful ? Self.recessShare * usual : 0
    lattice.values = Array(count: lattice.values.count) { [self, visited, beyond, rooms] samples in
      // Eight points at a time, which share a cell of those sets.
      Parallel.forEachRange(samples.count / 8, size: 1 << 11) { cells in
        for cell in cells {
          let first =
            512 * (cell >> 6) + 2 * (cell & 3) + 16 * (cell >> 2 & 3) + 128 * (cell >> 4 & 3)
          let key = (lattice.point(at: first) &>> 1).gridKey
          let (isRoom, isVisited) = (rooms[key] != nil, visited[key] != nil)
          let isBeyond = !isVisited && beyond[key] != nil
          for corner in 0..<8 {
            let index = first + corner & 1 + 4 * (corner & 2) + 16 * (corner & 4)
            var sample = lattice.values[index]
            if !isRoom, sample.isFree { sample.glimpse = Sample.outskirts }
            if !isVisited, sample.weight > 0,
              sample.weight < recessWeight || isBeyond || evidence.values[index].isContested
            {
              sample.glimpse = 1
            }
            samples.initializeElement(at: index, to: sample)
          }
        }
      }
    }
  }
}

extension FreeSpace.Evidence {
  private static let (glassShare, leastVotes): (Float, UInt8) = (0.2, 2)
  private static let ampleHits: UInt8 = 6

  /// Whether enough frames agree on a surface there, and few disagree.
  fileprivate var isSettled: Bool { hits >= Self.ampleHits && !isContested }

  /// Whether it is a surface to some frames and not to others, as glass is.
  fileprivate var isContested: Bool {
    min(hits, misses) >= Self.leastVotes && Float(hits) >= Self.glassShare * Float(misses)
  }
}

extension KeyIndex {
  /// Adds the grid cells within `rings` steps of these, along those that pass `isOpen`.
  fileprivate mutating func grow(rings: Int, through isOpen: (UInt64) -> Bool) {
    var start = 0
    for _ in 0..<rings {
      let ring = Array(keys[start...])
      start = count
      for key in ring {
        for step in GridCell.faceSteps {
          let next = (GridCell(gridKey: key) &+ step).gridKey
          if isOpen(next) { insert(next) }
        }
      }
    }
  }
}

/// The free space at half the lattice's resolution, with each cell's distance to a surface.
private struct Basins {
  private struct Basin {
    /// Its greatest clearance.
    var peakMeters: Float
    var isVisited = false
  }

  /// An opening with this clearance, and so twice as wide and high, joins two parts of one room.
  private static let openPlanMeters: Float = 0.72
  /// A place beyond a neck has this clearance, and this much more than the neck. Less is a recess.
  private static let (roomMeters, wideningMeters): (Float, Float) = (0.5, 0.12)
  /// A place that holds this share of all that was measured is what the scan is of.
  private static let subjectShare: Float = 0.2

  private var cells = KeyIndex()
  /// The cells with a surface that the frames agree on.
  private(set) var settled = KeyIndex()
  private let clearances: [Float]
  /// For each cell, the weight of the surfaces beside it.
  private var weights: [Float]
  /// The first free cell that each camera looks into.
  private var entered: [Int] = []

  /// Only surfaces with `firmWeight` narrow the space, so that stray sheets hide no room.
  init(_ occupancy: Occupancy, firmWeight: Float) {
    let (lattice, side) = (occupancy.lattice, 2 * occupancy.cellMeters)
    let evidence = occupancy.evidence.values
    var firm = KeyIndex()
    var (solids, surfaces, solidWeights) = (KeyIndex(), [Vector3](), [Float]())
    let found = Parallel.filter(evidence.count) {
      evidence[$0].isContested || (lattice.values[$0].isSolid && lattice.values[$0].emptiness < 0)
    }
    for index in found {
      let (sample, point) = (lattice.values[index], lattice.point(at: index))
      let number = solids.insert((point &>> 1).gridKey)
      if evidence[index].isSettled || !occupancy.isDoubtful {
        settled.insert((point &>> 1).gridKey)
      }
      if number == solidWeights.count { solidWeights.append(0) }
      if sample.weight >= firmWeight, firm[(point &>> 1).gridKey] == nil {
        firm.insert((point &>> 1).gridKey)
        surfaces.append(point.asVector * occupancy.cellMeters)
      }
      solidWeights[number] += sample.weight
    }
    // A point after a free one in its cell's row has nothing to add.
    let free = Parallel.filter(evidence.count) {
      lattice.values[$0].isFree && ($0 & 1 == 0 || !lattice.values[$0 - 1].isFree)
    }
    for index in free {
      let key = (lattice.point(at: index) &>> 1).gridKey
      if cells[key] == nil, solids[key] == nil { cells.insert(key) }
    }
    let (tree, keys) = (KDTree(surfaces), cells.keys)
    let most = Self.openPlanMeters + Self.wideningMeters
    clearances = Parallel.map(keys.count, size: 1024) {
      let center = (GridCell(gridKey: keys[$0]).asVector + 0.25) * side
      return tree.nearest(to: center, within: most)?.distanceSquared.squareRoot() ?? most
    }
    weights = Array(repeating: 0, count: keys.count)
    for (key, weight) in zip(solids.keys, solidWeights) {
      if let beside = neighbors(of: key).first { weights[beside] += weight }
    }
    entered = occupancy.cameras.compactMap { camera in
      (0..<8).lazy.compactMap { [cells] step in
        let place = camera * Vector3(0, 0, Float(step) * side / 2) / occupancy.cellMeters
        return cells[(GridCell(nearest: place) &>> 1).gridKey]
      }.first
    }
  }

  func clearanceMeters(at key: UInt64) -> Float { cells[key].map { clearances[$0] } ?? 0 }

  private func neighbors(of key: UInt64) -> [Int] {
    GridCell.faceSteps.compactMap { cells[(GridCell(gridKey: key) &+ $0).gridKey] }
  }

  /// The cells of the places that were visited, and of the rooms beyond them. Recesses that are
  /// cut off from both are in neither.
  func parted() -> (visited: KeyIndex, beyond: KeyIndex) {
    let order = clearances.indices.sorted { (clearances[$0], $1) > (clearances[$1], $0) }
    var sets = DisjointSets(count: order.count)
    var ranks = [Int](repeating: 0, count: order.count)
    for (rank, cell) in order.enumerated() { ranks[cell] = rank }
    // Each cell climbs to its basin's peak. Where two basins touch, there is a saddle.
    var saddles: [(cell: Int, other: Int)] = []
    var basins = clearances.map { Basin(peakMeters: $0) }
    func join(_ first: Int, _ second: Int) {
      let (a, b) = (basins[sets.root(of: first)], basins[sets.root(of: second)])
      sets.join(first, second)
      basins[sets.root(of: first)] = Basin(
        peakMeters: max(a.peakMeters, b.peakMeters), isVisited: a.isVisited || b.isVisited)
    }
    let higherNeighbors = Parallel.map(order.count, size: 2048) { [ranks] rank in
      neighbors(of: cells.keys[order[rank]]).filter { ranks[$0] < rank }
    }
    for (cell, higher) in zip(order, higherNeighbors) {
      guard let highest = higher.min(by: { ranks[$0] < ranks[$1] }) else { continue }
      join(cell, highest)
      for other in higher where sets.root(of: other) != sets.root(of: cell) {
        saddles.append((cell, other))
      }
    }
    for cell in entered { basins[sets.root(of: cell)].isVisited = true }
    for (cell, other) in saddles {
      let (a, b, level) = (
        basins[sets.root(of: cell)], basins[sets.root(of: other)], clearances[cell]
      )
      let beyond = a.isVisited ? b : a
      let isNeck =
        level < Self.openPlanMeters
        && beyond.peakMeters >= max(Self.roomMeters, level + Self.wideningMeters)
      if a.isVisited == b.isVisited || !isNeck { join(cell, other) }
    }
    var totals = [Float](repeating: 0, count: order.count)
    for cell in order { totals[sets.root(of: cell)] += weights[cell] }
    let ample = Self.subjectShare * weights.reduce(0, +)
    var (visited, beyond) = (KeyIndex(), KeyIndex())
    for (cell, key) in cells.keys.enumerated() {
      let root = sets.root(of: cell)
      if basins[root].isVisited || totals[root] >= ample {
        visited.insert(key)
      } else if basins[root].peakMeters >= Self.roomMeters {
        beyond.insert(key)
      }
    }
    return (visited, beyond)
  }
}
