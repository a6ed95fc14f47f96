/// Where frames are fused.
public enum Backend: Sendable, CaseIterable, Codable {
  /// A real GPU, if there is one and the job would outlast its start-up; otherwise the CPU.
  case automatic
  /// Every core. The same input always gives the same bytes.
  case cpu
  /// The pipeline's GPU, even one that runs in software.
  case gpu

  /// A GPU takes most of a second to start.
  private static let worthwhileCPUSeconds = 1.0

  /// The back end for fusing this many frames.
  package func start(frameCount: Int, voxelMeters: Float, gpu: GPU?) throws -> any FusionBackend {
    if self == .gpu {
      guard let gpu else {
        throw ScanloomError(.deviceUnavailable, "no GPU can be used: the pipeline was given none")
      }
      return try gpu.startFusion(allowsSoftware: true)
    }
    // Measured on 256x192 frames of a room: a share for the pixels, and one for the voxels.
    let fineness = Double(0.02 / voxelMeters)
    let coreSeconds = Double(frameCount) * (0.0008 + 0.001 * fineness * fineness)
    if self == .automatic, coreSeconds / Double(Parallel.threadCount) > Self.worthwhileCPUSeconds,
      let started = try? gpu?.startFusion(allowsSoftware: false)
    {
      return started
    }
    return CPUBackend()
  }
}
