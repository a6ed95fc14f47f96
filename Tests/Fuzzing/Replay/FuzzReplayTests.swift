import FuzzTargets
import ScanloomCore
import TestSupport
import XCTest

final class FuzzReplayTests: XCTestCase {
  /// A seed that is refused would leave its parser unfuzzed beyond that point.
  func testEverySeedIsAccepted() throws {
    for target in FuzzTarget.all {
      let scratch = try temporaryFolder()
      let seeds = try target.seeds(scratch)
      XCTAssertFalse(seeds.isEmpty, target.name)
      for (index, seed) in seeds.enumerated() {
        XCTAssertTrue(try target.accepts(seed, in: scratch), "\(target.name), seed \(index)")
      }
    }
  }

  /// Each name starts with "accepted" or "refused", which is what must become of the input.
  func testInputsThatOnceFailed() throws {
    let root = repositoryRoot.appendingPathComponent("Tests/Fuzzing/Regressions")
    for name in try FileManager.default.contentsOfDirectory(atPath: root.path) {
      let target = try XCTUnwrap(FuzzTarget.all.first { $0.name == name }, name)
      let folder = root.appendingPathComponent(name).path
      for file in try FileManager.default.contentsOfDirectory(atPath: folder) {
        let input = try InputFile(path: folder + "/" + file).readAll()
        XCTAssertEqual(
          try target.accepts(input, in: temporaryFolder()), file.hasPrefix("accepted"),
          "\(name)/\(file)")
      }
    }
  }
}
