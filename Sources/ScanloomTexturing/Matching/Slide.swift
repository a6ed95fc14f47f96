import ScanloomCore

/// Puts the aligned picture back where the given poses had it.
///
/// Photographs agree just as well when all of them slide along the surface together, and along a
/// corridor they do. The mesh was fused from the given poses, so its edges have not moved.
enum Slide {
  /// Slides are averaged over about this share of the usual viewing distance, so that they stretch
  /// nothing visibly.
  private static let reachShare: Float = 0.35
  private static let leastCosine: Float = 0.05

  /// For each node, the way to the point whose aligned colour it should take.
  static func offsets(at nodes: [Node], seenIn visibility: Visibility, aligned: [View]) -> [Vector3]
  {
    let (sightings, given) = (visibility.sightings, visibility.views.map(\.camera))
    let poses = aligned.map(\.camera.cameraFromMesh.inverse)
    let slides = Parallel.map(nodes.count, size: 2048) { index -> Vector3? in
      let node = nodes[index]
      var sum = SIMD4<Double>.zero
      for sighting in sightings.slots[sightings.range(of: index)] {
        let view = Int(sighting.view)
        let (camera, pose) = (given[view], poses[view])
        let spot = camera.spot(of: camera.cameraFromMesh * node.position)
        let flat = (spot - aligned[view].warp.shift(at: spot) - camera.center) / camera.focal
        let (ray, toNode) = (pose.rotation * Vector3(flat, 1), node.position - pose.translation)
        guard aligned[view].health.exposureFlaw == nil, abs(ray.dot(node.normal)) > leastCosine
        else { continue }
        let slide = ray * (toNode.dot(node.normal) / ray.dot(node.normal)) - toNode
        sum += SIMD4(slide.widened, 1) * weight(zoom: camera.zoom(on: node))
      }
      return sum.w > 0 ? (SIMD3(sum.x, sum.y, sum.z) / sum.w).narrowed : nil
    }
    let depths = stride(from: 0, to: nodes.count, by: nodes.count / 999 + 1).compactMap { node in
      sightings.range(of: node).first.map {
        (given[Int(sightings.slots[$0].view)].cameraFromMesh * nodes[node].position).z
      }
    }
    return SurfaceBlur.blurred(slides, at: nodes, cellMeters: reachShare * (depths.median ?? 1))
      .map { $0 ?? .zero }
  }

  /// The twelfth power. Errors that grow with distance do not average out, so only photographs
  /// about as near as the nearest count.
  @inline(__always) private static func weight(zoom: Float) -> Double {
    let cube = Double(zoom * zoom * zoom)
    return (cube * cube) * (cube * cube)
  }
}
