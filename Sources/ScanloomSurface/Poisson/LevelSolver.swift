import ScanloomCore

/// Conjugate gradients on one level's screened Laplacian. Cells beyond the grid stay fixed.
struct LevelSolver {
  let grid: BlockGrid
  let samples: LevelSamples

  /// Improves `solution`, given the residual that it leaves, which is used up.
  func relax(_ solution: CellField, residual: CellField, steps: Int, afterStep: () throws -> Void)
    rethrows
  {
    let (direction, image) = (CellField(on: grid), CellField(on: grid))
    let (x, r, p, q) = (solution.values, residual.values, direction.values, image.values)
    var norm = sumOverRows { r[row: $0] * r[row: $0] }
    var carried: Float = 0
    for _ in 0..<steps {
      _ = sumOverRows { [carried] row in
        p[row: row] = r[row: row] + p[row: row] * carried
        return .zero
      }
      let curvature =
        laplacian(of: p, into: q) + samples.addScreening(of: direction, times: 1, to: image)
      guard curvature > 1e-20, norm > 1e-20 else { break }
      let stride = Float(norm / curvature)
      let nextNorm = sumOverRows { row in
        let left: SIMD8<Float> = r[row: row] - q[row: row] * stride
        x[row: row] += p[row: row] * stride
        r[row: row] = left
        return left * left
      }
      (carried, norm) = (Float(nextNorm / norm), nextNorm)
      try afterStep()
    }
    withExtendedLifetime((solution, residual, direction, image)) {}
  }

  /// Sums in pieces that depend on the grid alone, so any number of threads gives the same bits.
  @inline(__always)
  private func sumOverBlocks(_ body: (_ block: Int) -> SIMD8<Float>) -> Double {
    let parts: [Float] = Parallel.mapRanges(grid.count, size: 64) { blocks in
      var part = SIMD8<Float>.zero
      for block in blocks { part += body(block) }
      return part.pairwiseSum
    }
    return parts.reduce(0) { $0 + Double($1) }
  }

  @inline(__always)
  private func sumOverRows(_ body: (_ place: Int) -> SIMD8<Float>) -> Double {
    sumOverBlocks { block in
      var part = SIMD8<Float>.zero
      for row in 0..<64 { part += body(block << 9 | row << 3) }
      return part
    }
  }

  /// Writes six times each cell less its six neighbours, and returns its dot product with `field`.
  private func laplacian(
    of field: UnsafeMutablePointer<Float>, into result: UnsafeMutablePointer<Float>
  ) -> Double {
    sumOverBlocks { block in
      @inline(__always) func cells(_ x: Int, _ y: Int, _ z: Int) -> UnsafeMutablePointer<Float> {
        field + grid.place(x, y, z, from: block)
      }
      let (own, left, right) = (cells(0, 0, 0), cells(-1, 0, 0), cells(8, 0, 0))
      let (below, above) = (cells(0, -1, 0), cells(0, 8, 0))
      let (before, behind) = (cells(0, 0, -1), cells(0, 0, 8))
      var product = SIMD8<Float>.zero
      for z in 0..<8 {
        let previous = z == 0 ? before : own + 64 &* (z &- 1)
        let next = z == 7 ? behind : own + 64 &* (z &+ 1)
        var (under, c) = (below[row: 64 &* z], own[row: 64 &* z])
        for y in 0..<8 {
          let row = 64 &* z &+ 8 &* y
          let over = y == 7 ? above[row: 64 &* z] : own[row: row &+ 8]
          let west = SIMD8<Float>(left[row], c[0], c[1], c[2], c[3], c[4], c[5], c[6])
          let east = SIMD8<Float>(c[1], c[2], c[3], c[4], c[5], c[6], c[7], right[row])
          let alongZ: SIMD8<Float> = previous[row: 8 &* y] + next[row: 8 &* y]
          let inPlane: SIMD8<Float> = (west + east) + (under + over)
          let value: SIMD8<Float> = c * 6 - (inPlane + alongZ)
          result[row: block << 9 | row] = value
          product += value * c
          (under, c) = (c, over)
        }
      }
      return product
    }
  }
}
