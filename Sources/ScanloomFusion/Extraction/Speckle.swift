import ScanloomCore

extension Mesh {
  /// Drops loose pieces too small to be an object, and vertices that no triangle uses.
  package mutating func removeSpeckle(voxelMeters: Float) {
    let pieces = pieces()
    // A patch 6 voxels or 6 cm across, but never much beside the largest piece: a small object
    // scanned alone is not speckle.
    let sideVoxels = Swift.max(6, 0.06 / voxelMeters)
    let largest = pieces.triangleCounts.max() ?? 0
    let minTriangles = Swift.min(Int(2 * sideVoxels * sideVoxels), largest / 10)
    remove(pieces) { pieces.triangleCounts[$0] < minTriangles }
  }
}
