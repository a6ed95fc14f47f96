import ScanloomCore

/// Where the surface crosses one block: the cubes that start in it, and the edges that it owns.
///
/// A cube has a voxel's centre as its least corner, and an edge belongs to the voxel it starts at.
/// Sets of voxels are eight 64-bit layers, in which bit `8 * y + x` stands for a voxel.
package struct BlockSurface {
  /// The slots of this block and of those after it, numbered like a cube's corners; -1 if absent.
  package let neighborSlots: SIMD8<Int32>
  /// For each cube with triangles: its voxel's index times 256, plus its case.
  private var cubes: [UInt32] = []
  /// For each of 24 layers, along x, then y, then z: the crossed edges. Each carries a vertex,
  /// and they are numbered in this order.
  private(set) var edgeLayers: [EdgeLayer] = []
  private(set) var vertexCount = 0
  package private(set) var triangleCount = 0

  package init(block: GridCell, in lattice: SurfaceLattice) {
    var slots = SIMD8<Int32>()
    for corner in 0..<8 {
      let neighbor = block &+ GridCell(cubeCorner: corner)
      slots[corner] = Int32(lattice.blocks[neighbor.gridKey] ?? -1)
    }
    neighborSlots = slots
    guard slots[0] >= 0 else { return }
    let corners = VoxelSigns.atCubeCorners(
      of: (0..<8).map { slots[$0] < 0 ? VoxelSigns() : lattice.signs[Int(slots[$0])] })
    findEdges(corners)
    findCubes(corners)
  }

  private mutating func findEdges(_ corners: [VoxelSigns]) {
    var differs = VoxelSigns.Layers.zero
    for axis in 0..<3 { differs |= corners[0].inside ^ corners[1 << axis].inside }
    guard differs != .zero else { return }
    edgeLayers.reserveCapacity(EdgeLayer.countPerBlock)
    for axis in 0..<3 {
      let (start, end) = (corners[0], corners[1 << axis])
      let crossed = start.observed & end.observed & (start.inside ^ end.inside)
      for z in 0..<8 {
        edgeLayers.append(EdgeLayer(crossed: crossed[z], firstVertex: vertexCount))
        vertexCount += crossed[z].nonzeroBitCount
      }
    }
  }

  private mutating func findCubes(_ corners: [VoxelSigns]) {
    var observed = corners[0].observed
    var differs = VoxelSigns.Layers.zero
    for corner in corners {
      observed &= corner.observed
      differs |= corner.inside ^ corners[0].inside
    }
    let (cases, crossed) = (Self.cases, observed & differs)
    cubes.reserveCapacity(Int(crossed.nonzeroBitCount.wrappedSum()))
    for z in 0..<8 where crossed[z] != 0 {
      var (pending, inside) = (crossed[z], VoxelSigns.Layers.zero)
      for corner in 0..<8 { inside[corner] = corners[corner].inside[z] }
      while pending != 0 {
        let bit = pending.trailingZeroBitCount
        let bits: VoxelSigns.Layers = inside &>> UInt64(truncatingIfNeeded: bit) & 1
        let cubeCase = Int(
          truncatingIfNeeded: (bits &<< VoxelSigns.Layers(0, 1, 2, 3, 4, 5, 6, 7)).wrappedSum())
        cubes.append(UInt32((64 * z + bit) << 8 | cubeCase))
        triangleCount += Int(cases[Self.caseStride * cubeCase]) / 3
        pending &= pending - 1
      }
    }
  }

  /// Calls `body` with each owned edge that carries a vertex, in the vertices' order.
  @inline(__always) func forEachVertex(_ body: (VoxelEdge) -> Void) {
    for layer in edgeLayers.indices {
      var pending = edgeLayers[layer].crossed
      while pending != 0 {
        let voxel = 64 * (layer & 7) + pending.trailingZeroBitCount
        body(VoxelEdge(start: GridCell(voxelIndex: voxel), axis: layer >> 3))
        pending &= pending - 1
      }
    }
  }

  /// Calls `body` with the edge under each corner of each triangle. Some belong to neighbours.
  @inline(__always) package func forEachTriangleCorner(_ body: (VoxelEdge) -> Void) {
    let cases = Self.cases
    for cube in cubes {
      let voxel = GridCell(voxelIndex: Int(cube >> 8))
      let row = Self.caseStride * Int(cube & 255)
      for entry in row + 1..<row + 1 + Int(cases[row]) {
        let edge = Int(cases[entry])
        body(VoxelEdge(start: voxel &+ GridCell(cubeCorner: edge / 3), axis: edge % 3))
      }
    }
  }

  /// A place for each edge of the block's cubes: by axis, and then in a cube of 9 voxels a side.
  static let edgePlaceCount = 3 * 729

  /// Writes the numbers of its vertices at their places, as the block sees them whose neighbour it is.
  @inline(__always)
  func numberEdges(
    asNeighbor corner: Int, from first: Int, in numbers: UnsafeMutableBufferPointer<UInt32>
  ) {
    let firstColumn: UInt64 = corner & 1 == 0 ? .max : 0x0101_0101_0101_0101
    let shared: UInt64 = firstColumn & (corner & 2 == 0 ? .max : 0xFF)
    let start = 8 &* (corner & 1 &+ 9 &* (corner >> 1 & 1) &+ 81 &* (corner >> 2))
    for index in stride(from: 0, to: edgeLayers.count, by: corner < 4 ? 1 : 8) {
      let (layer, base) = (edgeLayers[index], start &+ 729 &* (index >> 3) &+ 81 &* (index & 7))
      var pending = layer.crossed & shared
      while pending != 0 {
        let bit = pending.trailingZeroBitCount
        numbers[base &+ bit &+ bit >> 3] = UInt32(
          truncatingIfNeeded: first &+ layer.vertex(voxelIndex: bit))
        pending &= pending &- 1
      }
    }
  }

  /// Calls `body` with the places of the edges under each triangle's corners.
  @inline(__always) func forEachTriangle(_ body: (Int, Int, Int) -> Void) {
    let (cases, places) = (Self.cases, Self.edgePlaces)
    for cube in cubes {
      let voxel = Int(cube >> 8)
      let (base, row) = (
        voxel & 7 &+ 9 &* (voxel >> 3 & 7) &+ 81 &* (voxel >> 6), Self.caseStride &* Int(cube & 255)
      )
      var entry = row &+ 1
      while entry < row &+ Int(cases[row]) {
        body(
          base &+ Int(places[entry]), base &+ Int(places[entry &+ 1]),
          base &+ Int(places[entry &+ 2]))
        entry &+= 3
      }
    }
  }

  /// For each entry of `cases`, its edge's place beside that of the cube's first edge along x.
  private static let edgePlaces: [UInt16] = cases.map {
    let (corner, axis) = (GridCell(cubeCorner: Int($0) / 3), Int32($0) % 3)
    return UInt16((corner &* GridCell(1, 9, 81)).wrappedSum() + 729 * axis)
  }

  private static let caseStride = 16
  /// `CubeCases` in rows of a count and then the edges, which threads can read without contending
  /// for reference counts.
  package static let cases: [UInt8] = CubeCases.triangleEdges.flatMap { edges in
    [UInt8(edges.count)] + edges + [UInt8](repeating: 0, count: caseStride - 1 - edges.count)
  }
}

/// The edges along one axis that start in one layer of a block.
struct EdgeLayer {
  static let countPerBlock = 24

  var crossed: UInt64
  /// The number of the vertex on the first crossed edge.
  var firstVertex: Int

  @inline(__always) func vertex(voxelIndex: Int) -> Int {
    firstVertex + (crossed & ((1 &<< UInt64(voxelIndex & 63)) &- 1)).nonzeroBitCount
  }
}

/// The line from a voxel's centre to the next one along an axis.
package struct VoxelEdge {
  /// From 0 to 8 on each axis, counted from a block's first voxel; 8 lies in the next block.
  package var start: GridCell
  package var axis: Int

  /// The point `share` of the way along it, in voxels.
  @inline(__always) func position(at share: Float, in block: GridCell) -> Vector3 {
    let voxel = (block &* Int32(FusionModel.blockSide) &+ start).asVector
    return voxel + (GridCell(cubeCorner: 1 << axis).asVector * share + 0.5)
  }
}

extension SIMD3 where Scalar == Int32 {
  @inline(__always) package init(cubeCorner corner: Int) {
    let bits = Int32(truncatingIfNeeded: corner)
    self.init(bits & 1, bits >> 1 & 1, bits >> 2)
  }

  @inline(__always) package init(voxelIndex index: Int) {
    let bits = Int32(truncatingIfNeeded: index)
    self.init(bits & 7, bits >> 3 & 7, bits >> 6)
  }

  /// For a voxel from 0 to 8 on each axis: which of a block's neighbours holds it, and where.
  @inline(__always) var neighborAndVoxelIndex: (neighbor: Int, voxelIndex: Int) {
    let (beyond, within) = (self &>> 3, self & 7)
    return (
      Int(beyond.x | beyond.y << 1 | beyond.z << 2), Int(within.x | within.y << 3 | within.z << 6)
    )
  }
}
