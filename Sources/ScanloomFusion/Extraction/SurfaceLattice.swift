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
    mesh.triangles = Array(count: triangleCount) { [firstVertex, firstTriangle] triangles in
      Parallel.forEachRange(order.count, size: 64) { range in
        var numbers = [UInt32](repeating: 0, count: BlockSurface.edgePlaceCount)
        numbers.withUnsafeMutableBufferPointer { numbers in
          for slot in order[range] where surfaces[slot].triangleCount > 0 {
            for corner in 0..<8 where surfaces[slot].neighborSlots[corner] >= 0 {
              let owner = Int(surfaces[slot].neighborSlots[corner])
              surfaces[owner].numberEdges(asNeighbor: corner, from: firstVertex[owner], in: numbers)
            }
            var next = firstTriangle[slot]
            surfaces[slot].forEachTriangle {
              triangles[next] = Triangle(numbers[$0], numbers[$1], numbers[$2])
              next &+= 1
            }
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
