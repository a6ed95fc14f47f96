/// The nearest points so far, in order, in lanes that take a new one without a branch.
struct NearestFew {
  static let capacity = 16

  private var distances: (low: Lanes, high: Lanes)
  private var indices = (low: SIMD8<Int32>(repeating: -1), high: SIMD8<Int32>(repeating: -1))

  /// The lanes before the last `count` hold what is nearer than any point.
  @inline(__always) init(count: Int, under limit: Float) {
    let (unused, far) = (Float(Self.capacity - count), Lanes(repeating: limit))
    distances = (
      far.replacing(with: -1, where: Lanes.ramp.isBelow(unused)),
      far.replacing(with: -1, where: (Lanes.ramp + 8).isBelow(unused))
    )
  }

  /// Returns the squared distance that the next must be under.
  @inline(__always) mutating func insert(_ new: Neighbor) -> Float {
    @inline(__always) func shifted<Scalar>(_ v: SIMD8<Scalar>, after first: Scalar) -> SIMD8<Scalar>
    {
      SIMD8(first, v[0], v[1], v[2], v[3], v[4], v[5], v[6])
    }
    @inline(__always) func insert(
      among distances: inout Lanes, _ indices: inout SIMD8<Int32>, after first: (Float, Int32)
    ) {
      let before = shifted(distances, after: first.0)
      let (changes, moves) = (
        distances.isAbove(new.distanceSquared), before.isAbove(new.distanceSquared)
      )
      indices = indices.replacing(
        with: SIMD8(repeating: Int32(truncatingIfNeeded: new.index)), where: changes
      )
      .replacing(with: shifted(indices, after: first.1), where: moves)
      distances = distances.lesser(before.atLeast(new.distanceSquared))
    }
    insert(among: &distances.high, &indices.high, after: (distances.low[7], indices.low[7]))
    insert(among: &distances.low, &indices.low, after: (-1, -1))
    return distances.high[7]
  }

  @inline(__always) func append(to found: inout [Neighbor]) {
    @inline(__always) func append(_ distances: Lanes, _ indices: SIMD8<Int32>) {
      for lane in 0..<8 where indices[lane] >= 0 {
        found.append(Neighbor(index: Int(indices[lane]), distanceSquared: distances[lane]))
      }
    }
    append(distances.low, indices.low)
    append(distances.high, indices.high)
  }
}
