import ScanloomCore
import ScanloomFusion

/// Marching cubes on the device, so that only the mesh comes back and not the voxels.
///
/// One submission counts each block's vertices and triangles, the host adds those up, and another
/// writes them. Their order is that of `DistanceField.mesh`.
final class SurfaceExtractor {
  /// `Block` in Shaders/surface.glsl.
  private struct Block: BitwiseCopyable {
    var after = SIMD8<Int32>()
    var before = GridCell.zero
    var cell: GridCell
  }

  private struct Constants: BitwiseCopyable {
    var firstSlot: UInt32
    var voxelMeters, emptySpaceDistance, minEdgeShare: Float
  }

  /// A block's counts of vertices and triangles, or the first of each.
  private typealias Start = SIMD2<UInt32>

  private static let rowsBytes = 5 * 64 * 4
  private static let endsBytes = 24
  private static let vertexBytes = 16
  private static let triangleBytes = 12

  private let device: any GPUDevice
  private let signKernel, countKernel, sampleKernel, writeKernel: any GPUKernel

  init(_ device: any GPUDevice) throws {
    self.device = device
    signKernel = try device.makeKernel(.readSigns, bufferCount: 4)
    countKernel = try device.makeKernel(.countSurface, bufferCount: 4)
    sampleKernel = try device.makeKernel(.sampleEdges, bufferCount: 5)
    writeKernel = try device.makeKernel(.writeMesh, bufferCount: 7)
  }

  /// Nil if the mesh needs a larger buffer than the device allows.
  func mesh(
    of blocks: KeyIndex, in pages: [any GPUBuffer], voxelMeters: Float, through transfer: Transfer
  ) throws -> Mesh? {
    guard let firstPage = pages.first, blocks.count * Self.rowsBytes <= device.maxBufferBytes
    else { return nil }
    let blocksPerPage = firstPage.byteCount / VoxelBlock.byteCount
    let cases = try transfer.upload(BlockSurface.cases.map { UInt32($0) })
    let shared = [
      try transfer.upload(Self.neighborhoods(of: blocks)),
      try device.makeBuffer(byteCount: blocks.count * Self.rowsBytes, in: .device),
      try device.makeBuffer(byteCount: blocks.count * MemoryLayout<Start>.stride, in: .device),
    ]
    func dispatch(
      _ kernel: any GPUKernel, _ commands: any GPUCommands,
      adding: (_ page: any GPUBuffer) -> [any GPUBuffer]
    ) throws {
      for (page, first) in zip(pages, stride(from: 0, to: blocks.count, by: blocksPerPage)) {
        let constants = Constants(
          firstSlot: UInt32(first), voxelMeters: voxelMeters,
          emptySpaceDistance: DistanceField.emptySpaceDistance,
          minEdgeShare: DistanceField.minEdgeShare)
        try commands.dispatch(
          kernel, buffers: shared + adding(page), constants: constants,
          groups: SIMD3(min(blocksPerPage, blocks.count - first), 1, 1))
      }
    }

    try transfer.commands.start { commands in
      try dispatch(signKernel, commands) { [$0] }
      try dispatch(countKernel, commands) { _ in [cases] }
    }
    let order = blocks.slotsInKeyOrder
    var starts = try transfer.download(Start.self, count: blocks.count, from: shared[2])
    var (vertexCount, triangleCount) = (0, 0)
    for slot in order {
      let counts = starts[slot]
      starts[slot] = Start(UInt32(clamping: vertexCount), UInt32(clamping: triangleCount))
      vertexCount += Int(counts.x)
      triangleCount += Int(counts.y)
    }
    let byteCounts = [
      vertexCount * Self.endsBytes, vertexCount * Self.vertexBytes,
      triangleCount * Self.triangleBytes,
    ]
    guard byteCounts.allSatisfy({ $0 <= device.maxBufferBytes }) else { return nil }

    let made = try byteCounts.map { try device.makeBuffer(byteCount: $0, in: .device) }
    try transfer.upload(starts, to: shared[2])
    try transfer.commands.start { commands in
      try dispatch(sampleKernel, commands) { [$0, made[0]] }
      try dispatch(writeKernel, commands) { _ in [cases] + made }
    }
    var mesh = try Self.vertices(count: vertexCount, from: made[1], through: transfer)
    mesh.triangles = try Self.triangles(count: triangleCount, from: made[2], through: transfer)
    return mesh
  }

  private static func neighborhoods(of blocks: KeyIndex) -> [Block] {
    Parallel.map(blocks.count, size: 1024) { slot in
      var block = Block(cell: GridCell(gridKey: blocks.keys[slot]))
      func slotAt(_ cell: GridCell) -> Int32 { Int32(blocks[cell.gridKey] ?? -1) }
      for corner in 0..<8 {
        block.after[corner] = slotAt(block.cell &+ GridCell(cubeCorner: corner))
      }
      for axis in 0..<3 {
        block.before[axis] = slotAt(block.cell &- GridCell(cubeCorner: 1 << axis))
      }
      return block
    }
  }

  private static func vertices(
    count: Int, from buffer: any GPUBuffer, through transfer: Transfer
  ) throws -> Mesh {
    var colors: [RGBA] = []
    let hasColor = Locked(false)
    let positions = try [Vector3](count: count) { positions in
      colors = try Array(count: count) { colors in
        try transfer.download(count, ofBytes: vertexBytes, from: buffer) { range, bytes in
          var sawColor = false
          for (vertex, record) in zip(range, bytes.bindMemory(to: SIMD4<Float>.self)) {
            let color = unsafeBitCast(record.w, to: RGBA.self)
            positions[vertex] = Vector3(record.x, record.y, record.z)
            colors[vertex] = color.a == 0 ? .neutral : color
            sawColor = sawColor || color.a != 0
          }
          if sawColor { hasColor.withLock { $0 = true } }
        }
      }
    }
    return Mesh(positions: positions, colors: hasColor.withLock { $0 } ? colors : [])
  }

  private static func triangles(
    count: Int, from buffer: any GPUBuffer, through transfer: Transfer
  ) throws -> [Triangle] {
    try Array(count: count) { triangles in
      try transfer.download(count, ofBytes: triangleBytes, from: buffer) { range, bytes in
        for (face, corners) in zip(range, bytes.bindMemory(to: (UInt32, UInt32, UInt32).self)) {
          triangles[face] = Triangle(corners.0, corners.1, corners.2)
        }
      }
    }
  }
}
