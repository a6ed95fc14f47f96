import ScanloomCore

/// A cloud's usable points with normals that agree on a side: its own if they do, else estimated.
package struct OrientedCloud {
  /// Without the points that are not finite or lie very far from the rest.
  package let cloud: PointCloud
  /// The cloud's `spacingMeters()`.
  package let spacingMeters: Float
  /// How estimated normals were turned, or nil if the cloud's own were used.
  package let facing: Facing?
  /// For each point, 0; or n if it is on a separate object about 2ⁿ times as sparse as the rest.
  private let sparseness: [UInt8]

  /// Beyond this, 32-bit coordinates no longer tell neighbouring points apart well.
  private static let maxSpacingsAcross = 1e5

  /// Throws unless the points spread in at least two directions.
  package init(_ source: PointCloud, facing: Facing, reporter: Reporter) throws {
    let outline = try reporter.timing(.sample) {
      try CloudOutline(source, maxSpacingsAcross: Self.maxSpacingsAcross)
    }
    var cloud = source.selecting(
      source.positions.indices.filter { outline.bounds.contains(source.positions[$0]) })
    reporter.warn(ofFarPoints: source.positions.count { $0.isFinite } - cloud.count)
    var samples = try reporter.timing(.normals) {
      try SurfaceSamples(
        cloud, around: outline.center, unit: outline.spacing, tracksPoints: true, reporter: reporter
      )
    }
    if facing == .automatic && samples.hasSoundNormals(reporter: reporter) {
      self.facing = nil
      cloud.normals = cloud.normals.map { $0.normalized }
    } else {
      self.facing = try reporter.timing(.orient) {
        try samples.orient(facing, origin: source.origin)
      }
      cloud.normals = samples.sampleOfPoint.map { samples.normals[Int($0)] }
    }
    self.cloud = cloud
    spacingMeters = Float(outline.spacing)
    let sparseness = samples.sparsenessOfObjects()
    self.sparseness = samples.sampleOfPoint.map { sparseness[Int($0)] }
  }

  private init(_ whole: OrientedCloud, sparseness: UInt8) {
    cloud = whole.cloud.selecting(
      whole.sparseness.indices.filter { whole.sparseness[$0] == sparseness })
    (spacingMeters, facing) = (whole.spacingMeters, whole.facing)
    self.sparseness = Array(repeating: 0, count: cloud.count)
  }

  /// The bulk of the cloud, then the separate objects that are too sparse to share its scales.
  package var partsByDensity: [OrientedCloud] {
    var isPresent = [Bool](repeating: false, count: 256)
    for level in sparseness { isPresent[Int(level)] = true }
    let levels = (0...UInt8.max).filter { isPresent[Int($0)] }
    return levels.count == 1 ? [self] : levels.map { OrientedCloud(self, sparseness: $0) }
  }
}

extension SurfaceSamples {
  /// For each sample, by about how many doublings its object is sparser than the typical sample.
  /// An object is a set of linked samples that is mostly sheet; what is none gets 0.
  fileprivate func sparsenessOfObjects() -> [UInt8] {
    let isLinked = Parallel.map(count, size: 1 << 13) { !isStray($0) }
    var links: [Triangle] = []
    for sample in 0..<count where isLinked[sample] {
      let (near, far) = (Int(patches[sample].links.y), Int(patches[sample].links.w))
      links.append(
        Triangle(
          UInt32(sample), UInt32(isLinked[near] ? near : sample),
          UInt32(isLinked[far] ? far : sample)))
    }
    let objects = MeshPieces(of: links, vertexCount: count)
    let sizes = objects.sums { _ in Int32(1) }
    let sheets = objects.sums { patches[$0].doubt < 0.35 ? Int32(1) : 0 }
    let doublings = objects.sums { log2(Double(patches[$0].radius / typicalRadius)) }
    return (0..<count).map { sample in
      guard sheets[sample] >= 24, sheets[sample] > sizes[sample] / 2 else { return 0 }
      return UInt8((doublings[sample] / Double(sizes[sample])).clamped(to: 0...64).rounded())
    }
  }
}
