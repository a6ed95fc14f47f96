import ScanloomCodecs
import ScanloomCore

/// A primitive of `KHR_draco_mesh_compression`, unpacked by `draco_decoder` into plain accessors.
struct GLTFDraco {
  static let extensionName = "KHR_draco_mesh_compression"

  /// Stands in for the packed one, with its accessors in `document`.
  let primitive: JSON
  let document: GLTFDocument

  /// Nil if the primitive is not packed, or if the file also holds a plain copy.
  init?(_ packed: JSON, in original: GLTFDocument) throws {
    func accessor(_ name: String) -> JSON? {
      try? original.entry("accessors", packed["attributes"]?[name])
    }
    guard let view = packed["extensions"]?[Self.extensionName]?["bufferView"],
      accessor("POSITION")?["bufferView"] == nil
    else { return nil }
    let ply = try OptionalTool.draco.convert(
      MemoryBytes(original.bytes(ofView: view)), from: "drc", to: "ply"
    ) { ["-i", $0, "-o", $1] }
    let mesh = try DecodedMesh(
      ply.readAll(),
      cornerCount: (try? original.entry("accessors", packed["indices"]))?.size("count") ?? 0,
      hasUVs: accessor("TEXCOORD_0") != nil)

    var (binary, views, accessors) = (mesh.vertices, [JSON](), [JSON]())
    views.append(["buffer": 0, "byteLength": JSON(binary.count), "byteStride": JSON(mesh.stride)])
    func add(_ kind: JSON, offset: Int = 0, count: Int = mesh.vertexCount) -> JSON {
      var accessor = kind
      (accessor["bufferView"], accessor["byteOffset"]) = (JSON(views.count - 1), JSON(offset))
      accessor["count"] = JSON(count)
      accessors.append(accessor)
      return JSON(accessors.count - 1)
    }
    func addView(_ values: [some BitwiseCopyable]) {
      let start = binary.count
      binary.put(contentsOf: values)
      views.append([
        "buffer": 0, "byteOffset": JSON(start), "byteLength": JSON(binary.count - start),
      ])
    }
    func kind(_ type: String, _ component: GLTF.Component = .float32) -> JSON {
      ["type": JSON(type), "componentType": JSON(component.rawValue)]
    }
    var attributes: JSON = ["POSITION": add(kind("VEC3"))]
    if mesh.hasNormals { attributes["NORMAL"] = add(kind("VEC3"), offset: 12) }
    if let color = accessor("COLOR_0"), mesh.stride > mesh.colorOffset {
      attributes["COLOR_0"] = add(color, offset: mesh.colorOffset)
    }
    if !mesh.uvs.isEmpty {
      addView(mesh.uvs)
      attributes["TEXCOORD_0"] = add(kind("VEC2"))
    }
    addView(mesh.corners)
    primitive = [
      "attributes": attributes, "indices": add(kind("SCALAR", .uint32), count: mesh.corners.count),
    ]
    document = GLTFDocument(
      ["buffers": [[:]], "bufferViews": .array(views), "accessors": .array(accessors)],
      binary: binary,
      beside: original)
  }
}

/// The PLY that `draco_decoder` writes. It is not given to our PLY reader, because the program
/// breaks off the header at a 16-bit colour, which glTF often has, and yet writes all the data.
private struct DecodedMesh {
  /// Records of a position, perhaps a normal, and perhaps a colour as the glTF has it.
  let vertices: [UInt8]
  let vertexCount, stride: Int
  let hasNormals: Bool
  private(set) var corners: [UInt32] = []
  /// One for each vertex, or none.
  private(set) var uvs: [SIMD2<Float>] = []

  var colorOffset: Int { hasNormals ? 24 : 12 }

  /// The glTF's own `cornerCount` and `hasUVs` stand in for what a broken header lacks.
  init(_ bytes: [UInt8], cornerCount: Int, hasUVs: Bool) throws {
    let head = bytes.prefix(1024)
    let end = head.firstRange(of: "end_header\n".utf8)
    let words = String(decoding: head[..<(end?.lowerBound ?? head.endIndex)], as: UTF8.self)
      .split(whereSeparator: \.isWhitespace)
    func count(of name: Substring) -> Int? {
      words.drop { $0 != name }.dropFirst().first.flatMap { Int($0) }
    }
    hasNormals = words.contains("nz")
    let cut = head.firstRange(of: "property float \(hasNormals ? "nz" : "z")\nproperty ".utf8)
    let hasUVs = end == nil ? hasUVs : words.contains("texcoord")
    let (faceCount, faceBytes) = (count(of: "face") ?? cornerCount / 3, hasUVs ? 38 : 13)
    let unusual = ScanloomError(
      .unsupportedFormat, "its Draco data holds kinds of numbers that cannot be read",
      remedy: "export it again without quantisation")
    guard let start = (end ?? cut)?.upperBound, let total = count(of: "vertex"), total > 0,
      head.firstRange(of: "property float x".utf8) != nil,
      case let size = bytes.count - start - faceCount * faceBytes, size >= 12 * total,
      size % total == 0
    else { throw unusual }
    (vertices, vertexCount, stride) = (Array(bytes[start..<start + size]), total, size / total)
    if hasUVs { uvs = Array(repeating: .zero, count: total) }
    for face in Swift.stride(from: start + size, to: bytes.count, by: faceBytes) {
      for corner in 0..<3 {
        let vertex = try bytes.integer(.uint32, at: face + 1 + 4 * corner)
        guard bytes[face] == 3, vertex < total else { throw unusual }
        corners.append(UInt32(vertex))
        for axis in 0..<(hasUVs ? 2 : 0) {
          uvs[vertex][axis] = Float(
            try bytes.number(.float32, at: face + 14 + 8 * corner + 4 * axis))
        }
      }
    }
  }
}
