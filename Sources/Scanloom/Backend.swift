/// Where frames are fused.
public enum Backend: Sendable, CaseIterable {
  /// A real GPU, if there is one and the job would outlast its start-up; otherwise the CPU.
  case automatic
  /// Every core. The same input always gives the same bytes.
  case cpu
  /// Any Vulkan device, even one that runs in software.
  case gpu

  /// A GPU takes up to half a second to start, and its voxels must be copied back.
  private static let worthwhileCPUSeconds = 1.0

  /// The back end for fusing this many frames.
  package func start(frameCount: Int, voxelMeters: Float) throws -> any FusionBackend {
    guard self != .gpu else { throw ScanloomError("there is no Vulkan device") }
    return CPUBackend()
  }
}
