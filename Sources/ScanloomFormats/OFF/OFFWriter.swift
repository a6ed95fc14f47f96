import ScanloomCore

/// Writes OFF, with the C and N prefixes for colours and normals.
enum OFFWriter {
  static func write(_ mesh: Mesh, to target: ModelTarget) throws {
    let file = target.files.main
    let keyword = (mesh.colors.isEmpty ? "" : "C") + (mesh.normals.isEmpty ? "" : "N") + "OFF"
    try file.append("\(keyword)\n\(mesh.positions.count) \(mesh.triangles.count) 0\n")
    try file.appendVertexLines(of: mesh, withAlpha: true, reporter: target.reporter)
    try file.appendCountedTriangles(mesh.triangles, reporter: target.reporter)
  }
}
