import ScanloomCore

extension SurfaceSamples {
  /// Whether a sample floats by itself. Its wide neighbourhood would give it a great area, which
  /// would block rays and make a surface bulge.
  /// Sparse surface differs: it is flat, and evenly sparse.
  func isStray(_ index: Int) -> Bool {
    let patch = patches[index]
    guard patch.radius > 1.5 * typicalRadius else { return false }
    let around = (1...3).map { Int(patch.links[$0]) }
    // A patch that was widened to see through noise is large, but its sample is in good company.
    let hasCompany = (positions[around[0]] - positions[index]).length < typicalRadius
    if hasCompany && patch.doubt < 0.35 && patch.radius < 12 * typicalRadius { return false }
    let doubts = around.map { patches[$0].doubt } + [patch.doubt]
    let sparseness = patch.radius / typicalRadius
    if sparseness > 3 && patch.doubt > 0.35 && doubts.reduce(0, +) > 4 * 0.5 { return true }
    if sparseness > 8 && doubts.contains(where: { $0 > 0.4 }) { return true }
    // Near a surface, a stray has neighbours that do not have it as theirs.
    let reaches = around.map { (positions[$0] - positions[index]).length / patches[$0].radius }
    return min(reaches[0], reaches[1]) > 1.5 || reaches[2] > 4
  }
}
