import ScanloomCore

/// Writes PCD 0.7. A cloud with an origin gets double-precision positions.
struct PCDWriter {
  private let mesh: Mesh
  private let target: ModelTarget
  private let encoding: PCDHeader.Encoding
  private var fields: [(name: String, type: String, bytes: Int)] = []

  init(_ mesh: Mesh, to target: ModelTarget) {
    (self.mesh, self.target) = (mesh, target)
    encoding =
      switch target.options.encoding {
      case .ascii: .ascii
      case .compressed: .compressed
      case .binary, .bigEndian: .binary
      }
    fields = ["x", "y", "z"].map { ($0, "F", mesh.origin == .zero ? 4 : 8) }
    if !mesh.normals.isEmpty {
      fields += ["normal_x", "normal_y", "normal_z"].map { ($0, "F", 4) }
    }
    // PCL types the colour as a float, except in text, where its bits would not survive.
    if !mesh.colors.isEmpty { fields.append(("rgb", encoding == .ascii ? "U" : "F", 4)) }
  }

  private var recordBytes: Int { fields.reduce(0) { $0 + $1.bytes } }

  func write() throws {
    let (file, count) = (target.files.main, mesh.positions.count)
    try file.append(
      """
      # .PCD v0.7, made by Scanloom
      VERSION 0.7
      FIELDS \(fields.map(\.name).joined(separator: " "))
      SIZE \(fields.map { String($0.bytes) }.joined(separator: " "))
      TYPE \(fields.map(\.type).joined(separator: " "))
      COUNT \(fields.map { _ in "1" }.joined(separator: " "))
      WIDTH \(count)
      HEIGHT 1
      VIEWPOINT 0 0 0 1 0 0 0
      POINTS \(count)
      DATA \(encoding.rawValue)

      """)
    switch encoding {
    case .compressed: try writeCompressed()
    case .binary:
      try file.appendRows(count, maxRowBytes: recordBytes, reporter: target.reporter) {
        index, row in
        for field in fields.indices { put(field: field, of: index, &row) }
      }
    case .ascii:
      try file.appendRows(count, maxRowBytes: 7 * RowWriter.numberBytes, reporter: target.reporter)
      {
        index, row in
        row.text(mesh.positions[index], origin: mesh.origin)
        if !mesh.normals.isEmpty { row.text(mesh.normals[index]) }
        if !mesh.colors.isEmpty { row.text(Int(packedColor(index))) }
        row.endLine()
      }
    }
  }

  private func packedColor(_ index: Int) -> UInt32 {
    let color = mesh.colors[index]
    return UInt32(color.r) << 16 | UInt32(color.g) << 8 | UInt32(color.b)
  }

  @inline(__always) private func put(field: Int, of index: Int, _ row: inout RowWriter) {
    if field >= 3 {
      field < 6 && !mesh.normals.isEmpty
        ? row.put(mesh.normals[index][field - 3]) : row.put(packedColor(index))
    } else if fields[field].bytes == 8 {
      row.put(mesh.origin[field] + Double(mesh.positions[index][field]))
    } else {
      row.put(mesh.positions[index][field])
    }
  }

  private func writeCompressed() throws {
    var planes = [UInt8](repeating: 0, count: recordBytes * mesh.positions.count)
    try planes.withUnsafeMutableBytes { bytes in
      var row = RowWriter(bytes)
      for field in fields.indices {
        try target.reporter.progress(.write, field, of: fields.count)
        for index in mesh.positions.indices { put(field: field, of: index, &row) }
      }
    }
    let packed = LZF.pack(planes)
    guard max(planes.count, packed.count) <= UInt32.max else {
      throw ScanloomError(
        .unsupportedFormat, "compressed PCD holds at most 4 GB", remedy: "write it uncompressed")
    }
    try target.files.main.append([UInt32(packed.count), UInt32(planes.count)])
    try target.files.main.append(packed)
  }
}
