import ScanloomCore
import ScanloomTexturing

/// Keeps the probes and the thumbnails on the device. A round sends the poses and warps, and gets
/// back a few sums for each view.
final class GPUMatcher: ProbeMatcher {
  /// `Round` in Shaders/matching.glsl.
  private struct Round: BitwiseCopyable {
    let correction: Pose
    let firstDetail: UInt32
  }

  private static let groupsPerView = 16
  private static let readingBytes = 16

  private let gpu: GPUTexturing
  private let views, probes, details, readings, sums: any GPUBuffer
  private let rounds, shifts: Inbox
  private var firstDetails: [UInt32] = [0]

  init(_ probes: Probes, on gpu: GPUTexturing) throws {
    self.gpu = gpu
    views = try gpu.transfer.upload(probes.views)
    self.probes = try gpu.transfer.upload(probes.groups)
    details = try gpu.transfer.upload([UInt8](joining: probes.details))
    readings = try gpu.zeroedBuffer(byteCount: 8 * probes.groups.count * Self.readingBytes)
    let mostSums = Warps.maxSide * Warps.maxSide * WarpFit.sumsPerPoint
    sums = try gpu.zeroedBuffer(byteCount: 4 * mostSums * probes.views.count)
    (rounds, shifts) = (Inbox(gpu.device), Inbox(gpu.device))
    for bytes in probes.details {
      firstDetails.append(firstDetails[firstDetails.count - 1] + UInt32(bytes.count))
    }
  }

  func sums(stage: Int, corrections: [Pose], warps: Warps?) throws -> [Float] {
    let constants = SIMD2(UInt32(stage), UInt32(warps?.side ?? 0))
    try gpu.commands.start { commands in
      let round = try rounds.send([zip(corrections, firstDetails).map(Round.init)], with: commands)
      let shared = [views, round, probes, readings]
      try commands.dispatch(
        gpu.readProbes,
        buffers: shared + [details, try shifts.send([warps?.shifts ?? []], with: commands)],
        constants: constants, groups: SIMD3(Self.groupsPerView, corrections.count, 1))
      try commands.dispatch(
        gpu.fitViews, buffers: shared + [sums], constants: constants,
        groups: SIMD3(1, corrections.count, 1))
    }
    let count = warps.map { $0.side * $0.side * WarpFit.sumsPerPoint } ?? PoseFit.sumCount
    return try gpu.transfer.download(Float.self, count: count * corrections.count, from: sums)
  }
}
