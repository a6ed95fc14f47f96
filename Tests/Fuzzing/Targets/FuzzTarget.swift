import ScanloomCore

/// A parser as the fuzzer drives it. Both closures get a folder for their files.
package struct FuzzTarget: Sendable {
  package let name: String
  /// Sound inputs to start from.
  package let seeds: @Sendable (_ scratch: URL) throws -> [[UInt8]]
  let parse: @Sendable (_ input: [UInt8], _ scratch: URL) throws -> Void

  package static let all = models + codecs + recordings + [plan]

  /// Whether the parser gave a result. Refusing an input is fine; any other error is thrown.
  package func accepts(_ input: [UInt8], in scratch: URL) throws -> Bool {
    do {
      try parse(input, scratch)
      return true
    } catch is ScanloomError {
      return false
    }
  }
}

/// A result that breaks a promise which the rest of the library relies on.
struct UnsoundResult: Error {
  let promise: String
}

func require(_ promise: String, _ holds: () throws -> Bool) throws {
  guard (try? holds()) == true else { throw UnsoundResult(promise: promise) }
}

extension URL {
  func file(_ name: String, holding bytes: [UInt8]) throws -> URL {
    let url = appendingPathComponent(name)
    // Writing over a file, rather than anew, makes some file systems wait for the disk.
    unlink(url.path)
    try Data(bytes).write(to: url)
    return url
  }
}
