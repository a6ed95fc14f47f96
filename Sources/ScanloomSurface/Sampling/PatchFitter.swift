import ScanloomCore

/// What a sample's neighbourhood says about the surface there.
struct Patch {
  /// Apart, since a `Vector3` would take the room of four.
  private var x: Float = 0, y: Float = 0, z: Float = 0
  /// The sample's share of the surface.
  var area: Float = 0
  /// The radius of the neighbourhood.
  var radius: Float = 0
  /// The same, were the neighbours all around. At a rim they lie on one side and so reach farther,
  /// although the surface is no sparser there.
  var discRadius: Float = 0
  /// The neighbourhood's standard deviation from its plane.
  var roughness: Float = 0
  /// How unlike a disc the neighbourhood is: near 0 for a clean sheet, 1 for a ball or a thread.
  var doubt: Float = 0
  /// Four of the neighbours, from near to far.
  var links = SIMD4<Int32>.zero

  /// A unit normal of either sign.
  var normal: Vector3 {
    get { Vector3(x, y, z) }
    set { (x, y, z) = (newValue.x, newValue.y, newValue.z) }
  }
}

/// Fits a patch around each of a set of samples, which lie about one unit apart where densest.
///
/// Where the nearest samples form a scan line, a clump or a ball of noise, the samples are merged in
/// larger voxels and fitted again. The wider patch is taken if it is a sheet, which a pole or a
/// crease never becomes.
struct PatchFitter {
  let tree: KDTree
  private let positions: [Vector3]
  /// How much each sample counts. Weighing by points finds the middle of a noisy slab.
  private let weights: [Float]

  private static let neighborCount = 16
  private static let maxDoubt: Float = 0.35

  init(positions: [Vector3], counts: [Float]) {
    // The cap stops a heap of duplicates from ruling its neighbours.
    let cap = 4 * counts.roughQuantile(0.5)
    self.init(positions: positions, weights: counts.map { min($0, cap) })
  }

  private init(positions: [Vector3], weights: [Float]) {
    (self.positions, self.weights, tree) = (positions, weights, KDTree(positions))
  }

  func patches(reporter: Reporter) throws -> [Patch] {
    var patches = try fit(where: { _ in true }, reporter: reporter)
    let usualDoubt = patches.thinned(to: 4096).map(\.doubt).roughQuantile(0.5)
    var merged = Merged(
      fitter: self, voxel: 1,
      doubtful: zip(patches, weights).map { $0.doubt > Self.maxDoubt ? $1 : 0 },
      delegates: Array(0..<Int32(patches.count)), parents: Array(0..<Int32(patches.count)))
    for _ in 0..<3 {
      merged = merged.doubled()
      guard merged.fitter.positions.count >= 4 * Self.neighborCount else { break }
      try widen(&patches, by: merged, usualDoubt: usualDoubt, reporter: reporter)
    }
    return patches
  }

  private func widen(
    _ patches: inout [Patch], by merged: Merged, usualDoubt: Float, reporter: Reporter
  )
    throws
  {
    let wider = try merged.fitter.fit(
      where: { merged.voxel > 2 || merged.doubtful[$0] > 0 }, reporter: reporter)
    func widened(_ near: Patch, of sample: Int) -> Patch? {
      let parent = Int(merged.parents[sample])
      var wide = wider[parent]
      guard wide.radius > 0, wide.doubt < Self.maxDoubt else { return nil }
      // Most voxels are empty, although the nearest samples are close: those are one clump.
      let isClumped = wide.discRadius > max(3.6 * merged.voxel, 1.6 * near.discRadius)
      // Seen from afar a thin plate is a sheet too, but in a clean cloud an unusually thick one.
      let isClearer =
        near.doubt > Self.maxDoubt
        && (near.doubt > 0.85 || wide.doubt < min(0.7 * near.doubt, 2 * usualDoubt))
      guard isClumped || isClearer && merged.isDoubtWidespread(around: wide),
        merged.isOnPlane(of: wide, positions[sample], roughness: near.roughness)
      else { return nil }
      wide.area *= weights[sample] / merged.fitter.weights[parent]
      wide.links = SIMD4(
        near.links.x, near.links.z, merged.delegates[Int(wide.links.z)],
        merged.delegates[Int(wide.links.w)])
      return wide
    }
    patches.withUnsafeMutableBufferPointer { buffer in
      let patches = buffer
      Parallel.forEachRange(patches.count, size: 1 << 13) { samples in
        for sample in samples {
          if let wide = widened(patches[sample], of: sample) { patches[sample] = wide }
        }
      }
    }
  }

  private func fit(where isWanted: (Int) -> Bool, reporter: Reporter) throws -> [Patch] {
    var patches = [Patch](repeating: Patch(), count: positions.count)
    try patches.withUnsafeMutableBufferPointer { buffer in
      let patches = buffer
      _ = try reporter.mapRanges(.normals, tree.count) { places in
        var found: [Neighbor] = []
        for sample in places.lazy.map(tree.index(atPlace:)) where isWanted(sample) {
          tree.nearest(Self.neighborCount, to: positions[sample], into: &found)
          patches[sample] = patch(around: sample, neighbors: found)
        }
      }
    }
    return patches
  }

  private func patch(around sample: Int, neighbors found: [Neighbor]) -> Patch {
    let last = found.count - 1
    let squared = max(found[last].distanceSquared, 1e-6)
    let reach = 1.2 * squared
    var total: Float = 0
    let plane = LocalPlane(found[...], in: positions) { neighbor in
      let weight = (1 - neighbor.distanceSquared / reach) * weights[neighbor.index]
      total += weight
      return weight
    }
    let kernelArea = .pi / 2 * reach
    func link(_ rank: Int) -> Int32 { Int32(found[rank.clamped(to: 0...last)].index) }
    var patch = Patch()
    (patch.normal, patch.roughness) = (plane.normal, plane.spread.x)
    (patch.radius, patch.area) = (squared.squareRoot(), kernelArea * weights[sample] / total)
    // The centroid is 0.36 radii off at an edge and 0.52 at a corner, where the radius is √2 and 2
    // times too large.
    let offCenter = plane.offset.cross(plane.normal).length
    patch.discRadius = patch.radius * (1.12 * (1 - offCenter / patch.radius)).clamped(to: 0.5...1)
    patch.doubt = max(plane.thickness, 1 - 2 * plane.roundness)
    patch.links = SIMD4(link(1), link(3), link(6), link(last - 2 * (sample & 3)))
    return patch
  }
}

extension PatchFitter {
  /// The samples merged in larger voxels.
  fileprivate struct Merged {
    let fitter: PatchFitter
    let voxel: Float
    /// For each voxel, the weight of the samples whose own patch was in doubt.
    let doubtful: [Float]
    /// For each voxel one of its samples, and for each sample its voxel.
    let delegates, parents: [Int32]

    func doubled() -> Merged {
      let clusters = VoxelClusters(
        PointCloud(positions: fitter.positions), size: Double(2 * voxel),
        corner: SurfaceSamples.gridPhase, tracksPoints: true)
      var weights = [Float](repeating: 0, count: clusters.counts.count)
      var (doubtful, delegates) = (weights, [Int32](repeating: 0, count: weights.count))
      for (child, parent) in clusters.voxelOfPoint.enumerated() {
        weights[Int(parent)] += fitter.weights[child]
        doubtful[Int(parent)] += self.doubtful[child]
        delegates[Int(parent)] = self.delegates[child]
      }
      return Merged(
        fitter: PatchFitter(positions: clusters.means.positions, weights: weights),
        voxel: 2 * voxel,
        doubtful: doubtful, delegates: delegates,
        parents: parents.map { clusters.voxelOfPoint[Int($0)] })
    }

    /// Noise and scan lines cast doubt on a whole region; an edge or a leg only on itself.
    func isDoubtWidespread(around patch: Patch) -> Bool {
      var (some, all) = (Float(0), Float(0))
      for link in 0..<4 {
        some += doubtful[Int(patch.links[link])]
        all += fitter.weights[Int(patch.links[link])]
      }
      return some > 0.25 * all
    }

    /// Whether a point lies within the noise of a patch, as a leg before a wall does not.
    func isOnPlane(of patch: Patch, _ point: Vector3, roughness: Float) -> Bool {
      let tolerance: Float = 2.5 * (patch.roughness + roughness) + 0.05 * patch.radius
      return [patch.links.z, patch.links.w].allSatisfy {
        abs(patch.normal.dot(fitter.positions[Int($0)] - point)) < tolerance
      }
    }
  }
}
