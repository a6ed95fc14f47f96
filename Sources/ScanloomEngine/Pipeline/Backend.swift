/// Where frames are fused and photographs are painted.
public enum Backend: Sendable, CaseIterable, Codable {
  /// A real GPU, if there is one and the whole job would gain by it; otherwise the CPU. If the GPU
  /// fails, the CPU does that stage again, with a warning.
  case automatic
  /// Every core. The same input always gives the same bytes.
  case cpu
  /// The pipeline's GPU, even one that runs in software.
  case gpu
}
