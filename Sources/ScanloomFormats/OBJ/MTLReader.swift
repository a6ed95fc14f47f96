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
    // For unlit scans, which some exporters give only an ambient or a glowing image.
    var standIns: [String: Material] = [:]
    var current = ""
    let subfolders = [Companions.subfolder(of: name), ""]
    func addImage(to material: inout Material?, _ scanner: inout TextScanner) {
      let options = options(&scanner)
      let image = scanner.restOfLine().unquoted
      let isMissing = (try? companions.locate(image, in: subfolders)) == nil
      material?.image = .init(name: image, isMissing: isMissing) {
        try companions.open(image, in: subfolders).readAll()
      }
      func pair(_ option: String, otherwise value: Float) -> SIMD2<Float> {
        SIMD2(
          ((options[option] ?? []).compactMap { Float($0) }.filter(\.isFinite) + [value, value])
            .prefix(2))
      }
      // OBJ's images start at the bottom, and a mesh's at the top.
      let (scale, shift) = (pair("-s", otherwise: 1), pair("-o", otherwise: 0))
      material?.uvScale = scale
      material?.uvShift = SIMD2(shift.x, 1 - scale.y - shift.y)
      if options["-clamp"] == ["on"] { material?.wrappings = [.clamped, .clamped] }
    }
    try TextFile(companions.open(name)).scan { scanner in
      while scanner.findRow() {
        if scanner.skip(word: "newmtl") {
          current = scanner.restOfLine()
          (materials[current], standIns[current]) = (Material(), Material())
        } else if scanner.skip(word: "kd"), let color = try? scanner.vector() {
          materials[current]?.color = RGBA(levels: color.narrowed * 255)
        } else if scanner.skip(word: "map_kd") {
          addImage(to: &materials[current], &scanner)
        } else if scanner.skip(word: "map_ke") || scanner.skip(word: "map_ka") {
          addImage(to: &standIns[current], &scanner)
        }
        scanner.skipLine()
      }
    }
    for (name, standIn) in standIns where standIn.image != nil && materials[name]?.image == nil {
      materials[name] = standIn
    }
    return materials
  }

  /// The options before an image's name, with their values. The name may hold spaces.
  private static func options(_ scanner: inout TextScanner) -> [String: [String]] {
    var options: [String: [String]] = [:]
    var ahead = scanner
    while case let option = ahead.word().lowercased(), let count = optionValues[option] {
      options[option] = [ahead.word().lowercased()]
      scanner = ahead
      for _ in 1..<count {
        guard case let word = ahead.word(), Double(word) != nil else { break }
        options[option]?.append(word)
        scanner = ahead
      }
      ahead = scanner
    }
    return options
  }
}

extension String {
  /// The text without a pair of double quotes around it.
  var unquoted: String {
    count >= 2 && hasPrefix("\"") && hasSuffix("\"") ? String(dropFirst().dropLast()) : self
  }
}
