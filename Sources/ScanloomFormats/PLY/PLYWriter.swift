import ScanloomCore

/// Writes PLY. A model with an origin gets double-precision positions.
struct PLYWriter {
  private let mesh: Mesh
  private let target: ModelTarget
  private let hasAlpha: Bool

  init(_ mesh: Mesh, to target: ModelTarget) {
    (self.mesh, self.target) = (mesh, target)
    hasAlpha = mesh.colors.contains { $0.a != 255 }
  }

  func write() throws {
    let encoding: PLYHeader.Encoding =
      switch target.options.encoding {
      case .ascii: .ascii
      case .bigEndian: .bigEndian
      case .binary, .compressed: .littleEndian
      }
    try target.files.main.append(header(encoding))
    try encoding == .ascii ? writeText() : writeBinary(isBigEndian: encoding == .bigEndian)
  }

  private func header(_ encoding: PLYHeader.Encoding) -> String {
    var lines = ["ply", "format \(encoding.rawValue) 1.0", "comment Made by Scanloom"]
    func declare(_ type: String, _ names: String...) {
      lines += names.map { "property \(type) \($0)" }
    }
    lines.append("element vertex \(mesh.positions.count)")
    declare(mesh.origin == .zero ? "float" : "double", "x", "y", "z")
    if !mesh.normals.isEmpty { declare("float", "nx", "ny", "nz") }
    if !mesh.colors.isEmpty { declare("uchar", "red", "green", "blue") }
    if hasAlpha { declare("uchar", "alpha") }
    if !mesh.densities.isEmpty { declare("float", "density") }
    if !mesh.triangles.isEmpty {
      lines.append("element face \(mesh.triangles.count)")
      declare("list uchar int", "vertex_indices")
    }
    return lines.joined(separator: "\n") + "\nend_header\n"
  }

  private func writeText() throws {
    let (file, reporter) = (target.files.main, target.reporter)
    try file.appendVertexLines(
      of: mesh, withAlpha: hasAlpha, densities: mesh.densities, reporter: reporter)
    try file.appendCountedTriangles(mesh.triangles, reporter: reporter)
  }

  private func writeBinary(isBigEndian: Bool) throws {
    @inline(__always) func ordered<Word: FixedWidthInteger>(_ word: Word) -> Word {
      isBigEndian ? word.byteSwapped : word
    }
    let (file, reporter) = (target.files.main, target.reporter)
    let isWide = mesh.origin != .zero
    try file.appendRows(mesh.positions.count, maxRowBytes: 44, reporter: reporter) { index, row in
      let position = mesh.positions[index]
      if isWide {
        let wide = mesh.origin + position.widened
        for axis in 0..<3 { row.put(ordered(wide[axis].bitPattern)) }
      } else {
        for axis in 0..<3 { row.put(ordered(position[axis].bitPattern)) }
      }
      if !mesh.normals.isEmpty {
        for axis in 0..<3 { row.put(ordered(mesh.normals[index][axis].bitPattern)) }
      }
      if !mesh.colors.isEmpty {
        let color = mesh.colors[index]
        row.pack(SIMD3(color.r, color.g, color.b))
        if hasAlpha { row.put(color.a) }
      }
      if !mesh.densities.isEmpty { row.put(ordered(mesh.densities[index].bitPattern)) }
    }
    try file.appendRows(mesh.triangles.count, maxRowBytes: 13, reporter: reporter) { index, row in
      row.put(UInt8(3))
      for corner in 0..<3 { row.put(ordered(mesh.triangles[index][corner])) }
    }
  }
}

extension OutputFile {
  /// Appends a line for each vertex, as PLY and OFF have them.
  func appendVertexLines(
    of mesh: Mesh, withAlpha: Bool, densities: [Float] = [], reporter: Reporter
  ) throws {
    let rowBytes = 8 * RowWriter.numberBytes
    try appendRows(mesh.positions.count, maxRowBytes: rowBytes, reporter: reporter) { index, row in
      row.text(mesh.positions[index], origin: mesh.origin)
      if !mesh.normals.isEmpty { row.text(mesh.normals[index]) }
      if !mesh.colors.isEmpty {
        row.text(mesh.colors[index])
        if withAlpha { row.text(Int(mesh.colors[index].a)) }
      }
      if !densities.isEmpty { row.text(densities[index]) }
      row.endLine()
    }
  }

  /// Appends a line "3 a b c" for each triangle, as PLY and OFF have them.
  func appendCountedTriangles(_ triangles: [Triangle], reporter: Reporter) throws {
    try appendRows(triangles.count, maxRowBytes: 36, reporter: reporter) { index, row in
      row.text("3 ")
      for corner in 0..<3 { row.text(Int(triangles[index][corner])) }
      row.endLine()
    }
  }
}
