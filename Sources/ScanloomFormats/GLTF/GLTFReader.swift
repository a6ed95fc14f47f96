import ScanloomCore

/// Reads glTF 2.0 and GLB: the default scene at rest, flattened into one model.
struct GLTFReader {
  /// The starts of required extensions that are understood or that affect only the shading.
  private static let harmlessExtensions = [
    "KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_",
  ]

  private let document: GLTFDocument
  private var draft: ModelDraft
  private var faceLists: [FaceList] = []
  /// Vertices that take their material's colour, if other vertices have colours of their own.
  private var plainParts: [(vertices: Range<Int>, color: RGBA)] = []
  /// A small file can use one mesh very many times.
  private var elementsLeft = min(SystemMemory.totalBytes / 96, Int(Int32.max))

  static func read(_ source: ModelSource) throws -> ModelDraft {
    var reader = try GLTFReader(source)
    let instances = try reader.instances(origin: source.origin)
    for (index, (mesh, transform)) in instances.enumerated() {
      try source.reporter.progress(.read, index, of: instances.count)
      for primitive in try reader.document.entry("meshes", mesh)["primitives"]?.array ?? [] {
        do {
          try reader.add(primitive, transform)
        } catch var error as ScanloomError {
          error.cause = "meshes[\(mesh.text)]: " + error.cause
          throw error
        }
      }
    }
    return reader.finished()
  }

  private init(_ source: ModelSource) throws {
    document = try GLTFDocument(source.file)
    draft = ModelDraft(mesh: Mesh(origin: source.origin))
    guard document.json["asset"]?["version"]?.string?.hasPrefix("2") == true else {
      throw ScanloomError(.unsupportedFormat, "it is not glTF 2: 'asset' gives no such version")
    }
    for name in document.json["extensionsRequired"]?.array?.compactMap(\.string) ?? []
    where !Self.harmlessExtensions.contains(where: name.hasPrefix) {
      throw ScanloomError(
        .unsupportedFormat, "it needs the extension \(name), which cannot be read",
        remedy: "export it again without compression or instancing")
    }
    draft.materials = try (document.json["materials"]?.array ?? []).map {
      try GLTFMaterial($0).material(in: document)
    }
  }

  /// Each use of a mesh, in the order of the scene.
  private func instances(origin: SIMD3<Double>) throws -> [(JSON, GLTFTransform)] {
    let root = GLTFTransform(translation: -origin)
    let nodes = document.json["nodes"]?.array ?? []
    guard !nodes.isEmpty else {
      return (document.json["meshes"]?.array ?? []).indices.map { (JSON($0), root) }
    }
    let children = Set(nodes.flatMap { $0["children"]?.array?.compactMap(\.int) ?? [] })
    var roots = nodes.indices.filter { !children.contains($0) }.map { JSON($0) }
    if document.json["scenes"]?.array?.isEmpty == false {
      roots = try document.entry("scenes", document.json["scene"] ?? 0)["nodes"]?.array ?? []
    }
    var pending = roots.reversed().map { ($0, root) }
    var visited: Set<Int?> = []
    var instances: [(JSON, GLTFTransform)] = []
    while let (reference, parent) = pending.popLast() {
      let node = try document.entry("nodes", reference)
      guard visited.insert(reference.int).inserted else {
        throw ScanloomError("nodes[\(reference.text)] is its own ancestor or has two parents")
      }
      let transform = parent.after(try GLTFTransform(node: node))
      if let mesh = node["mesh"] { instances.append((mesh, transform)) }
      pending += (node["children"]?.array ?? []).reversed().map { ($0, transform) }
    }
    return instances
  }

  private mutating func add(_ primitive: JSON, _ transform: GLTFTransform) throws {
    let mode = GLTF.Mode(rawValue: primitive["mode"]?.int ?? GLTF.Mode.triangles.rawValue)
    guard let mode, ![.lines, .lineLoop, .lineStrip].contains(mode) else {
      let warning = "left out its lines; only points and triangles are read"
      if !draft.warnings.contains(warning) { draft.warnings.append(warning) }
      return
    }
    guard let attributes = primitive["attributes"], attributes["POSITION"] != nil else { return }
    let material = try primitive["material"].map { try document.entry("materials", $0) }
    let first = draft.mesh.positions.count
    try addVertices(attributes, transform, material: GLTFMaterial(material ?? [:]))
    guard mode != .points else { return }
    let corners = try corners(primitive["indices"], among: first..<draft.mesh.positions.count)
    var faces = FaceList(corners: corners, mode: mode)
    if transform.isMirror { faces.flip() }
    faces.assign(material: Int32(clamping: primitive["material"]?.int ?? -1))
    faceLists.append(faces)
  }

  private mutating func spend(_ count: Int) throws {
    guard count <= elementsLeft else {
      throw ScanloomError(.outOfMemory, "the scene needs more memory than this machine has")
    }
    elementsLeft -= count
  }

  private mutating func addVertices(
    _ attributes: JSON, _ transform: GLTFTransform, material: GLTFMaterial
  ) throws {
    let positions = try GLTFAccessor(attributes["POSITION"], in: document)
    let first = draft.mesh.positions.count
    let placed = try positions.map { transform.point($0.xyz).narrowed }
    try spend(placed.count)
    draft.mesh.positions.adopt(placed, at: 0, padding: .zero)
    func accessor(_ name: String) throws -> GLTFAccessor? {
      let accessor = try attributes[name].map { try GLTFAccessor($0, in: document) }
      guard accessor == nil || accessor?.count == positions.count else {
        throw ScanloomError("\(name) and POSITION differ in length")
      }
      return accessor
    }
    let turn = transform.forNormals
    if let normals = try accessor("NORMAL")?.map({ turn.point($0.xyz).narrowed }) {
      draft.mesh.normals.adopt(normals, at: first, padding: .zero)
    }
    if let colors = try accessor("COLOR_0")?.map(material.vertexColor) {
      draft.mesh.colors.adopt(colors, at: first, padding: .neutral)
      if material.plainColor?.isGray == false { draft.noteUnreadMaterials() }
    } else if let color = material.plainColor {
      plainParts.append((first..<draft.mesh.positions.count, color))
    }
    if let name = material.uvAttribute, let uvs = try accessor(name)?.map(material.uv) {
      draft.vertexUVs.adopt(uvs, at: first, padding: FaceList.noUV)
    }
  }

  private mutating func corners(_ indices: JSON?, among vertices: Range<Int>) throws -> [UInt32] {
    guard let indices else { return vertices.map { UInt32($0) } }
    let stored = try GLTFAccessor(indices, in: document).map { UInt32($0.x.clamped(to: 0...4e9)) }
    try spend(stored.count / 3)
    if let bad = stored.first(where: { $0 >= vertices.count }) {
      throw ScanloomError(missingVertex(Double(bad), count: vertices.count))
    }
    return vertices.lowerBound == 0 ? stored : stored.map { $0 + UInt32(vertices.lowerBound) }
  }

  private consuming func finished() -> ModelDraft {
    let count = draft.mesh.positions.count
    if !draft.mesh.normals.isEmpty { draft.mesh.normals.adopt([], at: count, padding: .zero) }
    if !draft.mesh.colors.isEmpty {
      draft.mesh.colors.adopt([], at: count, padding: .neutral)
      for (vertices, color) in plainParts {
        for index in vertices { draft.mesh.colors[index] = color }
      }
    }
    if !draft.vertexUVs.isEmpty { draft.vertexUVs.adopt([], at: count, padding: FaceList.noUV) }
    draft.faces = FaceList(joining: faceLists)
    return draft
  }
}

extension FaceList {
  fileprivate init(corners: [UInt32], mode: GLTF.Mode) {
    let listed = (0..<(mode == .triangles ? corners.count / 3 : 0)).map {
      Triangle(corners[3 * $0], corners[3 * $0 + 1], corners[3 * $0 + 2])
    }
    self.init(triangles: listed)
    if mode == .triangleStrip { add(strip: corners) }
    for last in corners.indices.dropFirst(2) where mode == .triangleFan {
      add([corners[0], corners[last - 1], corners[last]])
    }
  }
}

extension Array {
  /// Appends `values` at `first` or later, after padding for primitives that lacked them.
  fileprivate mutating func adopt(_ values: [Element], at first: Int, padding: Element) {
    self += repeatElement(padding, count: Swift.max(0, first - count))
    if isEmpty { self = values } else { self += values }
  }
}

extension SIMD4 {
  @inline(__always) var xyz: SIMD3<Scalar> { SIMD3(x, y, z) }
}
