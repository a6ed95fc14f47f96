import ScanloomCore

extension Occupancy {
  /// Unseen space is taken to be empty where there is empty space this near on both sides of it.
  private static let maxGapMeters: Float = 2.5
  /// Whoever held the camera needed this much room around it.
  private static let holderMeters: Float = 0.24

  /// Decides about the space that nothing saw, so that a surface around the free space does not
  /// follow the edges of the cameras' views.
  mutating func openUnseenSpace() {
    let around = GridCell.steps(within: Int32(Self.holderMeters / cellMeters))
    for camera in cameras {
      let middle = GridCell(nearest: camera.translation / cellMeters)
      for step in around where lattice[middle &+ step].weight == 0 {
        lattice[middle &+ step].lanes = SIMD4(1, 0, 0, 0)
      }
    }
    for _ in 0..<2 {
      for point in sandwichedPoints() { lattice[point].distance = 1 }
    }
    for _ in 0..<3 { smooth() }
  }

  private func sandwichedPoints() -> [GridCell] {
    func isRoom(_ sample: Sample) -> Bool { sample.isFree && !sample.isGlimpsed }
    return Parallel.mapRanges(lattice.values.count, size: 1 << 13) { range in
      var found: [GridCell] = []
      for index in range where isRoom(lattice.values[index]) {
        for axis in 0..<3 {
          let (start, step) = (found.count, GridCell(cubeCorner: 1 << axis))
          var point = lattice.point(at: index) &+ step
          while case let sample = lattice[point], sample.weight == 0, !sample.isFree,
            Float(found.count - start) * cellMeters < Self.maxGapMeters
          {
            found.append(point)
            point &+= step
          }
          if !isRoom(lattice[point]) { found.removeLast(found.count - start) }
        }
      }
      return found
    }.flatMap { $0 }
  }

  /// Blurs all but the surfaces that were measured.
  private mutating func smooth() {
    let steps = GridCell.faceSteps
    lattice.values = Parallel.map(lattice.values.count, size: 1 << 13) { [lattice] index in
      var sample = lattice.values[index]
      guard sample.emptiness >= 0 || sample.isGlimpsed else { return sample }
      let point = lattice.point(at: index)
      let mean = steps.reduce(sample.lanes) { $0 + lattice[point &+ $1].lanes } / 7
      sample.glimpse = mean.w
      // What was seen to be empty stays so.
      sample.distance = sample.emptiness > 0 ? max(mean.x, 0.1) : mean.x
      return sample
    }
  }
}
