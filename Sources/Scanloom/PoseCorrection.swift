extension FrameSource {
  /// The frames with the best poses to be had: refined where they drift or jump, and tracked where
  /// a recording has none. Frames that have been through this already come back as they are.
  public func correctingPoses(
    _ refinement: PoseOptions.Refinement = .automatic, limits: DepthLimits = DepthLimits(),
    reporter: Reporter = Reporter()
  ) throws -> PosedFrames {
    if let posed = self as? PosedFrames { return posed }
    var options = PoseOptions(refinement: refinement, limits: limits, up: nil)
    guard let recording = self as? Recording else {
      return try refiningPoses(options, reporter: reporter)
    }
    options.up = recording.upDirection
    // Without ffmpeg, depth alone still serves; whatever needs the colour will say so itself.
    options.usesPhotographs = (try? recording.checkPhotographsCanBeRead()) != nil
    return recording.hasPoses || headers.count < 2
      ? try refiningPoses(options, reporter: reporter)
      : try trackingPoses(options, reporter: reporter)
  }
}
