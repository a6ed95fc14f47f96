import ScanloomCore

/// A cloud merged to one sample a voxel, each with the patch of surface that it stands for.
///
/// Lengths are in voxels from `center`, so nothing that follows depends on the cloud's scale.
struct SurfaceSamples {
  let center: SIMD3<Double>
  /// A voxel's side in the cloud's units.
  let unit: Double
  let positions: [Vector3]
  let colors: [RGBA]
  /// How many points each sample merges.
  let counts: [Float]
  /// If asked for: each point's sample, or -1.
  let sampleOfPoint: [Int32]
  let tree: KDTree
  /// The cloud's own normals, if it has any, until `orient` replaces them.
  var normals: [Vector3]
  let patches: [Patch]
  /// The median of the patches' radii.
  let typicalRadius: Float

  /// An odd offset keeps points on a lattice away from the voxels' borders.
  static let gridPhase = SIMD3(0.381, 0.414, 0.447)

  init(
    _ cloud: PointCloud, around center: SIMD3<Double>, unit: Double, tracksPoints: Bool = false,
    reporter: Reporter
  ) throws {
    let corner = center + Self.gridPhase * unit
    let clusters = VoxelClusters(cloud, size: unit, corner: corner, tracksPoints: tracksPoints)
    (self.center, self.unit) = (center, unit)
    let limit = SIMD3<Double>(repeating: 1e9)
    positions = clusters.means.positions.map {
      (($0.widened - center) / unit).lesser(limit).greater(-limit).narrowed
    }
    (colors, normals) = (clusters.means.colors, clusters.means.normals)
    (counts, sampleOfPoint) = (clusters.counts, clusters.voxelOfPoint)
    let fitter = PatchFitter(positions: positions, counts: counts)
    tree = fitter.tree
    patches = try fitter.patches(reporter: reporter)
    typicalRadius = patches.thinned(to: 4096).map(\.radius).roughQuantile(0.5)
  }

  var count: Int { positions.count }
}
