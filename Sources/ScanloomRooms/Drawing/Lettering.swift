import ScanloomCore

/// The measures of Helvetica and of Arial, which share them, so that text can be fitted without a
/// font at hand.
struct Lettering: Equatable {
  /// The height of a capital, as a share of the size.
  static let capHeight = 0.72

  var size: Double
  var isBold = false

  func width(of text: String) -> Double {
    size * text.unicodeScalars.reduce(0) { $0 + Self.advance(of: $1, isBold: isBold) }
  }

  /// As a share of the size. A letter of any other script is taken to be square.
  static func advance(of letter: Unicode.Scalar, isBold: Bool) -> Double {
    var start = 0
    for block in blocks {
      let place = start + Int(letter.value) - block.lowerBound
      if block.contains(Int(letter.value)) { return (isBold ? bold : regular)[place] }
      start += block.count
    }
    if letter.properties.generalCategory == .nonspacingMark { return 0 }
    if "‘’".unicodeScalars.contains(letter) { return 0.28 }
    return letter.value < 0x2000 || "–“”€".unicodeScalars.contains(letter) ? 0.65 : 1
  }

  /// The text broken at spaces into lines no wider than `limit`, where its words allow.
  func wrapped(_ text: String, to limit: Double) -> [String] {
    text.split(separator: " ").reduce(into: []) { lines, word in
      guard let last = lines.last, width(of: "\(last) \(word)") <= limit else {
        return lines.append(String(word))
      }
      lines[lines.count - 1] += " \(word)"
    }
  }

  /// The text, ended with an ellipsis if it is wider than `limit`.
  func shortened(_ text: String, to limit: Double) -> String {
    guard width(of: text) > limit else { return text }
    var used = width(of: "…")
    return text.prefix { letter in
      used += width(of: String(letter))
      return used <= limit
    } + "…"
  }

  private static let blocks = [0x20...0x7E, 0xA0...0x17F, 0x386...0x3CE, 0x400...0x45F]

  private static func shares(_ hundredths: String) -> [Double] {
    hundredths.split(whereSeparator: \.isWhitespace).compactMap { Double($0) }.map { $0 / 100 }
  }

  private static let regular = shares(
    """
    28 28 35 56 56 89 67 19 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 28 28 58 58 58
    56 99 67 67 72 72 67 61 78 72 28 50 67 56 83 72 78 67 78 72 67 61 72 67 94 67 67 61 28 28 28
    47 56 33 56 56 50 56 56 28 56 56 22 22 50 22 83 56 56 56 56 33 50 28 56 50 72 50 50 50 33 26
    33 58 28 33 56 56 56 56 26 56 33 74 37 56 58 33 74 55 40 55 33 33 33 58 54 28 33 33 37 56 83
    83 83 61 67 67 67 67 67 67 99 72 67 67 67 67 28 28 28 28 72 72 78 78 78 78 78 58 78 72 72 72
    72 67 67 61 56 56 56 56 56 56 89 50 56 56 56 56 28 28 28 28 56 56 56 56 56 56 56 55 61 56 56
    56 56 50 56 50 67 56 67 56 67 56 72 50 72 50 72 50 72 50 72 61 72 56 67 56 67 56 67 56 67 56
    67 56 78 56 78 56 78 56 78 56 72 56 72 56 28 28 28 28 28 28 28 22 28 28 73 44 50 22 67 50 50
    56 22 56 22 56 29 56 33 56 22 72 56 72 56 72 56 60 72 56 78 56 78 56 78 56 99 94 72 33 72 33
    72 33 67 50 67 50 67 50 67 50 61 28 61 38 61 28 72 56 72 56 72 56 72 56 72 56 72 56 94 72 67
    50 67 61 50 61 50 61 50 22 67 28 78 84 38 60 77 60 86 75 22 67 67 55 67 67 61 72 78 28 67 67
    83 72 65 78 72 67 60 62 61 67 80 67 84 75 28 67 58 45 56 22 55 58 58 50 56 45 44 56 56 22 50
    50 58 50 45 56 69 57 48 62 40 55 65 52 71 78 22 55 56 55 78 67 67 86 54 72 67 28 28 50 99 99
    85 58 72 64 72 67 66 67 54 68 67 92 60 72 72 58 66 83 72 78 72 67 72 61 64 76 67 74 67 92 94
    79 89 66 72 99 72 56 57 53 36 58 56 67 46 56 56 44 58 69 55 56 54 56 50 46 50 82 50 57 52 80
    82 62 72 52 51 75 54 56 56 56 36 51 50 22 28 22 91 81 56 44 56 50 55
    """)

  private static let bold = shares(
    """
    28 33 47 56 56 89 72 24 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 33 33 58 58 58
    61 98 72 72 72 72 67 61 78 72 28 56 72 61 83 72 78 67 78 72 67 61 72 67 94 67 67 61 33 28 33
    58 56 33 56 61 56 61 56 33 61 61 28 28 56 28 89 61 61 61 61 39 56 33 61 56 78 56 56 50 39 28
    39 58 28 33 56 56 56 56 28 56 33 74 37 56 58 33 74 55 40 55 33 33 33 58 56 28 33 33 37 56 83
    83 83 61 72 72 72 72 72 72 99 72 67 67 67 67 28 28 28 28 72 72 78 78 78 78 78 58 78 72 72 72
    72 67 67 61 56 56 56 56 56 56 89 56 56 56 56 56 28 28 28 28 61 61 61 61 61 61 61 55 61 61 61
    61 61 56 61 56 72 56 72 56 72 56 72 56 72 56 72 56 72 56 72 72 72 61 67 56 67 56 67 56 67 56
    67 56 78 61 78 61 78 61 78 61 72 61 72 61 28 28 28 28 28 28 28 28 28 28 78 56 56 28 72 56 56
    61 28 61 28 61 39 61 48 61 28 72 61 72 61 72 61 71 72 61 78 61 78 61 78 61 99 94 72 39 72 39
    72 39 67 56 67 56 67 56 67 56 61 33 61 48 61 33 72 61 72 61 72 61 72 61 72 61 72 61 94 78 67
    56 67 61 50 61 50 61 50 28 72 33 85 91 47 60 82 60 93 84 28 72 72 60 72 67 61 72 78 28 72 67
    83 72 64 78 72 67 60 60 61 67 82 67 81 80 28 67 61 45 61 28 58 61 61 56 61 47 46 61 54 28 56
    56 61 56 45 61 77 62 52 68 45 58 72 58 75 84 28 58 61 58 84 67 67 89 57 71 67 28 28 56 99 99
    88 61 72 62 72 72 72 72 57 71 67 90 63 72 72 61 70 83 72 78 72 67 72 61 62 85 67 73 70 99 99
    87 98 72 71 99 72 56 62 61 42 63 56 71 50 61 61 50 64 74 60 61 60 61 56 49 56 88 56 61 58 83
    84 73 85 61 55 85 58 56 56 61 42 55 56 28 28 28 97 91 61 50 61 56 60
    """)
}
