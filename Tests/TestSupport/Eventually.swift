import ScanloomCore
import XCTest

/// Lets other tasks run until `condition` holds, and fails if that takes over a minute.
@MainActor package func eventually(
  file: StaticString = #filePath, line: UInt = #line, _ condition: () -> Bool
) async {
  let stopwatch = Stopwatch()
  while !condition() {
    guard stopwatch.seconds < 60 else { return XCTFail("it never held", file: file, line: line) }
    try? await Task.sleep(for: .milliseconds(2))
  }
}
