import ScanloomCodecs
import ScanloomCore

/// A file of a recording, on disk or in a zip. It may turn out not to exist.
struct StoredFile: Sendable {
  /// The most that is read in one piece: an image, a table or a JSON file.
  static let maxBytes = 128 << 20

  /// For messages. A zip's entries appear as if it were a folder.
  let path: String
  private let opener: @Sendable () throws -> any ByteSource

  init(path: String, opener: @escaping @Sendable () throws -> any ByteSource) {
    (self.path, self.opener) = (path, opener)
  }

  init(onDisk path: String) { self.init(path: path) { try InputFile(path: path) } }

  /// A file that throws `error` when it is read.
  init(missing error: ScanloomError) { self.init(path: error.file ?? "") { throw error } }

  var name: FileName { FileName(String(path.split(separator: "/").last ?? "")) }

  func open() throws -> any ByteSource { try ScanloomError.naming(path, opener) }

  /// Hands the whole file to `parser`, and names the file in any error.
  func parse<Value>(_ parser: ([UInt8]) throws -> Value) throws -> Value {
    try ScanloomError.naming(path) {
      let source = try opener()
      try Self.checkSize(source.byteCount)
      return try parser(source.readAll())
    }
  }

  func parseJSON<Value>(_ parser: (JSON) throws -> Value) throws -> Value {
    try parse { try parser(JSON(parsing: $0.utf8Text())) }
  }

  static func checkSize(_ byteCount: Int) throws {
    guard byteCount <= maxBytes else {
      throw ScanloomError("it holds \(byteCount >> 20) MB, over the limit of \(maxBytes >> 20) MB")
    }
  }
}

extension ScanloomError {
  static func missing(_ path: String) -> ScanloomError {
    ScanloomError("it is missing", file: path)
  }
}

/// The parts of a file's name, in lower case.
struct FileName {
  let stem: String
  let suffix: String

  init(_ name: String) {
    let name = name.lowercased()
    let dot = name.utf8.lastIndex(of: UInt8(ascii: ".")) ?? name.endIndex
    (stem, suffix) = (String(name[..<dot]), String(name[dot...].dropFirst()))
  }

  /// N, if the stem is `prefix`, the digits of N and `ending`.
  func number(after prefix: String = "", before ending: String = "") -> Int? {
    guard stem.utf8.starts(with: prefix.utf8), stem.hasSuffix(ending) else { return nil }
    let digits = stem.utf8.dropFirst(prefix.utf8.count).dropLast(ending.utf8.count)
    guard digits.count <= 18, !digits.isEmpty, digits.allSatisfy({ (48...57).contains($0) })
    else { return nil }
    return digits.reduce(0) { 10 * $0 + Int($1 - 48) }
  }

  /// The last number in the stem, such as 98.764 in "scan_98.764".
  var lastNumber: Double? {
    let runs = stem.split { !$0.isNumber && $0 != "." }
    return runs.last { $0.contains(where: \.isNumber) }.flatMap { run in
      Double(run.last == "." ? run.dropLast() : run)
    }
  }
}
