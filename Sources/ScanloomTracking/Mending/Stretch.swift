import ScanloomCore
import ScanloomSurface

/// Frames whose poses are known to share a world: a whole recording, or the part of one between two
/// breaks in its tracking.
struct Stretch {
  /// In the headers, and among the keyframes.
  let positions, keyframes: Range<Int>
  let recording: Int
  /// The world of the stretch before from this one's, if the frames at the break suggest it.
  let bridge: Pose?
  /// Its first pose is at the origin, where a phone starts again after a reset.
  let startsAfresh: Bool

  /// Any more are a fault of the whole recording, which the diagnosis explains.
  private static let maxBreaks = 16

  /// Cuts at each new recording, and at the roughest steps that the images do not bear out.
  /// `poses` are the keyframes', with the jumps in `steps` taken out.
  static func all(
    of frames: [CoarseFrame], poses: [Pose], steps: [Step], along path: RecordedPath
  ) -> [Stretch] {
    let suspects = steps.indices.filter { steps[$0].suspectedBreak != nil }
      .sorted { steps[$0].meters > steps[$1].meters }.prefix(maxBreaks)
    var cuts: [(position: Int, keyframe: Int, bridge: Pose?)] = [(0, 0, nil)]
    for (index, step) in steps.enumerated() {
      if let start = path.recordingStart(
        after: frames[index].position, to: frames[index + 1].position)
      {
        cuts.append((start, index + 1, nil))
      } else if let position = step.suspectedBreak, suspects.contains(index) {
        cuts.append(
          (position, index + 1, step.likely.map { poses[index] * $0 * poses[index + 1].inverse }))
      }
    }
    return zip(cuts, cuts.dropFirst() + [(path.count, frames.count, nil)]).map { start, end in
      Stretch(
        positions: start.position..<end.position, keyframes: start.keyframe..<end.keyframe,
        recording: path.recording(at: start.position), bridge: start.bridge,
        startsAfresh: path.returnsToOrigin(at: start.position))
    }
  }
}

extension Registration.Side {
  private static let (maxKeyframes, maxPoints, maxSightLines) = (400, 300_000, 20_000)

  /// What some keyframes saw, and from where.
  init(_ keyframes: [(frame: CoarseFrame, pose: Pose)], up: Vector3?) throws {
    let chosen = keyframes.spread(Self.maxKeyframes)
    var (cloud, lines) = (PointCloud(), [ScanShape.SightLine]())
    for (frame, pose) in chosen {
      var patches: [NormalMap.Patch] = []
      frame.surface.forEachPlane(step: 1) { patch, _ in patches.append(patch) }
      for patch in patches.thinned(to: Self.maxPoints / chosen.count) {
        cloud.positions.append(pose * patch.point)
        cloud.normals.append(pose.rotation * patch.normal)
      }
      lines += patches.thinned(to: Self.maxSightLines / chosen.count).map {
        (pose.translation, pose * $0.point)
      }
    }
    self.init(points: try OutlinedCloud(cloud), up: up, sightLines: lines)
  }
}
