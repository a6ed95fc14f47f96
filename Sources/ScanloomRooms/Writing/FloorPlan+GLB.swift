import ScanloomCore

extension FloorPlan {
  /// The shell as binary glTF, with a node for each storey, and in it one for each of its parts.
  ///
  /// Unlike a scan's, its materials are lit, since plain walls have no shape without shading.
  public func glb() -> Data {
    let (floats, integers, vertexTarget, indexTarget) = (5126, 5125, 34962, 34963)
    var (words, views, accessors): ([UInt32], [JSON], [JSON]) = ([], [], [])
    func accessor(_ values: [UInt32], ofIndices: Bool = false) -> JSON {
      views.append([
        "buffer": 0, "byteOffset": JSON(4 * words.count), "byteLength": JSON(4 * values.count),
        "target": JSON(ofIndices ? indexTarget : vertexTarget),
      ])
      accessors.append([
        "bufferView": JSON(views.count - 1), "componentType": JSON(ofIndices ? integers : floats),
        "count": JSON(values.count / (ofIndices ? 1 : 3)), "type": ofIndices ? "SCALAR" : "VEC3",
      ])
      words += values
      return JSON(accessors.count - 1)
    }
    func bits(_ vectors: [Vector3]) -> [UInt32] {
      vectors.flatMap { [$0.x.bitPattern, $0.y.bitPattern, $0.z.bitPattern] }
    }
    func list(_ vector: SIMD3<Double>) -> JSON { [JSON(vector.x), JSON(vector.y), JSON(vector.z)] }
    let parts = shellParts()
    var (meshes, materials, nodes): ([JSON], [JSON], [JSON]) = ([], [], [])
    for (index, part) in parts.enumerated() {
      var attributes: JSON = ["POSITION": accessor(bits(part.mesh.positions))]
      accessors[accessors.count - 1]["min"] = list(part.mesh.bounds.min.widened)
      accessors[accessors.count - 1]["max"] = list(part.mesh.bounds.max.widened)
      attributes["NORMAL"] = accessor(bits(part.mesh.normals))
      let indices = accessor(part.mesh.triangles.flatMap { [$0.x, $0.y, $0.z] }, ofIndices: true)
      let primitive: JSON = ["attributes": attributes, "indices": indices, "material": JSON(index)]
      let color = [part.color.r, part.color.g, part.color.b, 255].map {
        JSON(SRGB.linearByLevel[Int($0)])
      }
      let surface: JSON = ["baseColorFactor": .array(color), "metallicFactor": 0]
      materials.append(["name": JSON(part.name), "pbrMetallicRoughness": surface])
      meshes.append(["name": JSON(part.name), "primitives": [primitive]])
      nodes.append(["name": JSON(part.name), "mesh": JSON(index)])
    }
    for (index, storey) in storeys.enumerated() {
      let children = parts.indices.filter { parts[$0].storey == index }
      guard let first = children.first else { continue }
      nodes.append([
        "name": JSON(storey.name), "children": .array(children.map { JSON($0) }),
        "translation": list(parts[first].mesh.origin),
      ])
    }
    let roots = JSON.array((parts.count..<nodes.count).map { JSON($0) })
    let document: JSON = [
      "asset": ["version": "2.0", "generator": "Scanloom"], "scene": 0,
      "scenes": [["name": JSON(heading), "nodes": roots]], "nodes": .array(nodes),
      "meshes": .array(meshes), "materials": .array(materials), "accessors": .array(accessors),
      "bufferViews": .array(views), "buffers": [["byteLength": JSON(4 * words.count)]],
    ]
    func data(_ words: [UInt32]) -> Data { words.map(\.littleEndian).withUnsafeBytes { Data($0) } }
    var text = Data(document.text.utf8)
    text += Data(repeating: UInt8(ascii: " "), count: -text.count & 3)
    let (textBytes, binaryBytes) = (UInt32(text.count), UInt32(4 * words.count))
    let pieces = [
      Data("glTF".utf8), data([2, 28 + textBytes + binaryBytes, textBytes]), Data("JSON".utf8),
      text, data([binaryBytes]), Data("BIN\0".utf8), data(words),
    ]
    return pieces.reduce(Data(), +)
  }
}
