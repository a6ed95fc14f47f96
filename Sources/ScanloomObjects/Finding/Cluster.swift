import ScanloomCore
import ScanloomFusion

/// Points in cells of a grid, numbered by the runs of cells that touch.
struct CellClusters {
  /// Nil for a point whose cell has under `leastPoints`.
  let ofPoint: [Int?]
  let ofCell: [UInt32]
  let count: Int

  init(_ points: [Vector3], cellMeters: Float, leastPoints: Int) {
    var cells = KeyIndex()
    let cellOfPoint = points.map { cells.insert($0.cell(of: cellMeters).gridKey) }
    var counts = [Int](repeating: 0, count: cells.count)
    for cell in cellOfPoint { counts[cell] += 1 }
    var sets = DisjointSets(count: cells.count)
    let steps = GridCell.steps(within: 1)
    for (cell, key) in cells.keys.enumerated() where counts[cell] >= leastPoints {
      for step in steps {
        guard let other = cells[(GridCell(gridKey: key) &+ step).gridKey] else { continue }
        if counts[other] >= leastPoints { sets.join(cell, other) }
      }
    }
    let numbers = sets.numbered()
    (ofCell, count) = (numbers.ofMember, numbers.count)
    ofPoint = cellOfPoint.map { counts[$0] >= leastPoints ? Int(numbers.ofMember[$0]) : nil }
  }
}

/// Samples above the ground that hang together. The ground is y = 0.
struct Cluster {
  private(set) var samples: [SurfaceSample] = []
  private(set) var bounds = Bounds.empty

  mutating func include(_ others: some Sequence<SurfaceSample>) {
    for sample in others {
      samples.append(sample)
      bounds.include(sample.position)
    }
  }

  /// Parts samples that lie in cells which do not touch. A cell with under `leastSamples` is noise.
  static func all(in samples: [SurfaceSample], cellMeters: Float, leastSamples: Int) -> [Cluster] {
    let cells = CellClusters(
      samples.map(\.position), cellMeters: cellMeters, leastPoints: leastSamples)
    var clusters = [Cluster](repeating: Cluster(), count: cells.count)
    for case (let sample, let cluster?) in zip(samples, cells.ofPoint) {
      clusters[cluster].include(CollectionOfOne(sample))
    }
    return clusters.filter { !$0.samples.isEmpty }
  }

  /// With those of `others` that lie under it or just over it, such as legs whose joints were too
  /// thin to measure.
  func withParts(among others: [Cluster], cellMeters: Float) -> Cluster {
    let slack = Vector3(repeating: 2 * cellMeters) + bounds.size * Vector3(0.1, 0.25, 0.1)
    let reach = Bounds(min: (bounds.min - slack) * Vector3(1, 0, 1), max: bounds.max + slack)
    var whole = self
    for other in others
    where other.bounds != bounds && reach.contains(other.bounds.min)
      && reach.contains(other.bounds.max)
    {
      // What is low and loose is a bump of the ground.
      if other.bounds.max.y > 3 * cellMeters { whole.include(other.samples) }
    }
    return whole
  }

  /// The cells that hold its samples, and those within `reach` cells of them.
  func cells(of cellMeters: Float, reach: Int32, flattened: Bool = false) -> KeyIndex {
    let mask = GridCell(1, flattened ? 0 : 1, 1)
    var (own, near) = (KeyIndex(), KeyIndex())
    for sample in samples { own.insert((sample.position.cell(of: cellMeters) &* mask).gridKey) }
    let steps = GridCell.steps(within: reach)
    for key in own.keys {
      for step in steps { near.insert((GridCell(gridKey: key) &+ step &* mask).gridKey) }
    }
    return near
  }
}

extension Vector3 {
  /// Points beyond the grid's reach, and those that are not finite, share its outermost cells.
  func cell(of cellMeters: Float) -> GridCell {
    func whole(_ value: Float) -> Int32 {
      Int32((value / cellMeters).rounded(.down).clamped(to: -1e6...1e6))
    }
    return GridCell(whole(x), whole(y), whole(z))
  }
}

extension [Vector3] {
  /// With +y up: the motion that centres the points over the origin, and turns them so that the box
  /// around them has the least footprint. Of the four such turns it takes the one that brings
  /// `front` nearest to +z.
  func centringAndSquaring(front: Vector3) -> Pose {
    let (few, stepsPerQuarter) = (thinned(to: 20_000), 360)
    let start = -atan2(front.x, front.z)
    let turns = (-stepsPerQuarter / 2..<stepsPerQuarter / 2).map {
      Matrix3(rotationVector: Vector3(0, start + Float($0) / Float(stepsPerQuarter) * .pi / 2, 0))
    }
    let areas = Parallel.map(turns.count, size: 8) { index in
      let size = Bounds(of: few.map { turns[index] * $0 }).size
      return size.x * size.z
    }
    let turn = turns[areas.indices.min { areas[$0] < areas[$1] } ?? 0]
    return Pose(
      rotation: turn, translation: Bounds(of: map { turn * $0 }).center * Vector3(-1, 0, -1))
  }
}
