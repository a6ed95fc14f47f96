import ScanloomCore

/// A simulated scan from above, without floor and ceiling, under two sets of poses side by side.
/// Drift shows as thick or doubled walls.
struct WallSlices {
  private static let side = 800, margin: Float = 30
  private static let heights: ClosedRange<Float> = 0.3...2.2
  private static let inks: [SIMD3<Float>] = [[194, 60, 26], [38, 43, 51]]

  private var slices: [[Vector3]] = [[], []]

  /// Both hold the same frames, which are read once.
  init(before: some FrameSource, after: some FrameSource, reporter: Reporter) throws {
    let positions = Array(stride(from: 0, to: before.headers.count, by: 2))
    try before.forEachFrame(at: positions, photographs: .omitted, reporter: reporter) {
      position, frame in
      let poses = [frame.worldFromCamera, after.headers[position].worldFromCamera]
      for y in stride(from: 0, to: frame.depthMeters.height, by: 8) {
        for x in stride(from: 0, to: frame.depthMeters.width, by: 2) {
          let meters = frame.depthMeters[x, y]
          guard meters > 0, frame.confidence?[x, y] ?? .high == .high else { continue }
          let point = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: meters)
          for (index, pose) in poses.enumerated() where Self.heights.contains((pose * point).y) {
            slices[index].append(pose * point)
          }
        }
      }
    }
  }

  var picture: Raster<RGBA> {
    let bounds = Bounds(of: Array(slices.joined()))
    let scale = (Float(Self.side) - 2 * Self.margin) / max(bounds.size.x, bounds.size.z, 1)
    var counts = Raster<Float>(width: 2 * Self.side, height: Self.side, repeating: 0)
    for (index, points) in slices.enumerated() {
      for point in points {
        let place: Vector3 = (point - bounds.center) * scale + Float(Self.side / 2)
        counts[index * Self.side + Int(place.x), Int(place.z)] += 1
      }
    }
    return Raster(width: counts.width, height: counts.height) { x, y in
      let paper = 1 / (1 + 0.5 * counts[x, y])
      return RGBA(levels: Self.inks[x / Self.side] * (1 - paper) + 255 * paper)
    }
  }
}
