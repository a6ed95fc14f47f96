import ScanloomCore

/// Picks the photographs worth decoding: spread evenly over the places and directions that the
/// camera visited, and taken while it moved slowly.
package enum PhotographChoice {
  /// Up to this many are all used.
  private static let comfortableCount = 120
  /// Moving a metre changes the picture about as much as turning by this many radians.
  private static let radiansPerMeter: Float = 1.2
  /// Photographs that differ by this much still overlap by about two thirds.
  private static let ampleSpacingRadians: Float = 0.3

  /// Ascending positions in `headers`, at most `limit` of them.
  package static func positions(among headers: [FrameHeader], limit: Int) -> [Int] {
    let all = headers.indices.filter {
      headers[$0].hasPhotograph && headers[$0].worldFromCamera.isUsable
    }
    guard all.count > min(comfortableCount, limit) else { return all }
    let speeds = headers.indices.map { speed(at: $0, in: headers) }
    let candidates = all.sorted { speeds[$0] < speeds[$1] }
    var spacing: Float = 0.02
    while true {
      let most = spacing < ampleSpacingRadians ? min(comfortableCount, limit) : limit
      if let chosen = spread(candidates, in: headers, spacing: spacing, atMost: most) {
        return chosen.sorted()
      }
      spacing *= 1.15
    }
  }

  /// Takes each candidate that is not near one already taken; nil if that makes too many.
  private static func spread(
    _ candidates: [Int], in headers: [FrameHeader], spacing: Float, atMost limit: Int
  ) -> [Int]? {
    var (chosen, poses): ([Int], [Pose]) = ([], [])
    for candidate in candidates {
      let pose = headers[candidate].worldFromCamera
      guard poses.allSatisfy({ separation($0, pose) >= spacing }) else { continue }
      guard chosen.count < limit else { return nil }
      chosen.append(candidate)
      poses.append(pose)
    }
    return chosen
  }

  private static func separation(_ first: Pose, _ second: Pose) -> Float {
    let shift = (first.translation - second.translation) * radiansPerMeter
    return (shift.lengthSquared + (first.rotation.z - second.rotation.z).lengthSquared).squareRoot()
  }

  /// How fast the picture moved, which foretells its blur.
  private static func speed(at position: Int, in headers: [FrameHeader]) -> Float {
    let before = headers[max(position - 1, 0)]
    let after = headers[min(position + 1, headers.count - 1)]
    let seconds = Float(after.timeSeconds - before.timeSeconds).clamped(to: 1e-3...1e3)
    return (separation(before.worldFromCamera, after.worldFromCamera) / seconds)
      .clamped(to: 0...1e6)
  }
}
