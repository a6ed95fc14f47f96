import ScanloomCore

/// Blurs values at the nodes through a lattice in space, so that chart borders leave no trace.
struct SurfaceBlur {
  private let cellsPerMeter: Float
  private var corners = KeyIndex()
  /// By corner: the weighted sum of the values, and the weight.
  private var sums: [SIMD4<Float>] = []

  /// `values` are those of every `step`th node. One whose `w` is zero takes no part; else it is 1.
  init(of values: [SIMD4<Float>], at nodes: [Node], step: Int = 1, cellMeters: Float) {
    cellsPerMeter = 1 / cellMeters
    let parts = Parallel.mapRanges(values.count, size: 1 << 13) { [self] range in
      var part = self
      var (last, around) = (UInt64.max, SIMD8<Int32>.zero)
      for index in range where values[index].w > 0 {
        let node = nodes[index * step]
        let (cell, weights) = place(of: node)
        if cell != last {
          for corner in 0..<8 { around[corner] = Int32(part.add(cell &+ Self.step(to: corner))) }
          last = cell
        }
        let weighted = values[index] * (node.spacingMeters * node.spacingMeters)
        for corner in 0..<8 { part.sums[Int(around[corner])] += weighted * weights[corner] }
      }
      return part
    }
    corners = KeyIndex(capacity: parts.reduce(0) { $0 + $1.sums.count })
    for part in parts {
      for (key, sum) in zip(part.corners.keys, part.sums) { sums[add(key)] += sum }
    }
  }

  /// At each node, the tent-weighted mean of the values around it, or zero if there are none.
  func values(at nodes: [Node]) -> [Vector3] {
    Array(count: nodes.count) { values in
      Parallel.forEachRange(nodes.count, size: 4096) { range in
        var (last, around) = (UInt64.max, SIMD8<Int32>.zero)
        for index in range {
          let (cell, weights) = place(of: nodes[index])
          if cell != last {
            for corner in 0..<8 {
              around[corner] = Int32(corners[cell &+ Self.step(to: corner)] ?? -1)
            }
            last = cell
          }
          var sum = SIMD4<Float>.zero
          for corner in 0..<8 where around[corner] >= 0 {
            sum += sums[Int(around[corner])] * weights[corner]
          }
          values[index] = sum.w > 0 ? Vector3(sum.x, sum.y, sum.z) / sum.w : .zero
        }
      }
    }
  }

  @inline(__always) private mutating func add(_ corner: UInt64) -> Int {
    let number = corners.insert(corner)
    if number == sums.count { sums.append(.zero) }
    return number
  }

  /// What is added to a cell's `gridKey` to reach a corner, with x fastest.
  @inline(__always) private static func step(to corner: Int) -> UInt64 {
    UInt64(truncatingIfNeeded: corner & 1 | (corner & 2) << 20 | (corner & 4) << 40)
  }

  /// The key of the cell around a node, and the trilinear weights of its corners.
  @inline(__always) private func place(of node: Node) -> (cell: UInt64, weights: Lanes) {
    let (point, limits): (_, ClosedRange<Float>) = (node.position * cellsPerMeter, -1e6...1e6)
    let (x, y, z) = (
      point.x.clamped(to: limits), point.y.clamped(to: limits), point.z.clamped(to: limits)
    )
    let (left, low, near) = (x.rounded(.down), y.rounded(.down), z.rounded(.down))
    let square = bilinearWeights(right: x - left, down: y - low)
    return (
      GridCell(Int32(left), Int32(low), Int32(near)).gridKey,
      SIMD8(lowHalf: square * (1 - (z - near)), highHalf: square * (z - near))
    )
  }
}
