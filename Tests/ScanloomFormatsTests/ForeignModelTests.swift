import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class ForeignModelTests: XCTestCase {
  func testSplatsAreColouredPoints() throws {
    for (name, bytes) in try ForeignModels.all() where name != "a.usda" {
      let cloud = try read(name, bytes).points
      XCTAssertEqual(cloud.positions, ForeignModels.splats.map(\.0), name)
      XCTAssertEqual(cloud.colors.count, 2, name)
      for (color, (_, truth)) in zip(cloud.colors, ForeignModels.splats) {
        XCTAssertLessThan((color.levels - truth.levels).length, 2, name)
      }
    }
  }

  func testATextLayerIsComposedAndPlaced() throws {
    let mesh = try XCTUnwrap(read("a.usda", ForeignModels.usda).mesh)
    XCTAssertEqual(mesh.triangles.count, 14)
    XCTAssertEqual(mesh.positions[..<4], [[0, 0, 3], [2, 0, 3], [2, 2, 3], [0, 2, 3]])
    XCTAssertEqual(mesh.colors[0], RGBA(255, 0, 0))
    let cube = Bounds(of: Array(mesh.positions[4...]))
    XCTAssertLessThan((cube.center - Vector3(10, 0, 0)).length + (cube.size - .one).length, 1e-4)
    for face in mesh.triangles[2...] {
      XCTAssertGreaterThan(
        mesh.areaNormal(of: face).dot(mesh.positions[Int(face.x)] - cube.center), 0)
    }
  }

  func testOurOwnFilesGiveBackTheirCounts() throws {
    let original = ModelSamples.texturedMesh()
    for name in ["a.glb", "a.usdz"] {
      let mesh = try XCTUnwrap(Model(contentsOf: write(.mesh(original), as: name)).mesh)
      XCTAssertEqual(Set(mesh.positions), Set(original.positions), name)
      XCTAssertEqual([mesh.positions.count, mesh.triangles.count], [6, 4], name)
    }
  }

  func testEveryTruncationAndSeededCorruption() throws {
    let package = try write(.mesh(ModelSamples.texturedMesh()), as: "a.usdz").contents
    let archive = try ZipArchive(MemoryBytes(package))
    let crate = try archive.open(archive.entries[0]).readAll()
    let folder = try temporaryFolder()
    for (name, bytes) in try ForeignModels.all() + [("a.usdz", package), ("a.usdc", crate)] {
      let url = folder.appendingPathComponent(name)
      let descriptor = open(url.path, O_WRONLY | O_CREAT, 0o600)
      defer { close(descriptor) }
      for copy in damagedCopies(of: bytes, corruptions: 400) {
        XCTAssertEqual(pwrite(descriptor, copy, copy.count, 0), copy.count)
        XCTAssertEqual(ftruncate(descriptor, off_t(copy.count)), 0)
        do {
          try Model(contentsOf: url).validate()
          // These two have no count.
          let mayPass = ["a.usda", "a.splat"].contains(name) || copy.count == bytes.count
          XCTAssertTrue(mayPass, "\(name) cut to \(copy.count) of \(bytes.count) bytes")
        } catch let error as ScanloomError {
          XCTAssertEqual(error.file, url.path)
        }
      }
    }
  }

  func testReferencesCannotCircleOrExplode() {
    assertError(mentions: "circle") {
      try read("a.usda", "#usda 1.0\ndef \"A\" { def \"B\" (references = </A>) {} }")
    }
    let doubling = (0..<28).map {
      "class \"L\($0)\" { def \"a\" (references = </L\($0 + 1)>) {}\n def \"b\" (references = </L\($0 + 1)>) {} }"
    }
    assertError(mentions: "repeat") {
      try read("a.usda", "#usda 1.0\n" + doubling.joined(separator: "\n"))
    }
  }

  func testNothingIsReadOutsideAnArchive() throws {
    let folder = try temporaryFolder()
    let (part, url, log) = (
      folder.appendingPathComponent("part.usda"), folder.appendingPathComponent("a.usdz"),
      WarningLog()
    )
    try OutputFile.write(Array("#usda 1.0\ndef Cube \"C\" {}".utf8), to: part)
    let names = ["part.usda", "../part.usda", part.path]
    let layer =
      "#usda 1.0\n(metersPerUnit = 1)\ndef Cube \"A\" {}\ndef \"B\" (references = [\(names.map { "@\($0)@" }.joined(separator: ", "))]) {}"
    try OutputFile.write(zipped(["a.usda": Array(layer.utf8)]), to: url)
    XCTAssertEqual(try Model(contentsOf: url, reporter: log.reporter).points.count, 8)
    XCTAssertEqual(log.warnings.count { $0.contains("left out the part") }, 3)
  }

  func testAnArchiveKeepsToItsLimits() throws {
    let bomb = try zipped(["a.ply": [UInt8](repeating: 0, count: 129 << 20)])
    assertError(mentions: "a.zip", "a.ply unpacks to 129 MB") { try read("a.zip", bomb) }
    assertError(mentions: "2 models", "a.obj, b.obj") {
      try read("a.zip", zipped(["a.obj": [1], "b.obj": [1]]))
    }
  }
}
