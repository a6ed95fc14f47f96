import ScanloomCore

/// The base colour of a `UsdPreviewSurface`: plain, from a texture, or from the mesh's own colours.
struct USDMaterial {
  /// Where a chain of connections ends: at a shader's output, or at a value.
  private enum Source {
    case shader(USDStage.Prim)
    case value(USDData, USDStage.Layer)
  }

  private(set) var material = Material(ignoresAlpha: true)
  /// The primvar that holds the texture's coordinates, if the material names it.
  private(set) var uvName: String?
  /// Whether it has an opacity below one throughout.
  private(set) var isSeeThrough = false
  /// `UsdTransform2d`'s scale, turn and shift.
  private var (uvScale, uvRadians, uvShift) = (SIMD2<Double>.one, 0.0, SIMD2<Double>.zero)
  private let stage: USDStage

  init(_ prim: USDStage.Prim, on stage: USDStage) {
    self.stage = stage
    let surface =
      shader("outputs:surface", of: prim)
      ?? prim.children.first {
        $0["info:id"]?.text == "UsdPreviewSurface"
      }
    guard let surface else { return }
    isSeeThrough = value("inputs:opacity", of: surface)?.numbers?.first ?? 1 < 1
    let inputs = ["inputs:diffuseColor", "inputs:emissiveColor"]
    let colors = inputs.compactMap { value($0, of: surface)?.numbers }.filter { $0.count == 3 }
    // Unlit scans are often black, and glow in their colours.
    material.color = (colors.first { $0 != [0, 0, 0] } ?? colors.first).map {
      RGBA(linear: SIMD3($0).narrowed)
    }
    let texture = inputs.compactMap { shader($0, of: surface) }.first {
      $0["info:id"]?.text == "UsdUVTexture"
    }
    guard let texture else { return }
    read(texture)
    material.ignoresAlpha = shader("inputs:opacity", of: surface)?.path != texture.path
    material.alphaCutoff = value("inputs:opacityThreshold", of: surface)?.numbers?.first
      .flatMap { $0 > 0 ? Float($0) : nil }
  }

  /// A stored coordinate as a mesh's, whose images start at the top.
  func uv(_ stored: SIMD2<Double>) -> SIMD2<Float> {
    let scaled = stored * uvScale
    let (cosine, sine) = uvRadians == 0 ? (1, 0) : (cos(uvRadians), sin(uvRadians))
    let u: Double = cosine * scaled.x - sine * scaled.y + uvShift.x
    let v: Double = sine * scaled.x + cosine * scaled.y + uvShift.y
    return SIMD2(Float(u), Float(1 - v))
  }

  private mutating func read(_ texture: USDStage.Prim) {
    guard case .value(let file, let layer) = source("inputs:file", of: texture),
      let name = file.text
    else { return }
    let label = layer.package + (layer.folder.isEmpty ? "" : layer.folder + "/") + name
    material.image = .init(name: name, identity: label) {
      try layer.companions.open(name, in: [layer.folder]).readAll()
    }
    if let scale = value("inputs:scale", of: texture)?.numbers, scale.count == 4 {
      material.tint = SIMD3(scale[..<3]).narrowed
    }
    material.wrappings = ["inputs:wrapS", "inputs:wrapT"].map {
      ["clamp": .clamped, "mirror": .mirrored][value($0, of: texture)?.text] ?? .repeated
    }
    var reader = shader("inputs:st", of: texture)
    if let transform = reader, transform["info:id"]?.text == "UsdTransform2d" {
      func pair(_ name: String) -> SIMD2<Double>? {
        value(name, of: transform)?.numbers.flatMap { $0.count == 2 ? SIMD2($0) : nil }
      }
      (uvScale, uvShift) = (pair("inputs:scale") ?? .one, pair("inputs:translation") ?? .zero)
      uvRadians = (value("inputs:rotation", of: transform)?.numbers?.first ?? 0) * .pi / 180
      reader = shader("inputs:in", of: transform)
    }
    uvName = reader.flatMap { value("inputs:varname", of: $0)?.text }
  }

  private func shader(_ name: String, of prim: USDStage.Prim) -> USDStage.Prim? {
    if case .shader(let shader) = source(name, of: prim) { shader } else { nil }
  }

  private func value(_ name: String, of prim: USDStage.Prim) -> USDData? {
    if case .value(let value, _) = source(name, of: prim) { value } else { nil }
  }

  /// Connections may pass through the inputs and outputs of materials and node graphs.
  private func source(_ name: String, of prim: USDStage.Prim, depth: Int = 0) -> Source? {
    let parts = prim.target(of: name)?.split(separator: ".").map(String.init) ?? []
    if depth < USDPrim.maxDepth, let other = parts.first.flatMap({ stage[$0] }) {
      if other["info:id"] != nil, parts.last?.hasPrefix("inputs:") != true { return .shader(other) }
      if let found = source(parts[parts.count - 1], of: other, depth: depth + 1) { return found }
    }
    guard let value = prim[name], let layer = prim.source(of: name)?.layer else { return nil }
    return .value(value, layer)
  }
}
