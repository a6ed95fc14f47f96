import ScanloomCore
import XCTest

/// Asserts that `body` throws a `ScanloomError` whose message holds each of `phrases`, and
/// which is of `kind` if one is given.
package func assertError<Value>(
  _ kind: ScanloomError.Kind? = nil, mentions phrases: String..., file: StaticString = #filePath,
  line: UInt = #line,
  _ body: () throws -> Value
) {
  do {
    _ = try body()
    XCTFail("no error was thrown", file: file, line: line)
  } catch {
    XCTAssertTrue(error is ScanloomError, "unexpected \(error)", file: file, line: line)
    if let kind { XCTAssertEqual((error as? ScanloomError)?.kind, kind, file: file, line: line) }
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

/// Asserts that `{}` decodes as `defaults`, and that `changed` comes back from JSON as it was.
package func assertCodable<Options: Codable & Equatable>(
  defaults: Options, changed: Options, file: StaticString = #filePath, line: UInt = #line
) throws {
  func decoded(_ data: Data) throws -> Options {
    try JSONDecoder().decode(Options.self, from: data)
  }
  XCTAssertEqual(try decoded(Data("{}".utf8)), defaults, file: file, line: line)
  XCTAssertEqual(try decoded(JSONEncoder().encode(changed)), changed, file: file, line: line)
  // A member that the decoder forgets shows only if it differs.
  for (old, new) in zip(Mirror(reflecting: defaults).children, Mirror(reflecting: changed).children)
  {
    XCTAssertNotEqual(
      "\(old.value)", "\(new.value)", "change \(old.label ?? "")", file: file, line: line)
  }
}
