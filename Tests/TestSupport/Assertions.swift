import ScanloomCore
import XCTest

/// Asserts that `body` throws a `ScanloomError` whose message holds each of `phrases`.
package func assertError<Value>(
  mentions phrases: String..., file: StaticString = #filePath, line: UInt = #line,
  _ body: () throws -> Value
) {
  do {
    _ = try body()
    XCTFail("no error was thrown", file: file, line: line)
  } catch {
    XCTAssertTrue(error is ScanloomError, "unexpected \(error)", file: file, line: line)
    for phrase in phrases where !"\(error)".contains(phrase) {
      XCTFail("'\(error)' does not mention '\(phrase)'", file: file, line: line)
    }
  }
}

package func assertNear(
  _ actual: Vector3, _ expected: Vector3, within tolerance: Float, file: StaticString = #filePath,
  line: UInt = #line
) {
  XCTAssertLessThanOrEqual(
    (actual - expected).length, tolerance, "\(actual) is not \(expected)", file: file, line: line)
}
