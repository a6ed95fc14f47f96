import ScanloomCore

extension TSDFVolume {
  /// The faces that were properly measured, without normals. Nothing is filled in or flattened, and
  /// ghosts and glimpses are still there.
  package func measuredMesh(in occupancy: Occupancy) throws -> Mesh {
    let field = try field()
    var mesh = field.lattice.mesh(unseenColor: .neutral) { edge, block, slots in
      let (position, color) = field.vertex(on: edge, of: block, neighborSlots: slots)
      let (neighbor, index) = edge.start.neighborAndVoxelIndex
      let (voxels, sample) = (field.voxels[Int(slots[neighbor])], occupancy.sample(at: position))
      let isUpheld = FieldCompletion.isUpheld(voxels, at: index, against: sample)
      return (position, color, !isUpheld ? -1 : sample.weight > 0 ? sample.weight : .infinity)
    }
    guard !mesh.triangles.isEmpty else { return Mesh() }
    let (weights, some) = (mesh.densities, mesh.positions.thinned(to: 4096))
    let least = Self.leastWeight(among: some.map(occupancy.sample(at:)), in: occupancy)
    mesh.densities = []
    mesh.triangles.removeAll {
      min(weights[Int($0.x)], weights[Int($0.y)], weights[Int($0.z)]) < least
    }
    return mesh
  }
}
