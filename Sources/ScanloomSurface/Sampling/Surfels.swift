import ScanloomCore

/// A cloud whose bulk and scale are known, ready to be merged into surfels of any size.
package struct OutlinedCloud {
  package let cloud: PointCloud
  private let outline: CloudOutline
  private let subset: [Vector3]

  private static let subsetCount = 60_000

  /// Throws unless the points spread in at least two directions.
  package init(_ cloud: PointCloud) throws {
    self.cloud = cloud
    subset = cloud.positions.thinned(to: Self.subsetCount)
    outline = try CloudOutline(PointCloud(positions: subset.thinned(to: Self.subsetCount / 2)))
  }

  /// The median of each coordinate, without the cloud's `origin`.
  package var center: SIMD3<Double> { outline.center }

  /// The diameter of the ball about `center` that holds nine points in ten. No turn changes it much.
  package var breadth: Double {
    2 * Double(subset.map { Float(($0.widened - center).length) }.roughQuantile(0.9))
  }

  /// The size of voxel that leaves about `count` surfels, or else the finest that shows a surface.
  package func voxel(leaving count: Int) -> Double {
    // Counting is done at a size where the subset leaves no voxel empty.
    let counted = min(count, max(subset.count / 8, 50))
    var size = outline.extent / Double(counted).squareRoot()
    for _ in 0..<3 {
      let found = VoxelClusters.roughCount(of: subset, size: size)
      size *= (Double(max(found, 1)) / Double(counted)).squareRoot()
    }
    // The outline saw a subset, which is sparser than the cloud by this factor.
    let thinning = max(Double(cloud.count) / Double(Self.subsetCount / 2), 1).squareRoot()
    let finest = outline.spacing / (count > Self.subsetCount / 2 ? min(thinning, 2) : 1)
    return max(size * (Double(counted) / Double(count)).squareRoot(), finest)
  }
}

/// A surface as small discs that face where it was seen from, one for each voxel.
///
/// Lengths are in voxels from `center`, so nothing that follows depends on the model's units.
package struct Surfels {
  let samples: SurfaceSamples
  /// Whether the model told which side it was seen from. Otherwise that was guessed.
  package let isSided: Bool

  package var count: Int { samples.count }
  package var positions: [Vector3] { samples.positions }
  package var normals: [Vector3] { samples.normals }
  /// Empty if the model has none.
  package var colors: [RGBA] { samples.colors }
  /// How many points each surfel merges.
  package var pointCounts: [Float] { samples.counts }
  package var tree: KDTree { samples.tree }
  /// Without the cloud's `origin`.
  package var center: SIMD3<Double> { samples.center }
  package var voxel: Double { samples.unit }

  package init(_ source: OutlinedCloud, voxel: Double, tracksPoints: Bool = false) throws {
    var samples = try SurfaceSamples(
      source.cloud, around: source.center, unit: voxel, tracksPoints: tracksPoints,
      reporter: Reporter())
    isSided = samples.hasSoundNormals(reporter: Reporter())
    if isSided {
      samples.normals = zip(samples.patches, samples.normals).map {
        $0.normal.dot($1) < 0 ? -$0.normal : $0.normal
      }
    } else {
      _ = try samples.orient(.automatic, origin: source.cloud.origin)
    }
    self.samples = samples
  }

  /// How unlike a disc a surfel's neighbourhood is: near 0 for a sheet, 1 for noise or a stray.
  package func doubt(of surfel: Int) -> Float {
    samples.isStray(surfel) ? 1 : samples.patches[surfel].doubt
  }
}
