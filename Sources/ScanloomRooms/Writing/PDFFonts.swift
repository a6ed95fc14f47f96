import ScanloomCore

/// Sets text in the fonts that a PDF reader supplies, so that none has to be embedded.
struct PDFFonts {
  private enum Font: Equatable {
    /// Helvetica, with the letters of Windows code page 1252.
    case western(isBold: Bool)
    /// Helvetica, with a run of `others` under their glyph names.
    case other(page: Int, isBold: Bool)
    /// One of Adobe's collections for Chinese, Japanese and Korean.
    case eastern(name: String, ordering: String, encoding: String)
  }

  /// The letters of code page 1252 from 0x80 to 0x9F, with a space where it has none.
  private static let windowsLetters = Array("€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ".unicodeScalars)
  /// A ToUnicode map lists at most 100 codes at a time. They start after the space's.
  private static let pageSize = 100, firstCode = 33

  /// The letters that are in no standard font.
  private(set) var doubtful = ""
  private var fonts: [Font] = []
  private var others: [Unicode.Scalar] = []

  /// The operators that show the text.
  mutating func showing(_ text: String, _ lettering: Lettering) -> String {
    var runs: [(font: Font, codes: String)] = []
    for letter in text.flatMap(Self.composed) {
      let (font, code) = encode(letter, isBold: lettering.isBold, in: text)
      if runs.last?.font != font { runs.append((font, "")) }
      runs[runs.count - 1].codes += code
      if !fonts.contains(font) { fonts.append(font) }
    }
    return runs.map { font, codes in
      "/F\(fonts.firstIndex(of: font) ?? 0) \(lettering.size.fixed(2)) Tf <\(codes)> Tj "
    }.joined()
  }

  /// Apple's file names hold a letter and its accent apart. Characters are equal in either form.
  private static func composed(_ character: Character) -> [Unicode.Scalar] {
    let scalars = Array(character.unicodeScalars)
    guard scalars.count > 1 else { return scalars }
    let whole = (0xC0..<0x460).lazy.compactMap { Unicode.Scalar(UInt32($0)) }
      .first { Character($0) == character }
    return whole.map { [$0] } ?? scalars
  }

  private mutating func encode(_ letter: Unicode.Scalar, isBold: Bool, in text: String) -> (
    Font, String
  ) {
    let (kana, hangul): (ClosedRange<UInt32>, ClosedRange<UInt32>) = (
      0x3040...0x30FF, 0xAC00...0xD7A3
    )
    if letter.value < 256 { return (.western(isBold: isBold), letter.value.hex(digits: 2)) }
    if let place = Self.windowsLetters.firstIndex(of: letter) {
      return (.western(isBold: isBold), (0x80 + place).hex(digits: 2))
    }
    if letter.glyphName.hasSuffix(letter.value.hex(digits: 4)),
      !doubtful.unicodeScalars.contains(letter)
    {
      doubtful.unicodeScalars.append(letter)
    }
    switch letter.value {
    case hangul:
      let font = Font.eastern(name: "HYGoThic-Medium", ordering: "Korea1", encoding: "UniKS")
      return (font, letter.value.hex(digits: 4))
    case 0x3000...0x30FF, 0x4E00...0x9FA5, 0xFF01...0xFF5E:
      let font: Font =
        text.unicodeScalars.contains { kana.contains($0.value) }
        ? .eastern(name: "HeiseiKakuGo-W5", ordering: "Japan1", encoding: "UniJIS")
        : .eastern(name: "STSong-Light", ordering: "GB1", encoding: "UniGB")
      return (font, letter.value.hex(digits: 4))
    default:
      let place = others.firstIndex(of: letter) ?? others.count
      if place == others.count { others.append(letter) }
      let code = Self.firstCode + place % Self.pageSize
      return (.other(page: place / Self.pageSize, isBold: isBold), code.hex(digits: 2))
    }
  }

  /// Adds the fonts that were used, and returns their names and references.
  func add(to file: inout PDFFile) -> String {
    fonts.enumerated().map { index, font in
      let entries = entries(of: font, in: &file)
      return "/F\(index) " + file.add("<< /Type /Font \(entries) >>")
    }.joined(separator: " ")
  }

  private func entries(of font: Font, in file: inout PDFFile) -> String {
    func helvetica(_ isBold: Bool) -> String {
      "/Subtype /Type1 /BaseFont /Helvetica" + (isBold ? "-Bold" : "")
    }
    switch font {
    case .western(let isBold): return helvetica(isBold) + " /Encoding /WinAnsiEncoding"
    case .other(let page, let isBold):
      let letters = others.dropFirst(page * Self.pageSize).prefix(Self.pageSize)
      let names = letters.map { "/" + $0.glyphName }
      let widths = letters.map { (1000 * Lettering.advance(of: $0, isBold: isBold)).fixed(0) }
      let pairs = zip(Self.firstCode..., letters).map {
        "<\($0.hex(digits: 2))> <\(String($1).utf16Hex)>\n"
      }
      let map = file.addStream(
        """
        /CIDInit /ProcSet findresource begin 12 dict begin begincmap
        /CMapName /Adobe-Identity-UCS def /CMapType 2 def
        1 begincodespacerange <00> <FF> endcodespacerange
        \(pairs.count) beginbfchar
        \(pairs.joined())endbfchar
        endcmap CMapName currentdict /CMap defineresource pop end end
        """)
      return """
        \(helvetica(isBold)) /ToUnicode \(map)
        /Encoding << /Differences [\(Self.firstCode) \(names.joined(separator: " "))] >>
        /FirstChar \(Self.firstCode) /LastChar \(Self.firstCode + letters.count - 1)
        /Widths [\(widths.joined(separator: " "))]
        """
    case .eastern(let name, let ordering, let encoding):
      let descriptor = file.add(
        """
        << /Type /FontDescriptor /FontName /\(name) /Flags 4 /FontBBox [0 -200 1000 900]
        /ItalicAngle 0 /Ascent 880 /Descent -120 /CapHeight 720 /StemV 80 >>
        """)
      let glyphs = file.add(
        """
        << /Type /Font /Subtype /CIDFontType0 /BaseFont /\(name) /FontDescriptor \(descriptor)
        /CIDSystemInfo << /Registry (Adobe) /Ordering (\(ordering)) /Supplement 2 >> >>
        """)
      return "/Subtype /Type0 /BaseFont /\(name) /Encoding /\(encoding)-UCS2-H "
        + "/DescendantFonts [\(glyphs)]"
    }
  }
}
