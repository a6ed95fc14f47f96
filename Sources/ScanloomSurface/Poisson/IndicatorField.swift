import ScanloomCore

/// The solution of the screened Poisson problem (Kazhdan and Hoppe, 2013): a field that rises from
/// -½ to ½ along the samples' normals, and is drawn to zero at the samples.
///
/// It is found by cascadic multigrid. Each level starts from the one above, which also fixes its
/// border, so only error a few cells long is left and a few steps remove it.
package struct IndicatorField {
  struct Level {
    let grid: BlockGrid
    let field: CellField
  }

  /// From the finest, at coarseness 0, to the coarsest.
  private(set) var levels: [Level] = []

  /// How strongly the surface is drawn to the samples, against following their normals.
  package static let screening: Float = 3
  /// How many cells a level reaches beyond the eight around a sample.
  private static let margin: Int32 = 2
  private static let stepsPerLevel = 8

  /// Solves on `levelCount` levels. Beyond the coarsest, the field is `farValue`.
  package init(
    _ samples: [PoissonSample], levelCount: Int, farValue: Float, maxMemoryBytes: Int? = nil,
    reporter: Reporter = .init()
  ) throws {
    let grids = Self.grids(around: samples, levelCount: levelCount)
    try Self.checkMemory(blockCount: grids.reduce(0) { $0 + $1.count }, limit: maxMemoryBytes)
    let total = grids.reduce(0) { $0 + $1.count * Self.steps(on: $1) }
    var done = 0
    // The divergence of the samples that have stopped, which finer levels inherit.
    var inherited: CellField?
    for (coarseness, grid) in grids.enumerated().reversed() {
      let (solution, residual) = (CellField(on: grid), CellField(on: grid))
      let stopping = coarseness > 0 ? CellField(on: grid) : residual
      if let coarse = levels.first {
        Self.start(solution, residual: residual, on: grid, from: coarse)
        if let inherited { Self.inherit(inherited, from: coarse.grid, into: stopping, on: grid) }
      }
      let merged = LevelSamples(
        samples, on: grid, coarseness: Int32(coarseness), stopping: stopping, passing: residual)
      if coarseness > 0 {
        for place in 0..<grid.count << 9 { residual.values[place] += stopping.values[place] }
      }
      if levels.isEmpty { solution.values.update(repeating: farValue, count: grid.count << 9) }
      inherited = samples.contains { $0.coarseness >= coarseness } ? stopping : nil
      merged.addScreening(of: solution, times: -1, to: residual)
      try LevelSolver(grid: grid, samples: merged)
        .relax(solution, residual: residual, steps: Self.steps(on: grid)) {
          done += grid.count
          try reporter.progress(.solve, done, of: total)
        }
      solution.setSpareBlock(to: farValue)
      levels.insert(Level(grid: grid, field: solution), at: 0)
    }
  }

  /// Small levels cost nothing and settle the field far from the samples, so they get more steps.
  private static func steps(on grid: BlockGrid) -> Int {
    (20_000 / max(grid.count, 1)).clamped(to: stepsPerLevel...6 * stepsPerLevel)
  }

  /// Blocks around each sample at its own level, and under every finer block with a cell to spare.
  /// Leaves that touch therefore differ by one level at most.
  private static func grids(around samples: [PoissonSample], levelCount: Int) -> [BlockGrid] {
    var grids: [BlockGrid] = []
    for coarseness in 0..<Int32(levelCount) {
      let parts: [[UInt64]] = Parallel.mapRanges(samples.count, size: 1 << 15) { range in
        var keys = KeyIndex()
        for sample in samples[range] where sample.coarseness == coarseness {
          let cell = sample.lattice(coarseness: coarseness).cell
          BlockGrid.forEachBlock(from: cell &- margin, through: cell &+ (margin + 1)) {
            keys.insert($0.gridKey)
          }
        }
        return keys.keys
      }
      var keys = KeyIndex()
      for key in parts.joined() { keys.insert(key) }
      for block in grids.last?.blocks ?? [] {
        BlockGrid.forEachBlock(from: block &* 4 &- 1, through: block &* 4 &+ 4) {
          keys.insert($0.gridKey)
        }
      }
      grids.append(BlockGrid(keys: keys.keys))
    }
    return grids
  }

  /// `MemoryForecast` takes the points for a surface. Points that fill a volume need more blocks.
  private static func checkMemory(blockCount: Int, limit: Int?) throws {
    // Four fields of 512 floats.
    let bytes = blockCount * 8192
    guard bytes > MemoryBudget(maxBytes: limit).limitBytes || blockCount >= 1 << 22 else { return }
    throw ScanloomError(
      .outOfMemory, "meshing at this depth needs more than \(bytes >> 20) MB of memory",
      remedy: "each step down in depth needs a quarter as much")
  }

  /// Interpolates the coarser solution, and sets the residual of its Laplacian.
  private static func start(
    _ solution: CellField, residual: CellField, on grid: BlockGrid, from coarse: Level
  ) {
    let (x, r) = (solution.values, residual.values)
    forEachProlongedRow(of: coarse.field, on: coarse.grid, to: grid) { place, padded, row in
      x[row: place] = padded.values[row: row]
      r[row: place] = -padded.laplacian(ofRowAt: row)
    }
  }

  /// Halving the cells quarters a divergence that is measured in cells.
  private static func inherit(
    _ divergence: CellField, from coarse: BlockGrid, into field: CellField, on grid: BlockGrid
  ) {
    divergence.setSpareBlock(to: 0)
    let target = field.values
    forEachProlongedRow(of: divergence, on: coarse, to: grid) { place, padded, row in
      target[row: place] += padded.values[row: row] * 0.25
    }
  }

  @inline(__always)
  private static func forEachProlongedRow(
    of field: CellField, on coarse: BlockGrid, to grid: BlockGrid,
    _ body: (_ place: Int, PaddedBlock, _ paddedPlace: Int) -> Void
  ) {
    Parallel.forEachRange(grid.count, size: 32) { blocks in
      PaddedBlock.with { padded in
        for block in blocks {
          padded.prolong(field, on: coarse, to: grid.blocks[block])
          for row in 0..<64 {
            body(block << 9 | row << 3, padded, PaddedBlock.place(0, row & 7, row >> 3))
          }
        }
      }
    }
  }
}
