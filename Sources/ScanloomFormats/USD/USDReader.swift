import ScanloomCore

/// Reads USDZ, usda and usdc: what the stage shows, flattened into one model in metres with +Y up.
struct USDReader {
  private static let unreadShapes = [
    "Sphere", "Cylinder", "Cone", "Capsule", "Plane", "BasisCurves", "NurbsCurves", "NurbsPatch",
    "PointInstancer", "Volume",
  ]

  private let stage: USDStage
  private let reporter: Reporter
  private var draft: ModelDraft
  private var root: Placement
  /// By path, each with its number in the draft.
  private var materials: [String: (number: Int32, look: USDMaterial)] = [:]
  private var budget = SceneBudget()

  static func read(_ source: ModelSource) throws -> ModelDraft {
    let stage = try USDStage(source.file, companions: source.companions)
    var reader = USDReader(
      stage: stage, reporter: source.reporter, draft: ModelDraft(mesh: Mesh(origin: source.origin)),
      root: Placement(translation: -source.origin))
    reader.draft.warnings = stage.warnings
    reader.readUnitsAndAxis()
    for (index, prim) in stage.root.children.enumerated() {
      try source.reporter.progress(.read, index, of: stage.root.children.count)
      try reader.add(prim, under: reader.root, binding: nil)
    }
    reader.draft.finishParts()
    // Our own writer gives each page a mesh.
    reader.draft.joinsSeams = reader.draft.materials.contains {
      $0.image?.name.hasPrefix("textures/page") == true
    }
    return reader.draft
  }

  /// Only the root layer's count, as in USD itself.
  private mutating func readUnitsAndAxis() {
    let metadata = stage.root.opinions.first?.prim.metadata ?? [:]
    if let meters = metadata["metersPerUnit"]?.numbers?.first, meters > 0, meters.isFinite {
      // The crate may hold it as a float.
      let rounded = Double(Float(meters).description) ?? meters
      root = root.after(Placement(translation: .zero, scale: SIMD3(repeating: rounded)))
      draft.unit = .meters
    } else {
      draft.doubts.append(
        "it states no unit; it is read in metres, where USD's tools assume centimetres")
    }
    if metadata["upAxis"]?.text == "Z" {
      root = root.after(Placement(columns: [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1]))
    }
  }

  private mutating func add(_ prim: USDStage.Prim, under parent: Placement, binding: String?) throws
  {
    guard prim.isDefined, prim["visibility"]?.text != "invisible",
      !["guide", "proxy"].contains(prim["purpose"]?.text)
    else { return }
    guard !Self.unreadShapes.contains(prim.typeName) else {
      return draft.warnOnce(
        "left out its \(prim.typeName) prims; meshes, cubes and points are read")
    }
    let binding = Self.binding(of: prim) ?? binding
    let placement: Placement
    do {
      placement = try prim.placement(under: parent, root: root)
      if let shape = try USDShape(prim) { try add(shape, placement, binding: binding) }
    } catch var error as ScanloomError {
      error.cause = "\(prim.path): \(error.cause)"
      throw error
    }
    for child in prim.children { try add(child, under: placement, binding: binding) }
  }

  private static func binding(of prim: USDStage.Prim) -> String? {
    prim.target(of: "material:binding:preview") ?? prim.target(of: "material:binding")
  }

  private mutating func material(at path: String?) -> (number: Int32, look: USDMaterial)? {
    guard let path, let prim = stage[path] else { return nil }
    if materials[path] == nil {
      let look = USDMaterial(prim, on: stage)
      materials[path] = (Int32(clamping: draft.materials.count), look)
      draft.materials.append(look.material)
      if look.isSeeThrough { draft.noteUnread("the opacity of materials") }
    }
    return materials[path]
  }

  private mutating func add(_ shape: USDShape, _ placement: Placement, binding: String?) throws {
    try Task.checkCancellation()
    try budget.spend(shape.points.count + shape.corners.count)
    let first = draft.mesh.positions.count
    draft.mesh.positions += shape.points.map { placement.point($0).narrowed }
    let (normals, turn) = (shape.normals, placement.forNormals)
    if !normals.isEmpty {
      draft.mesh.normals.adopt(
        normals.map { turn.point($0.widened).narrowed }, at: first, padding: .zero)
    }
    // A material that gives a colour hides the shape's own.
    let look = material(at: binding)?.look.material
    var colors =
      look?.color == nil && look?.image == nil
      ? shape.primvar("primvars:displayColor", width: 3) : nil
    if let stored = colors,
      shape.faces.isEmpty || [.vertex, .faceVarying].contains(stored.interpolation)
    {
      let shown = shape.means(of: stored).map { RGBA(linear: $0.narrowed) }
      draft.mesh.colors.adopt(shown, at: first, padding: .neutral)
      colors = nil
    } else {
      let plain = look?.color ?? colors.map { RGBA(linear: $0.values[0].narrowed) }
      if let color = look?.image == nil ? plain : .white {
        draft.plainParts.append((first..<draft.mesh.positions.count, color))
      }
    }
    let isTurned = placement.isMirror != (shape.prim["orientation"]?.text == "leftHanded")
    var uvsByName: [String?: USDShape.Primvar?] = [:]
    for (path, faces) in try groups(of: shape, binding: binding) where !faces.isEmpty {
      let material = material(at: path)
      var uvs: USDShape.Primvar?
      if let look = material?.look, let image = look.material.image {
        uvs = uvsByName[look.uvName] ?? shape.uvs(named: look.uvName)
        uvsByName[look.uvName] = .some(uvs)
        if uvs == nil {
          draft.warnOnce(
            "left out the texture \(image.name) where a mesh has no coordinates for it")
        }
      }
      addFaces(
        faces, of: shape, from: first, material: material, coordinates: uvs, colors: colors,
        isTurned: isTurned)
    }
  }

  /// The faces of each `GeomSubset` that has a material, and then the others.
  private mutating func groups(of shape: USDShape, binding: String?) throws -> [(String?, [Int])] {
    var isTaken = [Bool](repeating: false, count: shape.faces.count)
    func take(_ stored: USDData?) throws -> [Int] {
      try budget.spend(stored?.numbers?.count ?? 0)
      return (stored?.numbers ?? []).compactMap {
        guard let face = Int(exactly: $0), isTaken.indices.contains(face), !isTaken[face] else {
          return nil
        }
        isTaken[face] = true
        return face
      }
    }
    _ = try take(shape.prim["holeIndices"])
    var groups: [(String?, [Int])] = []
    for subset in shape.prim.children where subset.typeName == "GeomSubset" {
      if let path = Self.binding(of: subset) { groups.append((path, try take(subset["indices"]))) }
    }
    return groups + [(binding, isTaken.indices.filter { !isTaken[$0] })]
  }

  private mutating func addFaces(
    _ faces: [Int], of shape: USDShape, from first: Int,
    material: (number: Int32, look: USDMaterial)?,
    coordinates: USDShape.Primvar?, colors: USDShape.Primvar?, isTurned: Bool
  ) {
    var (vertices, uvs): ([UInt32], [SIMD2<Float>]) = ([], [])
    for face in faces {
      vertices.removeAll(keepingCapacity: true)
      uvs.removeAll(keepingCapacity: true)
      for corner in shape.faces[face] {
        let point = shape.corners[corner]
        vertices.append(UInt32(first + point))
        guard let stored = coordinates?.value(face: face, point: point, corner: corner),
          let uv = material?.look.uv(SIMD2(stored.x, stored.y))
        else { continue }
        uvs.append(uv)
      }
      if isTurned {
        vertices.reverse()
        uvs.reverse()
      }
      draft.faces.add(vertices, uvs: uvs, material: material?.number ?? -1)
      if let linear = colors?.value(face: face, point: 0, corner: 0) {
        draft.faces.colorLastFace(RGBA(linear: linear.narrowed).levels, cornerCount: vertices.count)
      }
    }
  }
}
