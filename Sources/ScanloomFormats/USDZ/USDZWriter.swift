import ScanloomCore

/// Writes USDZ for AR Quick Look: a binary root layer with a mesh and a material for each page.
struct USDZWriter {
  private static let root = "Model"

  private var images: [(name: String, bytes: [UInt8])] = []
  private var materials: [USDSpec] = []

  /// A lone mesh without a name is the root itself.
  static func write(_ parts: [NamedMesh], to target: ModelTarget) throws {
    var writer = USDZWriter()
    var (prims, taken): ([USDSpec], Set<String>) = ([], ["Materials"])
    for part in parts {
      let content = try placement(part.mesh.origin) + writer.meshes(of: part.mesh, for: target)
      guard parts.count > 1 || !part.name.isEmpty else {
        prims = content
        break
      }
      var name = String(part.name.map { $0.isASCII && ($0.isLetter || $0.isNumber) ? $0 : "_" })
      while name.first?.isNumber ?? true || !taken.insert(name).inserted { name = "_" + name }
      prims.append(.prim("Xform", name, metadata: [("displayName", .string(part.name))], content))
    }
    let model = USDSpec.prim(
      "Xform", root, metadata: [("kind", .token("component"))],
      prims + [.prim("Scope", "Materials", writer.materials)])
    let layer = USDSpec.layer(
      [("defaultPrim", .token(root)), ("metersPerUnit", .double(1)), ("upAxis", .token("Y"))],
      root: model)
    try USDZPackage.write(
      [("model.usdc", CrateEncoder.encode(layer))] + writer.images, to: target.files.main)
  }

  private mutating func meshes(of original: Mesh, for target: ModelTarget) throws -> [USDSpec] {
    var mesh = original
    // Quick Look shows vertex colours only from iOS 18.
    mesh.bakeVertexColors()
    let pages = try EncodedPage.pages(
      of: mesh, for: target, losslessFrom: original.texture?.pages.count ?? 0)
    let usedPages = mesh.texture?.facesByPage.map(\.page) ?? [nil]
    return try usedPages.enumerated().map { place, page in
      try target.reporter.progress(.write, place, of: usedPages.count)
      var part = mesh
      if usedPages.count > 1, let numbers = mesh.texture?.trianglePages {
        part.keepTriangles { Int(numbers[$0]) == page ?? -1 }
      }
      let (uvs, index) = (page == nil ? [] : part.texture?.cornerUVs ?? [], materials.count)
      let path = "/\(Self.root)/Materials/Material\(index)"
      var shaders = [Self.surface(inputs: [Self.plainColor])]
      if let image = page.flatMap({ pages[$0] }) {
        let name = "textures/page\(index).\(image.fileExtension)"
        images.append((name, image.bytes))
        shaders = Self.texturing(
          at: path, file: name, isOpaque: image.isOpaque, isTiled: uvs.isTiled)
      }
      let output = USDSpec.connection(
        "token", "outputs:surface", to: path + "/Surface.outputs:surface")
      materials.append(.prim("Material", "Material\(index)", [output] + shaders))
      return Self.prim(for: part, named: "Mesh\(index)", uvs: uvs, material: path)
    }
  }

  private static func placement(_ origin: SIMD3<Double>) -> [USDSpec] {
    guard origin != .zero else { return [] }
    return [
      .attribute("double3", "xformOp:translate", .double3(origin)),
      .uniform("token[]", "xformOpOrder", .tokenArray(["xformOp:translate"])),
    ]
  }

  private static func prim(
    for mesh: Mesh, named name: String, uvs: [SIMD2<Float>], material: String
  )
    -> USDSpec
  {
    let triangles = mesh.triangles
    let corners = (0..<3 * triangles.count).map { Int32(clamping: triangles[$0 / 3][$0 % 3]) }
    let bounds = mesh.bounds
    var properties: [USDSpec] = [
      .attribute("float3[]", "extent", .float3Array([bounds.min, bounds.max])),
      .attribute(
        "int[]", "faceVertexCounts", .intArray(Array(repeating: 3, count: triangles.count))),
      .attribute("int[]", "faceVertexIndices", .intArray(corners)),
      .attribute("point3f[]", "points", .float3Array(mesh.positions)),
      .uniform("token", "subdivisionScheme", .token("none")),
      .relationship("material:binding", to: material),
    ]
    if !mesh.normals.isEmpty {
      properties.append(
        .attribute(
          "normal3f[]", "normals", .float3Array(mesh.unitNormals),
          metadata: [("interpolation", .token("vertex"))]))
    }
    if !uvs.isEmpty {
      // USD's images start at the bottom.
      let flipped = uvs.lazy.map { SIMD2<Float>(key: $0.finiteKey) }.map { SIMD2($0.x, 1 - $0.y) }
      properties.append(
        .attribute(
          "texCoord2f[]", "primvars:st", .float2Array(Array(flipped)),
          metadata: [("interpolation", .token("faceVarying"))]))
    }
    return .prim(
      "Mesh", name, metadata: [("apiSchemas", .prependedTokens(["MaterialBindingAPI"]))], properties
    )
  }

  private static var plainColor: USDSpec {
    let gray = Vector3(repeating: SRGB.linearByLevel[Int(RGBA.neutral.r)])
    return .attribute("color3f", "inputs:diffuseColor", .float3(gray))
  }

  private static func shader(_ name: String, id: String, _ properties: [USDSpec]) -> USDSpec {
    .prim("Shader", name, [.uniform("token", "info:id", .token(id))] + properties)
  }

  /// USD has no unlit material; a fully rough one adds least to the light in the photographs.
  private static func surface(inputs: [USDSpec]) -> USDSpec {
    let matt: [USDSpec] = [
      .attribute("float", "inputs:metallic", .float(0)),
      .attribute("float", "inputs:roughness", .float(1)), .attribute("token", "outputs:surface"),
    ]
    return shader("Surface", id: "UsdPreviewSurface", inputs + matt)
  }

  private static func texturing(at path: String, file: String, isOpaque: Bool, isTiled: Bool)
    -> [USDSpec]
  {
    let wrap = USDValue.token(isTiled ? "repeat" : "clamp")
    var inputs = [
      USDSpec.connection("color3f", "inputs:diffuseColor", to: path + "/Texture.outputs:rgb")
    ]
    var texture: [USDSpec] = [
      .attribute("asset", "inputs:file", .asset(file)),
      .attribute("token", "inputs:sourceColorSpace", .token("sRGB")),
      .connection("float2", "inputs:st", to: path + "/Coordinates.outputs:result"),
      .attribute("token", "inputs:wrapS", wrap), .attribute("token", "inputs:wrapT", wrap),
      .attribute("float3", "outputs:rgb"),
    ]
    if !isOpaque {
      inputs.append(.connection("float", "inputs:opacity", to: path + "/Texture.outputs:a"))
      texture.append(.attribute("float", "outputs:a"))
    }
    let coordinates: [USDSpec] = [
      .attribute("string", "inputs:varname", .string("st")), .attribute("float2", "outputs:result"),
    ]
    return [
      surface(inputs: inputs), shader("Texture", id: "UsdUVTexture", texture),
      shader("Coordinates", id: "UsdPrimvarReader_float2", coordinates),
    ]
  }
}
