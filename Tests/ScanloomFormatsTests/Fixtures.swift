import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

extension XCTestCase {
  /// Reads `bytes` as a file called `name`.
  func read(_ name: String, _ bytes: some Sequence<UInt8>, reporter: Reporter = .init()) throws
    -> Model
  {
    let url = try temporaryFolder().appendingPathComponent(name)
    try OutputFile.write(Array(bytes), to: url)
    return try Model(contentsOf: url, reporter: reporter)
  }

  func read(_ name: String, _ text: String, reporter: Reporter = .init()) throws -> Model {
    try read(name, text.utf8, reporter: reporter)
  }

  /// Writes `model` into a folder of its own.
  func write(
    _ model: Model, as name: String, _ encoding: WriteOptions.Encoding = .binary,
    reporter: Reporter = .init()
  ) throws -> URL {
    let url = try temporaryFolder().appendingPathComponent(name)
    try model.write(to: url, options: .init(encoding: encoding), reporter: reporter)
    return url
  }
}

extension URL {
  var contents: [UInt8] { get throws { try InputFile(path: path).readAll() } }
}
