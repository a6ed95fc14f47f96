import ScanloomCore
import ScanloomTexturing

/// Keeps the nodes and their best sightings on the device, and sends each batch of views to them.
final class GPUSurvey: NodeSurvey {
  private let gpu: GPUTexturing
  private let groupCount: Int
  private let nodes, ranks, tally: any GPUBuffer
  private let headers, maps: Inbox

  init(_ lanes: [NodeLanes], on gpu: GPUTexturing) throws {
    (self.gpu, groupCount) = (gpu, lanes.count)
    nodes = try gpu.transfer.upload(lanes)
    ranks = try gpu.zeroedBuffer(
      byteCount: lanes.count * 2 * Sightings.capacity * MemoryLayout<Lanes>.stride)
    tally = try gpu.zeroedBuffer(byteCount: 8)
    (headers, maps) = (Inbox(gpu.device), Inbox(gpu.device))
  }

  func add(_ views: [Occlusion]) throws {
    guard !views.isEmpty else { return }
    var placed = views.map(\.header)
    for index in placed.indices.dropFirst() {
      placed[index].firstValue = placed[index - 1].firstValue + UInt32(views[index - 1].maps.count)
    }
    try gpu.commands.start { commands in
      let sent = [
        try headers.send([placed], with: commands),
        try maps.send(views.map(\.maps), with: commands),
      ]
      try commands.dispatch(
        gpu.sightNodes, buffers: sent + [nodes, ranks, tally],
        constants: SIMD2(UInt32(8 * groupCount), UInt32(views.count)),
        groups: GPUTexturing.folded(groupCount: (groupCount + 7) / 8))
    }
  }

  func finish() throws -> (ranks: [Lanes], tally: SightingTally) {
    let counts = try gpu.transfer.download(UInt32.self, count: 2, from: tally)
    return (
      try gpu.transfer.download(
        Lanes.self, count: groupCount * 2 * Sightings.capacity, from: ranks),
      SightingTally(measured: Int(counts[0]), confirmed: Int(counts[1]))
    )
  }
}
