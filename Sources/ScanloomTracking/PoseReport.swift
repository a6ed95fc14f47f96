import ScanloomCore

/// What refinement or tracking found, and what it did.
public struct PoseReport: Sendable, Equatable {
  /// Where the poses came from.
  public enum Outcome: String, Sendable {
    /// As recorded; nothing was looked at.
    case unchecked
    /// As recorded; a quick look showed no drift.
    case consistent
    /// As recorded; the refined poses agreed no better, or the frames already agreed within 1 cm.
    case keptRecorded = "kept"
    /// Corrected.
    case refined
    /// Worked out from the images.
    case tracked
  }

  /// A sudden change in the recorded poses that the camera did not make.
  public struct Jump: Sendable, Equatable, CustomStringConvertible {
    /// The first frame after it.
    public let frameNumber: Int
    /// How far the pose moved and turned.
    public let meters, radians: Float

    /// The jump in words.
    public var description: String { words(RecordingNames()) }

    /// Nil unless the two motions differ by more than drift or noise would explain.
    init?(from recorded: Pose, to actual: Pose, frameNumber: Int) {
      guard Step.isJump(from: recorded, to: actual) else { return nil }
      (self.frameNumber, radians) = (frameNumber, recorded.angleRadians(to: actual))
      meters = (recorded.translation - actual.translation).length
    }

    func words(_ names: RecordingNames) -> String {
      "repaired a jump of \((meters * 100).fixed(0)) cm and \((radians * 180 / .pi).fixed(1))° "
        + "in the recorded poses at \(names.frame(frameNumber))"
    }
  }

  /// Where one of several recordings was placed, before loops were closed across them.
  public struct Join: Sendable, Equatable {
    /// The motion from the recording's own world.
    public internal(set) var worldFromRecording: Pose
    /// The share of its surface that lies on the recordings placed before it; 1 for the first.
    public let overlap: Float
    /// The median distance between the surfaces there.
    public let residualMeters: Float
    /// What was added to its frames' numbers, so that they follow those of the recording before.
    public let frameOffset: Int
  }

  /// Where the poses came from.
  public internal(set) var outcome: Outcome
  /// The distance between surfaces seen far apart in time, under the recorded (or first tracked)
  /// poses and under the refined ones. It includes the sensor's noise. Nil if it was not measured.
  public internal(set) var disagreementBeforeMeters, disagreementAfterMeters: Float?
  /// The same distance once each frame's depth is scaled to agree with the others. Nil if the
  /// depth is as recorded.
  public internal(set) var disagreementWithDepthCorrectedMeters: Float?
  /// How many pairs of frames from far apart in time were matched.
  public internal(set) var loopClosures = 0
  /// The farthest that refinement moved a recorded camera.
  public internal(set) var largestCorrectionMeters: Float = 0
  /// The jumps that were repaired.
  public internal(set) var jumps: [Jump] = []
  /// The numbers of the frames that could not be placed, and that are left out.
  public internal(set) var lostFrames: [ClosedRange<Int>] = []
  /// The numbers of the frames whose recorded poses stood still while the camera moved.
  public internal(set) var stalls: [ClosedRange<Int>] = []
  /// One for each recording, in their order, if several were joined.
  public internal(set) var joins: [Join] = []
}
