/// Where frames are fused.
public enum Backend: Sendable, CaseIterable, Codable {
  /// A real GPU, if there is one and the job would outlast its start-up; otherwise the CPU.
  case automatic
  /// Every core. The same input always gives the same bytes.
  case cpu
  /// Any Vulkan device, even one that runs in software.
  case gpu

  /// A GPU takes most of a second to start.
  private static let worthwhileCPUSeconds = 1.0

  /// The back end for fusing this many frames.
  package func start(frameCount: Int, voxelMeters: Float, gpu: GPU?) throws -> any FusionBackend {
    if self == .gpu {
      guard let gpu else {
        throw ScanloomError(.deviceUnavailable, "no GPU can be used: the pipeline was given none")
      }
      return try gpu.startFusion(true)
    }
    // Measured on 256x192 frames of a room: a share for the pixels, and one for the voxels.
    let fineness = Double(0.02 / voxelMeters)
    let coreSeconds = Double(frameCount) * (0.0008 + 0.001 * fineness * fineness)
    if self == .automatic, coreSeconds / Double(Parallel.threadCount) > Self.worthwhileCPUSeconds,
      let started = try? gpu?.startFusion(false)
    {
      return started
    }
    return CPUBackend()
  }
}

/// A kind of GPU that the pipeline may start. The engine has none; `import Scanloom` adds `.vulkan`.
public struct GPU: Sendable {
  let startFusion: @Sendable (_ allowsSoftware: Bool) throws -> any FusionBackend

  package init(
    startFusion: @escaping @Sendable (_ allowsSoftware: Bool) throws -> any FusionBackend
  ) {
    self.startFusion = startFusion
  }
}
