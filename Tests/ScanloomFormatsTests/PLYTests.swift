import SampleFiles
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class PLYTests: XCTestCase {
  private func ascii(vertices: Int, faces: Int = 0, more: String = "", _ body: String) -> String {
    "ply\nformat ascii 1.0\nelement vertex \(vertices)\nproperty float x\nproperty float y\n"
      + "property float z\n\(more)element face \(faces)\n"
      + "property list uchar int vertex_indices\nend_header\n" + body
  }

  func testEveryEncodingKeepsEveryValueAcrossManyPieces() throws {
    var mesh = ModelSamples.mesh(vertexCount: 30_000)
    mesh.densities = mesh.positions.map { abs($0.x) }
    mesh.colors[3].a = 17
    for encoding in [WriteOptions.Encoding.binary, .bigEndian, .ascii] {
      let url = try withThreads(3) { try write(.mesh(mesh), as: "a.ply", encoding) }
      let alone = try withThreads(1) { try write(.mesh(mesh), as: "a.ply", encoding) }
      XCTAssertTrue(try url.contents == alone.contents)
      XCTAssertTrue(try Model(contentsOf: url) == .mesh(mesh), "\(encoding)")
    }
  }

  func testTextKeepsFloatsOfEverySize() throws {
    var random = SeededRandom(seed: 1)
    let values = (0..<30_000).map { _ in Float(bitPattern: UInt32(random.next() >> 32)) }
    let cloud = PointCloud(positions: values.filter(\.isFinite).map { Vector3($0, 0, 0.1) })
    let url = try write(.cloud(cloud), as: "a.ply", .ascii)
    XCTAssertTrue(try Model(contentsOf: url) == .cloud(cloud))
  }

  func testNumbersAreParsedAsTheStandardLibraryParsesThem() throws {
    let words = [
      "1", "-.5", "+2.", "1e3", "1.5E-007", "0.1234567890123456789012345", "1e-30", "000012.5",
      "123456789012345678901234567890", "16777217",
    ]
    let model = try read("a.ply", ascii(vertices: 10, words.map { "\($0) 0 0\n" }.joined()))
    XCTAssertEqual(model.points.positions.map(\.x), words.compactMap { Float($0) })
  }

  func testRecordsMayShareOrSpanLines() throws {
    for body in ["0 0 0 1 0 0 0 1 0 3 0 1 2", "0 0\n0\n\n1 0 0\r\n0 1 0\n3\n0 1 2\n"] {
      let mesh = try read("a.ply", ascii(vertices: 3, faces: 1, body)).mesh
      XCTAssertEqual(mesh?.positions, [[0, 0, 0], [1, 0, 0], [0, 1, 0]])
      XCTAssertEqual(mesh?.triangles, [[0, 1, 2]])
    }
  }

  func testRandomDecimalsAreCorrectlyRounded() throws {
    var random = SeededRandom(seed: 5)
    func digits(_ limit: UInt64) -> String {
      (0...random.next() % limit).map { _ in String(random.next() % 10) }.joined()
    }
    let words = (0..<5000).map { "\($0 % 2 == 0 ? "-" : "")\(digits(3)).\(digits(18))" }
    let model = try read("a.ply", ascii(vertices: 5000, words.map { "0 0 \($0)\n" }.joined()))
    XCTAssertTrue(
      model.points.positions.map(\.z) == words.compactMap { Double($0).map(Float.init) })
  }

  func testBinaryFacesMayBePolygonsAndCarryOtherValues() throws {
    let header = ascii(vertices: 4, faces: 2, "").replacing("ascii", with: "binary_little_endian")
      .replacing("end_header", with: "property uchar flags\nend_header")
    let positions: [Float] = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]
    func file(_ faces: [[UInt8]]) -> [UInt8] {
      var bytes = Array(header.utf8) + positions.withUnsafeBytes(Array.init)
      for face in faces {
        bytes.append(UInt8(face.count))
        for corner in face { bytes += [corner, 0, 0, 0] }
        bytes.append(3)
      }
      return bytes
    }
    XCTAssertEqual(
      try read("a.ply", file([[0, 1, 2], [3, 2, 1]])).mesh?.triangles, [[0, 1, 2], [3, 2, 1]])
    XCTAssertEqual(
      try read("a.ply", file([[3, 2, 1], [0, 1, 2, 3]])).mesh?.triangles,
      [[3, 2, 1], [0, 1, 2], [0, 2, 3]])
    assertError(mentions: "byte ", "vertex 4") {
      try read("a.ply", file([[0, 1, 2], [0, 1, 4]]))
    }
  }

  func testColorsAreScaledFromTheirRange() throws {
    for (type, values) in [
      ("float", "1 0.2 0"), ("float", "255 51 0"), ("ushort", "65535 13107 0"), ("int", "255 51 0"),
    ] {
      let more = ["red", "green", "blue"].map { "property \(type) \($0)\n" }.joined()
      let model = try read("a.ply", ascii(vertices: 1, more: more, "0 0 0 \(values)\n"))
      XCTAssertEqual(model.points.colors, [RGBA(255, 51, 0)])
    }
  }

  func testNormalsAreMadeUnitAndCompletedFromTheFaces() throws {
    let more = ["nx", "ny", "nz"].map { "property float \($0)\n" }.joined()
    let text = ascii(
      vertices: 3, faces: 1, more: more, "0 0 0 0 2 0\n1 0 0 0 0 0\n0 1 0 nan 0 0\n3 0 1 2")
    XCTAssertEqual(try read("a.ply", text).points.normals, [[0, 1, 0], [0, 0, 1], [0, 0, 1]])
  }

  func testAConcavePolygonKeepsItsArea() throws {
    let outline = "3 1 0\n1 1 0\n1 3 0\n0 3 0\n0 0 0\n3 0 0\n"
    let text = ascii(vertices: 6, faces: 1, outline + "6 0 1 2 3 4 5\n")
    let mesh = try XCTUnwrap(read("a.ply", text).mesh)
    let areas = mesh.triangles.map { mesh.areaNormal(of: $0).z / 2 }
    XCTAssertEqual(areas.count, 4)
    XCTAssertEqual(areas.map(abs).reduce(0, +), 5)
    XCTAssertTrue(areas.allSatisfy { $0 >= 0 })
  }

  func testPointsThatAreNotFiniteAreLeftOut() throws {
    let log = WarningLog()
    let text = ascii(vertices: 3, "nan 0 0\n1 2 3\n0 -1.#INF 0\n")
    XCTAssertEqual(try read("a.ply", text, reporter: log.reporter).points.positions, [[1, 2, 3]])
    XCTAssertTrue(log.warnings.joined().contains("2 points"))
  }

  func testFaultsGiveTheirPlace() {
    assertError(mentions: "a.ply", "line 11", "'x1'") {
      try read("a.ply", ascii(vertices: 2, "0 0 0\n0 x1 0\n"))
    }
    assertError(mentions: "line 11", "vertex 7", "1 vertex") {
      try read("a.ply", ascii(vertices: 1, faces: 1, "0 0 0\n3 0 0 7\n"))
    }
    assertError(mentions: "cut short", "4,000,000,000 vertices") {
      try read("a.ply", ascii(vertices: 4_000_000_000, "0 0 0\n"))
    }
  }
}
