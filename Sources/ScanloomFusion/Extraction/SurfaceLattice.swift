import ScanloomCore

/// Which side of the surface each voxel is on, and the marching cubes that turn that into a mesh.
package struct SurfaceLattice {
  /// Without a colour where no photograph saw it.
  typealias Vertex = (position: Vector3, color: RGBA?, density: Float)
  typealias Placing = (_ edge: VoxelEdge, _ block: GridCell, _ neighborSlots: SIMD8<Int32>) ->
    Vertex

  package let blocks: KeyIndex
  /// By slot.
  let signs: [VoxelSigns]

  /// Every triangle, without normals. A few vertices at the rim belong to no triangle.
  @inline(__always) func mesh(unseenColor: RGBA, placing vertex: Placing) -> Mesh {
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
    var mesh = vertices(
      of: surfaces, cells: cells, firstVertex: firstVertex, count: vertexCount,
      unseenColor: unseenColor, placing: vertex)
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

  @inline(__always) private func vertices(
    of surfaces: [BlockSurface], cells: [GridCell], firstVertex: [Int], count: Int,
    unseenColor: RGBA, placing vertex: Placing
  ) -> Mesh {
    var (colorArray, densityArray) = ([RGBA](), [Float]())
    let hasColor = Locked(false)
    let positions = [Vector3](count: count) { positions in
      colorArray = Array(count: count) { colors in
        densityArray = Array(count: count) { densities in
          Parallel.forEachRange(surfaces.count, size: 64) { slots in
            var sawColor = false
            for slot in slots {
              var next = firstVertex[slot]
              let neighbors = surfaces[slot].neighborSlots
              surfaces[slot].forEachVertex { edge in
                let (position, color, density) = vertex(edge, cells[slot], neighbors)
                (positions[next], colors[next], densities[next]) = (
                  position, color ?? unseenColor, density
                )
                sawColor = sawColor || color != nil
                next += 1
              }
            }
            if sawColor { hasColor.withLock { $0 = true } }
          }
        }
      }
    }
    return Mesh(
      positions: positions, colors: hasColor.withLock { $0 } ? colorArray : [],
      densities: densityArray)
  }
}
