import ScanloomCore

/// Frames whose recorded place stands still while the depth shows that the camera moved, as when a
/// phone's tracking gives up for a few seconds.
struct Stall {
  /// The frames after the last sound one, whose place they repeat.
  let positions: Range<Int>

  /// Shorter ones are repaired as jumps.
  private static let leastFrames = 3
  private static let maxCount = 64
  /// A tracker that is running never repeats a place this exactly.
  private static let stillMeters: Float = 1e-5
  /// The camera has moved if this share of the depth is off by more than the tolerance.
  private static let (movedShare, depthTolerance): (Float, Float) = (0.5, 0.03)
  /// Tracking through a stall must end this near to where the record resumes.
  private static let (closingMeters, closingRadians): (Float, Float) = (0.3, 0.15)

  /// In ascending order. The path gives the suspects, and depth that fits acquits them.
  static func all(in source: some FrameSource) throws -> [Stall] {
    let places = source.headers.map(\.worldFromCamera.translation)
    let isStill = places.indices.map {
      $0 > 0 && (places[$0] - places[$0 - 1]).length < stillMeters
    }
    // Where no frame has a place of its own, there is nothing to mend the others by.
    let suspects = isStill.runs.filter { $0.count >= leastFrames && $0.count < places.count - 1 }
      .sorted { $0.count > $1.count }.prefix(maxCount).sorted { $0.lowerBound < $1.lowerBound }
    guard !suspects.isEmpty else { return [] }
    func witnesses(_ run: Range<Int>) -> [Int] { Array(run).spread(3) + [run.upperBound - 1] }
    let views = try source.depthViews(at: suspects.flatMap { [$0.lowerBound - 1] + witnesses($0) })
    return suspects.filter { run in
      witnesses(run).contains {
        DepthPair(views[run.lowerBound - 1], views[$0])?.wrongShare(
          source.asRead, tolerance: depthTolerance)
          ?? 0 > movedShare
      }
    }.map { Stall(positions: $0) }
  }

  /// A pose for each of the frames, as far as the camera can be followed from the frame before.
  func trackedPoses(in source: some FrameSource, options: PoseOptions, reporter: Reporter) throws
    -> [Pose?]
  {
    let (headers, start, end) = (source.headers, positions.lowerBound - 1, positions.upperBound)
    var odometry = Odometry(maxKeyframes: CoarseFrame.maxHeld)
    try source.forEachCoarseFrame(
      at: Array(start..<min(end + 1, headers.count)), photographs: options.photographs,
      limits: options.limits, stage: .track, reporter: reporter
    ) { odometry.add($0) }
    var poses = [Pose?](repeating: nil, count: positions.count)
    guard let segment = odometry.segments.first, segment.members[0].position == start,
      let last = segment.members.last
    else { return poses }
    func tracked(_ member: Segment.Member) -> Pose {
      headers[start].worldFromCamera.orthonormalized * segment.pose(of: member)
    }
    let resumed = headers[last.position].worldFromCamera.orthonormalized
    let closes =
      last.position == end
      && (resumed.translation - tracked(last).translation).length < Self.closingMeters
      && resumed.angleRadians(to: tracked(last)) < Self.closingRadians
    for member in segment.members where positions.contains(member.position) {
      var pose = tracked(member)
      if closes {
        let share = Float(member.position - start) / Float(end - start)
        pose = pose.interpolated(to: resumed * (tracked(last).inverse * pose), fraction: share)
      } else if member.isGuessed {
        break
      }
      poses[member.position - positions.lowerBound] = pose
    }
    return poses
  }
}

extension [Bool] {
  /// The runs of true values.
  var runs: [Range<Int>] {
    var runs: [Range<Int>] = []
    for index in indices where self[index] {
      let start = runs.last?.upperBound == index ? runs.removeLast().lowerBound : index
      runs.append(start..<index + 1)
    }
    return runs
  }
}

extension PosedFrames {
  /// The frames with tracked poses wherever the recorded ones stall, and without those that cannot
  /// be tracked. Nil if there is no stall.
  func mendingStalls(_ options: PoseOptions, names: RecordingNames, reporter: Reporter) throws
    -> PosedFrames?
  {
    let stalls = try Stall.all(in: self)
    guard !stalls.isEmpty else { return nil }
    var poses: [Pose?] = headers.map(\.worldFromCamera)
    var report = PoseReport(outcome: .refined)
    for stall in stalls {
      let tracked = try stall.trackedPoses(in: self, options: options, reporter: reporter)
      poses.replaceSubrange(stall.positions, with: tracked)
      let (numbers, lost) = (headers.numbers(at: stall.positions), tracked.count { $0 == nil })
      report.stalls.append(numbers)
      reporter.warn(
        .poorTracking,
        "the recorded poses stand still in \(names.frames(numbers)) while the camera moves; "
          + (lost == 0
            ? "it was tracked from the images instead"
            : "\(lost.counting("frame")) could not be tracked from the images, and "
              + "\(lost == 1 ? "is" : "are") left out"))
    }
    report.lostFrames = poses.map { $0 == nil }.runs.map(headers.numbers)
    return replacing(poses, report: report)
  }
}

extension [FrameHeader] {
  /// From the first to the last of some frames, of which there must be one.
  func numbers(at positions: Range<Int>) -> ClosedRange<Int> {
    let (first, last) = (self[positions.lowerBound].number, self[positions.upperBound - 1].number)
    return Swift.min(first, last)...Swift.max(first, last)
  }
}
