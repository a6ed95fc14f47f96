import ScanloomCore

/// A volume's voxels at one moment, and the marching cubes that turn them into a mesh.
package struct DistanceField {
  /// A vertex this near to a voxel's centre would share its place with others.
  package static let minEdgeShare: Float = 0.002
  /// A voxel this far out was only ever seen as empty space. Where it touches the band behind a
  /// surface, the sign changes at the object's outline, and meshing that would hang a skirt there.
  package static let emptySpaceDistance: Float = 0.99

  package let blocks: KeyIndex
  /// By slot.
  package let voxels: [VoxelBlock]
  /// Keeps the voxels alive.
  private let store: VoxelStore
  package let model: FusionModel
  /// By slot.
  let signs: [VoxelSigns]

  init(blocks: KeyIndex, voxels store: VoxelStore, signs: [VoxelSigns], model: FusionModel) {
    let voxels = (0..<blocks.count).map { store[$0] }
    (self.blocks, self.voxels, self.store, self.model) = (blocks, voxels, store, model)
    self.signs = signs
  }

  /// Every triangle, without normals. A few vertices at the rim belong to no triangle.
  package func mesh() -> Mesh {
    let cells = blocks.keys.map { GridCell(gridKey: $0) }
    let surfaces = Parallel.map(cells.count, size: 64) { BlockSurface(block: cells[$0], in: self) }
    let order = blocks.slotsInKeyOrder
    var firstVertex = [Int](repeating: 0, count: cells.count)
    var firstTriangle = firstVertex
    var (vertexCount, triangleCount) = (0, 0)
    for slot in order {
      (firstVertex[slot], firstTriangle[slot]) = (vertexCount, triangleCount)
      vertexCount += surfaces[slot].vertexCount
      triangleCount += surfaces[slot].triangleCount
    }
    var mesh = vertices(of: surfaces, cells: cells, firstVertex: firstVertex, count: vertexCount)
    var layers: [EdgeLayer] = []
    layers.reserveCapacity(EdgeLayer.countPerBlock * surfaces.count)
    for surface in surfaces { layers += surface.edgeLayers }
    mesh.triangles = Array(count: triangleCount) { triangles in
      Parallel.forEachRange(order.count, size: 64) { range in
        for slot in order[range] {
          let neighbors = surfaces[slot].neighborSlots
          var (next, corner, triangle) = (firstTriangle[slot], 0, Triangle.zero)
          surfaces[slot].forEachTriangleCorner { edge in
            let (neighbor, voxel) = edge.start.neighborAndVoxelIndex
            let owner = Int(neighbors[neighbor])
            let layer = EdgeLayer.index(voxelIndex: voxel, axis: edge.axis)
            let number = layers[EdgeLayer.countPerBlock * owner + layer].vertex(voxelIndex: voxel)
            triangle = Triangle(triangle.y, triangle.z, UInt32(firstVertex[owner] + number))
            corner += 1
            guard corner == 3 else { return }
            triangles[next] = triangle
            (next, corner) = (next + 1, 0)
          }
        }
      }
    }
    return mesh
  }

  private func vertices(
    of surfaces: [BlockSurface], cells: [GridCell], firstVertex: [Int], count: Int
  ) -> Mesh {
    var colors: [RGBA] = []
    let hasColor = Locked(false)
    let positions = [Vector3](count: count) { positions in
      colors = Array(count: count) { colors in
        Parallel.forEachRange(surfaces.count, size: 64) { slots in
          var sawColor = false
          for slot in slots {
            var next = firstVertex[slot]
            let neighbors = surfaces[slot].neighborSlots
            surfaces[slot].forEachVertex { edge in
              let (position, color) = vertex(on: edge, of: cells[slot], neighborSlots: neighbors)
              (positions[next], colors[next]) = (position, color ?? .neutral)
              sawColor = sawColor || color != nil
              next += 1
            }
          }
          if sawColor { hasColor.withLock { $0 = true } }
        }
      }
    }
    return Mesh(positions: positions, colors: hasColor.withLock { $0 } ? colors : [])
  }

  /// Where the surface crosses an edge, and its colour there if a photograph saw it.
  @inline(__always)
  package func vertex(
    on edge: VoxelEdge, of block: GridCell, neighborSlots: SIMD8<Int32>
  ) -> (position: Vector3, color: RGBA?) {
    let step = GridCell(cubeCorner: 1 << edge.axis)
    let (startNeighbor, startIndex) = edge.start.neighborAndVoxelIndex
    let (endNeighbor, endIndex) = (edge.start &+ step).neighborAndVoxelIndex
    let start = voxels[Int(neighborSlots[startNeighbor])]
    let end = voxels[Int(neighborSlots[endNeighbor])]
    let (from, to) = (start.distances[startIndex], end.distances[endIndex])
    let share = (from / (from - to)).clamped(to: Self.minEdgeShare...1 - Self.minEdgeShare)
    let voxel = (block &* Int32(FusionModel.blockSide) &+ edge.start).asVector
    let position = (voxel + (step.asVector * share + 0.5)) * model.voxelMeters

    let startWeight = start.colorWeights[startIndex] * (1 - share)
    let endWeight = end.colorWeights[endIndex] * share
    guard startWeight + endWeight > 0 else { return (position, nil) }
    let (startLevels, endLevels) = (
      start.colorLevels(at: startIndex), end.colorLevels(at: endIndex)
    )
    let levels: Vector3 = startLevels * startWeight + endLevels * endWeight
    return (position, RGBA(levels: levels / (startWeight + endWeight)))
  }
}

extension KeyIndex {
  /// Meshes list their blocks in this order, since a GPU numbers them in no fixed one.
  package var slotsInKeyOrder: [Int] { keys.sorted().compactMap { self[$0] } }
}
