import ScanloomCore

/// Everything but the faces in a stretch of an OBJ file.
struct OBJDeclarations {
  var positions: [Vector3] = []
  /// Up to the last vertex that has a colour; NaN for one that has none.
  var colors: [SIMD4<Float>] = []
  var uvs: [SIMD2<Float>] = []
  var normals: [Vector3] = []
  var libraries: [String] = []
  /// The name in each "usemtl", in order.
  var materialNames: [String] = []

  init() {}

  init(_ scanner: inout TextScanner, origin: SIMD3<Double>) throws {
    while scanner.findRow() {
      if scanner.skip(word: "v") {
        try readVertex(&scanner, origin: origin)
      } else if scanner.skip(word: "vn") {
        normals.append(try scanner.vector().narrowed)
      } else if scanner.skip(word: "vt") {
        let u = try scanner.number()
        uvs.append(SIMD2(Float(u), Float(1 - (scanner.isAtLineEnd() ? 0 : try scanner.number()))))
      } else if scanner.skip(word: "usemtl") {
        materialNames.append(scanner.restOfLine())
      } else if scanner.skip(word: "mtllib") {
        libraries.append(scanner.restOfLine())
      }
      scanner.skipLine()
    }
  }

  private mutating func readVertex(_ scanner: inout TextScanner, origin: SIMD3<Double>) throws {
    let position = try scanner.vector() - origin
    // One more number is a weight, and three more are a colour.
    var extras = SIMD4<Float>(repeating: .infinity)
    var count = 0
    while count < 3, !scanner.isAtLineEnd() {
      extras[count] = Float(try scanner.number())
      count += 1
    }
    if count == 3 {
      padColors()
      colors.append(extras)
    }
    positions.append(position.narrowed)
  }

  mutating func padColors() {
    let missing = positions.count - colors.count
    if missing > 0 { colors += repeatElement(SIMD4(repeating: .nan), count: missing) }
  }

  mutating func append(_ next: OBJDeclarations) {
    if !next.colors.isEmpty { padColors() }
    positions += next.positions
    colors += next.colors
    uvs += next.uvs
    normals += next.normals
    libraries += next.libraries
    materialNames += next.materialNames
  }

  var counts: OBJCounts {
    OBJCounts(
      positions: positions.count, uvs: uvs.count, normals: normals.count,
      materials: materialNames.count)
  }
}

/// How many of each declaration come before a place. Negative indices count back from there.
struct OBJCounts {
  var positions, uvs, normals, materials: Int
}

/// The faces in a stretch of an OBJ file.
struct OBJFaces {
  private(set) var faces = FaceList()
  /// The vertex and the normal of each corner that has a normal.
  private(set) var normalUses: [SIMD2<UInt32>] = []
  private(set) var cornerCount = 0
  private var seen: OBJCounts
  private var corners: [UInt32] = []
  private var uvs: [SIMD2<Float>] = []

  /// `materials` gives the material's number for each "usemtl" in the file.
  init(
    _ scanner: inout TextScanner, after seen: OBJCounts, in file: OBJDeclarations,
    materials: [Int32]
  ) throws {
    self.seen = seen
    while scanner.findRow() {
      if scanner.skip(word: "f") {
        try readCorners(&scanner, file)
        let used = self.seen.materials
        faces.add(corners, uvs: uvs, material: used > 0 ? materials[used - 1] : -1)
      } else if scanner.skip(word: "v") {
        self.seen.positions += 1
      } else if scanner.skip(word: "vn") {
        self.seen.normals += 1
      } else if scanner.skip(word: "vt") {
        self.seen.uvs += 1
      } else if scanner.skip(word: "usemtl") {
        self.seen.materials += 1
      }
      scanner.skipLine()
    }
  }

  private mutating func readCorners(_ scanner: inout TextScanner, _ file: OBJDeclarations) throws {
    let slash = UInt8(ascii: "/")
    corners.removeAll(keepingCapacity: true)
    uvs.removeAll(keepingCapacity: true)
    while !scanner.isAtLineEnd() {
      let start = scanner
      guard let stated = scanner.integer() else { throw start.unexpected("a vertex number") }
      guard let vertex = Self.index(stated, seen: seen.positions, of: file.positions.count) else {
        throw scanner.fault(missingVertex(Double(stated), count: file.positions.count))
      }
      corners.append(UInt32(vertex))
      // Exporters write these numbers even when they write nothing for them to refer to.
      if scanner.skip(slash), let stated = scanner.integer(), stated != 0, !file.uvs.isEmpty {
        guard let uv = Self.index(stated, seen: seen.uvs, of: file.uvs.count) else {
          throw scanner.fault("a face uses texture coordinate \(stated) of \(file.uvs.count)")
        }
        uvs.append(file.uvs[uv])
      }
      if scanner.skip(slash), let stated = scanner.integer(), stated != 0, !file.normals.isEmpty {
        guard let normal = Self.index(stated, seen: seen.normals, of: file.normals.count) else {
          throw scanner.fault("a face uses normal \(stated) of \(file.normals.count)")
        }
        normalUses.append(SIMD2(UInt32(vertex), UInt32(normal)))
      }
      guard scanner.next <= 32 || scanner.isAtLineEnd() else { throw start.unexpected("a corner") }
    }
    cornerCount += corners.count
    guard corners.count >= 3 || scanner.remainingBytes > 0 else {
      throw scanner.fault("it is cut short")
    }
  }

  @inline(__always) private static func index(_ stated: Int, seen: Int, of count: Int) -> Int? {
    let index = stated < 0 ? seen + stated : stated - 1
    return index >= 0 && index < count ? index : nil
  }
}
