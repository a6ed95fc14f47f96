import ScanloomCore

/// Surface samples laid on a hierarchy of cells, each at the level that its spacing supports.
struct PoissonProblem {
  let depth: Int
  /// The side of the finest cells, in the samples' units like every length here.
  let cellSize: Float
  /// Whether the cells are larger than was asked for, because the samples support no finer ones.
  let isLimitedBySamples: Bool
  /// How far each sample's evidence reaches, or 0 if it was left out as a stray.
  let radii: [Float]
  private let corner: Vector3
  private let samples: [PoissonSample]

  /// Without a depth, cells are kept large enough for the surface to cross about this many.
  private static let automaticCellCount = 1.5e6
  /// A sample goes down to the last level at which its neighbourhood is this many cells in radius.
  private static let maxCellsPerRadius: Float = 4
  /// The level at which the cloud fits in one block.
  private static let coarsestDepth = PoissonOptions.depths.lowerBound
  private static let finestDepth = PoissonOptions.depths.upperBound
  /// Distant objects are taken in while the finest level can still resolve the points.
  static let maxSpacingsAcross = Double(1 << finestDepth) / 1.1

  /// The size of the voxels in which points are merged, in the cloud's units. Detail below the
  /// finest cell would be lost anyway, but a few dozen samples across are needed to find normals.
  static func sampleUnit(for outline: CloudOutline, depth: Int?) -> Double {
    let finestCell = 1.1 * outline.extent / Double(1 << max(depth ?? finestDepth, 7))
    let affordable = depth == nil ? (outline.area / automaticCellCount).squareRoot() : 0
    return max(outline.spacing, finestCell, affordable)
  }

  init(_ samples: SurfaceSamples, outline: CloudOutline, depth asked: Int?, reporter: Reporter) {
    let side = Float(1.1 * outline.extent / samples.unit)
    let cell = Self.cellSize(
      side: side, radii: samples.patches.thinned(to: 4096).map(\.radius), depth: asked)
    let depth =
      PoissonOptions.depths.first { cell * Float(1 << $0) >= 0.999 * side } ?? Self.finestDepth
    (self.depth, cellSize) = (depth, cell)
    isLimitedBySamples = asked.map { cell * Float(1 << $0) > 1.001 * side } ?? false
    let low = ((outline.bounds.min.widened - samples.center) / samples.unit).narrowed
    let high = ((outline.bounds.max.widened - samples.center) / samples.unit).narrowed
    // The odd offset keeps a symmetrical shape off the borders between cells.
    let corner: Vector3 = (low + high - cell * Float(1 << depth)) / 2 - cell * 0.137
    self.corner = corner
    let box = Bounds(min: low - 1, max: high + 1)
    let maxCoarseness = Int32(max(0, depth - 5))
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
      guard !samples.isStray(index) else { continue }
      let patch = samples.patches[index]
      let coarseness = min(Self.coarseness(forRadius: patch.radius, cell: cell), maxCoarseness)
      radii[index] = max(patch.discRadius, 2 * cell)
      kept.append(
        PoissonSample(
          position: (samples.positions[index] - corner) / cell, normal: samples.normals[index],
          area: patch.area / (cell * cell), coarseness: coarseness))
    }
    reporter.warn(ofFarPoints: farPoints)
    (self.samples, self.radii) = (kept, radii)
  }

  /// The finest cell for a cube of this side. A surface is at least 32 cells across unless fewer are
  /// asked for, however few its samples.
  private static func cellSize(side: Float, radii: [Float], depth: Int?) -> Float {
    let asked = side / Float(1 << (depth ?? finestDepth))
    let automatic = max(asked, min(max(1, radii.roughQuantile(0.25) / 3.2), side / 32))
    guard depth != nil else { return automatic }
    // Cells too fine for most samples would leave those a level up, and so coarser than by default.
    func detail(_ cell: Float) -> Float {
      radii.reduce(0) { sum, radius in
        let cells = radius / (cell * Float(1 << coarseness(forRadius: radius, cell: cell)))
        return sum + cells * cells
      }
    }
    // Cells that would resolve only noise are not made.
    let least = min(max(0.45, radii.roughQuantile(0.05) / maxCellsPerRadius), side / 32)
    let finer = sequence(first: asked) { $0 * 1.189207 }.prefix { $0 < automatic }
    return (finer.filter { $0 >= 0.999 * least } + [automatic]).max { detail($0) < detail($1) }
      ?? automatic
  }

  /// How many levels above the finest a sample with this neighbourhood stops.
  private static func coarseness(forRadius radius: Float, cell: Float) -> Int32 {
    let excess = radius / (cell * maxCellsPerRadius)
    return excess > 1 ? Int32(min(excess.exponent + 1, finestDepth)) : 0
  }

  /// The whole zero set, in the samples' units.
  func surface(isClosed: Bool, maxMemoryBytes: Int?, reporter: Reporter) throws -> Mesh {
    // A closed surface needs the far field to be outside, so rooms are turned inside out.
    let samples = isClosed && enclosedVolume < 0 ? reversedSamples : samples
    let field = try reporter.timing(.solve) {
      try IndicatorField(
        samples, levelCount: depth - Self.coarsestDepth + 1, farValue: isClosed ? 0.5 : 0,
        maxMemoryBytes: maxMemoryBytes, reporter: reporter)
    }
    var mesh = try reporter.timing(.extract) { try field.zeroSet(reporter: reporter).relaxed() }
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
