import ScanloomCore
import ScanloomMeshEditing

/// An oriented piece of surface, in cells of the finest level.
package struct PoissonSample {
  package var position: Vector3
  package var normal: Vector3
  package var area: Float
  /// How many levels above the finest it stops: sparse samples must not resolve fine cells.
  package var coarseness: Int32

  package init(position: Vector3, normal: Vector3, area: Float, coarseness: Int32) {
    (self.position, self.normal, self.area, self.coarseness) = (position, normal, area, coarseness)
  }

  /// The position among the centres of a level's cells, which lie on whole numbers.
  @inline(__always) func lattice(coarseness: Int32) -> (cell: GridCell, fraction: Vector3) {
    let point: Vector3 = position / Float(1 &<< coarseness) - 0.5
    let floor = Vector3(point.x.rounded(.down), point.y.rounded(.down), point.z.rounded(.down))
    return (GridCell(Int32(floor.x), Int32(floor.y), Int32(floor.z)), point - floor)
  }
}

/// The samples as one level sees them: merged where they lie between the same eight cells.
struct LevelSamples {
  /// A point at which the field is drawn toward zero.
  private struct Tie {
    /// The eight cells around it, x fastest.
    var places: SIMD8<UInt32>
    /// Their trilinear weights, times the root of the tie's strength.
    var weights: SIMD8<Float>
  }

  private struct Merged {
    var weightedFraction = Vector3.zero
    /// Area times normal, of the samples that stop at this level and of those that go deeper.
    var stopping = Vector3.zero, passing = Vector3.zero
    var area: Float = 0
  }

  private let ties: [[Tie]]
  /// Blocks of one parity are never neighbours, so they can add to the cells around them at once.
  private let blocksByParity: [[Int]]

  /// Adds the normals' divergence to `stopping` or `passing`, by whether a sample goes deeper.
  init(
    _ samples: [PoissonSample], on grid: BlockGrid, coarseness: Int32, stopping: CellField,
    passing: CellField
  ) {
    let homes: [UInt32] = Parallel.map(samples.count, size: 1 << 13) {
      let block = samples[$0].lattice(coarseness: coarseness).cell &>> 3
      return UInt32(grid.number(ofBlock: block) ?? grid.count)
    }
    let residents = Buckets(keys: homes, keyCount: grid.count)
    var blocksByParity = [[Int]](repeating: [], count: 8)
    for (number, block) in grid.blocks.enumerated() where !residents[number].isEmpty {
      blocksByParity[Int(((block & 1) &* GridCell(1, 2, 4)).wrappedSum())].append(number)
    }
    var ties = [[Tie]](repeating: [], count: grid.count)
    for blocks in blocksByParity {
      let made: [[Tie]] = Parallel.map(blocks.count, size: 1 + blocks.count / 64) { turn in
        let block = blocks[turn]
        let merged = Self.merge(residents[block], of: samples, coarseness: coarseness)
        Self.spread(merged, from: block, on: grid, into: stopping) { $0.stopping }
        Self.spread(merged, from: block, on: grid, into: passing) { $0.passing }
        return merged.compactMap { Self.tie($0.sum, at: $0.cell, from: block, on: grid) }
      }
      for (block, blockTies) in zip(blocks, made) { ties[block] = blockTies }
    }
    (self.ties, self.blocksByParity) = (ties, blocksByParity)
  }

  /// Adds `scale` times the screening term of `field` to `result`, and returns that term's dot
  /// product with `field`.
  @discardableResult
  func addScreening(of field: CellField, times scale: Float, to result: CellField) -> Double {
    let (source, target) = (field.values, result.values)
    var energy = 0.0
    for blocks in blocksByParity {
      let parts: [Float] = Parallel.mapRanges(blocks.count, size: 32) { turns in
        var part: Float = 0
        for turn in turns {
          for tie in ties[blocks[turn]] {
            var around = SIMD8<Float>.zero
            for corner in 0..<8 { around[corner] = source[Int(tie.places[corner])] }
            let value = (around * tie.weights).pairwiseSum
            let pull = tie.weights * (scale * value)
            for corner in 0..<8 { target[Int(tie.places[corner])] += pull[corner] }
            part += value * value
          }
        }
        return part
      }
      for part in parts { energy += Double(part) }
    }
    return energy
  }

  private typealias MergedCell = (cell: SIMD3<Int>, sum: Merged)

  private static func merge(
    _ members: ArraySlice<UInt32>, of samples: [PoissonSample], coarseness: Int32
  ) -> [MergedCell] {
    var slots = [Int16](repeating: -1, count: 512)
    var merged: [MergedCell] = []
    merged.reserveCapacity(min(members.count, 512))
    for member in members {
      let sample = samples[Int(member)]
      let (cell, fraction) = sample.lattice(coarseness: coarseness)
      let local = SIMD3(Int(cell.x & 7), Int(cell.y & 7), Int(cell.z & 7))
      let place = local.x | local.y << 3 | local.z << 6
      if slots[place] < 0 {
        slots[place] = Int16(merged.count)
        merged.append((local, Merged()))
      }
      // A sample that stopped earlier only holds the surface, and no harder than it did there.
      let area = sample.area / Float(1 &<< (2 * max(coarseness, sample.coarseness)))
      let slot = Int(slots[place])
      merged[slot].sum.area += area
      merged[slot].sum.weightedFraction += fraction * area
      if sample.coarseness == coarseness { merged[slot].sum.stopping += sample.normal * area }
      if sample.coarseness < coarseness { merged[slot].sum.passing += sample.normal * area }
    }
    return merged.filter { $0.sum.area > 0 }
  }

  /// Nil at the edge of the grid, where some of the eight cells are missing.
  private static func tie(_ sum: Merged, at cell: SIMD3<Int>, from block: Int, on grid: BlockGrid)
    -> Tie?
  {
    let high = sum.weightedFraction / sum.area
    let low = 1 - high
    let square = SIMD4(low.x * low.y, high.x * low.y, low.x * high.y, high.x * high.y)
    let weights = SIMD8(lowHalf: square * low.z, highHalf: square * high.z)
    var tie = Tie(
      places: .zero, weights: weights * (IndicatorField.screening * sum.area).squareRoot())
    for corner in 0..<8 {
      let (x, y, z) = (cell.x + corner & 1, cell.y + corner >> 1 & 1, cell.z + corner >> 2)
      let place = grid.place(x, y, z, from: block)
      guard place >> 9 < grid.count else { return nil }
      tie.places[corner] = UInt32(place)
    }
    return tie
  }

  /// Adds each vector's dot product with the gradient of the cubic B-spline on each cell.
  @inline(__always)
  private static func spread(
    _ merged: [MergedCell], from block: Int, on grid: BlockGrid, into field: CellField,
    vector: (Merged) -> Vector3
  ) {
    let target = field.values
    for (cell, sum) in merged where vector(sum) != .zero {
      let (normal, fraction) = (vector(sum), sum.weightedFraction / sum.area)
      let (x, y, z) = (spline(fraction.x), spline(fraction.y), spline(fraction.z))
      let isInOneBlock = cell.x >= 1 && cell.x <= 5
      for row in 0..<16 {
        let (j, k) = (row & 3, row >> 2)
        let along: Float = normal.x * y.value[j] * z.value[k]
        let across: Float = normal.y * y.slope[j] * z.value[k] + normal.z * y.value[j] * z.slope[k]
        let added: SIMD4<Float> = x.slope * along + x.value * across
        let (rowY, rowZ) = (cell.y &+ j &- 1, cell.z &+ k &- 1)
        if isInOneBlock {
          target[quad: grid.place(cell.x &- 1, rowY, rowZ, from: block)] += added
        } else {
          for i in 0..<4 {
            target[grid.place(cell.x &+ i &- 1, rowY, rowZ, from: block)] += added[i]
          }
        }
      }
    }
  }

  /// The cubic B-splines on the cells -1, 0, 1 and 2 at `t`, and their derivatives.
  @inline(__always)
  private static func spline(_ t: Float) -> (value: SIMD4<Float>, slope: SIMD4<Float>) {
    let cubic = SIMD4<Float>(-1, 3, -3, 1) / 6
    let square = SIMD4<Float>(3, -6, 3, 0) / 6
    let linear = SIMD4<Float>(-3, 0, 3, 0) / 6
    let constant = SIMD4<Float>(1, 4, 1, 0) / 6
    let value: SIMD4<Float> = (cubic * t + square) * t + linear
    let slope: SIMD4<Float> = cubic * (3 * t) + square * 2
    return (value * t + constant, slope * t + linear)
  }
}

extension SIMD8 where Scalar == Float {
  /// The sum of the lanes, without the standard library's chain of seven additions.
  @inline(__always) var pairwiseSum: Float {
    let four = lowHalf + highHalf
    return (four.x + four.z) + (four.y + four.w)
  }
}
