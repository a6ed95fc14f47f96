import SampleFiles
import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

/// A lost file costs only its own frame, and is named.
final class MissingFileTests: XCTestCase {
  private let layouts = Layouts(count: 6)

  func testEachLayoutNamesWhatIsMissing() throws {
    let stream = "7_frames/lowres_"
    let cases: [(Files, paths: [String], frameCount: Int)] = [
      (
        try layouts.arkitScenes(),
        [
          stream + "depth/7_100.000.png", stream + "wide/7_100.200.png",
          stream + "wide_intrinsics/7_100.301.pincam",
        ], 5
      ),
      (
        try layouts.scanNetFrames(), ["depth/5.png", "pose/5.txt", "pose/10.txt", "color/15.jpg"], 4
      ),
      (try layouts.sevenScenes(), ["seq-01/frame-000002.color.jpg"], 6),
      (try layouts.redwood(), ["depth/1.png", "image/4.jpg"], 5),
    ]
    for (files, paths, frameCount) in cases {
      let log = WarningLog()
      let frames = try open(files.filter { !paths.contains($0.key) }, log: log)
        .allFrames(reporter: log.reporter)
      XCTAssertEqual(frames.count, frameCount, paths[0])
      Room.assertSeen(by: frames, within: 0.01)
      // A frame's first fault is the one named, and a camera's name may be a millisecond off.
      for path in paths where path != "pose/5.txt" {
        let name = path.hasSuffix("pincam") ? "7_100.300.pincam" : path
        XCTAssertEqual(log.warnings.count { $0.contains(name + ": it is missing") }, 1, path)
      }
    }
  }

  func testLostPosesAreNamed() throws {
    for (files, name) in [
      (try layouts.arkitScenes(), "lowres_wide.traj"), (try layouts.scanNetFrames(), "pose/"),
      (try layouts.sevenScenes(), ".pose.txt"),
    ] {
      let log = WarningLog()
      XCTAssertFalse(try open(files.filter { !$0.key.contains(name) }, log: log).hasPoses)
      XCTAssertEqual(log.warnings.count { $0.contains("no poses") && $0.contains(name) }, 1, name)
    }
  }

  func testRedwoodImagesKeepTheirPosesHoweverTheyAreNumbered() throws {
    let whole = try layouts.redwood()
    let numberings: [(first: Int, step: Int)] = [(0, 1), (1, 1), (100, 1), (0, 5)]
    let losses = [["depth/0"], ["depth/5"], ["depth/2", "image/2"], ["depth/1", "image/3"]]
    for (first, step) in numberings {
      for lost in losses {
        var files = whole.filter { !$0.key.contains("/") }
        for number in 0..<6 {
          for (folder, suffix) in [("depth", "png"), ("image", "jpg")]
          where !lost.contains("\(folder)/\(number)") {
            files["\(folder)/\(first + step * number).\(suffix)"] =
              whole["\(folder)/\(number).\(suffix)"]
          }
        }
        let frames = try open(files) { $0.keepsAxes = true }.allFrames()
        XCTAssertEqual(frames.count, 5, "\(first), \(step), \(lost)")
        Room.assertSeen(by: frames)
      }
    }
  }

  func testALostLineOrEntryOfALogCostsOneFrame() throws {
    for lost in [12..<13, 10..<15] {
      var files = try layouts.redwood()
      var lines = try XCTUnwrap(files["trajectory.log"]).split(separator: 10)
      lines.removeSubrange(lost)
      files["trajectory.log"] = Array(lines.joined(separator: [10]))
      let frames = try open(files) { $0.keepsAxes = true }.allFrames()
      XCTAssertEqual(frames.map(\.number), [0, 1, 3, 4, 5])
      Room.assertSeen(by: frames)
    }
  }

  func testStreamsThatCountFromDifferentNumbersPairInOrder() throws {
    var files = try layouts.redwood()
    for number in (0..<6).reversed() {
      files["image/\(number + 1).jpg"] = files.removeValue(forKey: "image/\(number).jpg")
    }
    let frames = try open(files) { $0.keepsAxes = true }.allFrames()
    XCTAssertEqual(frames.count { $0.color != nil }, 6)
    Room.assertSeen(by: frames)
  }
}
