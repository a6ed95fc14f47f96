extension [UInt8] {
  /// Whether the bytes start with UTF-16's byte-order mark.
  package var hasUTF16Mark: Bool { starts(with: [0xFF, 0xFE]) || starts(with: [0xFE, 0xFF]) }

  /// Text that was saved as UTF-8 or UTF-16, as UTF-8 without a byte-order mark.
  package var recodedAsUTF8: [UInt8] {
    if starts(with: [0xEF, 0xBB, 0xBF]) { return Array(dropFirst(3)) }
    guard count >= 2, hasUTF16Mark || (self[0] == 0) != (self[1] == 0) else { return self }
    let high = self[0] == 0xFF || self[1] == 0 ? 1 : 0
    let units = stride(from: hasUTF16Mark ? 2 : 0, to: count - 1, by: 2).map {
      UInt16(self[$0 + high]) << 8 | UInt16(self[$0 + 1 - high])
    }
    return Array(String(decoding: units, as: UTF16.self).utf8)
  }
}

extension Collection<UInt8> {
  /// Whether the text starts like "#N/A" or "#DIV/0!", and so is not a comment.
  package var isSpreadsheetError: Bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"].contains {
      starts(with: $0.utf8)
    }
  }
}
