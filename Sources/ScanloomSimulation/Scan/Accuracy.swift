import ScanloomCore

/// How well a model matches a simulated scene.
package struct Accuracy: Sendable {
  /// The mean distance from the model to the true surface: over its points, or over its area.
  package let meanErrorMeters: Double
  /// The share of the model within 1 cm of the true surface.
  package let precision: Double
  /// The share of the surface that the camera saw within 1 cm of the model.
  package let recall: Double

  private static let toleranceMeters: Float = 0.01
  private static let maxSamples = 200_000

  /// `seen` is the scan's `seenSurface`.
  package init(of model: Model, in scene: SimulatedScene, seen: PointCloud) {
    let samples = Self.samples(of: model)
    let errors = Parallel.map(samples.count, size: 1024) {
      scene.distance(to: samples[$0].position)
    }
    func mean(_ value: (Float) -> Float) -> Double {
      let sum = zip(errors, samples).reduce(0.0) { $0 + Double(value($1.0)) * $1.1.weight }
      return sum / samples.reduce(0) { $0 + $1.weight }
    }
    meanErrorMeters = mean { $0 }
    precision = mean { $0 < Self.toleranceMeters ? 1 : 0 }
    let isCovered: (Vector3) -> Bool
    if let tree = model.mesh.map(TriangleTree.init) {
      isCovered = { tree.nearest(to: $0, within: Self.toleranceMeters) != nil }
    } else {
      let tree = KDTree(model.points.positions)
      isCovered = { tree.nearest(to: $0, within: Self.toleranceMeters) != nil }
    }
    let covered = Parallel.map(seen.count, size: 1024) { isCovered(seen.positions[$0]) }
    recall = Double(covered.filter { $0 }.count) / Double(seen.count)
  }

  /// The harmonic mean of precision and recall.
  package var fScore: Double {
    precision + recall > 0 ? 2 * precision * recall / (precision + recall) : 0
  }

  /// A cloud's points, or a random point of each triangle weighted by its area; thinned if many.
  private static func samples(of model: Model) -> [(position: Vector3, weight: Double)] {
    func thinned<Value>(_ values: [Value]) -> [Value] {
      stride(from: 0, to: values.count, by: values.count / maxSamples + 1).map { values[$0] }
    }
    guard let mesh = model.mesh else { return thinned(model.points.positions).map { ($0, 1) } }
    var random = SeededRandom(seed: 0)
    return thinned(mesh.triangles).map { triangle in
      let (a, b, c) = mesh.corners(of: triangle)
      let position = blend(a, blend(b, c, random.uniform()), random.uniform().squareRoot())
      return (position, Double(mesh.areaNormal(of: triangle).length))
    }
  }
}
