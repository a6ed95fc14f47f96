import ScanloomCore
import ScanloomFusion

/// Legs, rails and handles that are a few pixels wide.
///
/// A phone gets their outlines right, from its photograph, but their depth wrong by centimetres, so
/// fusing wears them away. Here each of their pixels votes along a stretch of its ray, and the part
/// is put where the stretches from different sides cross.
enum ThinParts {
  /// A thin part is at most twice this wide, and stands out by this share of its depth.
  private static let (halfWidthRadians, leastProminence): (Float, Float) = (0.027, 0.015)
  /// A pixel that stands out by less than this share of what its neighbours do is mostly background.
  private static let leastCover: Float = 0.5
  /// A vote reaches this share of the depth each way.
  static let stretchShare: Float = 0.04
  /// A ray that passes counts this much against, since a sensor often misses such a part.
  static let missWeight: Float = 0.25
  /// A part needs this many votes, and those of this share of the frames.
  private static let (leastVotes, leastVoteShare): (Float, Float) = (1.2, 0.02)
  /// Its surface is where the votes have fallen to this share of their crest, which is sought
  /// within this many pixels' widths.
  private static let (crestShare, crestReachPixels): (Float, Float) = (0.65, 3)
  private static let footProminences: Float = 2.5

  /// For each pixel, whether it is nearer than what lies on both sides of it.
  static func pixels(in depth: Raster<Float>, focalPixels: Float, maxDepthMeters: Float) -> [Bool] {
    let seen = DenseField(
      size: SIMD3(depth.width, depth.height, 1),
      values: depth.pixels.map { $0 > 0 ? $0 : maxDepthMeters })
    let background = seen.closed(by: Int(halfWidthRadians * focalPixels + 0.5))
    let prominence = DenseField(
      size: seen.size, values: zip(background.values, seen.values).map { $0 - $1 })
    let most = prominence.dilated(by: 2).values
    return most.indices.map {
      prominence.values[$0] > max(leastProminence * seen.values[$0], leastCover * most[$0])
    }
  }

  /// The `fused` distances with the parts that `votes` show. A pixel is `pixelVoxels` wide, and the
  /// cameras were `rangeVoxels` away.
  static func adding(
    _ votes: DenseField, to fused: DenseField, frameCount: Int, pixelVoxels: Float,
    rangeVoxels: Float
  ) -> DenseField {
    let (size, smooth) = (votes.size, votes.blurred())
    let reach = max(1, Int(crestReachPixels * pixelVoxels + 0.5))
    let (crests, least) = (
      smooth.dilated(by: reach), max(leastVotes, leastVoteShare * Float(frameCount))
    )
    let parts = DenseField(size: size) {
      1 - smooth[$0, $1, $2] / max(least, crestShare * crests[$0, $1, $2])
    }
    // The edge of a bulky thing stands out too, so a part counts only if it reaches clear of those.
    let nearBulk = fused.dilated(by: reach).negated.dilated(by: 2 * reach)
    let nearPart = DenseField(size: size) { nearBulk[$0, $1, $2] > 0 ? -1 : -parts[$0, $1, $2] }
      .dilated(by: reach + 1).blurred()
    // Near the ground a leg no longer stands out from it, so it is carried down from above that.
    let foot = min(Int(footProminences * leastProminence * rangeVoxels), size.y - 1)
    return DenseField(size: size) { x, y, z in
      min(fused[x, y, z], max(parts[x, max(y, foot), z], -nearPart[x, max(y, foot), z]))
    }
  }
}
