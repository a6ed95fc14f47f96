import ScanloomCore
import ScanloomFusion

/// Meshes the blocks of one volume that have changed since it last did.
struct BlockMesher {
  /// A block's triangles use edges that start at up to 9 voxels along each axis.
  private static let edgeCount = 9 * 9 * 9 * 3

  private var revision = 0
  /// By slot, whether the block had triangles when it was last meshed.
  private var hadSurface: [Bool] = []

  var isNew: Bool { revision == 0 }

  mutating func changedBlocks(of volume: TSDFVolume) throws -> [MeshBlock] {
    guard volume.revision > revision else { return [] }
    let field = try volume.field()
    let slots = Self.slots(reaching: volume.slots(changedSince: revision), in: field)
    revision = volume.revision
    guard !slots.isEmpty else { return [] }
    let blocks = Parallel.mapRanges(slots.count, size: 32) { range in
      var vertexByEdge = [UInt16](repeating: 0, count: Self.edgeCount)
      return slots[range].map { slot in
        let block = GridCell(gridKey: field.blocks.keys[slot])
        return MeshBlock(id: block, mesh: Self.mesh(of: block, in: field, &vertexByEdge))
      }
    }
    hadSurface += repeatElement(false, count: field.blocks.count - hadSurface.count)
    var changed: [MeshBlock] = []
    for (slot, block) in zip(slots, blocks.joined()) {
      let hasSurface = !block.mesh.triangles.isEmpty
      if hasSurface || hadSurface[slot] { changed.append(block) }
      hadSurface[slot] = hasSurface
    }
    return changed
  }

  /// The blocks whose cubes have a corner in one of the `changed` blocks.
  private static func slots(reaching changed: [Int], in field: DistanceField) -> [Int] {
    var isReached = [Bool](repeating: false, count: field.blocks.count)
    for slot in changed {
      let block = GridCell(gridKey: field.blocks.keys[slot])
      for corner in 0..<8 {
        let before = block &- GridCell(cubeCorner: corner)
        if let neighbor = field.blocks[before.gridKey] { isReached[neighbor] = true }
      }
    }
    return isReached.indices.filter { isReached[$0] }
  }

  /// `vertexByEdge` is working memory.
  private static func mesh(
    of block: GridCell, in field: DistanceField, _ vertexByEdge: inout [UInt16]
  ) -> Mesh {
    let surface = BlockSurface(block: block, in: field.lattice)
    var mesh = Mesh()
    guard surface.triangleCount > 0 else { return mesh }
    for edge in vertexByEdge.indices { vertexByEdge[edge] = .max }
    mesh.triangles.reserveCapacity(surface.triangleCount)
    mesh.positions.reserveCapacity(surface.triangleCount / 2 + 24)
    mesh.colors.reserveCapacity(surface.triangleCount / 2 + 24)
    var (corner, triangle) = (0, Triangle.zero)
    surface.forEachTriangleCorner { edge in
      let voxel: Int32 = edge.start.x + 9 * (edge.start.y + 9 * edge.start.z)
      let index = 3 * Int(voxel) + edge.axis
      if vertexByEdge[index] == .max {
        vertexByEdge[index] = UInt16(mesh.positions.count)
        let vertex = field.vertex(on: edge, of: block, neighborSlots: surface.neighborSlots)
        mesh.positions.append(vertex.position)
        mesh.colors.append(vertex.color ?? .neutral)
      }
      triangle = Triangle(triangle.y, triangle.z, UInt32(vertexByEdge[index]))
      corner += 1
      if corner % 3 == 0 { mesh.triangles.append(triangle) }
    }
    return mesh
  }
}
