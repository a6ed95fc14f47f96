import ScanloomCore
import ScanloomMeshEditing

/// A model without what lies in front of a section's plane, and the line along which it was cut.
struct SectionCut {
  private static let ink = RGBA(214, 40, 40)
  /// A cloud's points within this share of its size of the plane show the cut.
  private static let cloudSliceShare: Float = 0.002

  let model: Model
  /// Segments in the model's coordinates. A cloud's have no length.
  private let strokes: [(Vector3, Vector3)]

  init(of whole: Model, by section: PictureOptions.Section) throws {
    let (points, normal) = (whole.points, section.normal.normalized)
    let level = Float(section.offsetMeters - normal.widened.dot(points.origin))
    let depths = points.positions.map { level - normal.dot($0) }
    if var mesh = whole.mesh, !mesh.triangles.isEmpty {
      mesh.clip(toPositive: depths, minShare: .ulpOfOne)
      strokes = mesh.cutHalfEdges(uncutCount: depths.count).map {
        let face = mesh.triangles[$0 / 3]
        return (mesh.positions[Int(face[$0 % 3])], mesh.positions[Int(face[($0 + 1) % 3])])
      }
      mesh.keepTriangles { _ in true }
      model = .mesh(mesh)
    } else {
      let slice = Self.cloudSliceShare * points.samples(4000).surroundings(reach: 0).size.length
      strokes = zip(points.positions, depths).filter { abs($1) < slice }.map { ($0.0, $0.0) }
      model = .cloud(points.selecting(depths.indices.filter { depths[$0] >= 0 }))
    }
    let finite = depths.filter(\.isFinite)
    guard let least = finite.min(), let most = finite.max(), least > 0 || most < 0 else { return }
    let (start, end) = (section.offsetMeters - Double(most), section.offsetMeters - Double(least))
    throw ScanloomError(
      .emptyResult, "the section's plane misses the model",
      remedy: "along its axis, the model reaches from \(start.fixed(2)) to \(end.fixed(2)) m")
  }

  func draw(on image: inout Raster<RGBA>, shot: Shot) {
    let width = max(1.5, Float(max(image.width, image.height)) / 600)
    for (from, to) in strokes {
      image.stroke([shot.pixel(of: from), shot.pixel(of: to)], width: width, ink: Self.ink)
    }
  }
}
