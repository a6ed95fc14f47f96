import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

final class FormatTests: XCTestCase {
  private let layouts = Layouts()

  func testEveryFormatGivesTheRoomFromAFolderAndFromAWrappedZip() throws {
    for (format, files) in try layouts.all() {
      var wrapped: Files = ["__MACOSX/Ma pièce/._odometry.csv": [1], "Ma pièce/.DS_Store": [2]]
      for (path, bytes) in files { wrapped["Ma pièce/scan 1/" + path] = bytes }
      for stored in [files, ["shared.zip": try zipped(wrapped)]] {
        let log = WarningLog()
        let recording = try open(stored, log: log)
        let frames = try recording.allFrames(reporter: log.reporter)
        XCTAssertEqual(recording.format.name, format)
        XCTAssertEqual(log.warnings, [], format)
        XCTAssertEqual(frames.count, 3, format)
        XCTAssertEqual(
          frames[2].color == nil, ["Stray Scanner", "ScanNet++"].contains(format), format)
        assertNear(frames[2].worldFromCamera.translation, Room.pose(2).translation, within: 1e-4)
        Room.assertSeen(by: frames)
      }
    }
  }

  func testKeepingAxesLeavesTheRecordersWorld() throws {
    let recording = try open(layouts.tum()) { $0.keepsAxes = true }
    let expected = Layouts.zUpFromRoom * Room.pose(1).translation
    assertNear(recording.headers[1].worldFromCamera.translation, expected, within: 1e-4)
  }

  func testAnUnknownWorldIsLevelledByItsSurfaces() throws {
    let tilt = Pose(rotation: Matrix3(rotationVector: Vector3(2.1, 0.4, -0.7)))
    let recording = try open(Layouts(count: 12).redwood(world: tilt))
    let roomUp =
      recording.headers[4].worldFromCamera.rotation
      * (Room.pose(4).inverse.rotation * Vector3(0, 1, 0))
    assertNear(roomUp, Vector3(0, 1, 0), within: 0.01)
  }

  func testNerfstudioIsUprightHoweverThePhoneWasHeld() throws {
    let onItsSide = Pose(rotation: Matrix3(rotationVector: Vector3(0, 0, .pi / 2)))
    for degreesDown: Float in [-10, 0, 30, 65, 80] {
      for grip in [Pose.identity, onItsSide] {
        let frames = (0..<5).map { (number: Int) -> Frame in
          let (heading, pitch) = (0.25 * Float(number - 2), degreesDown * .pi / 180)
          let forward = Vector3(sin(heading), -tan(pitch), -cos(heading))
          return Room.frame(number, pose: Pose(eye: .zero, target: forward) * grip)
        }
        for world in [Pose.identity, Layouts.zUpFromRoom] {
          let read = try open(Layouts(frames: frames).nerfstudio(world: world)).headers[0]
          assertNear(
            read.worldFromCamera.rotation.z, frames[0].worldFromCamera.rotation.z, within: 1e-4)
        }
      }
    }
  }

  func testAZipThatWasZippedAgainIsReadInPlace() throws {
    // Large enough that reading it needs several places to start again from.
    let large = Layouts(count: 6, camera: Room.camera.resized(width: 256, height: 192))
    let inner = try zipped(large.record3D(), deflates: false)
    XCTAssertGreaterThan(inner.count, 1 << 20)
    let frames = try open(["mail.zip": zipped(["scan.r3d": inner])]) { $0.keepsAxes = true }
      .allFrames()
    XCTAssertEqual(frames.map(\.depthMeters), large.frames.map(\.depthMeters))
  }

  func testScanNetFramesMayBeResizedToAnotherShape() throws {
    let stretched = Layouts(camera: Room.camera.resized(width: 82, height: 64))
    let frames = try open(stretched.scanNetFrames()).allFrames()
    XCTAssertEqual(frames.count { $0.color != nil }, 3)
    Room.assertSeen(by: frames)
  }

  func testScanNetPlusPlusMillimetresAreScaledOnce() throws {
    let large = Layouts(count: 1, camera: Room.camera.resized(width: 256, height: 192))
    // An LZ4 block of literals alone, whose count goes on in bytes after the first 15.
    let literals = raw(large.frames[0].depthUnits(1000).pixels)
    let (full, rest) = (literals.count - 15).quotientAndRemainder(dividingBy: 255)
    let block = [[0xF0], [UInt8](repeating: 255, count: full), [UInt8(rest)], literals].flatMap {
      $0
    }
    var files = try large.scanNetPlusPlus()
    files["iphone/depth.bin"] = raw([UInt32(block.count)]) + block
    for scale: Float? in [nil, 1000] {
      Room.assertSeen(by: try open(files) { $0.depthUnitsPerMeter = scale }.allFrames())
    }
  }

  func testOneBadCameraCostsAtMostItsOwnFrame() throws {
    var files = try layouts.scannerApp()
    var first = try JSON(parsing: XCTUnwrap(files["frame_00000.json"]))
    first["intrinsics"] = json([1400, 0, 960, 0, 1400, 720, 0, 0, 1])
    files["frame_00000.json"] = text([first.text])
    let frames = try open(files).allFrames()
    XCTAssertEqual(frames.map(\.number), [1, 2])
    Room.assertSeen(by: frames)
  }

  func testAnOffCentreCameraIsNotRescaled() throws {
    let cropped = Intrinsics(fx: 48, fy: 48, cx: 20, cy: 27, width: 64, height: 48)
    var files = try Layouts(camera: cropped).redwood()
    files["camera.json"] = nil
    let log = WarningLog()
    let given = try open(files, log: log) { $0.intrinsics = SIMD4(48, 48, 20, 27) }
    XCTAssertEqual(try given.allFrames()[0].intrinsics, cropped)
    XCTAssertEqual(log.warnings.count { $0.contains("for 64x48 pixels") }, 1)
    files["camera.txt"] = text(cropped.matrix, perLine: 3)
    XCTAssertEqual(try open(files).allFrames()[0].intrinsics, cropped)
  }

  func testRecord3DPortraitAndFrontCamera() throws {
    let portrait = Layouts(
      camera: Intrinsics(fx: 50, fy: 50, cx: 23, cy: 32, width: 48, height: 64))
    Room.assertSeen(by: try open(portrait.record3D(statesDepthSize: false)).allFrames())
    let front = try open(layouts.record3D(isTracked: false).filter { !$0.key.hasSuffix(".conf") })
    XCTAssertFalse(front.hasPoses)
    XCTAssertNil(try front.allFrames()[0].confidence)
  }

  func testPolycamNeverMixesCorrectedAndRawPoses() throws {
    var files = try layouts.polycam(shift: Vector3(1, 0, 0))
    files.merge(try layouts.polycam(prefix: "corrected_")) { $1 }
    files["keyframes/depth/1000000000.Clean.png"] = [0]
    let frames = try open(files).allFrames()
    Room.assertSeen(by: frames)
    XCTAssertEqual(frames[0].confidence, layouts.frames[0].confidence)
    files["keyframes/corrected_cameras/1000000000.json"] = nil
    let log = WarningLog()
    for (header, frame) in zip(try open(files, log: log).headers, layouts.frames) {
      assertNear(
        header.worldFromCamera.translation - frame.worldFromCamera.translation, Vector3(1, 0, 0),
        within: 1e-5)
    }
    XCTAssertEqual(log.warnings.count { $0.contains("raw poses") }, 1)
  }

  func testPolycamsBlackBorderDoesNotColourTheModel() throws {
    var files = try layouts.polycam(prefix: "corrected_")
    let color = try XCTUnwrap(layouts.frames[0].color)
    let bordered = Raster(width: 128, height: 96) { x, y in
      x < 2 || y > 93 ? RGBA(0, 0, 0) : color[x, y]
    }
    files["keyframes/corrected_images/999800000.jpg"] = try ImageCodec.encodePNG(bordered)
    let read = try XCTUnwrap(open(files).allFrames(.full)[0].color)
    assertNear(read[0, 95].levels, color[0, 95].levels, within: 12)
  }

  func testScanNetPlusPlusAsOneDeflateStream() throws {
    let large = Layouts(camera: Room.camera.resized(width: 256, height: 192))
    Room.assertSeen(by: try open(large.scanNetPlusPlus(asOneStream: true)).allFrames())
  }

  func testAStructureSensorsDepthIsRegisteredToItsColour() throws {
    let rig = Pose(
      rotation: Matrix3(rotationVector: Vector3(0, 0.02, 0.01)), translation: Vector3(0.065, 0, 0))
    let frames = try open(["rig.sens": layouts.sens(depthFromColor: rig)]).allFrames()
    assertNear(frames[1].worldFromCamera.translation, Room.pose(1) * rig.translation, within: 1e-4)
    // At 64 pixels across, the room's corners are rounded off by this much.
    Room.assertSeen(by: frames, within: 0.04, levels: 3)
  }

  func testPosesAreNotInterpolatedAcrossAGap() throws {
    var files = try layouts.tum()
    var lines = try XCTUnwrap(files["groundtruth.txt"]).split(separator: 10)
    lines.removeSubrange(3...4)
    files["groundtruth.txt"] = Array(lines.joined(separator: [10]))
    let log = WarningLog()
    XCTAssertEqual(try open(files, log: log).headers.map(\.number), [0, 2])
    XCTAssertEqual(log.warnings.count { $0.contains("no pose near 1305031230.500 s") }, 1)
  }

  func testStrayTablesAsPeopleSaveThem() throws {
    let clean = try layouts.stray()
    let table = String(decoding: try XCTUnwrap(clean["odometry.csv"]), as: UTF8.self)
    let rows = table.split(separator: "\n").map {
      $0.split { $0 == "," || $0 == " " }.map(String.init)
    }
    func saved(_ rows: [[String]], _ separator: String, _ lineEnd: String = "\n") -> String {
      rows.map { $0.joined(separator: separator) + lineEnd }.joined()
    }
    let german = rows.map { $0.map { String($0.map { $0 == "." ? "," : $0 }) } }
    let texts = [
      "\u{FEFF}" + saved(rows, ",", "\r\n"), saved(rows, "\t", "\r"),
      "sep=;\n" + saved(german, ";") + ";;;\n",
      saved(german.map { $0.map { "\"\($0)\"" } }, ","),
      saved(rows.map { $0.reversed().map { $0.uppercased() } }, " | "),
      saved(rows.map { Array($0[2...]) }, ", "), saved(Array(rows[1...]), ","),
      "# " + saved(rows, " "), saved(rows, "\t\t"),
      saved(([rows[0], rows[0].map { _ in "m" }] + rows[1...]).map { Array($0[2...]) }, ",")
        + "End",
      saved(rows.indices.map { [$0 == 0 ? "" : "\($0)"] + rows[$0] }, "\t"),
      saved(rows.indices.map { ($0 == 0 ? ["note"] : [""]) + rows[$0] }, "\t"),
      saved(
        rows.indices.map { rows[$0][..<2] + [$0 == 0 ? "my note" : ""] + rows[$0][2...] }, "\t"),
    ]
    for bytes in texts.map({ Array($0.utf8) }) + [raw(Array(("\u{FEFF}" + table).utf16))] {
      let frames = try open(clean.merging(["odometry.csv": bytes]) { $1 }).allFrames()
      XCTAssertEqual(frames.count, 3)
      Room.assertSeen(by: frames)
    }
    let log = WarningLog()
    let broken = saved(
      [rows[0], rows[1], Array(rows[2][..<3] + ["nan"] + rows[2][4...]), rows[3]], ",")
    XCTAssertEqual(
      try open(clean.merging(["odometry.csv": Array(broken.utf8)]) { $1 }, log: log).headers.map(
        \.number), [0, 2])
    XCTAssertEqual(log.warnings.count { $0.contains("odometry.csv: line 3") }, 1)
  }

  func testALostTimeIsReportedAndCostsNoFrame() throws {
    var files = try layouts.stray()
    let table = String(decoding: try XCTUnwrap(files["odometry.csv"]), as: UTF8.self)
    let edited = table.split(separator: "10.2,").joined(separator: "#N/A,")
      .split(separator: "10.4,").joined(separator: "\"1,010.4\",")
    files["odometry.csv"] = Array(edited.utf8)
    let log = WarningLog()
    XCTAssertEqual(try open(files, log: log).headers.map(\.timeSeconds), [10, 10, 1010.4])
    XCTAssertEqual(log.warnings.count { $0.contains("not a number in 1 frame, from frame 1") }, 1)
  }

  func testNeRFCapture() throws {
    var files = try layouts.nerfstudio(depthKey: "depth_path", world: .identity)
    XCTAssertEqual(try open(files).format.name, "NeRFCapture")
    Room.assertSeen(by: try open(files).allFrames())
    Room.assertSeen(by: try open(layouts.nerfstudio(world: .identity)).allFrames())
    for frame in layouts.frames {
      files["depth/\(frame.number).png"] = try ImageCodec.encodePNG(XCTUnwrap(frame.color))
    }
    assertError(mentions: "offline mode", "8-bit") { try open(files) }
    var transforms = try JSON(parsing: XCTUnwrap(files["transforms.json"]))
    (transforms["depth_map_width"], transforms["depth_map_height"]) = (64, 48)
    files["transforms.json"] = text([transforms.text])
    for frame in layouts.frames {
      files["depth/\(frame.number).png"] = raw(frame.depthMeters.pixels)
    }
    Room.assertSeen(by: try open(files).allFrames())
  }

  func testDepthWithoutPosesOrIntrinsics() throws {
    let files = try layouts.redwood().filter { $0.key.contains("/") }
    assertError(mentions: "intrinsics are unknown", "FX,FY,CX,CY") { try open(files) }
    let root = try folder(of: files)
    var options = Recording.Options()
    (options.intrinsics, options.keepsAxes) = (SIMD4(48, 48.5, 31.8, 23.1), true)
    for url in [root, root.appendingPathComponent("depth")] {
      let recording = try Recording(contentsOf: url, options: options)
      XCTAssertFalse(recording.hasPoses)
      XCTAssertEqual(recording.headers.map(\.worldFromCamera), [.identity, .identity, .identity])
    }
    (options.photograph, options.keepsAxes) = (root.appendingPathComponent("image/1.jpg"), false)
    var frames = try Recording(
      contentsOf: root.appendingPathComponent("depth/1.png"), options: options
    ).allFrames()
    XCTAssertEqual(frames[0].worldFromCamera * Vector3(1, 2, 3), Vector3(1, -2, -3))
    XCTAssertNotNil(frames[0].color)
    frames[0].worldFromCamera = Room.pose(1)
    Room.assertSeen(by: frames)
  }

  func testAFolderOfSeveralRecordingsIsNotGuessedAt() throws {
    let zip = try zipped(layouts.stray())
    assertError(mentions: "2 recordings", "a.zip, b.zip") {
      try open(["a.zip": zip, "b.zip": zip])
    }
  }
}
