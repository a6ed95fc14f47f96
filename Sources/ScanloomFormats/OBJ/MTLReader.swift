import ScanloomCore

/// Reads the diffuse colour and image of each material in an MTL file.
enum MTLReader {
  /// The options that may come before an image's name, and the most values that each takes.
  private static let optionValues = [
    "-blendu": 1, "-blendv": 1, "-bm": 1, "-boost": 1, "-cc": 1, "-clamp": 1, "-imfchan": 1,
    "-texres": 1, "-type": 1, "-mm": 2, "-o": 3, "-s": 3, "-t": 3,
  ]

  static func materials(inFileNamed name: String, among companions: Companions) throws
    -> [String: Material]
  {
    var materials: [String: Material] = [:]
    var current = ""
    let subfolders = [Companions.subfolder(of: name), ""]
    try TextFile(companions.open(name)).scan { scanner in
      while scanner.findRow() {
        if scanner.skip(word: "newmtl") {
          current = scanner.restOfLine()
          materials[current] = Material()
        } else if scanner.skip(word: "kd"), let color = try? scanner.vector() {
          materials[current]?.color = RGBA(levels: color.narrowed * 255)
        } else if scanner.skip(word: "map_kd") {
          let image = imageName(&scanner)
          materials[current]?.image = .init(name: image) {
            try companions.open(image, in: subfolders).readAll()
          }
        }
        scanner.skipLine()
      }
    }
    return materials
  }

  /// The rest of the line after any options; names may hold spaces.
  private static func imageName(_ scanner: inout TextScanner) -> String {
    var ahead = scanner
    while let count = optionValues[ahead.word().lowercased()] {
      ahead.skipWord()
      scanner = ahead
      for _ in 1..<count where Double(ahead.word()) != nil { scanner = ahead }
      ahead = scanner
    }
    return scanner.restOfLine().unquoted
  }
}

extension String {
  /// The text without a pair of double quotes around it.
  var unquoted: String {
    count >= 2 && hasPrefix("\"") && hasSuffix("\"") ? String(dropFirst().dropLast()) : self
  }
}
