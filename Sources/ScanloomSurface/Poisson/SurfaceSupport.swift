import ScanloomCore

/// What the samples say about each vertex of a mesh in their own units.
struct SurfaceSupport {
  private struct Vertex {
    var color = RGBA.neutral
    var density: Float = 0
    /// The distance to the samples, in radii of their neighbourhoods.
    var gap = Float.infinity
    /// The radius in which `gap` is measured.
    var radius: Float = 0

    mutating func consider(_ sample: Neighbor, radius: Float) {
      let distance = sample.distanceSquared.squareRoot()
      if radius > 0 && distance / radius < gap { (gap, self.radius) = (distance / radius, radius) }
    }
  }

  private let vertices: [Vertex]

  /// Up to the near gap a vertex is borne out by the samples. A stretch of surface beyond the wide
  /// gap is the lid of a small hole, unless it reaches the far gap or is as large as one that does.
  private static let nearGap: Float = 0.45
  private static let wideGap: Float = 0.9
  private static let farGap: Float = 1.7
  /// The slits between scan lines are long too, but narrower than this.
  private static let slitGap: Float = 1.2
  private static let maxLidArea = Float.pi * (farGap - wideGap) * (farGap - wideGap)

  /// `radii` has the reach of each sample, or 0 for one that was left out.
  init(of mesh: Mesh, by samples: SurfaceSamples, radii: [Float], reporter: Reporter) throws {
    // Beside a dense part the nearest samples are all its own, yet a sparse sheet may reach there.
    let denseRadius = radii.thinned(to: 4096).filter { $0 > 0 }.roughQuantile(0.1)
    let sparse = radii.indices.filter {
      radii[$0] > 2.5 * denseRadius && samples.patches[$0].doubt < 0.15
    }
    let sparseTree = KDTree(sparse.map { samples.positions[$0] })
    let parts: [[Vertex]] = try reporter.mapRanges(.trim, mesh.positions.count) { range in
      var found: [Neighbor] = []
      return range.map { vertex in
        samples.tree.nearest(4, to: mesh.positions[vertex], into: &found)
        var support = Self.blend(found, of: samples, radii: radii)
        guard support.gap > Self.wideGap else { return support }
        sparseTree.nearest(4, to: mesh.positions[vertex], into: &found)
        for neighbor in found { support.consider(neighbor, radius: radii[sparse[neighbor.index]]) }
        return support
      }
    }
    vertices = Array(joining: parts)
  }

  var colors: [RGBA] { vertices.map(\.color) }

  /// Points of the cloud for each unit of area, falling off with the distance from them.
  var densities: [Float] { vertices.map(\.density) }

  /// Which vertices lie away from the data. Between the near and the wide gap, a vertex goes only if
  /// it is next to invented surface: rims are cut close, yet chance gaps do not become holes.
  func invented(in mesh: Mesh) -> [Bool] {
    let doubtful = vertices.map { $0.gap > Self.nearGap }
    let fringe = mesh.triangles.filter {
      doubtful[Int($0.x)] || doubtful[Int($0.y)] || doubtful[Int($0.z)]
    }
    let beyond = fringe.filter { face in
      (0..<3).allSatisfy { vertices[Int(face[$0])].gap > Self.wideGap }
    }
    // Areas are in squared radii. A narrow doorway never reaches the far gap, but it is long.
    var areas: [Float] = vertices.map { $0.gap > Self.farGap ? .infinity : 0 }
    for face in beyond where vertices[Int(face.x)].gap > Self.slitGap {
      let radius = max(vertices[Int(face.x)].radius, 1e-3)
      areas[Int(face.x)] += mesh.areaNormal(of: face).length / (2 * radius * radius)
    }
    var invented = MeshPieces(of: beyond, vertexCount: vertices.count).sums { areas[$0] }
      .map { $0 > Self.maxLidArea }
    for _ in 0..<4 {
      let before = invented
      for face in fringe where before[Int(face.x)] || before[Int(face.y)] || before[Int(face.z)] {
        for corner in 0..<3 where doubtful[Int(face[corner])] { invented[Int(face[corner])] = true }
      }
    }
    return invented
  }

  private static func blend(_ found: [Neighbor], of samples: SurfaceSamples, radii: [Float])
    -> Vertex
  {
    guard let nearest = found.first else { return Vertex() }
    var (vertex, levels, density, total) = (Vertex(), Vector3.zero, Float(0), Float(0))
    for neighbor in found {
      let closeness = (nearest.distanceSquared + 0.1) / (neighbor.distanceSquared + 0.1)
      let weight = closeness * closeness * samples.counts[neighbor.index].squareRoot()
      if !samples.colors.isEmpty { levels += samples.colors[neighbor.index].levels * weight }
      density += samples.counts[neighbor.index] / samples.patches[neighbor.index].area * weight
      total += weight
      vertex.consider(neighbor, radius: radii[neighbor.index])
    }
    let squared = vertex.gap * vertex.gap
    vertex.color = RGBA(levels: levels / total)
    vertex.density = density / total / (1 + 16 * squared * squared)
    return vertex
  }
}
