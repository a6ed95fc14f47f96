import ScanloomCore

/// Writes USDZ for AR Quick Look: a binary root layer with a mesh and a material for each page.
enum USDZWriter {
  private static let root = "Model"

  static func write(_ original: Mesh, to target: ModelTarget) throws {
    var mesh = original
    // Quick Look shows vertex colours only from iOS 18.
    mesh.bakeVertexColors()
    let pages = try EncodedPage.pages(
      of: mesh, for: target, losslessFrom: original.texture?.pages.count ?? 0)
    let usedPages = mesh.texture?.facesByPage.map(\.page) ?? [nil]
    var images: [(name: String, bytes: [UInt8])] = []
    var (meshes, materials): ([USDSpec], [USDSpec]) = ([], [])
    for (index, page) in usedPages.enumerated() {
      try target.reporter.progress(.write, index, of: usedPages.count)
      var part = mesh
      if usedPages.count > 1, let numbers = mesh.texture?.trianglePages {
        part.keepTriangles { Int(numbers[$0]) == page ?? -1 }
      }
      let uvs = page == nil ? [] : part.texture?.cornerUVs ?? []
      let path = "/\(root)/Materials/Material\(index)"
      var shaders = [surface(inputs: [plainColor])]
      if let image = page.flatMap({ pages[$0] }) {
        let name = "textures/page\(index).\(image.fileExtension)"
        images.append((name, image.bytes))
        shaders = texturing(at: path, file: name, isOpaque: image.isOpaque, isTiled: uvs.isTiled)
      }
      let output = USDSpec.connection(
        "token", "outputs:surface", to: path + "/Surface.outputs:surface")
      materials.append(.prim("Material", "Material\(index)", [output] + shaders))
      meshes.append(prim(for: part, named: "Mesh\(index)", uvs: uvs, material: path))
    }
    let layer = layer(origin: mesh.origin, meshes + [.prim("Scope", "Materials", materials)])
    try USDZPackage.write(
      [("model.usdc", CrateEncoder.encode(layer))] + images, to: target.files.main)
  }

  private static func layer(origin: SIMD3<Double>, _ prims: [USDSpec]) -> USDSpec {
    let placement: [USDSpec] = [
      .attribute("double3", "xformOp:translate", .double3(origin)),
      .uniform("token[]", "xformOpOrder", .tokenArray(["xformOp:translate"])),
    ]
    let model = USDSpec.prim(
      "Xform", root, metadata: [("kind", .token("component"))],
      (origin == .zero ? [] : placement) + prims)
    return .layer(
      [("defaultPrim", .token(root)), ("metersPerUnit", .double(1)), ("upAxis", .token("Y"))],
      root: model)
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
