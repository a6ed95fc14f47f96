import ScanloomCore

/// The pieces of a completed surface, judged as things or as crumbs.
struct LoosePieces {
  /// A piece that filled less than this solid angle for every camera is a crumb, so a small thing
  /// that was looked at closely stays.
  private static let crumbSteradians: Float = 0.05
  /// A camera sees about 40° from its axis.
  private static let viewCosine: Float = 0.75
  /// No piece with this share of the main one's area is a crumb.
  private static let majorShare = 0.1
  /// A hidden piece of floor or wall is worth having from this size on.
  private static let hiddenSquareMeters = 1.0

  private let mesh: Mesh
  private let pieces: MeshPieces
  /// For each piece, its whole area and the part that was measured.
  private let areas, measured: [Double]
  private let isCrumb: [Bool]
  private let main: Int

  init(of mesh: Mesh, seenFrom cameras: [Pose], voxelMeters: Float) {
    let pieces = mesh.pieces()
    // The whole area, the measured and the planar.
    func areasByKind(of face: Triangle) -> SIMD3<Double> {
      let density = mesh.densities[Int(face.x)]
      return SIMD3(1, density == 1 ? 1 : 0, density == 0.5 ? 1 : 0)
        * Double(mesh.areaNormal(of: face).length / 2)
    }
    let kinds = pieces.sums(over: mesh.triangles, from: .zero, adding: { $0 + $1 }, of: areasByKind)
    let (measured, planar) = (kinds.map { $0.y }, kinds.map { $0.z })
    var places = [Vector3](repeating: .zero, count: pieces.count)
    for (piece, position) in zip(pieces.ofVertex, mesh.positions) { places[Int(piece)] = position }
    let main = measured.indices.max { measured[$0] < measured[$1] } ?? 0
    isCrumb = measured.indices.map { piece in
      guard measured[piece] < Self.majorShare * measured[main],
        planar[piece] < Self.hiddenSquareMeters
      else { return measured[main] == 0 }
      guard measured[piece] > 0 else { return true }
      let squaredRange = cameras.reduce(Float.infinity) { least, camera in
        let offset = places[piece] - camera.translation
        let isInView = offset.dot(camera.rotation.z) > Self.viewCosine * offset.length
        return isInView ? min(least, offset.lengthSquared) : least
      }
      // Meshing takes most of a voxel off each side of a thing.
      let side = Float(measured[piece]).squareRoot() + 1.5 * voxelMeters
      return side * side < Self.crumbSteradians * squaredRange
    }
    (self.mesh, self.pieces, self.measured, self.main) = (mesh, pieces, measured, main)
    areas = kinds.map { $0.x }
  }

  /// The measured area of the largest piece but the main one.
  var secondSquareMeters: Double {
    measured.indices.filter { $0 != main }.map { measured[$0] }.max() ?? 0
  }

  /// The genus of the main piece, if it is closed.
  var handleCount: Int {
    guard pieces.count > 0 else { return 0 }
    return 1 - (pieces.ofVertex.count { $0 == main } - pieces.triangleCounts[main] / 2) / 2
  }

  /// The vertices of each closed piece that is a solid, and not a bubble inside one.
  var floatingThings: [[Vector3]] {
    let volumes = pieces.signedVolumes(in: mesh)
    return isCrumb.indices.filter { !isCrumb[$0] && $0 != main && volumes[$0] > 0 }.map { piece in
      mesh.positions.indices.filter { pieces.ofVertex[$0] == piece }.map { mesh.positions[$0] }
    }
  }

  /// The mesh without its crumbs, or with its main piece alone. Counts them, and the filled area.
  func withoutCrumbs(keepingOne: Bool, counting cleanup: inout Cleanup) -> Mesh {
    func isRemoved(_ piece: Int) -> Bool { isCrumb[piece] || (keepingOne && piece != main) }
    for piece in areas.indices {
      if !isRemoved(piece) {
        cleanup.filledSquareMeters += areas[piece] - measured[piece]
      } else if measured[piece] > 0 {
        cleanup.crumbs += 1
        cleanup.crumbSquareMeters += measured[piece]
      }
    }
    var kept = mesh
    kept.remove(pieces, where: isRemoved)
    return kept
  }
}
