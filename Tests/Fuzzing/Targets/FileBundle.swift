import SampleFiles

/// Several files as one input, each after a line ">>> name". Unlike a zip, it has no lengths or
/// checksums for a mutation to break.
enum FileBundle {
  private static let mark = Array("\n>>> ".utf8)

  static func pack(_ files: Files) -> [UInt8] {
    files.sorted { $0.key < $1.key }.flatMap { mark + $0.key.utf8 + [10] + $0.value }
  }

  static func unpack(_ bytes: [UInt8]) -> Files {
    let starts = bytes.indices.filter { bytes[$0] == mark[0] && bytes[$0...].starts(with: mark) }
    var files = Files()
    for (start, end) in zip(starts, starts.dropFirst() + [bytes.count]) {
      let part = bytes[start..<end].dropFirst(mark.count)
      let name = part.prefix(200).prefix { $0 != 10 }
      files[String(decoding: name, as: UTF8.self)] = Array(part.dropFirst(name.count + 1))
    }
    return files
  }
}
