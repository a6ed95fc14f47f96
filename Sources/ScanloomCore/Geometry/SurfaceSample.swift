/// A point on a model's surface. An even sample of them tells what the model is like on the whole.
package struct SurfaceSample: Sendable {
  package var position: Vector3
  /// Zero where it is not known.
  package var normal: Vector3

  package init(position: Vector3, normal: Vector3) {
    (self.position, self.normal) = (position, normal)
  }

  package func transformed(by pose: Pose) -> SurfaceSample {
    SurfaceSample(position: pose * position, normal: pose.rotation * normal)
  }
}

extension PointCloud {
  /// At most `limit` of the finite points, from seeded places.
  package func samples(_ limit: Int) -> [SurfaceSample] {
    var random = SeededRandom(seed: 0)
    let step = count / limit + 1
    return stride(from: 0, to: count, by: step).compactMap { start in
      let index = min(start + Int(random.next() % UInt64(step)), count - 1)
      let normal = normals.isEmpty ? .zero : normals[index].normalized
      return positions[index].isFinite
        ? SurfaceSample(position: positions[index], normal: normal) : nil
    }
  }
}

extension Mesh {
  /// About `count` seeded points, spread by area. The mesh must be valid.
  package func samples(_ count: Int) -> [SurfaceSample] {
    // One stray vertex makes triangles that would outweigh all the rest.
    let usual = vertices.samples(count).surroundings(reach: 4)
    let areas = Parallel.map(triangles.count, size: 16384) { index -> Float in
      let (a, b, c) = corners(of: triangles[index])
      guard usual.contains(a), usual.contains(b), usual.contains(c) else { return 0 }
      return Float((b - a).widened.cross((c - a).widened).length)
    }
    let share = areas.reduce(0.0) { $0 + Double($1) } / Double(count)
    guard share > 0, share.isFinite else { return [] }
    var (samples, owed, random) = ([SurfaceSample](), share / 2, SeededRandom(seed: 0))
    for (triangle, area) in zip(triangles, areas) {
      owed += Double(area)
      while owed >= share {
        owed -= share
        let (a, b, c) = corners(of: triangle)
        let edge: Vector3 = b + (c - b) * random.uniform()
        let position: Vector3 = a + (edge - a) * random.uniform().squareRoot()
        samples.append(
          SurfaceSample(position: position, normal: areaNormal(of: triangle).normalized))
      }
    }
    return samples
  }
}

extension [SurfaceSample] {
  /// The box of the middle 90% along each axis, grown by `reach` times its longest side.
  package func surroundings(reach: Float) -> Bounds {
    guard count >= 100 else { return Bounds(of: map(\.position)) }
    var core = Bounds.empty
    for axis in 0..<3 {
      let values = stride(from: 0, to: count, by: count / 4000 + 1).map { self[$0].position[axis] }
      (core.min[axis], core.max[axis]) = (values.quantile(0.05) ?? 0, values.quantile(0.95) ?? 0)
    }
    let margin = core.size.max() * reach
    return Bounds(min: core.min - margin, max: core.max + margin)
  }

  /// Fits a plane around each sample, and turns its normal towards `center`.
  package mutating func estimateNormals(facing center: Vector3, neighbors: Int = 12) {
    let positions = map(\.position)
    let tree = KDTree(positions)
    let pieces = Parallel.mapRanges(positions.count, size: 1024) { range in
      var found: [Neighbor] = []
      return positions[range].map { position in
        tree.nearest(neighbors, to: position, into: &found)
        let mean = found.reduce(Vector3.zero) { $0 + positions[$1.index] } / Float(found.count)
        var scatter = SymmetricMatrix3()
        for near in found { scatter.add(outerProductOf: (positions[near.index] - mean).widened) }
        let normal = scatter.eigen.vectors.x
        return SurfaceSample(
          position: position, normal: normal.dot(center - position) < 0 ? -normal : normal)
      }
    }
    self = Array(pieces.joined())
  }

  /// With +y up: an azimuth, within 45° of zero, along which or across which most walls face.
  package var wallAzimuth: Float {
    var sum = SIMD2<Float>.zero
    for sample in self where sample.isUpright {
      let angle = 4 * atan2(sample.normal.x, sample.normal.z)
      sum += SIMD2(sin(angle), cos(angle))
    }
    return atan2(sum.x, sum.y) / 4
  }
}

extension SurfaceSample {
  /// Whether it faces sideways, with +y up.
  package var isUpright: Bool { abs(normal.y) < 0.3 && normal != .zero }
}
