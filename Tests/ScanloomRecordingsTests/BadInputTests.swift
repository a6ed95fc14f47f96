import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

final class BadInputTests: XCTestCase {
  private static let tiny = Layouts(count: 2, camera: Room.camera.resized(width: 16, height: 12))

  /// Cutting at every byte takes about a minute, so it is done when SCANLOOM_EXHAUSTIVE is set.
  private static let isExhaustive = getenv("SCANLOOM_EXHAUSTIVE") != nil
  private static let cuts: Int = isExhaustive ? .max : 30
  private static let corruptions: Int = isExhaustive ? 200 : 30

  /// Whether it opened and gave a frame. Anything but a result or our own error fails the test.
  private func survives(_ url: URL) -> Bool {
    do {
      let recording = try Recording(contentsOf: url)
      _ = try recording.diagnose(pairCount: 1)
      return try !recording.allFrames().isEmpty
    } catch {
      XCTAssertTrue(error is ScanloomError, "\(error)")
      return false
    }
  }

  /// Damages one file of each kind. Images are cut at every byte by the codecs' own tests.
  private func damage(_ files: Files, named name: String) throws {
    let root = try folder(of: files)
    let kinds = Dictionary(grouping: files.keys.sorted()) { $0.filter { !$0.isNumber } }
    var outcomes: Set<Bool> = [survives(root)]
    for path in kinds.values.map({ $0[0] }).sorted() {
      let (url, bytes) = (root.appendingPathComponent(path), files[path] ?? [])
      let isImage = ["png", "jpg", "depth", "conf", "bin"].contains(url.pathExtension)
      for damaged in damagedCopies(
        of: bytes, cuts: isImage ? 3 : Self.cuts, corruptions: isImage ? 6 : Self.corruptions)
      {
        // Writing over a file, rather than anew, makes some file systems wait for the disk.
        unlink(url.path)
        try Data(damaged).write(to: url)
        outcomes.insert(survives(root))
      }
      try FileManager.default.removeItem(at: url)
      outcomes.insert(survives(root))
      try Data(bytes).write(to: url)
    }
    XCTAssertTrue(outcomes.contains(true), name)
  }

  func testTruncationsAndSeededCorruptionsEndInAResultOrAnError() throws {
    let zip = ["scan.zip": try zipped(Self.tiny.stray())]
    try withThreads(1) {
      let others = [("calibrated pair", try Self.tiny.calibratedPair()), ("zip", zip)]
      for (name, files) in try Self.tiny.all() + others {
        try damage(files, named: name)
      }
    }
  }

  func testNothingOutsideTheRecordingIsRead() throws {
    let layouts = Layouts()
    var files = Files()
    for (path, bytes) in try layouts.tum() { files["scan/" + path] = bytes }
    files["secret.png"] = try layouts.frames[0].depthPNG(5000)
    let root = try folder(of: files)
    let (scan, secret) = (root.appendingPathComponent("scan"), root.path + "/secret.png")
    try FileManager.default.createSymbolicLink(
      atPath: scan.path + "/link.png", withDestinationPath: secret)
    try FileManager.default.createSymbolicLink(atPath: scan.path + "/up", withDestinationPath: "..")
    for path in [
      "../secret.png", "depth/../../secret.png", secret, "link.png", "up/secret.png",
      "..\\secret.png",
    ] {
      try Data(text(["1305031229.5 " + path])).write(to: scan.appendingPathComponent("depth.txt"))
      assertError(mentions: "outside the recording") { try Recording(contentsOf: scan) }
    }
  }

  func testClaimedSizesAreRefusedQuickly() throws {
    var sens = try Layouts().sens()
    let sizes = 15 + 4 * 64 + 8
    sens.replaceSubrange(sizes + 20..<sizes + 28, with: raw([UInt64.max]))
    let log = WarningLog()
    XCTAssertEqual(try open(["a.sens": sens], log: log).headers.count, 3)
    XCTAssertEqual(log.warnings.count { $0.contains("cut short after 3") }, 1)
    sens.replaceSubrange(sizes + 8..<sizes + 16, with: raw([UInt32(16_000), 16_000]))
    assertError(mentions: "over the limit") { try open(["a.sens": sens]) }

    let deep = [UInt8](repeating: UInt8(ascii: "["), count: 100_000)
    assertError(mentions: "transforms.json", "nests deeper") { try open(["transforms.json": deep]) }
    let bomb = try zipped(["transforms.json": [UInt8](repeating: 32, count: 129 << 20)])
    assertError(mentions: "over the limit of 128 MB") { try open(["bomb.zip": bomb]) }
  }

  func testZipsCompressedWithinOneAnotherWithoutEndAreRefused() throws {
    var zip = try zipped(Self.tiny.stray())
    for _ in 0..<2 { zip = try zipped(["inner.zip": zip]) }
    assertError(mentions: "too deeply", "unpack") { try open(["outer.zip": zip]) }
  }

  func testAVideoThatWasNeverFinishedCostsOnlyTheColour() throws {
    let log = WarningLog()
    let unfinished = [0, 0, 0, 16] + Array("ftypqt  ....".utf8)
    let recording = try open(Layouts().stray().merging(["rgb.mp4": unfinished]) { $1 }, log: log)
    Room.assertSeen(by: try recording.allFrames())
    XCTAssertEqual(
      log.warnings.count { $0.contains("rgb.mp4") && $0.contains("never finished") }, 1)
  }
}
