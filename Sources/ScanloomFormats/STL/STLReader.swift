import ScanloomCodecs
import ScanloomCore

/// Reads STL, binary or text, and joins the corners that are exactly equal.
struct STLReader {
  static let titleBytes = 80
  static let facetBytes = 50
  private static let headerBytes = titleBytes + 4

  private let source: ModelSource
  private var draft: ModelDraft
  /// A position has 96 bits, so its x and y are numbered first.
  private var columns = KeyIndex()
  private var vertices = KeyIndex()

  static func read(_ source: ModelSource) throws -> ModelDraft {
    var reader = STLReader(source: source, draft: ModelDraft(mesh: Mesh(origin: source.origin)))
    let size = source.file.byteCount
    let head = try source.file.read(offset: 0, count: min(size, 512))
    let count = try? head.integer(.uint32, at: titleBytes)
    // Many binary files also start with "solid", so the size decides first.
    let fitsBinary = count.map { headerBytes + $0 * facetBytes == size } ?? false
    if !fitsBinary && (try? head.utf8Text())?.contains(0) == false {
      try TextFile(source.file).scan { try reader.readText(&$0) }
    } else {
      guard let count else { throw ScanloomError("it is cut short at byte \(size)") }
      try reader.readBinary(count: count)
    }
    return reader.draft
  }

  private mutating func vertex(at stored: SIMD3<Double>) -> UInt32 {
    // Adding zero turns −0 into +0.
    let position = (stored - source.origin).narrowed + Vector3.zero
    let column = columns.insert(UInt64(position.x.bitPattern) << 32 | UInt64(position.y.bitPattern))
    let index = vertices.insert(UInt64(column) << 32 | UInt64(position.z.bitPattern))
    if index == draft.mesh.positions.count { draft.mesh.positions.append(position) }
    return UInt32(truncatingIfNeeded: index)
  }

  private mutating func readBinary(count: Int) throws {
    try source.checkRoom(for: count, "triangles", stride: Self.facetBytes, at: Self.headerBytes)
    (columns, vertices) = (KeyIndex(capacity: count / 2), KeyIndex(capacity: count / 2))
    var triangles = [Triangle](repeating: .zero, count: count)
    let title = try source.file.read(offset: 0, count: Self.titleBytes)
    let usualColor = title.firstRange(of: "COLOR=".utf8).map {
      Array(title[$0.upperBound...] + [0, 0, 0])
    }
    var colors: [(face: Int, levels: Vector3)] = []
    let pieceFacets = 1 << 12
    for first in stride(from: 0, to: count, by: pieceFacets) {
      try source.reporter.progress(.read, first, of: count)
      let bytes = try source.file.read(
        offset: Self.headerBytes + first * Self.facetBytes,
        count: min(pieceFacets, count - first) * Self.facetBytes)
      for facet in 0..<bytes.count / Self.facetBytes {
        for corner in 0..<3 {
          let offset = facet * Self.facetBytes + 12 * (corner + 1)
          triangles[first + facet][corner] = vertex(at: try bytes.vector(.float32, at: offset))
        }
        let end = (facet + 1) * Self.facetBytes
        if let levels = Self.color(
          Int(bytes[end - 1]) << 8 | Int(bytes[end - 2]), usual: usualColor)
        {
          colors.append((first + facet, levels))
        }
      }
    }
    draft.faces = FaceList(triangles: triangles)
    for (face, levels) in colors { draft.faces.color(face..<face + 1, levels) }
  }

  /// A facet's last field may hold five bits for each channel. Materialise gives a `usual` colour in
  /// the title, and sets the top bit to use it. Others set that bit to mark a colour, blue lowest.
  @inline(__always) private static func color(_ field: Int, usual: [UInt8]?) -> Vector3? {
    let isMarked = field >= 0x8000
    guard isMarked || usual != nil else { return nil }
    let levels = Vector3(SIMD3<Int>(field, field >> 5, field >> 10) & 31) * 255 / 31
    guard let usual else { return Vector3(levels.z, levels.y, levels.x) }
    return isMarked ? RGBA(usual[0], usual[1], usual[2]).levels : levels
  }

  private mutating func readText(_ scanner: inout TextScanner) throws {
    scanner.findRow()
    guard scanner.word().lowercased().hasPrefix("solid") else {
      throw ScanloomError("it is not an STL file: it is text that does not start with 'solid'")
    }
    scanner.skipLine()
    var corners: [UInt32] = []
    var isInSolid = true
    while scanner.findRow() {
      if scanner.skip(word: "vertex") {
        corners.append(vertex(at: try scanner.vector()))
      } else if scanner.skip(word: "endloop") {
        guard corners.count >= 3 else { throw scanner.fault("a facet has under three vertices") }
        draft.faces.add(corners)
        corners.removeAll(keepingCapacity: true)
      } else if scanner.skip(word: "endfacet") {
        guard corners.isEmpty else { throw scanner.fault("'endloop' is missing") }
        if draft.faces.triangles.count % 4096 == 0 {
          try source.reporter.progress(
            .read, scanner.offset, of: scanner.offset + scanner.remainingBytes)
        }
      } else if scanner.skip(word: "endsolid") || scanner.skip(word: "end solid") {
        isInSolid = false
        scanner.skipLine()
      } else if scanner.skip(word: "solid") {
        isInSolid = true
        scanner.skipLine()
      } else {
        scanner.skipWord()
      }
    }
    guard !isInSolid else { throw scanner.fault("it is cut short: 'endsolid' is missing") }
  }
}
