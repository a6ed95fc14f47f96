import ScanloomCore

/// The base colour of a glTF material: its factor, its texture and how that is mapped.
struct GLTFMaterial {
  /// The attribute that holds the texture's coordinates, if there is a texture.
  let uvAttribute: String?
  private let texture: JSON?
  private let factor: Vector3
  private let isOpaque: Bool
  private let alphaCutoff: Float?
  /// What the material has besides, and a model cannot keep.
  private(set) var unread: [String] = []
  /// The columns of KHR_texture_transform's matrix.
  private let uAxis, vAxis, uvOffset: SIMD2<Double>

  init(_ json: JSON) throws {
    let glossy = json["extensions"]?["KHR_materials_pbrSpecularGlossiness"]
    let surface = glossy ?? json["pbrMetallicRoughness"] ?? [:]
    let prefix = glossy == nil ? "baseColor" : "diffuse"
    let (base, glow) = (surface[prefix + "Texture"], json["emissiveTexture"])
    let baseFactor = SIMD4(try surface.numbers(prefix + "Factor", or: [1, 1, 1, 1])).xyz.narrowed
    let glowFactor = SIMD3(
      try json.numbers("emissiveFactor", or: glow == nil ? [0, 0, 0] : [1, 1, 1])
    ).narrowed
    // Scans that should not be lit again are often black, and glow in their colours.
    let glows = glowFactor != .zero && (baseFactor == .zero || (base == nil && glow != nil))
    (texture, factor) = glows ? (glow, glowFactor) : (base, baseFactor)
    if glow != nil, !glows, glow?["index"] != base?["index"] { unread.append("emissive textures") }
    if json["doubleSided"]?.bool == true { unread.append("the backs of double-sided faces") }
    alphaCutoff = json["alphaMode"]?.string == "MASK" ? json["alphaCutoff"]?.float ?? 0.5 : nil
    isOpaque = (json["alphaMode"]?.string ?? "OPAQUE") == "OPAQUE"
    let mapping = texture?["extensions"]?["KHR_texture_transform"] ?? [:]
    uvAttribute = texture.map { "TEXCOORD_\((mapping["texCoord"] ?? $0["texCoord"])?.int ?? 0)" }
    let angle = mapping["rotation"]?.double ?? 0
    let scale = try mapping.numbers("scale", or: [1, 1])
    uAxis = SIMD2(cos(angle), -sin(angle)) * scale[0]
    vAxis = SIMD2(sin(angle), cos(angle)) * scale[1]
    uvOffset = SIMD2(try mapping.numbers("offset", or: [0, 0]))
  }

  func material(in document: GLTFDocument) -> Material {
    var material = Material(color: RGBA(linear: factor), tint: factor, ignoresAlpha: isOpaque)
    material.alphaCutoff = alphaCutoff
    guard let texture else { return material }
    let entry = try? document.entry("textures", texture["index"])
    let sampler = try? document.entry("samplers", entry?["sampler"])
    material.wrappings = ["wrapS", "wrapT"].map {
      [GLTF.clampToEdge: .clamped, GLTF.mirroring: .mirrored][sampler?[$0]?.int] ?? .repeated
    }
    // WebP, AVIF and KTX 2 are named in an extension, and PNG or JPEG may stand beside them.
    let source =
      entry?["source"] ?? entry?["extensions"]?.members?.compactMap { $0.value["source"] }.first
    material.image = .init(
      name: source.map { "images[\($0.text)]" } ?? "textures[\(texture["index"]?.text ?? "")]"
    ) {
      try document.bytes(ofImage: document.entry("images", source))
    }
    return material
  }

  /// The colour of the whole surface, if the material states one and has no texture.
  var plainColor: RGBA? { texture == nil && factor != .one ? RGBA(linear: factor) : nil }

  /// glTF's vertex colours are linear, and ours are sRGB. A texture's pages hold the factor.
  @inline(__always) func vertexColor(_ stored: SIMD4<Double>) -> RGBA {
    var color = RGBA(linear: stored.xyz.narrowed * (texture == nil ? factor : .one))
    if !isOpaque { color.a = UInt8(stored.w.clamped(to: 0...1) * 255 + 0.5) }
    return color
  }

  @inline(__always) func uv(_ stored: SIMD4<Double>) -> SIMD2<Float> {
    let turned: SIMD2<Double> = uAxis * stored.x + vAxis * stored.y
    return SIMD2(Float(turned.x + uvOffset.x), Float(turned.y + uvOffset.y))
  }
}
