import ScanloomCore

extension String {
  /// On one line, without the control characters that no file format prints.
  package var printable: String {
    let scalars = unicodeScalars.map { scalar -> Unicode.Scalar in
      let isControl = scalar.properties.generalCategory == .control
      return isControl || [0x2028, 0x2029, 0xFFFE, 0xFFFF].contains(scalar.value) ? " " : scalar
    }
    return String(String.UnicodeScalarView(scalars))
  }

  /// By scalars, since a quote with an accent on it is one character but still ends a quotation.
  package func replacingScalars(_ replacements: [Unicode.Scalar: String]) -> String {
    unicodeScalars.map { replacements[$0] ?? String($0) }.joined()
  }
}

extension BinaryInteger {
  func hex(digits: Int) -> String {
    let text = String(self, radix: 16, uppercase: true)
    return String(repeating: "0", count: Swift.max(0, digits - text.count)) + text
  }
}
