import ScanloomCore

/// What the samples say about each vertex of a mesh in their own units.
struct SurfaceSupport {
  private struct Vertex {
    var color = RGBA.neutral
    var density: Float = 0
    /// The distance to the samples, in radii of their neighbourhoods.
    var gap = Float.infinity
  }

  private let vertices: [Vertex]

  /// Up to the near gap a vertex is borne out by the samples. A stretch of surface beyond the wide
  /// gap is invented if it reaches the far one, and is otherwise the lid of a small hole.
  private static let nearGap: Float = 0.45
  private static let wideGap: Float = 0.9
  private static let farGap: Float = 1.7

  /// `radii` has the reach of each sample, or 0 for one that was left out.
  init(of mesh: Mesh, by samples: SurfaceSamples, radii: [Float], reporter: Reporter) throws {
    let parts: [[Vertex]] = try reporter.mapRanges("trim", mesh.positions.count) { range in
      var found: [Neighbor] = []
      return range.map { vertex in
        samples.tree.nearest(4, to: mesh.positions[vertex], into: &found)
        return Self.blend(found, of: samples, radii: radii)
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
    let stretches = Pieces(
      of: fringe.filter { face in (0..<3).allSatisfy { vertices[Int(face[$0])].gap > Self.wideGap }
      },
      vertexCount: vertices.count)
    var invented = stretches.tallies { vertices[$0].gap > Self.farGap }.map { $0 > 0 }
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
    var (levels, density, total, gap) = (Vector3.zero, Float(0), Float(0), Float.infinity)
    for neighbor in found {
      let closeness = (nearest.distanceSquared + 0.1) / (neighbor.distanceSquared + 0.1)
      let weight = closeness * closeness * samples.counts[neighbor.index].squareRoot()
      if !samples.colors.isEmpty { levels += samples.colors[neighbor.index].levels * weight }
      density += samples.counts[neighbor.index] / samples.patches[neighbor.index].area * weight
      total += weight
      let radius = radii[neighbor.index]
      if radius > 0 { gap = min(gap, neighbor.distanceSquared.squareRoot() / radius) }
    }
    let falloff = 1 / (1 + gap * gap * gap * gap * 16)
    return Vertex(color: RGBA(levels: levels / total), density: density / total * falloff, gap: gap)
  }
}
