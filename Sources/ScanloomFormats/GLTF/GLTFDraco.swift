import ScanloomCodecs
import ScanloomCore

/// The primitives of `KHR_draco_mesh_compression`, unpacked by one run of assimp.
///
/// It is given their geometry alone, so the scene and the materials are still read from the file.
struct GLTFDraco {
  static let extensionName = "KHR_draco_mesh_compression"

  /// Holds the accessors of the unpacked primitives.
  let document: GLTFDocument
  /// By the buffer view that held them packed.
  private var primitives: [Int: JSON] = [:]

  /// Nil if no primitive needs it.
  init?(_ original: GLTFDocument, companions: Companions) throws {
    var seen: Set<Int> = []
    let packed = (original.json["meshes"]?.array ?? []).flatMap { $0["primitives"]?.array ?? [] }
      .filter { Self.view(of: $0, in: original).map { seen.insert($0).inserted } ?? false }
    guard !packed.isEmpty else { return nil }
    let geometry = MemoryBytes(try Self.glb(of: packed, in: original))
    let unpacked = try OptionalTool.draco.convert(geometry, from: "glb", to: "glb") {
      ["export", $0, $1, "-fglb2"]
    }
    document = try GLTFDocument(unpacked, companions: companions)
    for node in document.json["nodes"]?.array ?? [] {
      guard let view = node["name"]?.string.flatMap({ Int($0) }) else { continue }
      primitives[view] = try document.entry("meshes", node["mesh"])["primitives"]?.array?.first
    }
  }

  /// What stands in for `primitive`, if that is packed.
  func unpacked(_ primitive: JSON, of original: GLTFDocument) throws -> JSON? {
    guard let view = Self.view(of: primitive, in: original) else { return nil }
    guard let found = primitives[view] else { throw ScanloomError("its Draco data is corrupt") }
    return found
  }

  /// Nil also where the file holds a plain copy.
  private static func view(of primitive: JSON, in document: GLTFDocument) -> Int? {
    guard let view = primitive["extensions"]?[extensionName]?["bufferView"]?.int else { return nil }
    let positions = try? document.entry("accessors", primitive["attributes"]?["POSITION"])
    return positions?["bufferView"] == nil ? view : nil
  }

  /// A file with a node for each primitive, named by its view's number.
  private static func glb(of packed: [JSON], in original: GLTFDocument) throws -> [UInt8] {
    var (accessors, views, meshes, nodes): ([JSON], [JSON], [JSON], [JSON]) = ([], [], [], [])
    var binary: [UInt8] = []
    func copy(_ reference: JSON?) throws -> JSON {
      let members = try original.entry("accessors", reference).members ?? []
      let kept = ["componentType", "count", "type", "normalized", "min", "max"]
      accessors.append(.object(members.filter { kept.contains($0.key) }))
      return JSON(accessors.count - 1)
    }
    for primitive in packed {
      let draco = primitive["extensions"]?[extensionName] ?? [:]
      let numbers = (draco["attributes"]?.members ?? []).filter {
        ["POSITION", "NORMAL", "COLOR_0"].contains($0.key) || $0.key.hasPrefix("TEXCOORD_")
      }
      let attributes = try numbers.map { JSON.Member($0.key, try copy(primitive["attributes"]?[$0.key])) }
      var bare: JSON = ["attributes": .object(attributes)]
      bare["indices"] = try primitive["indices"].map(copy)
      bare["extensions"] = [extensionName: ["bufferView": JSON(views.count), "attributes": .object(numbers)]]
      let bytes = try original.bytes(ofView: draco["bufferView"])
      views.append(["buffer": 0, "byteOffset": JSON(binary.count), "byteLength": JSON(bytes.count)])
      binary += bytes + repeatElement(0, count: -bytes.count & 3)
      nodes.append(["name": JSON(draco["bufferView"]?.text ?? ""), "mesh": JSON(meshes.count)])
      meshes.append(["primitives": [bare]])
    }
    let json: JSON = [
      "asset": ["version": "2.0"], "extensionsUsed": [JSON(extensionName)],
      "extensionsRequired": [JSON(extensionName)], "scene": 0,
      "scenes": [["nodes": .array(nodes.indices.map { JSON($0) })]], "nodes": .array(nodes),
      "meshes": .array(meshes), "accessors": .array(accessors), "bufferViews": .array(views),
      "buffers": [["byteLength": JSON(binary.count)]],
    ]
    var (text, file) = (Array(json.text.utf8), [UInt8]())
    text += repeatElement(UInt8(ascii: " "), count: -text.count & 3)
    file.put(GLTF.magic, 2, UInt32(clamping: 28 + text.count + binary.count))
    file.put(UInt32(clamping: text.count), GLTF.jsonChunk)
    file += text
    file.put(UInt32(clamping: binary.count), GLTF.binaryChunk)
    return file + binary
  }
}
