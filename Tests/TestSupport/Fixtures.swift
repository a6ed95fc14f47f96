import ScanloomCore
import XCTest

/// The root of the checkout.
package let repositoryRoot = URL(fileURLWithPath: #filePath)
  .deletingLastPathComponent().deletingLastPathComponent().deletingLastPathComponent()

/// A sample under `../shared/data`. The samples may not be redistributed, so the test skips
/// where they are absent.
package func sharedSample(_ path: String) throws -> URL {
  let url = repositoryRoot.deletingLastPathComponent().appendingPathComponent("shared/data/" + path)
  guard FileManager.default.fileExists(atPath: url.path) else {
    throw XCTSkip("the sample ../shared/data/\(path) is not on this machine")
  }
  return url
}

extension XCTestCase {
  /// An empty folder that is deleted when the test ends.
  package func temporaryFolder() throws -> URL {
    let url = FileManager.default.temporaryDirectory
      .appendingPathComponent("scanloom-test-\(UUID().uuidString)")
    try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
    addTeardownBlock { try? FileManager.default.removeItem(at: url) }
    return url
  }
}

/// Keeps the warnings that its `reporter` receives.
package final class WarningLog: Sendable {
  private let messages = Locked<[String]>([])

  package init() {}

  package var warnings: [String] { messages.withLock { $0 } }

  package var reporter: Reporter {
    Reporter(onWarning: { message in self.messages.withLock { $0.append(message) } })
  }
}

package func withThreads<Value>(_ count: Int, _ body: () throws -> Value) rethrows -> Value {
  let before = Parallel.threadCount
  Parallel.threadCount = count
  defer { Parallel.threadCount = before }
  return try body()
}
