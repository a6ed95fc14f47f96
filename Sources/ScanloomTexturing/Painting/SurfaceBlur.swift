import ScanloomCore

/// Blurs values at the nodes through a lattice in space, so that chart borders leave no trace.
enum SurfaceBlur {
  /// Each value's tent-weighted mean with those around it. Nil values take no part and stay nil.
  static func blurred(_ values: [Vector3?], at nodes: [Node], cellMeters: Float) -> [Vector3?] {
    var cells = KeyIndex()
    var corners = KeyIndex()
    var cornersOfCell: [SIMD8<Int32>] = []
    var sums: [SIMD4<Float>] = []
    var cellOfNode = [Int32](repeating: 0, count: nodes.count)
    for (index, node) in nodes.enumerated() {
      guard let value = values[index] else { continue }
      let (cell, weights) = place(of: node.position / cellMeters)
      let number = cells.insert(cell.gridKey)
      if number == cornersOfCell.count {
        let around = (0..<Int32(8)).map { cell &+ GridCell($0 & 1, $0 >> 1 & 1, $0 >> 2) }
        cornersOfCell.append(SIMD8(around.map { Int32(corners.insert($0.gridKey)) }))
        sums += repeatElement(.zero, count: corners.count - sums.count)
      }
      cellOfNode[index] = Int32(number)
      let weighted = SIMD4(value, 1) * (node.spacingMeters * node.spacingMeters)
      for corner in 0..<8 { sums[Int(cornersOfCell[number][corner])] += weighted * weights[corner] }
    }
    return Parallel.map(nodes.count, size: 4096) { [sums, cornersOfCell, cellOfNode] index in
      guard values[index] != nil else { return nil }
      let weights = place(of: nodes[index].position / cellMeters).weights
      let around = cornersOfCell[Int(cellOfNode[index])]
      var sum = SIMD4<Float>.zero
      for corner in 0..<8 { sum += sums[Int(around[corner])] * weights[corner] }
      return sum.w > 0 ? Vector3(sum.x, sum.y, sum.z) / sum.w : values[index]
    }
  }

  /// The cell around a point, and the trilinear weights of its corners with x fastest.
  @inline(__always)
  private static func place(of point: Vector3) -> (cell: GridCell, weights: SIMD8<Float>) {
    let limits: ClosedRange<Float> = -1e6...1e6
    let (x, y, z) = (
      point.x.clamped(to: limits), point.y.clamped(to: limits), point.z.clamped(to: limits)
    )
    let (left, low, near) = (x.rounded(.down), y.rounded(.down), z.rounded(.down))
    let square = bilinearWeights(right: x - left, down: y - low)
    return (
      GridCell(Int32(left), Int32(low), Int32(near)),
      SIMD8(lowHalf: square * (1 - (z - near)), highHalf: square * (z - near))
    )
  }
}
