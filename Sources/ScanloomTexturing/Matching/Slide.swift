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
  /// About this many nodes are asked, since the slides are so smooth.
  private static let maxNodes = 40_000

  /// For each node, the way to the point whose aligned colour it should take.
  static func offsets(
    at nodes: [Node], seenIn visibility: Visibility, aligned: [View], warps: Warps
  )
    -> [Vector3]
  {
    let (sightings, given) = (visibility.sightings, visibility.views.map(\.camera))
    let (poses, step) = (aligned.map(\.camera.cameraFromMesh.inverse), nodes.count / maxNodes + 1)
    let slides = Parallel.map((nodes.count + step - 1) / step, size: 1024) {
      place -> SIMD4<Float> in
      let node = nodes[place * step]
      var sum = SIMD4<Double>.zero
      for view in sightings[place * step].lazy.map(\.view) {
        let (camera, pose) = (given[view], poses[view])
        let spot = camera.spot(of: camera.cameraFromMesh * node.position)
        let flat = (spot - warps.shift(ofView: view, at: spot) - camera.center) / camera.focal
        let (ray, toNode) = (pose.rotation * Vector3(flat, 1), node.position - pose.translation)
        guard aligned[view].health.exposureFlaw == nil, abs(ray.dot(node.normal)) > leastCosine
        else { continue }
        let slide = ray * (toNode.dot(node.normal) / ray.dot(node.normal)) - toNode
        sum += SIMD4(slide.widened, 1) * weight(zoom: camera.zoom(on: node))
      }
      return sum.w > 0 ? SIMD4((SIMD3(sum.x, sum.y, sum.z) / sum.w).narrowed, 1) : .zero
    }
    let depths = stride(from: 0, to: nodes.count, by: nodes.count / 999 + 1).compactMap { node in
      sightings[node].first.map { (given[$0.view].cameraFromMesh * nodes[node].position).z }
    }
    return SurfaceBlur(
      of: slides, at: nodes, step: step, cellMeters: reachShare * (depths.median ?? 1)
    )
    .values(at: nodes)
  }

  /// The twelfth power. Errors that grow with distance do not average out, so only photographs
  /// about as near as the nearest count.
  @inline(__always) private static func weight(zoom: Float) -> Double {
    let cube = Double(zoom * zoom * zoom)
    return (cube * cube) * (cube * cube)
  }
}
