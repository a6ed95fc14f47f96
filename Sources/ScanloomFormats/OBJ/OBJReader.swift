import ScanloomCore

/// Reads OBJ and its MTL files, in two passes on all cores: declarations, and then faces.
enum OBJReader {
  static func read(_ source: ModelSource) throws -> ModelDraft {
    let text = try TextFile(source.file).joiningContinuedLines()
    let ranges = text.ranges(from: 0)
    var file = OBJDeclarations()
    var starts: [OBJCounts] = []
    for piece in try source.mapPieces(
      ranges.count,
      { index in try text.scan(ranges[index]) { try OBJDeclarations(&$0, origin: source.origin) } })
    {
      starts.append(file.counts)
      file.append(piece)
    }
    var draft = ModelDraft(mesh: Mesh(positions: file.positions, origin: source.origin))
    let numbers = addMaterials(of: file, to: &draft, source: source)
    let pieces = try source.mapPieces(ranges.count) { index in
      try text.scan(ranges[index]) {
        try OBJFaces(&$0, after: starts[index], in: file, materials: numbers)
      }
    }
    draft.faces = FaceList(joining: pieces.map(\.faces))
    draft.mesh.normals = vertexNormals(file, pieces)
    if !file.colors.isEmpty {
      file.padColors()
      draft.mesh.colors = RGBA.scaling(file.colors, range: .any)
    }
    return draft
  }

  /// Returns the material's number for each "usemtl", or -1 where none has that name.
  private static func addMaterials(
    of file: OBJDeclarations, to draft: inout ModelDraft, source: ModelSource
  ) -> [Int32] {
    let companions = source.companions
    var library: [String: Material] = [:]
    var opened: Set<String> = []
    for line in file.libraries where opened.insert(line).inserted {
      // The line holds one name with spaces, or several names. A renamed pair of files still
      // has the old name in it.
      let sibling = source.name.fileStem
      let readings = [
        [line.unquoted], line.split(separator: " ").map(String.init), [sibling + ".mtl"],
      ]
      let found = readings.lazy.map { names in
        names.compactMap { try? MTLReader.materials(inFileNamed: $0, among: companions) }
      }.first { !$0.isEmpty }
      if found == nil {
        draft.warnings.append("left out the materials: '\(line)' is not in the model's folder")
      }
      for materials in found ?? [] { library.merge(materials) { first, _ in first } }
    }
    let names = library.keys.sorted()
    draft.materials = names.compactMap { library[$0] }
    findRenamedImages(in: &draft, source: source)
    // Some scanners write one material and never select it.
    if names.count == 1 && file.materialNames.isEmpty { draft.defaultMaterial = 0 }
    let numbers = Dictionary(uniqueKeysWithValues: zip(names, Int32(0)...))
    return file.materialNames.map { numbers[$0] ?? -1 }
  }

  /// For an image that is missing, takes the one picture of its name in another format. Where it is
  /// the only image, the one picture that is named after the model will also do.
  private static func findRenamedImages(in draft: inout ModelDraft, source: ModelSource) {
    let (companions, suffixes) = (
      source.companions, ["jpg", "jpeg", "png", "webp", "tif", "tiff", "exr"]
    )
    let isAlone = Set(draft.materials.compactMap(\.image?.name)).count == 1
    lazy var pictures = companions.names.filter {
      suffixes.contains($0.fileSuffix) && (try? companions.locate($0)) != nil
    }
    for index in draft.materials.indices {
      guard let image = draft.materials[index].image, image.isMissing else { continue }
      var found = pictures.filter { $0.fileStem == image.name.fileStem }
      if found.isEmpty, isAlone {
        found = pictures.filter { $0.fileStem.hasPrefix(source.name.fileStem + "_") }
      }
      guard found.count == 1, let name = found.first else { continue }
      draft.warnOnce("the texture '\(image.name)' is missing, so \(name) is used in its place")
      draft.materials[index].image = .init(name: name) { try companions.open(name).readAll() }
    }
  }

  /// OBJ gives normals to corners. A faceted model gets none, since their means would round it.
  private static func vertexNormals(_ file: OBJDeclarations, _ pieces: [OBJFaces]) -> [Vector3] {
    let cornerCount = pieces.reduce(0) { $0 + $1.cornerCount }
    let useCount = pieces.reduce(0) { $0 + $1.normalUses.count }
    guard useCount > 0 else {
      return file.normals.count == file.positions.count ? file.normals : []
    }
    guard useCount == cornerCount else { return [] }
    let uses = pieces.lazy.flatMap(\.normalUses)
    if file.normals.count == file.positions.count, uses.allSatisfy({ $0.x == $0.y }) {
      return file.normals
    }
    var sums = [Vector3](repeating: .zero, count: file.positions.count)
    for use in uses { sums[Int(use.x)] += file.normals[Int(use.y)].normalized }
    let creased = uses.count {
      sums[Int($0.x)].normalized.dot(file.normals[Int($0.y)].normalized) < 0.9
    }
    return creased > cornerCount / 4 ? [] : sums
  }
}

extension TextFile {
  /// The text with each line that ends in a space and a backslash joined to the next.
  fileprivate func joiningContinuedLines() -> TextFile {
    let backslash = UInt8(ascii: "\\")
    guard bytes.withUnsafeBytes({ memchr($0.baseAddress!, Int32(backslash), $0.count) != nil })
    else { return self }
    var joined = bytes
    var isComment = false
    for index in joined.indices {
      if joined[index] == 10 { isComment = false }
      if joined[index] == UInt8(ascii: "#") { isComment = true }
      guard joined[index] == backslash, !isComment, index > 0, joined[index - 1] <= 57 else {
        continue
      }
      let ending = joined[(index + 1)...].prefix(2)
      let length = ending.first == 10 ? 1 : ending == [13, 10] ? 2 : 0
      if length > 0 { for place in index...index + length { joined[place] = 32 } }
    }
    return TextFile(verbatim: joined)
  }
}
