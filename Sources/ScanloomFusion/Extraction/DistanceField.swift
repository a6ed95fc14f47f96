import ScanloomCore

/// A volume's voxels at one moment.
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
  package let lattice: SurfaceLattice

  init(blocks: KeyIndex, voxels store: VoxelStore, signs: [VoxelSigns], model: FusionModel) {
    let voxels = (0..<blocks.count).map { store[$0] }
    (self.blocks, self.voxels, self.store, self.model) = (blocks, voxels, store, model)
    lattice = SurfaceLattice(blocks: blocks, signs: signs)
  }

  /// Every triangle, without normals. A few vertices at the rim belong to no triangle.
  package func mesh() -> Mesh {
    var mesh = lattice.mesh(unseenColor: .neutral) {
      let (position, color) = vertex(on: $0, of: $1, neighborSlots: $2)
      return (position, color, 1)
    }
    mesh.densities = []
    return mesh
  }

  /// The corners of one triangle in `step`, or of all if there are no more than `fewCount`.
  func sampledFaces(step: Int, fewCount: Int) -> (
    faces: [(a: Vector3, b: Vector3, c: Vector3)], step: Int
  ) {
    let cells = blocks.keys.sorted().map(GridCell.init(gridKey:))
    let surfaces = Parallel.map(cells.count, size: 64) {
      BlockSurface(block: cells[$0], in: lattice)
    }
    let step = surfaces.reduce(0) { $0 + $1.triangleCount } > fewCount ? step : 1
    let parts = Parallel.mapRanges(cells.count, size: 64) { range in
      var (faces, skipped) = ([(a: Vector3, b: Vector3, c: Vector3)](), 0)
      for index in range {
        func point(_ place: Int) -> Vector3 {
          let start = GridCell(Int32(place % 9), Int32(place / 9 % 9), Int32(place / 81 % 9))
          return vertex(
            on: VoxelEdge(start: start, axis: place / 729), of: cells[index],
            neighborSlots: surfaces[index].neighborSlots
          ).position
        }
        surfaces[index].forEachTriangle {
          if skipped == 0 { faces.append((point($0), point($1), point($2))) }
          skipped = skipped &+ 1 == step ? 0 : skipped &+ 1
        }
      }
      return faces
    }
    return (Array(joining: parts), step)
  }

  /// How far along an edge the distance is zero.
  @inline(__always) static func crossing(_ from: Float, _ to: Float) -> Float {
    (from / (from - to)).clamped(to: minEdgeShare...1 - minEdgeShare)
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
    let share = Self.crossing(start.distances[startIndex], end.distances[endIndex])
    return (
      edge.position(at: share, in: block) * model.voxelMeters,
      VoxelBlock.color(start, startIndex, end, endIndex, share: share)
    )
  }
}

extension VoxelBlock {
  /// The colour `share` of the way from one voxel to another, if a photograph saw either.
  @inline(__always) static func color(
    _ start: VoxelBlock, _ startIndex: Int, _ end: VoxelBlock, _ endIndex: Int, share: Float
  ) -> RGBA? {
    let startWeight = start.colorWeight(at: startIndex) * (1 - share)
    let endWeight = end.colorWeight(at: endIndex) * share
    guard startWeight + endWeight > 0 else { return nil }
    let (from, to) = (start.colorLevels(at: startIndex), end.colorLevels(at: endIndex))
    let levels: Vector3 = from * startWeight + to * endWeight
    return RGBA(levels: levels / (startWeight + endWeight))
  }
}

extension KeyIndex {
  /// Meshes list their blocks in this order, since a GPU numbers them in no fixed one.
  package var slotsInKeyOrder: [Int] { keys.sorted().compactMap { self[$0] } }
}
