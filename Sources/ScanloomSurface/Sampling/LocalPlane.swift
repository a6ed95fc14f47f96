import ScanloomCore

/// The plane that fits a neighbourhood best, and how well it fits.
struct LocalPlane {
  /// A unit normal of either sign.
  let normal: Vector3
  /// The standard deviation across the plane, then along its shorter and its longer axis.
  let spread: Vector3
  /// From the first neighbour to the centroid.
  let offset: Vector3

  /// Fits the neighbours' points, each with the weight that `weight` gives it.
  @inline(__always)
  init(_ neighbors: ArraySlice<Neighbor>, in points: [Vector3], weight: (Neighbor) -> Float) {
    let anchor = neighbors.first.map { points[$0.index].widened } ?? .zero
    var (scatter, sum, total) = (SymmetricMatrix3(), SIMD3<Double>.zero, Double(0))
    for neighbor in neighbors {
      let (offset, weight) = (points[neighbor.index].widened - anchor, Double(weight(neighbor)))
      scatter.add(outerProductOf: offset, weight: weight)
      sum += offset * weight
      total += weight
    }
    scatter.add(outerProductOf: sum, weight: -1 / total)
    let (values, vectors) = scatter.eigen
    let variances = (values / total).greater(.zero)
    normal = vectors.x
    offset = total > 0 ? (sum / total).narrowed : .zero
    spread = total > 0 ? variances.squareRoot().narrowed : .zero
  }

  /// Near 0 for a sheet and near 1 for a ball or a thread.
  var thickness: Float { spread.y > 1e-4 * spread.z ? spread.x / spread.y : 1 }

  /// Near 1 for a disc and near 0 for a thread.
  var roundness: Float { spread.z > 0 ? spread.y / spread.z : 0 }
}
