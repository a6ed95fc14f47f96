import ScanloomCore

extension Mesh {
  /// Reduces the mesh to what `format` holds, and returns a warning for each loss.
  mutating func fit(to format: ModelFormat) throws -> [String] {
    let warnings = removeNonFiniteVertices().map { [$0] } ?? []
    guard !positions.isEmpty else { throw ScanloomError("the model has no points to write") }
    guard origin.isFinite else { throw ScanloomError("the model's origin is not finite") }
    return warnings
  }
}
