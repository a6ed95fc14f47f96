import ScanloomCore

/// Reads glTF 2.0 and GLB: the default scene at rest, flattened into one model.
struct GLTFReader {
  /// The starts of required extensions that are understood or that affect only the shading.
  private static let harmlessExtensions =
    [
      "KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_",
      "CESIUM_RTC", instancing, GLTFDraco.extensionName,
    ] + GLTFDocument.meshoptExtensions
  private static let instancing = "EXT_mesh_gpu_instancing"

  /// One use of a mesh.
  private struct Instance {
    let mesh: JSON
    let placement: Placement
    /// The node's own weights for the mesh's morph targets.
    var weights: JSON?
  }

  private let document: GLTFDocument
  /// By the buffer view that holds them packed.
  private var unpackedPrimitives: [Int?: GLTFDraco] = [:]
  private var draft: ModelDraft
  private var faceLists: [FaceList] = []
  private var budget = SceneBudget()

  static func read(_ source: ModelSource) throws -> ModelDraft {
    var reader = try GLTFReader(source)
    let instances = try reader.instances(origin: source.origin)
    for (index, instance) in instances.enumerated() {
      try source.reporter.progress(.read, index, of: instances.count)
      let mesh = try reader.document.entry("meshes", instance.mesh)
      let weights = (instance.weights ?? mesh["weights"])?.flattenedNumbers ?? []
      for primitive in mesh["primitives"]?.array ?? [] {
        do {
          try reader.add(primitive, instance.placement, weights: weights)
        } catch var error as ScanloomError {
          error.cause = "meshes[\(instance.mesh.text)]: " + error.cause
          throw error
        }
      }
    }
    return reader.finished()
  }

  private init(_ source: ModelSource) throws {
    document = try GLTFDocument(source.file, companions: source.companions)
    draft = ModelDraft(mesh: Mesh(origin: source.origin))
    guard document.json["asset"]?["version"]?.string?.hasPrefix("2") == true else {
      throw ScanloomError(.unsupportedFormat, "it is not glTF 2: 'asset' gives no such version")
    }
    for name in document.json["extensionsRequired"]?.array?.compactMap(\.string) ?? []
    where !Self.harmlessExtensions.contains(where: name.hasPrefix) {
      throw ScanloomError(
        .unsupportedFormat, "it needs the extension \(name), which cannot be read",
        remedy: "export it again without that")
    }
    draft.unit = .meters
    draft.materials = try (document.json["materials"]?.array ?? []).map {
      try GLTFMaterial($0).material(in: document)
    }
  }

  /// Each use of a mesh, in the order of the scene.
  private mutating func instances(origin: SIMD3<Double>) throws -> [Instance] {
    let centre = try document.json["extensions"]?["CESIUM_RTC"]?.numbers("center", or: [0, 0, 0])
    let root = Placement(translation: SIMD3(centre ?? [0, 0, 0]) - origin)
    let nodes = document.json["nodes"]?.array ?? []
    guard !nodes.isEmpty else {
      return (document.json["meshes"]?.array ?? []).indices.map {
        Instance(mesh: JSON($0), placement: root)
      }
    }
    let children = Set(nodes.flatMap { $0["children"]?.array?.compactMap(\.int) ?? [] })
    var roots = nodes.indices.filter { !children.contains($0) }.map { JSON($0) }
    if document.json["scenes"]?.array?.isEmpty == false {
      roots = try document.entry("scenes", document.json["scene"] ?? 0)["nodes"]?.array ?? []
    }
    var pending = roots.reversed().map { ($0, root) }
    var visited: Set<Int?> = []
    var instances: [Instance] = []
    while let (reference, parent) = pending.popLast() {
      let node = try document.entry("nodes", reference)
      guard visited.insert(reference.int).inserted else {
        throw ScanloomError("nodes[\(reference.text)] is its own ancestor or has two parents")
      }
      let transform = parent.after(try Placement(node: node))
      if let mesh = node["mesh"] {
        instances += try copies(at: node).map {
          Instance(mesh: mesh, placement: transform.after($0), weights: node["weights"])
        }
      }
      pending += (node["children"]?.array ?? []).reversed().map { ($0, transform) }
    }
    return instances
  }

  /// Where a node shows its mesh: in one place, unless it has instances.
  private mutating func copies(at node: JSON) throws -> [Placement] {
    let attributes = node["extensions"]?[Self.instancing]?["attributes"]
    let lists = try ["TRANSLATION", "ROTATION", "SCALE"].map { name in
      try attributes?[name].map { try GLTFAccessor($0, in: document).map { $0 } } ?? []
    }
    let count = lists.map(\.count).reduce(1, max)
    try budget.spend(count)
    return (0..<count).map { index in
      let values = lists.map { index < $0.count ? $0[index] : nil }
      return Placement(
        translation: values[0]?.xyz ?? .zero, quaternion: values[1] ?? SIMD4(0, 0, 0, 1),
        scale: values[2]?.xyz ?? .one)
    }
  }

  private mutating func add(_ primitive: JSON, _ transform: Placement, weights: [Double]) throws {
    let mode = GLTF.Mode(rawValue: primitive["mode"]?.int ?? GLTF.Mode.triangles.rawValue)
    guard let mode, ![.lines, .lineLoop, .lineStrip].contains(mode) else {
      return draft.warnOnce("left out its lines; only points and triangles are read")
    }
    let view = primitive["extensions"]?[GLTFDraco.extensionName]?["bufferView"]?.int
    let unpacked = try unpackedPrimitives[view] ?? GLTFDraco(primitive, in: document)
    unpackedPrimitives[view] = unpacked
    let (geometry, store) = (unpacked?.primitive ?? primitive, unpacked?.document ?? document)
    guard let attributes = geometry["attributes"], attributes["POSITION"] != nil else { return }
    let material = try GLTFMaterial(
      primitive["material"].map { try document.entry("materials", $0) } ?? [:])
    for value in material.unread { draft.noteUnread(value) }
    let first = draft.mesh.positions.count
    let targets = zip(primitive["targets"]?.array ?? [], weights).filter { $1 != 0 }
    try addPositions(attributes["POSITION"], in: store, targets: targets, transform)
    let tint = try addAttributes(attributes, in: store, from: first, transform, material: material)
    guard mode != .points else { return }
    let corners = try corners(
      geometry["indices"], in: store, among: first..<draft.mesh.positions.count)
    var faces = FaceList(corners: corners, mode: unpacked == nil ? mode : .triangles)
    if transform.isMirror { faces.flip() }
    var number = primitive["material"]?.int ?? -1
    if tint != .one {
      draft.materials.append(draft.materials[number])
      number = draft.materials.count - 1
      draft.materials[number].tint *= tint
    }
    faces.assign(material: Int32(clamping: number))
    faceLists.append(faces)
  }

  private mutating func addPositions(
    _ reference: JSON?, in store: GLTFDocument, targets: [(JSON, weight: Double)],
    _ transform: Placement
  ) throws {
    let stored = try GLTFAccessor(reference, in: store)
    var placed = try stored.map { transform.point($0.xyz).narrowed }
    try budget.spend(placed.count * (1 + targets.count))
    let rest = transform.point(.zero)
    for (target, weight) in targets where target["POSITION"] != nil {
      let shifts = try GLTFAccessor(target["POSITION"], in: document).map {
        (transform.point($0.xyz * weight) - rest).narrowed
      }
      for (index, shift) in zip(placed.indices, shifts) { placed[index] += shift }
    }
    draft.mesh.positions.adopt(placed, at: 0, padding: .zero)
  }

  /// Returns the colour that multiplies the texture, where all the vertices have the same.
  private mutating func addAttributes(
    _ attributes: JSON, in store: GLTFDocument, from first: Int, _ transform: Placement,
    material: GLTFMaterial
  ) throws -> Vector3 {
    let vertices = first..<draft.mesh.positions.count
    func accessor(_ name: String) throws -> GLTFAccessor? {
      let accessor = try attributes[name].map { try GLTFAccessor($0, in: store) }
      guard accessor == nil || accessor?.count == vertices.count else {
        throw ScanloomError("\(name) and POSITION differ in length")
      }
      return accessor
    }
    let turn = transform.forNormals
    if let normals = try accessor("NORMAL")?.map({ turn.point($0.xyz).narrowed }) {
      draft.mesh.normals.adopt(normals, at: first, padding: .zero)
    }
    let uvs = try material.uvAttribute.flatMap(accessor)?.map(material.uv)
    if uvs == nil, let name = material.uvAttribute {
      draft.warnOnce("left out the texture of a mesh that has no \(name)")
    }
    if let uvs { draft.vertexUVs.adopt(uvs, at: first, padding: FaceList.noUV) }
    let colors = try accessor("COLOR_0")?.map(material.vertexColor) ?? []
    if uvs != nil, colors.allSatisfy({ $0 == colors[0] }) {
      draft.plainParts.append((vertices, .white))
      return colors.first?.linear ?? .one
    }
    if !colors.isEmpty {
      draft.mesh.colors.adopt(colors, at: first, padding: .neutral)
      if uvs != nil {
        draft.warnOnce(
          "its vertex colours shade its texture; where a texture is written, it is without them")
      }
    } else if let color = material.plainColor {
      draft.plainParts.append((vertices, color))
    }
    return .one
  }

  private mutating func corners(
    _ indices: JSON?, in store: GLTFDocument, among vertices: Range<Int>
  ) throws -> [UInt32] {
    guard let indices else { return vertices.map { UInt32($0) } }
    let stored = try GLTFAccessor(indices, in: store).map { UInt32($0.x.clamped(to: 0...4e9)) }
    try budget.spend(stored.count / 3)
    if let bad = stored.first(where: { $0 >= vertices.count }) {
      throw ScanloomError(missingVertex(Double(bad), count: vertices.count))
    }
    return vertices.lowerBound == 0 ? stored : stored.map { $0 + UInt32(vertices.lowerBound) }
  }

  private consuming func finished() -> ModelDraft {
    draft.faces = FaceList(joining: faceLists)
    draft.finishParts()
    draft.joinsSeams =
      document.json["asset"]?["generator"]?.string == "Scanloom"
      && (faceLists.count > 1 || !draft.vertexUVs.isEmpty)
    return draft
  }
}

extension Placement {
  fileprivate init(node: JSON) throws {
    guard node["matrix"] == nil else {
      self.init(columns: try node.numbers("matrix", or: Array(repeating: 0, count: 16)))
      return
    }
    self.init(
      translation: SIMD3(try node.numbers("translation", or: [0, 0, 0])),
      quaternion: SIMD4(try node.numbers("rotation", or: [0, 0, 0, 1])),
      scale: SIMD3(try node.numbers("scale", or: [1, 1, 1])))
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

extension SIMD4 {
  @inline(__always) var xyz: SIMD3<Scalar> { SIMD3(x, y, z) }
}
