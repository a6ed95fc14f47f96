import ScanloomCore

/// Writes a line for each point: XYZ bare, CSV under column names, PTS under a count.
enum PointListWriter {
  static func write(_ mesh: Mesh, as format: ModelFormat, to target: ModelTarget) throws {
    let file = target.files.main
    let hasColors = !mesh.colors.isEmpty
    let hasNormals = !mesh.normals.isEmpty && format.holdsNormals
    if format == .pts { try file.append("\(mesh.positions.count)\n") }
    if format == .csv {
      try file.append(
        "x,y,z" + (hasColors ? ",red,green,blue" : "") + (hasNormals ? ",nx,ny,nz" : "") + "\n")
    }
    let separator = UInt8(ascii: format == .csv ? "," : " ")
    try file.appendRows(
      mesh.positions.count, maxRowBytes: 7 * RowWriter.numberBytes, reporter: target.reporter
    ) { index, row in
      row.text(mesh.positions[index], origin: mesh.origin, then: separator)
      // PTS puts an intensity before the colour.
      if hasColors && format == .pts { row.text("0 ") }
      if hasColors { row.text(mesh.colors[index], then: separator) }
      if hasNormals { row.text(mesh.normals[index], then: separator) }
      row.endLine()
    }
  }
}
