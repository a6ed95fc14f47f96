import ScanloomCore

/// Writes STL, binary or text.
enum STLWriter {
  static func write(_ mesh: Mesh, to target: ModelTarget) throws {
    try target.options.encoding == .ascii ? writeText(mesh, target) : writeBinary(mesh, target)
  }

  private static func writeBinary(_ mesh: Mesh, _ target: ModelTarget) throws {
    let file = target.files.main
    let title = "Made by Scanloom"
    try file.append(title + String(repeating: " ", count: STLReader.titleBytes - title.count))
    try file.append([UInt32(clamping: mesh.triangles.count)])
    try file.appendRows(
      mesh.triangles.count, maxRowBytes: STLReader.facetBytes, reporter: target.reporter
    ) { index, row in
      let triangle = mesh.triangles[index]
      row.pack(mesh.areaNormal(of: triangle).normalized)
      for corner in 0..<3 {
        row.pack((mesh.origin + mesh.positions[Int(triangle[corner])].widened).narrowed)
      }
      row.put(UInt16(0))
    }
  }

  private static func writeText(_ mesh: Mesh, _ target: ModelTarget) throws {
    let file = target.files.main
    try file.append("solid scanloom\n")
    try file.appendRows(
      mesh.triangles.count, maxRowBytes: 16 * RowWriter.numberBytes, reporter: target.reporter
    ) { index, row in
      let triangle = mesh.triangles[index]
      row.text("facet normal ")
      row.text(mesh.areaNormal(of: triangle).normalized)
      row.endLine()
      row.text(" outer loop\n")
      for corner in 0..<3 {
        row.text("  vertex ")
        row.text(mesh.positions[Int(triangle[corner])], origin: mesh.origin)
        row.endLine()
      }
      row.text(" endloop\nendfacet\n")
    }
    try file.append("endsolid scanloom\n")
  }
}
