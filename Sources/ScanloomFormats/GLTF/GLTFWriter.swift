import ScanloomCore

/// Writes glTF 2.0: a node for each mesh, with a primitive and an unlit material for each texture page.
struct GLTFWriter {
  /// A stretch of the buffer, which is encoded only as it is written.
  private struct Section {
    var byteCount: Int
    var write: (OutputFile) throws -> Void
  }

  private static let unlit = "KHR_materials_unlit"

  /// 16 bits keep every 8-bit sRGB level apart in linear light; 8 bits would band the shadows.
  private static let linearByLevel = SRGB.linearByLevel.map { UInt16(($0 * 65535).rounded()) }

  private let target: ModelTarget
  private var nodes: [JSON] = []
  private var meshes: [JSON] = []
  private var sections: [Section] = []
  private var bufferBytes = 0
  private var views: [JSON] = []
  private var accessors: [JSON] = []
  private var materials: [JSON] = []
  private var primitives: [JSON] = []
  private var images: [JSON] = []
  private var isTiled = false

  static func writeGLB(_ parts: [NamedMesh], to target: ModelTarget) throws {
    let writer = try GLTFWriter(parts, target, embedsImages: true)
    var json = Array(writer.document(bufferURI: nil).text.utf8)
    json += repeatElement(UInt8(ascii: " "), count: -json.count & 3)
    guard let total = UInt32(exactly: 28 + json.count + writer.bufferBytes) else {
      throw ScanloomError(
        .unsupportedFormat, "the model exceeds GLB's limit of 4 GB", remedy: "write PLY instead")
    }
    let file = target.files.main
    try file.append([GLTF.magic, 2, total, UInt32(json.count), GLTF.jsonChunk])
    try file.append(json)
    try file.append([UInt32(writer.bufferBytes), GLTF.binaryChunk])
    try writer.writeBuffer(to: file)
  }

  /// Writes the JSON form, with its buffer and images beside it.
  static func writeGLTF(_ parts: [NamedMesh], to target: ModelTarget) throws {
    let writer = try GLTFWriter(parts, target, embedsImages: false)
    let buffer = try target.files.companion(suffix: ".bin")
    try writer.writeBuffer(to: buffer.file)
    try target.files.main.append(writer.document(bufferURI: buffer.name).text + "\n")
  }

  private init(_ parts: [NamedMesh], _ target: ModelTarget, embedsImages: Bool) throws {
    self.target = target
    for part in parts {
      primitives = []
      try add(part.mesh, embedsImages: embedsImages)
      var (node, mesh): (JSON, JSON) = (
        ["mesh": JSON(meshes.count)], ["primitives": .array(primitives)]
      )
      let origin = part.mesh.origin
      if origin != .zero { node["translation"] = .array((0..<3).map { JSON(origin[$0]) }) }
      if !part.name.isEmpty { (node["name"], mesh["name"]) = (JSON(part.name), JSON(part.name)) }
      nodes.append(node)
      meshes.append(mesh)
    }
  }

  private mutating func add(_ mesh: Mesh, embedsImages: Bool) throws {
    let pages = try EncodedPage.pages(of: mesh, for: target)
    for part in mesh.partsByPage() {
      let page = part.page.flatMap { pages[$0] }
      add(part, isOpaque: page?.isOpaque ?? true)
      guard let page else { continue }
      isTiled = isTiled || part.uvs.isTiled
      if embedsImages {
        let section = Section(byteCount: page.bytes.count) { try $0.append(page.bytes) }
        let view = addView(section, target: nil)
        images.append(["bufferView": view, "mimeType": JSON(page.mediaType)])
      } else {
        images.append(["uri": JSON(try page.save(in: target.files, label: "gltf_\(images.count)"))])
      }
    }
  }

  private func writeBuffer(to file: OutputFile) throws {
    for section in sections {
      try section.write(file)
      try file.append([UInt8](repeating: 0, count: -section.byteCount & 3))
    }
  }

  private func document(bufferURI: String?) -> JSON {
    var buffer: JSON = ["byteLength": JSON(bufferBytes)]
    buffer["uri"] = bufferURI.map(JSON.string)
    var document: JSON = ["asset": ["version": "2.0", "generator": "Scanloom"], "scene": 0]
    if materials.contains(where: { $0["extensions"] != nil }) {
      document["extensionsUsed"] = [JSON(Self.unlit)]
    }
    document["scenes"] = [["nodes": .array(nodes.indices.map { JSON($0) })]]
    document["nodes"] = .array(nodes)
    document["meshes"] = .array(meshes)
    document["materials"] = .array(materials)
    if !images.isEmpty {
      let wrap = JSON(isTiled ? GLTF.repeating : GLTF.clampToEdge)
      let sampler: JSON = [
        "magFilter": JSON(GLTF.linearFilter), "minFilter": JSON(GLTF.trilinearFilter),
        "wrapS": wrap, "wrapT": wrap,
      ]
      document["textures"] = .array(images.indices.map { ["sampler": 0, "source": JSON($0)] })
      document["samplers"] = [sampler]
      document["images"] = .array(images)
    }
    document["accessors"] = .array(accessors)
    document["bufferViews"] = .array(views)
    document["buffers"] = [buffer]
    return document
  }

  private mutating func add(_ part: MeshPart, isOpaque: Bool) {
    var primitive: JSON = [
      "attributes": addAttributes(of: part), "material": JSON(materials.count),
    ]
    if part.mesh.triangles.isEmpty {
      primitive["mode"] = JSON(GLTF.Mode.points.rawValue)
    } else {
      primitive["indices"] = addIndices(of: part.mesh)
    }
    primitives.append(primitive)
    // Scanned colours already hold the room's light. A bare shape needs the viewer's.
    var surface: JSON = ["metallicFactor": 0, "roughnessFactor": 1]
    var material: JSON = [:]
    if part.page == nil && part.mesh.colors.isEmpty {
      let gray = JSON(SRGB.linearByLevel[Int(RGBA.neutral.r)])
      surface["baseColorFactor"] = [gray, gray, gray, 1]
    } else {
      material["extensions"] = .object([.init(Self.unlit, [:])])
    }
    if part.page != nil { surface["baseColorTexture"] = ["index": JSON(images.count)] }
    if !isOpaque { material["alphaMode"] = "BLEND" }
    material["pbrMetallicRoughness"] = surface
    materials.append(material)
  }

  private mutating func addAttributes(of part: MeshPart) -> JSON {
    let (positions, normals, colors) = (
      part.mesh.positions, part.mesh.unitNormals, part.mesh.colors
    )
    let count = positions.count
    // Validators compare the bounds with the stored floats exactly.
    let bounds = part.mesh.bounds
    let limits = [("min", bounds.min), ("max", bounds.max)].map { name, corner in
      JSON.Member(name, .array((0..<3).map { JSON(Double(corner[$0])) }))
    }
    var attributes: JSON = [:]
    attributes["POSITION"] = addAccessor("VEC3", .float32, rows: count, bytes: 12, extra: limits) {
      $1.pack(positions[$0])
    }
    if !normals.isEmpty {
      attributes["NORMAL"] = addAccessor("VEC3", .float32, rows: count, bytes: 12) {
        $1.pack(normals[$0])
      }
    }
    if !colors.isEmpty {
      let linear = Self.linearByLevel
      attributes["COLOR_0"] = addAccessor(
        "VEC4", .uint16, rows: count, bytes: 8, extra: [.init("normalized", true)]
      ) { index, row in
        let color = colors[index]
        row.pack(SIMD3(linear[Int(color.r)], linear[Int(color.g)], linear[Int(color.b)]))
        row.put(UInt16.max)
      }
    }
    if part.page != nil {
      let uvs = part.uvs
      attributes["TEXCOORD_0"] = addAccessor("VEC2", .float32, rows: count, bytes: 8) {
        $1.put(uvs[$0])
      }
    }
    return attributes
  }

  private mutating func addIndices(of mesh: Mesh) -> JSON {
    let triangles = mesh.triangles
    // The largest value of the type is reserved for restarting strips.
    guard mesh.positions.count <= Int(UInt16.max) else {
      return addAccessor("SCALAR", .uint32, rows: triangles.count, bytes: 12) {
        $1.pack(triangles[$0])
      }
    }
    return addAccessor("SCALAR", .uint16, rows: triangles.count, bytes: 6) { index, row in
      for corner in 0..<3 { row.put(UInt16(triangles[index][corner])) }
    }
  }

  /// Adds vertices, or triangles if `type` is "SCALAR". Returns the accessor's index.
  @inline(__always) private mutating func addAccessor(
    _ type: String, _ component: GLTF.Component, rows: Int, bytes rowBytes: Int,
    extra: [JSON.Member] = [], encode: @escaping (Int, inout RowWriter) -> Void
  ) -> JSON {
    let isIndices = type == "SCALAR"
    let reporter = target.reporter
    let section = Section(byteCount: rows * rowBytes) {
      try $0.appendRows(rows, maxRowBytes: rowBytes, reporter: reporter, encode)
    }
    var accessor: JSON = [
      "bufferView": addView(section, target: isIndices ? GLTF.indexTarget : GLTF.vertexTarget),
      "componentType": JSON(component.rawValue), "count": JSON(isIndices ? 3 * rows : rows),
      "type": JSON(type),
    ]
    for member in extra { accessor[member.key] = member.value }
    accessors.append(accessor)
    return JSON(accessors.count - 1)
  }

  private mutating func addView(_ section: Section, target: Int?) -> JSON {
    var view: JSON = [
      "buffer": 0, "byteOffset": JSON(bufferBytes), "byteLength": JSON(section.byteCount),
    ]
    view["target"] = target.map { JSON($0) }
    views.append(view)
    sections.append(section)
    bufferBytes += (section.byteCount + 3) & ~3
    return JSON(views.count - 1)
  }
}
