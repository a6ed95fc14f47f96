extension [UInt8] {
  /// The text of a file in UTF-8, or in UTF-16 with a byte-order mark, as UTF-8 without a mark.
  ///
  /// UTF-8 is passed on unchecked: parsers read bytes, and a comment in Latin-1 does no harm.
  package func utf8Text() throws -> [UInt8] {
    var text: [UInt8]? = starts(with: "\u{FEFF}".utf8) ? Array(dropFirst(3)) : self
    if starts(with: [0xFF, 0xFE]) || starts(with: [0xFE, 0xFF]) {
      text = String(data: Data(self), encoding: .utf16).map { Array($0.utf8) }
    }
    guard let text, !text.prefix(2).contains(0) else {
      throw ScanloomError(
        .unsupportedFormat, "it is not text in UTF-8, or in UTF-16 with a byte-order mark",
        remedy: "save it as UTF-8")
    }
    return text
  }
}
