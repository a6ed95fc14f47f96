/// Which frames each stage will read, worked out from their headers alone.
struct FramePlan: Sendable {
  /// Positions in the headers.
  private(set) var keyframes, photographs: [Int]

  init(_ headers: [FrameHeader], _ options: ReconstructionOptions) {
    keyframes = options.fusion.keyframes.positions(in: headers)
    photographs = PhotographChoice.positions(among: headers, limit: options.texture.maxPhotographs)
  }

  /// The same frames among those that kept a pose.
  func carried(to posed: PosedFrames) -> FramePlan {
    let positions = Dictionary(uniqueKeysWithValues: zip(posed.basePositions, 0...))
    var plan = self
    plan.keyframes = keyframes.compactMap { positions[$0] }
    plan.photographs = photographs.compactMap { positions[$0] }
    return plan
  }
}
