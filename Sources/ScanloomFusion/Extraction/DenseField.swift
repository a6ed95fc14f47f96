import ScanloomCore

/// A value for every voxel of a box. Voxel (x, y, z) has its centre at (x, y, z) + 0.5.
@usableFromInline package struct DenseField: Sendable {
  @usableFromInline package let size: SIMD3<Int>
  /// With x fastest, then y.
  @usableFromInline package var values: [Float]

  package init(size: SIMD3<Int>, values: [Float]) {
    precondition(values.count == size.x * size.y * size.z)
    (self.size, self.values) = (size, values)
  }

  @inlinable @inline(__always) package subscript(x: Int, y: Int, z: Int) -> Float {
    get { values[(z * size.y + y) * size.x + x] }
    set { values[(z * size.y + y) * size.x + x] = newValue }
  }

  /// The closed surface around the negative values, in voxels and without normals. Beyond the box
  /// each value is taken to be the size of the nearest one within, so the box's sides cut it flat.
  package func surface() -> Mesh {
    func value(_ voxel: GridCell) -> Float {
      let place = SIMD3<Int>(truncatingIfNeeded: voxel)
      let (x, y, z) = (
        place.x.clamped(to: 0...size.x - 1), place.y.clamped(to: 0...size.y - 1),
        place.z.clamped(to: 0...size.z - 1)
      )
      return x == place.x && y == place.y && z == place.z ? self[x, y, z] : abs(self[x, y, z])
    }
    var blocks = KeyIndex()
    let last = GridCell(truncatingIfNeeded: size) &>> 3
    for z in -1...last.z {
      for y in -1...last.y {
        for x in -1...last.x { blocks.insert(GridCell(x, y, z).gridKey) }
      }
    }
    let signs = Parallel.map(blocks.count, size: 16) { slot in
      let first = GridCell(gridKey: blocks.keys[slot]) &* 8
      return VoxelSigns(
        everywhere: (0..<FusionModel.voxelsPerBlock).map {
          value(first &+ GridCell(voxelIndex: $0))
        })
    }
    var mesh = SurfaceLattice(blocks: blocks, signs: signs).mesh(unseenColor: .neutral) {
      edge, block, _ in
      let start = block &* 8 &+ edge.start
      let share = DistanceField.crossing(
        value(start), value(start &+ GridCell(cubeCorner: 1 << edge.axis)))
      return (edge.position(at: share, in: block), nil, 0)
    }
    mesh.densities = []
    return mesh
  }
}
