import ScanloomCore

/// A cloud's usable points with normals that agree on a side: its own if they do, else estimated.
package struct OrientedCloud {
  /// Without the points that are not finite or lie very far from the rest.
  package let cloud: PointCloud
  /// The cloud's `spacingMeters()`.
  package let spacingMeters: Float
  /// How estimated normals were turned, or nil if the cloud's own were used.
  package let facing: Facing?

  /// Throws unless the points spread in at least two directions.
  package init(_ source: PointCloud, facing: Facing, reporter: Reporter) throws {
    let outline = try reporter.timing("sample") { try CloudOutline(source) }
    var cloud = source.selecting(
      source.positions.indices.filter { outline.bounds.contains(source.positions[$0]) })
    var samples = try reporter.timing("normals") {
      try SurfaceSamples(
        cloud, around: outline.center, unit: outline.spacing, tracksPoints: true, reporter: reporter
      )
    }
    if facing == .automatic && samples.hasSoundNormals(reporter: reporter) {
      self.facing = nil
      cloud.normals = cloud.normals.map(\.normalized)
    } else {
      self.facing = try reporter.timing("orient") {
        try samples.orient(facing, origin: source.origin)
      }
      cloud.normals = samples.sampleOfPoint.map { samples.normals[Int($0)] }
    }
    self.cloud = cloud
    spacingMeters = Float(outline.spacing)
  }
}
