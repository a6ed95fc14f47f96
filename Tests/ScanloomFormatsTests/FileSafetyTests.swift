import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class FileSafetyTests: XCTestCase {
  private let files = FileManager.default

  private func contents(of folder: URL) throws -> [String: [UInt8]] {
    let names = try files.contentsOfDirectory(atPath: folder.path)
    return Dictionary(
      uniqueKeysWithValues: names.map {
        ($0, (try? folder.appendingPathComponent($0).contents) ?? [])
      })
  }

  func testOnlyFilesInTheModelsFolderAreOpened() throws {
    let outer = try temporaryFolder()
    let folder = outer.appendingPathComponent("model")
    try files.createDirectory(
      at: folder.appendingPathComponent("Maps"), withIntermediateDirectories: true)
    let image = try ImageCodec.encodePNG(Raster(width: 1, height: 1, repeating: RGBA(1, 2, 3)))
    for path in ["secret.png", "model/Maps/My Wood.png", "model/near.png"] {
      try OutputFile.write(image, to: outer.appendingPathComponent(path))
    }
    XCTAssertEqual(symlink("../secret.png", folder.path + "/link.png"), 0)
    XCTAssertEqual(mkfifo(folder.path + "/pipe.png", 0o600), 0)
    let model = folder.appendingPathComponent("a.obj")
    let text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
    try OutputFile.write(Array(text.utf8), to: model)
    for (name, isFound) in [
      (#".\maps\my wood.PNG"#, true), (#"C:\Users\me\near.png"#, true),
      ("-s 1 1 -clamp on \"Maps/My Wood.png\"", true), ("../secret.png", false),
      ("Maps/../../secret.png", false), (outer.path + "/secret.png", false), ("link.png", false),
      ("pipe.png", false),
    ] {
      try OutputFile.write(
        Array("newmtl m\nmap_Kd \(name)\n".utf8), to: folder.appendingPathComponent("a.mtl"))
      let log = WarningLog()
      let mesh = try Model(contentsOf: model, reporter: log.reporter).mesh
      XCTAssertEqual(mesh?.texture?.pages.first?.pixels, isFound ? [RGBA(1, 2, 3)] : nil, name)
      XCTAssertEqual(log.warnings.count, isFound ? 0 : 1, name)
    }
  }

  func testAFailedWriteLeavesTheEarlierSetWhole() throws {
    struct Stop: Error {}
    for name in ["a.obj", "a.gltf"] {
      var mesh = ModelSamples.texturedMesh()
      let url = try write(.mesh(mesh), as: name)
      let before = try contents(of: url.deletingLastPathComponent())
      mesh.texture?.pages.reverse()
      let stopping = Reporter(onProgress: { _ in throw Stop() })
      XCTAssertThrowsError(try mesh.write(to: url, reporter: stopping))
      XCTAssertEqual(try contents(of: url.deletingLastPathComponent()), before)
    }
  }

  func testCompanionsComeBackWhenTheLastRenameFails() throws {
    let folder = try temporaryFolder()
    let url = folder.appendingPathComponent("a.obj")
    try OutputFile.write([1], to: folder.appendingPathComponent("a.mtl"))
    do {
      let set = try OutputSet(url)
      for suffix in [".mtl", ".png"] { try set.companion(suffix: suffix).file.append("new") }
      try files.createDirectory(at: url, withIntermediateDirectories: false)
      assertError(mentions: "cannot write") { try set.commit() }
    }
    XCTAssertEqual(try contents(of: folder), ["a.mtl": [1], "a.obj": []])
  }

  func testUnsoundModelsAreRefusedOrRepaired() throws {
    var mesh = ModelSamples.mesh()
    mesh.positions[0].x = .nan
    for format in ModelFormat.allCases {
      let log = WarningLog()
      _ = try write(.mesh(mesh), as: "a.\(format)", reporter: log.reporter)
      XCTAssertTrue(log.warnings.joined().contains("1 point with NaN"))
    }
    mesh.triangles[0].x = 99
    assertError(mentions: "a.glb", "beyond") { try write(.mesh(mesh), as: "a.glb") }
    assertError(mentions: "no points") { try write(.cloud(PointCloud()), as: "a.ply") }
  }
}
