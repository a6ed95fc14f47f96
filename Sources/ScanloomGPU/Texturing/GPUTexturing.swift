import ScanloomCore
import ScanloomTexturing

/// Surveys, aligns and paints on a GPU. The host still decodes, draws the small depth images, and
/// solves each view's equations.
package final class GPUTexturing: TextureBackend {
  private static let stagingBytes = 8 << 20
  /// As `workgroupNumber` in Shaders/texturing.glsl unfolds them.
  private static let groupsPerRow = 32768

  let transfer: Transfer
  let sightNodes, readProbes, fitViews, paintTiles: any GPUKernel

  var device: any GPUDevice { transfer.device }
  var commands: any GPUCommands { transfer.commands }

  package init(_ device: any GPUDevice) throws {
    transfer = Transfer(
      device: device, commands: try device.makeCommands(),
      staging: try device.makeBuffer(byteCount: Self.stagingBytes, in: .host))
    sightNodes = try device.makeKernel(.sightNodes, bufferCount: 5)
    readProbes = try device.makeKernel(.readProbes, bufferCount: 6)
    fitViews = try device.makeKernel(.fitViews, bufferCount: 5)
    paintTiles = try device.makeKernel(.paintTiles, bufferCount: 6)
  }

  package func startSurvey(of nodes: [NodeLanes]) throws -> any NodeSurvey {
    try GPUSurvey(nodes, on: self)
  }

  package func startMatching(_ probes: Probes) throws -> any ProbeMatcher {
    try GPUMatcher(probes, on: self)
  }

  package func startCanvas(_ layout: CanvasLayout) throws -> any Canvas {
    try GPUCanvas(layout, on: self)
  }

  func zeroedBuffer(byteCount: Int) throws -> any GPUBuffer {
    let buffer = try device.makeBuffer(byteCount: byteCount, in: .device)
    try commands.start { $0.zero(buffer) }
    return buffer
  }

  static func folded(groupCount: Int) -> SIMD3<Int> {
    SIMD3(min(groupCount, groupsPerRow), (groupCount + groupsPerRow - 1) / groupsPerRow, 1)
  }
}
