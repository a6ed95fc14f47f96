import ScanloomCore

/// Writes OBJ, with an MTL file and an image for each texture page beside it.
struct OBJWriter {
  private static let plainMaterial = "plain"

  private let mesh: Mesh
  private let target: ModelTarget
  private var file: OutputFile { target.files.main }

  init(_ mesh: Mesh, to target: ModelTarget) { (self.mesh, self.target) = (mesh, target) }

  func write() throws {
    try file.append("# Made by Scanloom\n")
    guard let texture = mesh.texture else {
      try writeVertices(withColors: true)
      return try writeFaces(Array(mesh.triangles.indices), uvIndices: [])
    }
    let groups = texture.facesByPage
    try file.append("mtllib \(try writeMaterials(for: groups.map(\.page)))\n")
    // Viewers multiply a texture by the vertex colours, so those are kept only where needed.
    try writeVertices(withColors: groups.contains { $0.page == nil })
    let uvIndices = try writeUVs(texture.cornerUVs)
    for (page, faces) in groups {
      try file.append("usemtl \(Self.materialName(page))\n")
      try writeFaces(faces, uvIndices: page == nil ? [] : uvIndices)
    }
  }

  private static func materialName(_ page: Int?) -> String {
    page.map { "page\($0)" } ?? plainMaterial
  }

  /// Returns the MTL file's name.
  private func writeMaterials(for usedPages: [Int?]) throws -> String {
    let pages = try EncodedPage.pages(of: mesh, for: target)
    var text = "# Made by Scanloom\n"
    for page in usedPages {
      let gray = page == nil && mesh.colors.isEmpty ? "0.7 0.7 0.7" : "1 1 1"
      text += "\nnewmtl \(Self.materialName(page))\nKa \(gray)\nKd \(gray)\nKs 0 0 0\nillum 1\n"
      guard let page, let image = pages[page] else { continue }
      let name = try image.save(in: target.files, label: "obj_\(page)")
      text += "map_Kd \(name)\n" + (image.isOpaque ? "" : "map_d \(name)\n")
    }
    let (name, library) = try target.files.companion(suffix: ".mtl")
    try library.append(text)
    return name
  }

  private func writeVertices(withColors: Bool) throws {
    let colors = withColors ? mesh.colors : []
    let rowBytes = 7 * RowWriter.numberBytes
    // Four decimals tell all 256 levels apart.
    let fractions = (0...255).map { (Float($0) / 255 * 10_000).rounded(.up) / 10_000 }
    try file.appendRows(mesh.positions.count, maxRowBytes: rowBytes, reporter: target.reporter) {
      index, row in
      row.text("v ")
      row.text(mesh.positions[index], origin: mesh.origin)
      if !colors.isEmpty {
        let color = colors[index]
        row.text(Vector3(fractions[Int(color.r)], fractions[Int(color.g)], fractions[Int(color.b)]))
      }
      row.endLine()
    }
    try file.appendRows(mesh.normals.count, maxRowBytes: rowBytes, reporter: target.reporter) {
      index, row in
      row.text("vn ")
      row.text(mesh.normals[index])
      row.endLine()
    }
  }

  /// Writes each distinct coordinate once, and returns the number of each corner's.
  private func writeUVs(_ cornerUVs: [SIMD2<Float>]) throws -> [Int] {
    var distinct = KeyIndex()
    let indices = cornerUVs.map { distinct.insert($0.finiteKey) }
    let keys = distinct.keys
    try file.appendRows(
      keys.count, maxRowBytes: 3 * RowWriter.numberBytes, reporter: target.reporter
    ) { index, row in
      let uv = SIMD2<Float>(key: keys[index])
      row.text("vt ")
      row.text(uv.x)
      row.text(1 - uv.y)
      row.endLine()
    }
    return indices
  }

  private func writeFaces(_ faces: [Int], uvIndices: [Int]) throws {
    let slash = UInt8(ascii: "/")
    let hasNormals = !mesh.normals.isEmpty
    let hasUVs = !uvIndices.isEmpty
    try file.appendRows(faces.count, maxRowBytes: 112, reporter: target.reporter) { index, row in
      let face = faces[index]
      row.text("f ")
      for corner in 0..<3 {
        let vertex = Int(mesh.triangles[face][corner]) + 1
        row.text(vertex, then: hasUVs || hasNormals ? slash : 32)
        if hasUVs { row.text(uvIndices[3 * face + corner] + 1, then: hasNormals ? slash : 32) }
        if hasNormals && !hasUVs { row.put(slash) }
        if hasNormals { row.text(vertex) }
      }
      row.endLine()
    }
  }
}
