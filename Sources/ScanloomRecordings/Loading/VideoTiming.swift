import ScanloomCore

/// Which frame each picture of a video shows, where the encoder dropped some.
enum VideoTiming {
  /// By frame number, the picture. Nil unless the video's times have gaps that explain the loss.
  ///
  /// `frames` ascend. With `mayLackFirst`, the picture of the first frame may have been cut off.
  static func pictures(
    at seconds: [Double], among frames: [(number: Int, seconds: Double?)], frameCount: Int,
    mayLackFirst: Bool
  ) -> [Int: Int]? {
    let steps = zip(seconds, seconds.dropFirst()).map { $1 - $0 }
    guard seconds.count < frameCount, let usual = steps.quantile(0.25), usual > 0,
      steps.contains(where: { $0 > 1.5 * usual })
    else { return nil }
    // By the recording's own clock, which also has the gaps that both streams share.
    let timeline = Timeline(frames.compactMap { frame in frame.seconds.map { ($0, frame.number) } })
    for start in timeline.entries.prefix(mayLackFirst ? 2 : 1) {
      let numbers = seconds.compactMap {
        timeline.nearest(to: start.time + $0, within: 0.3 * usual)
      }
      if Set(numbers).count == seconds.count, numbers.last == frameCount - 1 {
        return byFrame(numbers)
      }
    }
    // Or by a clock that ticks once for each frame.
    var ticks = [0]
    for step in steps {
      ticks.append(ticks[ticks.count - 1] + Int((step / usual).rounded().clamped(to: 1...1e9)))
    }
    let spare = frameCount - 1 - ticks[ticks.count - 1]
    guard spare >= 0 else { return nil }
    return byFrame(ticks.map { $0 + (spare == 1 && mayLackFirst ? 1 : 0) })
  }

  private static func byFrame(_ numbers: [Int]) -> [Int: Int] {
    Dictionary(uniqueKeysWithValues: zip(numbers, 0...))
  }
}

extension Contents {
  /// Gives each frame its picture of the video, and warns if some have none. `mayLackFirst` allows
  /// a video that is one picture short to have lost the first.
  mutating func assignPictures(frameCount: Int, mayLackFirst: Bool) {
    guard let video else { return }
    let pictureCount = video.index?.pictureCount ?? frameCount
    let timed = VideoTiming.pictures(
      at: video.index?.pictureSeconds ?? [],
      among: frames.compactMap { try? $0.get() }.map { ($0.number, $0.timeSeconds) },
      frameCount: frameCount, mayLackFirst: mayLackFirst)
    let firstFrame = pictureCount == frameCount - 1 && mayLackFirst ? 1 : 0
    if pictureCount < frameCount {
      warnings.append(
        "\(video.file.path): it has \(pictureCount.counting("picture")) for \(frameCount.counting("frame")); "
          + (timed == nil
            ? "they are matched from frame \(firstFrame) on"
            : "they are matched by their times, and the frames in its gaps have no colour"))
    }
    updateFrames { frame in
      let picture = timed.map { $0[frame.number] ?? -1 } ?? frame.number - firstFrame
      if (0..<pictureCount).contains(picture) { frame.photograph = .videoPicture(picture) }
    }
  }
}
