import ScanloomCore

/// The numbers of a PLY file's records, one after another.
protocol PLYValues {
  var remainingBytes: Int { get }
  mutating func next(_ type: ScalarType) throws -> Double
  mutating func endRecord()
  /// An error that gives the current place.
  func fault(_ cause: String) -> ScanloomError
}

struct PLYTextValues: PLYValues {
  var scanner: TextScanner
  /// Whether each record has a line to itself, as in nearly all files.
  let isLineByLine: Bool

  var remainingBytes: Int { scanner.remainingBytes }

  @inline(__always) mutating func next(_ type: ScalarType) throws -> Double {
    if !isLineByLine { scanner.findRow() }
    return try type.isFloat ? scanner.number() : scanner.likelyWholeNumber()
  }

  @inline(__always) mutating func endRecord() {
    guard isLineByLine else { return }
    scanner.skipLine()
    scanner.findRow()
  }

  func fault(_ cause: String) -> ScanloomError { scanner.fault(cause) }
}

struct PLYBinaryValues: PLYValues {
  /// The file from `start` to its end.
  let bytes: [UInt8]
  let start: Int
  let isBigEndian: Bool
  /// The place in the file.
  var offset: Int

  var remainingBytes: Int { start + bytes.count - offset }

  @inline(__always) mutating func next(_ type: ScalarType) throws -> Double {
    let size = type.byteCount
    guard size <= remainingBytes else { throw fault("it is cut short") }
    defer { offset += size }
    return try bytes.number(type, at: offset - start, isBigEndian: isBigEndian)
  }

  func endRecord() {}

  func fault(_ cause: String) -> ScanloomError { ScanloomError("byte \(offset): \(cause)") }
}

/// Reads one element's records value by value, which suits text and records with lists.
struct PLYRecords {
  private enum Role { case number, corners, strips, uvs, page, otherList }

  private struct Step {
    var role: Role
    var type, lengthType: ScalarType
  }

  private let steps: [Step]
  private let vertexCount: Int
  private let sink: VertexSink?
  private let holdsFaces: Bool
  /// The columns of a face's colour.
  private let faceColor: [Int]?

  /// Pass `sink` for the element that holds the vertices.
  init(_ element: PLYHeader.Element, vertexCount: Int, sink: VertexSink?) {
    (self.vertexCount, self.sink) = (vertexCount, sink)
    holdsFaces = element.name == "face"
    faceColor = holdsFaces ? element.color?.columns : nil
    steps = element.properties.map { property in
      let role: Role =
        switch (element.name, property.name, property.lengthType != nil) {
        case ("face", _, true) where property.holdsVertexIndices: .corners
        case ("tristrips", _, true) where property.holdsVertexIndices: .strips
        case ("face", "texcoord", true): .uvs
        case ("face", "texnumber", false): .page
        case (_, _, let isList): isList ? .otherList : .number
        }
      return Step(role: role, type: property.type, lengthType: property.lengthType ?? .uint8)
    }
  }

  func read(_ records: Range<Int>, from values: inout some PLYValues, into faces: inout FaceList)
    throws
  {
    if steps.allSatisfy({ $0.role == .number }) { return try readRows(records, from: &values) }
    var row = [Double](repeating: 0, count: steps.count)
    var corners: [UInt32] = []
    var uvs: [SIMD2<Float>] = []
    var page: Int32 = -1
    let isBare = faceColor == nil && !steps.contains { $0.role == .uvs || $0.role == .page }
    if holdsFaces { faces.reserve(min(records.count, values.remainingBytes / 4)) }
    for record in records {
      for column in steps.indices {
        let step = steps[column]
        switch step.role {
        case .number: row[column] = try values.next(step.type)
        case .page: page = Int32(try values.next(step.type).clamped(to: -1...1e6))
        case .corners:
          corners.removeAll(keepingCapacity: true)
          let count = try length(step, &values)
          if count == 3 && isBare {
            var triangle = Triangle.zero
            for corner in 0..<3 {
              let value = try values.next(step.type)
              triangle[corner] = try vertex(value, values)
            }
            faces.add(triangle: triangle)
          } else {
            try readCorners(count, step, &values, into: &corners)
          }
        case .uvs: try readUVs(step, &values, into: &uvs)
        case .strips: try readStrips(step, &values, into: &faces)
        case .otherList:
          for _ in 0..<(try length(step, &values)) { _ = try values.next(step.type) }
        }
      }
      values.endRecord()
      if holdsFaces { faces.add(corners, uvs: uvs, material: page) }
      if let faceColor {
        let levels = SIMD3(row[faceColor[0]], row[faceColor[1]], row[faceColor[2]])
        faces.colorLastFace(levels.narrowed, cornerCount: corners.count)
      }
      sink?.store(row, at: record)
    }
  }

  @inline(__always) private func length(_ step: Step, _ values: inout some PLYValues) throws -> Int
  {
    let length = try values.next(step.lengthType)
    guard length >= 0, length <= Double(values.remainingBytes) else {
      throw values.fault("it is cut short or damaged: a list claims \(length.fixed(0)) values")
    }
    return Int(length)
  }

  @inline(__always) private func vertex(_ value: Double, _ values: some PLYValues) throws -> UInt32
  {
    guard value >= 0, value < Double(vertexCount) else {
      throw values.fault(missingVertex(value, count: vertexCount))
    }
    return UInt32(value)
  }

  /// Records without lists, such as nearly all vertices.
  private func readRows(_ records: Range<Int>, from values: inout some PLYValues) throws {
    let types = steps.map(\.type)
    try withUnsafeTemporaryAllocation(of: Double.self, capacity: types.count) { row in
      var ahead = values
      for record in records {
        for column in types.indices { row[column] = try ahead.next(types[column]) }
        ahead.endRecord()
        sink?.store(row.baseAddress!, at: record)
      }
      values = ahead
    }
  }

  private func readCorners(
    _ count: Int, _ step: Step, _ values: inout some PLYValues, into corners: inout [UInt32]
  ) throws {
    for _ in 0..<count {
      let value = try values.next(step.type)
      corners.append(try vertex(value, values))
    }
  }

  private func readUVs(
    _ step: Step, _ values: inout some PLYValues, into uvs: inout [SIMD2<Float>]
  ) throws {
    uvs.removeAll(keepingCapacity: true)
    for index in 0..<(try length(step, &values)) {
      let value = Float(try values.next(step.type))
      if index % 2 == 0 { uvs.append(SIMD2(value, 0)) } else { uvs[index / 2].y = 1 - value }
    }
  }

  private func readStrips(_ step: Step, _ values: inout some PLYValues, into faces: inout FaceList)
    throws
  {
    var strip: [UInt32] = []
    for _ in 0..<(try length(step, &values)) {
      let value = try values.next(step.type)
      if value == -1 {
        faces.add(strip: strip)
        strip.removeAll(keepingCapacity: true)
      } else {
        strip.append(try vertex(value, values))
      }
    }
    faces.add(strip: strip)
  }
}

/// The cause of an error about a vertex index, as the file spells the index.
func missingVertex(_ index: Double, count: Int) -> String {
  "a face uses vertex \(index.fixed(0)), but the file has "
    + count.counting("vertex", plural: "vertices")
}
