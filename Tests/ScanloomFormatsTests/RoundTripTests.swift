import SampleFiles
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class RoundTripTests: XCTestCase {
  private func absolute(_ points: PointCloud) -> [SIMD3<Double>] {
    points.positions.map { points.origin + $0.widened }
  }

  func testEveryFormatKeepsWhatItHoldsNearZeroAndInSurveyCoordinates() throws {
    for origin in [SIMD3<Double>.zero, SIMD3(665_171.25, 5_648_340, 233)] {
      let mesh = ModelSamples.mesh(vertexCount: 12_000, origin: origin)
      for (format, encoding) in ModelSamples.kinds {
        if format == .stl && encoding == .binary && origin != .zero { continue }
        let (log, label) = (WarningLog(), "\(format) \(encoding) \(origin)")
        let url = try write(.mesh(mesh), as: "a.\(format)", encoding, reporter: log.reporter)
        let back = try Model(contentsOf: url)
        let errors = zip(absolute(back.points), absolute(mesh.vertices)).map { ($0 - $1).length }
        XCTAssertEqual(back.points.count, mesh.positions.count, label)
        XCTAssertLessThanOrEqual(
          errors.max() ?? 1, origin == .zero && format != .las ? 0 : 2e-6, label)
        // Each thing either comes back or is named in a warning.
        let warned = log.warnings.joined()
        XCTAssertNotEqual(
          back.mesh?.triangles == mesh.triangles, warned.contains("triangles"), label)
        XCTAssertNotEqual(back.points.colors == mesh.colors, warned.contains("colours"), label)
        XCTAssertNotEqual(back.points.normals == mesh.normals, warned.contains("normals"), label)
      }
    }
  }

  func testCloudsComeBackAsClouds() throws {
    let cloud = PointCloud(positions: ModelSamples.cloud().positions)
    for (format, encoding) in ModelSamples.kinds where format.holdsClouds && format != .las {
      let url = try write(.cloud(cloud), as: "a.\(format)", encoding)
      XCTAssertEqual(try Model(contentsOf: url), .cloud(cloud), "\(format)")
    }
  }

  func testBinarySTLWarnsThatItRoundsSurveyCoordinates() throws {
    let log = WarningLog()
    _ = try write(
      .mesh(ModelSamples.mesh(origin: [0, 5e6, 0])), as: "a.stl", reporter: log.reporter)
    XCTAssertTrue(log.warnings.joined().contains("steps of 0.5"))
  }

  func testEachCornerKeepsItsPageAndCoordinates() throws {
    func corners(_ mesh: Mesh) throws -> Set<String> {
      let texture = try XCTUnwrap(mesh.texture)
      return Set(
        (0..<3 * mesh.triangles.count).map { corner in
          let vertex = Int(mesh.triangles[corner / 3][corner % 3])
          let page = Int(texture.trianglePages[corner / 3])
          return "\(mesh.positions[vertex]) "
            + (page < 0
              ? "\(mesh.colors[vertex])" : "\(texture.cornerUVs[corner]) \(texture.pages[page])")
        })
    }
    let mesh = ModelSamples.texturedMesh()
    for name in ["a.glb", "a.gltf", "a.obj", "a \"b\"\n#%20.obj", "é %20?.gltf"] {
      let back = try XCTUnwrap(Model(contentsOf: write(.mesh(mesh), as: name)).mesh)
      XCTAssertEqual(try corners(back), try corners(mesh), name)
    }
  }

  func testATextureBecomesVertexColoursWhereItCannotStay() throws {
    var mesh = ModelSamples.mesh(vertexCount: 3)
    let colors = mesh.colors
    mesh.colors = []
    mesh.texture = MeshTexture(
      pages: [Raster(width: 2, height: 2, pixels: colors + [.neutral])],
      cornerUVs: [[0, 0], [1, 0.2], [-0.8, 1.7]], trianglePages: [0])
    let log = WarningLog()
    let url = try write(.mesh(mesh), as: "a.ply", reporter: log.reporter)
    XCTAssertEqual(try Model(contentsOf: url).points.colors, colors)
    XCTAssertTrue(log.warnings.joined().contains("textures"))
  }

  func testLZFRestoresRunsRepeatsAndNoise() throws {
    var random = SeededRandom(seed: 3)
    let noise = (0..<9000).map { _ in UInt8(truncatingIfNeeded: random.next()) }
    var bytes = noise + noise.suffix(8192) + noise.prefix(5)
    bytes += repeatElement(7, count: 1_100_000)
    let packed = LZF.pack(bytes)
    XCTAssertLessThan(packed.count, 32_000)
    XCTAssertTrue(try LZF.unpack(packed, count: bytes.count) == bytes)
    XCTAssertEqual(try LZF.unpack([1, 5, 6, 0x40, 1], count: 6), [5, 6, 5, 6, 5, 6])
  }

  func testOptionsAreSavedAsJSON() throws {
    try assertCodable(
      defaults: WriteOptions(), changed: WriteOptions(encoding: .ascii, jpegQuality: 5))
  }
}
