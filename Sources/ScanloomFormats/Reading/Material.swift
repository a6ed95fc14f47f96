import ScanloomCodecs
import ScanloomCore

/// As much of a file's material as a mesh can keep.
struct Material {
  struct Image {
    /// For warnings.
    var name: String
    /// Tells images apart, where their names do not.
    var identity = ""
    /// Whether it is known not to be there.
    var isMissing = false
    var load: () throws -> [UInt8]
  }

  var image: Image?
  /// The colour of faces that show no image.
  var color: RGBA?
  /// Multiplies the image, in linear light.
  var tint = Vector3.one
  var ignoresAlpha = false
  /// The opacity from which a pixel is opaque, where all others are clear.
  var alphaCutoff: Float?
  /// Across and down.
  var wrappings = [Wrapping.repeated, .repeated]
  /// Multiplies the texture coordinates, after which `uvShift` is added.
  var uvScale = SIMD2<Float>.one
  var uvShift = SIMD2<Float>.zero
}

extension ModelDraft {
  /// The texture that the materials give, or nil if no image can be shown.
  ///
  /// Beside images, a plain material becomes a page of one pixel. An image that cannot be read
  /// costs a warning, not the model.
  mutating func loadTexture() -> MeshTexture? {
    guard materials.contains(where: { $0.image != nil }) else { return nil }
    var loader = PageLoader(materials: materials)
    var uvs = cornerUVs()
    var pages = [Int32](repeating: -1, count: faces.triangles.count)
    for face in pages.indices {
      let index = material(ofFace: face)
      let corners = 3 * face..<3 * face + 3
      let isMapped = uvs[corners].allSatisfy { $0.x.isFinite && $0.y.isFinite }
      pages[face] = loader.page(
        material: index, isMapped: isMapped,
        allowsPlain: mesh.colors.isEmpty)
      for corner in corners {
        if !isMapped {
          uvs[corner] = SIMD2(0.5, 0.5)
        } else if pages[face] >= 0 {
          uvs[corner] = uvs[corner] * materials[index].uvScale + materials[index].uvShift
        }
      }
    }
    warnings += loader.warnings
    guard loader.hasImage else { return nil }
    var texture = MeshTexture(pages: loader.pages, cornerUVs: uvs, trianglePages: pages)
    texture.unwrap(loader.wrappings)
    return texture
  }

  /// An index into `materials`, if the face has a material.
  func material(ofFace face: Int) -> Int {
    let stated = face < faces.materials.count ? Int(faces.materials[face]) : -1
    return stated < 0 ? defaultMaterial : stated
  }

  private func cornerUVs() -> [SIMD2<Float>] {
    let count = 3 * faces.triangles.count
    guard faces.cornerUVs.isEmpty, !vertexUVs.isEmpty else {
      return faces.cornerUVs + repeatElement(FaceList.noUV, count: count - faces.cornerUVs.count)
    }
    return (0..<count).map { vertexUVs[Int(faces.triangles[$0 / 3][$0 % 3])] }
  }
}

/// Makes each page when a face first needs it.
private struct PageLoader {
  private(set) var pages: [Raster<RGBA>] = []
  /// For each page.
  private(set) var wrappings: [[Wrapping]] = []
  private(set) var warnings: [String] = []
  private(set) var hasImage = false
  private let materials: [Material]
  /// Two for each material: without and with texture coordinates.
  private var known: [Int32?]
  private var pageByContent: [String: Int32] = [:]
  private var pixelsLeft = SystemMemory.totalBytes / 8

  init(materials: [Material]) {
    self.materials = materials
    known = Array(repeating: nil, count: 2 * materials.count)
  }

  mutating func page(material index: Int, isMapped: Bool, allowsPlain: Bool) -> Int32 {
    guard materials.indices.contains(index) else { return -1 }
    let slot = 2 * index + (isMapped ? 1 : 0)
    if let page = known[slot] { return page }
    let material = materials[index]
    var page = isMapped ? imagePage(of: material) : -1
    if page < 0, allowsPlain, let color = material.color {
      page = pageByContent["\(color)"] ?? add(Raster(width: 1, height: 1, repeating: color))
      pageByContent["\(color)"] = page
    }
    known[slot] = page
    return page
  }

  private mutating func add(_ page: Raster<RGBA>, wrapped: [Wrapping] = [.repeated, .repeated])
    -> Int32
  {
    wrappings.append(wrapped)
    pages.append(page)
    return Int32(pages.count - 1)
  }

  private mutating func imagePage(of material: Material) -> Int32 {
    guard let image = material.image else { return -1 }
    let look = (material.tint, material.ignoresAlpha, material.alphaCutoff, material.wrappings)
    let content = "\(look) \(image.identity) \(image.name)"
    if let page = pageByContent[content] { return page }
    var page: Int32 = -1
    do {
      page = add(Self.adjust(try decode(image.load()), to: material), wrapped: material.wrappings)
      hasImage = true
    } catch {
      let known = error as? ScanloomError
      let cause = (known?.cause ?? "\(error)") + (known?.remedy.map { "; " + $0 } ?? "")
      warnings.append("left out the texture \(image.name): \(cause)")
    }
    pageByContent[content] = page
    return page
  }

  private mutating func decode(_ bytes: [UInt8]) throws -> Raster<RGBA> {
    let header = try ImageCodec.header(bytes)
    guard header.width * header.height <= pixelsLeft else {
      throw ScanloomError(.outOfMemory, "the textures need more memory than this machine has")
    }
    pixelsLeft -= header.width * header.height
    return try ImageCodec.decodeColor(bytes)
  }

  private static func adjust(_ image: consuming Raster<RGBA>, to material: Material) -> Raster<RGBA>
  {
    if material.ignoresAlpha {
      for index in image.pixels.indices { image.pixels[index].a = 255 }
    } else if let cutoff = material.alphaCutoff {
      for index in image.pixels.indices {
        image.pixels[index].a = Float(image.pixels[index].a) >= 255 * cutoff ? 255 : 0
      }
    }
    guard material.tint != .one else { return image }
    let tinted = SRGB.linearByLevel.map { RGBA(linear: material.tint * $0) }
    return image.map {
      RGBA(tinted[Int($0.r)].r, tinted[Int($0.g)].g, tinted[Int($0.b)].b, $0.a)
    }
  }
}

extension RGBA {
  static var white: RGBA { RGBA(255, 255, 255) }

  var isGray: Bool { r == g && g == b }

  var linear: Vector3 {
    let table = SRGB.linearByLevel
    return Vector3(table[Int(r)], table[Int(g)], table[Int(b)])
  }

  /// The sRGB level for each 16-bit step of linear light.
  private static let levelByLinear = (0...65535).map {
    UInt8((255 * SRGB.encoded(fromLinear: Float($0) / 65535)).rounded())
  }

  /// An opaque colour from linear light, from 0 to 1.
  init(linear: Vector3) {
    let table = Self.levelByLinear
    func level(_ value: Float) -> UInt8 { table[Int(value.clamped(to: 0...1) * 65535 + 0.5)] }
    self.init(level(linear.x), level(linear.y), level(linear.z))
  }
}
