import ScanloomCore

extension Confidence {
  /// A step in depth of this share of the distance is an edge, where LiDAR blends two surfaces.
  private static let edgeStep: Float = 0.04

  /// Reads ARKit's 0, 1 and 2, and Polycam's 0, 255 and anything between for medium.
  static func levels(from stored: Raster<UInt16>, depthSize: PixelSize) throws -> Raster<Confidence>
  {
    guard stored.size.hasShape(of: depthSize) else {
      throw ScanloomError("it is \(stored.size) pixels, but the depth is \(depthSize)")
    }
    let levels = stored.map { value -> Confidence in
      value == 0 ? .low : value == 2 || value >= 255 ? .high : .medium
    }
    guard levels.size != depthSize else { return levels }
    return Raster(width: depthSize.width, height: depthSize.height) { (x: Int, y: Int) in
      let column: Int = (2 * x + 1) * levels.width / (2 * depthSize.width)
      let row: Int = (2 * y + 1) * levels.height / (2 * depthSize.height)
      return levels[column, row]
    }
  }

  /// For a frame that has lost its own: low within two pixels of a depth edge, otherwise high.
  static func estimated(from depth: Raster<Float>) -> Raster<Confidence> {
    Raster(width: depth.width, height: depth.height) { (x: Int, y: Int) in
      let around = [
        depth[max(x - 2, 0), y], depth[min(x + 2, depth.width - 1), y],
        depth[x, max(y - 2, 0)], depth[x, min(y + 2, depth.height - 1)],
      ]
      let here = depth[x, y]
      return around.allSatisfy { abs($0 - here) < edgeStep * here } ? .high : .low
    }
  }
}
