import ScanloomCore

/// Surface samples laid on a hierarchy of cells, each at the level that its spacing supports.
struct PoissonProblem {
  let depth: Int
  /// The side of the finest cells, in the samples' units like every length here.
  let cellSize: Float
  let typicalRadius: Float
  /// How far each sample's evidence reaches, or 0 if it was left out as a stray.
  let radii: [Float]
  private let corner: Vector3
  private let samples: [PoissonSample]

  /// Without a depth, cells are kept large enough for the surface to cross about this many.
  private static let automaticCellCount = 1.5e6
  /// A sample goes down to the last level at which its neighbourhood is this many cells in radius.
  private static let maxCellsPerRadius: Float = 4
  /// The level at which the cloud fits in one block.
  private static let coarsestDepth = 3

  /// The size of the voxels in which points are merged, in the cloud's units. Detail below the
  /// finest cell would be lost anyway, but a few dozen samples across are needed to find normals.
  static func sampleUnit(for outline: CloudOutline, depth: Int?) -> Double {
    let finestCell = 1.1 * outline.extent / Double(1 << max(depth ?? 11, 7))
    let affordable = depth == nil ? (outline.area / automaticCellCount).squareRoot() : 0
    return max(outline.spacing, finestCell, affordable)
  }

  init(_ samples: SurfaceSamples, outline: CloudOutline, depth asked: Int?, reporter: Reporter) {
    let allRadii = samples.patches.map(\.radius)
    typicalRadius = allRadii.roughQuantile(0.5)
    let (depth, cell) = Self.finestLevel(
      side: Float(1.1 * outline.extent / samples.unit), radii: allRadii, depth: asked)
    (self.depth, cellSize) = (depth, cell)
    let low = ((outline.bounds.min.widened - samples.center) / samples.unit).narrowed
    let high = ((outline.bounds.max.widened - samples.center) / samples.unit).narrowed
    // The odd offset keeps a symmetrical shape off the borders between cells.
    let corner: Vector3 = (low + high - cell * Float(1 << depth)) / 2 - cell * 0.137
    self.corner = corner
    let box = Bounds(min: low - 1, max: high + 1)
    let (typicalRadius, maxCoarseness) = (typicalRadius, Int32(max(0, depth - 5)))
    var radii = [Float](repeating: 0, count: samples.count)
    var kept: [PoissonSample] = []
    kept.reserveCapacity(samples.count)
    var farPoints = 0
    for place in 0..<samples.count {
      let index = samples.tree.index(atPlace: place)
      guard box.contains(samples.positions[index]) else {
        farPoints += Int(samples.counts[index])
        continue
      }
      guard !samples.isStray(index, typicalRadius: typicalRadius) else { continue }
      let patch = samples.patches[index]
      let excess = patch.radius / (cell * Self.maxCellsPerRadius)
      let coarseness = min(excess > 1 ? Int32(excess.exponent) + 1 : 0, maxCoarseness)
      radii[index] = max(patch.radius, 2 * cell)
      kept.append(
        PoissonSample(
          position: (samples.positions[index] - corner) / cell, normal: samples.normals[index],
          area: patch.area / (cell * cell), coarseness: coarseness))
    }
    if farPoints > 0 { reporter.warn("ignored \(farPoints.counting("point")) far from the rest") }
    (self.samples, self.radii) = (kept, radii)
  }

  /// The depth and the cell for a cube of this side. A surface is at least 32 cells across unless
  /// fewer are asked for, however few its samples.
  private static func finestLevel(side: Float, radii: [Float], depth asked: Int?) -> (Int, Float) {
    var depth = asked ?? PoissonOptions.depths.upperBound
    var cell = side / Float(1 << depth)
    if asked == nil { cell = max(cell, min(max(1, radii.roughQuantile(0.25) / 3.2), side / 32)) }
    // Levels that would resolve only noise, or that lie above the cloud, are not made.
    let leastCell = min(max(0.45, radii.roughQuantile(0.05) / maxCellsPerRadius), side / 32)
    while cell < 0.999 * leastCell { cell *= 2 }
    while depth > coarsestDepth && cell * Float(1 << (depth - 1)) >= 0.999 * side { depth -= 1 }
    return (depth, cell)
  }

  /// The whole zero set, in the samples' units.
  func surface(isClosed: Bool, reporter: Reporter) throws -> Mesh {
    // A closed surface needs the far field to be outside, so rooms are turned inside out.
    let samples = isClosed && enclosedVolume < 0 ? reversedSamples : samples
    let field = try reporter.timing("solve") {
      try IndicatorField(
        samples, levelCount: depth - Self.coarsestDepth + 1, farValue: isClosed ? 0.5 : 0,
        reporter: reporter)
    }
    var mesh = try reporter.timing("extract") { try field.zeroSet(reporter: reporter).relaxed() }
    for index in mesh.positions.indices {
      mesh.positions[index] = mesh.positions[index] * cellSize + corner
    }
    return mesh
  }

  /// By the divergence theorem, about the centroid; negative if the normals point inward.
  private var enclosedVolume: Double {
    var (area, flux) = (0.0, 0.0)
    var (moment, normal) = (SIMD3<Double>.zero, SIMD3<Double>.zero)
    for sample in samples {
      area += Double(sample.area)
      flux += Double(sample.area * sample.normal.dot(sample.position))
      moment += (sample.position * sample.area).widened
      normal += (sample.normal * sample.area).widened
    }
    return (flux - normal.dot(moment) / area) / 3
  }

  private var reversedSamples: [PoissonSample] {
    samples.map {
      PoissonSample(
        position: $0.position, normal: -$0.normal, area: $0.area, coarseness: $0.coarseness)
    }
  }
}

extension SurfaceSamples {
  /// Whether a sample floats by itself. Its wide neighbourhood would give it a great area, and the
  /// surface would bulge out to meet it. Sparse surface differs: it is flat, and evenly sparse.
  fileprivate func isStray(_ index: Int, typicalRadius: Float) -> Bool {
    let patch = patches[index]
    guard patch.radius > 1.5 * typicalRadius else { return false }
    let around = (1...3).map { Int(patch.links[$0]) }
    // A patch that was widened to see through noise is large, but its sample is in good company.
    let hasCompany = (positions[around[0]] - positions[index]).length < typicalRadius
    if hasCompany && patch.doubt < 0.35 && patch.radius < 12 * typicalRadius { return false }
    let doubts = around.map { patches[$0].doubt } + [patch.doubt]
    let sparseness = patch.radius / typicalRadius
    if sparseness > 3 && patch.doubt > 0.35 && doubts.reduce(0, +) > 4 * 0.5 { return true }
    if sparseness > 8 && doubts.contains(where: { $0 > 0.4 }) { return true }
    // Near a surface, a stray has neighbours that do not have it as theirs.
    let reaches = around.map { (positions[$0] - positions[index]).length / patches[$0].radius }
    return min(reaches[0], reaches[1]) > 1.5 || reaches[2] > 4
  }
}
