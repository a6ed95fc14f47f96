import ScanloomCore

extension Unicode.Scalar {
  /// Its name in the Adobe Glyph List, by which a PDF reader finds it in a standard font.
  var glyphName: String {
    let code = Int(value)
    if let run = cyrillicRuns.first(where: { $0.codes.contains(code) }) {
      return "afii\(run.first + code - run.codes.lowerBound)"
    }
    let place = namedRuns.joined().enumerated().first { $0.element == code }?.offset
    return place.map { String(names[$0]) } ?? (code > 0xFFFF ? "u" : "uni") + code.hex(digits: 4)
  }
}

private let cyrillicRuns: [(codes: ClosedRange<Int>, first: Int)] = [
  (0x401...0x401, 10023), (0x402...0x40C, 10051), (0x40E...0x40E, 10062), (0x40F...0x40F, 10145),
  (0x410...0x415, 10017), (0x416...0x42F, 10024), (0x430...0x435, 10065), (0x436...0x44F, 10072),
  (0x451...0x451, 10071), (0x452...0x45C, 10099), (0x45E...0x45E, 10110), (0x45F...0x45F, 10193),
]

/// Latin Extended-A, Greek and Romanian, in the order of `names`.
private let namedRuns = [
  0x100...0x17F, 0x386...0x38A, 0x38C...0x38C, 0x38E...0x3A1, 0x3A3...0x3CE, 0x218...0x21B,
]

private let names = """
  Amacron amacron Abreve abreve Aogonek aogonek Cacute cacute Ccircumflex ccircumflex Cdotaccent
  cdotaccent Ccaron ccaron Dcaron dcaron Dcroat dcroat Emacron emacron Ebreve ebreve Edotaccent
  edotaccent Eogonek eogonek Ecaron ecaron Gcircumflex gcircumflex Gbreve gbreve Gdotaccent
  gdotaccent Gcommaaccent gcommaaccent Hcircumflex hcircumflex Hbar hbar Itilde itilde Imacron
  imacron Ibreve ibreve Iogonek iogonek Idotaccent dotlessi IJ ij Jcircumflex jcircumflex
  Kcommaaccent kcommaaccent kgreenlandic Lacute lacute Lcommaaccent lcommaaccent Lcaron lcaron
  Ldot ldot Lslash lslash Nacute nacute Ncommaaccent ncommaaccent Ncaron ncaron napostrophe Eng
  eng Omacron omacron Obreve obreve Ohungarumlaut ohungarumlaut OE oe Racute racute Rcommaaccent
  rcommaaccent Rcaron rcaron Sacute sacute Scircumflex scircumflex Scedilla scedilla Scaron
  scaron Tcedilla tcedilla Tcaron tcaron Tbar tbar Utilde utilde Umacron umacron Ubreve ubreve
  Uring uring Uhungarumlaut uhungarumlaut Uogonek uogonek Wcircumflex wcircumflex Ycircumflex
  ycircumflex Ydieresis Zacute zacute Zdotaccent zdotaccent Zcaron zcaron longs Alphatonos
  anoteleia Epsilontonos Etatonos Iotatonos Omicrontonos Upsilontonos Omegatonos
  iotadieresistonos Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi
  Omicron Pi Rho Sigma Tau Upsilon Phi Chi Psi Omega Iotadieresis Upsilondieresis alphatonos
  epsilontonos etatonos iotatonos upsilondieresistonos alpha beta gamma delta epsilon zeta eta
  theta iota kappa lambda mu nu xi omicron pi rho sigma1 sigma tau upsilon phi chi psi omega
  iotadieresis upsilondieresis omicrontonos upsilontonos omegatonos Scommaaccent scommaaccent
  Tcommaaccent tcommaaccent
  """.split(whereSeparator: \.isWhitespace)
