import SampleFiles
import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

final class RecordingTests: XCTestCase {
  func testWrittenFramesReadBack() throws {
    let recording = try Recording(contentsOf: roomRecording())
    XCTAssertEqual(recording.format.name, "3D Scanner App")
    XCTAssertEqual(recording.headers.map(\.hasPhotograph), [true, false, true, false, true, false])
    XCTAssertEqual(recording.headers[5].timeSeconds, 11)
    let frames = try recording.allFrames()
    Room.assertSeen(by: frames)
    XCTAssertEqual(frames[1].confidence, Room.frame(1).confidence)
    let sizes: [PhotographSize] = [.omitted, .depth, .longSideAtLeast(20), .full]
    XCTAssertEqual(
      try sizes.map { try recording.allFrames($0)[0].color?.width }, [nil, 64, 32, 128])
  }

  func testThreadCountChangesNothing() throws {
    let recording = try Recording(contentsOf: roomRecording(frameCount: 90))
    let runs = try [1, 2, 7].map { count in try withThreads(count) { try recording.allFrames() } }
    for run in runs {
      XCTAssertEqual(run.map(\.number), Array(0..<90))
      XCTAssertEqual(run.map(\.color), runs[0].map(\.color))
      XCTAssertEqual(run.map(\.depthMeters), runs[0].map(\.depthMeters))
    }
  }

  func testAnErrorFromTheConsumerStopsReading() throws {
    let recording = try Recording(contentsOf: roomRecording())
    assertError(mentions: "enough") {
      try recording.forEachFrame(at: [0, 1, 2, 5], photographs: .full, reporter: .init()) { _, _ in
        throw ScanloomError("enough")
      }
    }
    assertError(mentions: "ascend") {
      try recording.forEachFrame(at: [1, 6], photographs: .full, reporter: .init()) { _, _ in }
    }
  }

  func testEachBadFileGetsOneWarningThatNamesIt() throws {
    let folder = try roomRecording(frameCount: 8)
    let damaged = ["frame_00001.json", "frame_00002.jpg", "depth_00003.png", "conf_00005.png"]
    for url in damaged.map(folder.appendingPathComponent) {
      let bytes = try Data(contentsOf: url)
      try bytes.prefix(bytes.count / 2).write(to: url)
    }
    try FileManager.default.removeItem(at: folder.appendingPathComponent("depth_00006.png"))
    let log = WarningLog()
    let recording = try Recording(contentsOf: folder, reporter: log.reporter)
    let frames = try recording.allFrames(reporter: log.reporter)
    XCTAssertEqual(frames.map(\.number), [0, 2, 4, 5, 7])
    XCTAssertNil(frames[1].color)
    XCTAssertEqual(frames[3].confidence?[10, 10], .high)
    XCTAssertEqual(log.warnings.count, 5)
    for name in damaged + ["depth_00006.png"] {
      XCTAssertEqual(log.warnings.count { $0.contains(name) }, 1, name)
    }
  }

  func testOptionsSelectFramesAndOverrideTheCamera() throws {
    let folder = try roomRecording()
    var options = Recording.Options()
    (options.firstFrame, options.endFrame, options.frameStep) = (1, 5, 2)
    (options.intrinsics, options.depthUnitsPerMeter) = (SIMD4(50, 50, 31.5, 23.5), 500)
    let frames = try Recording(contentsOf: folder, options: options).allFrames()
    XCTAssertEqual(frames.map(\.number), [1, 3])
    XCTAssertEqual(frames[0].intrinsics.fx, 50)
    XCTAssertEqual(
      frames[0].depthMeters[9, 9], 2 * Room.frame(1).depthMeters[9, 9], accuracy: 0.002)
    (options.firstFrame, options.endFrame, options.intrinsics) = (
      2, nil, SIMD4(100, 100, 63.5, 47.5)
    )
    XCTAssertEqual(
      try Recording(contentsOf: folder, options: options).allFrames()[0].intrinsics.fx, 50)
    options.firstFrame = 6
    assertError(mentions: "0 to 5") { try Recording(contentsOf: folder, options: options) }
  }

  func testAFolderThatIsNoRecordingIsRefused() throws {
    let folder = try temporaryFolder()
    assertError(mentions: folder.path, "not a recording") { try Recording(contentsOf: folder) }
    assertError(mentions: "already holds") { try ScannerAppWriter(folder: roomRecording()) }
  }

  func testAnExportReadsBackAndSparesOtherFiles() throws {
    let source = try roomRecording()
    let (recording, folder) = (try Recording(contentsOf: source), try temporaryFolder())
    let cloud = PointCloud(positions: [Vector3(1, -1.2, 1.5)])
    XCTAssertEqual(try recording.exportDataset(to: folder, as: .colmap, cloud: cloud), 3)
    try OutputFile.write([1], to: folder.appendingPathComponent("images/mine.jpg"))
    try recording.exportDataset(to: folder, as: .nerfstudio, cloud: cloud, positions: [2])
    XCTAssertEqual(
      try FileManager.default.subpathsOfDirectory(atPath: folder.path).sorted(),
      [
        ".scanloom-export", "depth", "depth/frame_000002.png", "images", "images/frame_000002.jpg",
        "images/mine.jpg", "points.ply", "transforms.json",
      ])
    Room.assertSeen(by: try Recording(contentsOf: folder).allFrames())
    assertError(mentions: "other files") {
      try recording.exportDataset(to: source, as: .colmap, cloud: cloud)
    }
  }

  func testTheRepackedNerfstudioCopyIsFoundToBeYUp() throws {
    let chair = try Recording(contentsOf: sharedSample("recordings/3dscanner-chair"))
    let copy = try Recording(contentsOf: sharedSample("repacked/nerfstudio"))
    assertNear(
      copy.headers[0].worldFromCamera.rotation.z, chair.headers[0].worldFromCamera.rotation.z,
      within: 1e-4)
  }

  func testEveryRepackedCopyGivesTheChairsOwnPointsAndColours() throws {
    let chair = try Recording(contentsOf: sharedSample("recordings/3dscanner-chair"))
    let expected = try chair.allFrames().filter { $0.color != nil }.prefix(5)
    var options = Recording.Options()
    options.keepsAxes = true
    for name in ["stray", "record3d.r3d", "polycam", "scannet.sens", "scannetpp", "nerfstudio"] {
      let frames = try Recording(contentsOf: sharedSample("repacked/" + name), options: options)
        .allFrames()
      XCTAssertEqual(frames.count, 5, name)
      for (frame, var original) in zip(frames, expected) {
        // A .sens file has room for only one camera, and the chair's principal point drifts.
        if name == "scannet.sens" { original.intrinsics = expected[0].intrinsics }
        let (colors, originals) = (try XCTUnwrap(frame.color), try XCTUnwrap(original.color))
        var (worstMeters, levelSum): (Float, Float) = (0, 0)
        for index in colors.pixels.indices {
          levelSum += (colors.pixels[index].levels - originals.pixels[index].levels).length
          guard frame.depthMeters.pixels[index] > 0 else { continue }
          worstMeters = max(
            worstMeters, (frame.point(at: index) - original.point(at: index)).length)
        }
        XCTAssertLessThan(worstMeters, 0.0001, name)
        // Each copy has been compressed once more.
        XCTAssertLessThan(levelSum / (256 * 192), 9, name)
      }
    }
  }
}
