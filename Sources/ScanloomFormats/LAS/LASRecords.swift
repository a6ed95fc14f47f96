import ScanloomCodecs
import ScanloomCore

/// What the records before and after a LAS file's points say: above all, its coordinate system.
struct LASRecords {
  private static let geoKeysRecord = 34735, wellKnownTextRecord = 2112
  /// GeoTIFF's keys for the kind of system, the two kinds' EPSG codes, and the units.
  private static let kindKey = 1024, geographicKey = 2048, projectedKey = 3072
  private static let planeKey = 3076, heightKey = 4099
  private static let metersByCode: [Int: Double] = [9001: 1, 9002: 0.3048, 9003: 1200 / 3937]

  /// The metres in a unit across the ground and upwards, where they are stated.
  private(set) var plane, height: Double?
  /// Whether x and y are said to be longitude and latitude.
  private(set) var isGeographic = false
  private var system: String?
  private var hasOthers = false

  /// The points start at `start`.
  init(_ file: any ByteSource, header: [UInt8], start: Int) throws {
    try read(
      file, from: header.integer(.uint16, at: 94), upTo: start,
      count: header.integer(.uint32, at: 100), isExtended: false)
    guard try LASReader.isVersion14(header) else { return }
    let offset = Int(try header.number(.uint64, at: 235).clamped(to: 0...1e18))
    try read(
      file, from: offset, upTo: file.byteCount, count: header.integer(.uint32, at: 243),
      isExtended: true)
  }

  /// What a model cannot keep of them.
  var unread: [String] {
    (system.map { ["coordinate system" + ($0.isEmpty ? "" : " (\($0))")] } ?? [])
      + (hasOthers ? ["header records"] : [])
  }

  private mutating func read(
    _ file: any ByteSource, from first: Int, upTo end: Int, count: Int, isExtended: Bool
  ) throws {
    let headerBytes = isExtended ? 60 : 54
    var offset = first
    for _ in 0..<count {
      guard offset + headerBytes <= end else { return }
      let record = try file.read(offset: offset, count: headerBytes)
      let size = Int(
        try record.number(isExtended ? .uint64 : .uint16, at: 20).clamped(to: 0...1e18))
      offset += headerBytes + size
      guard offset <= end, record[2...].starts(with: "LASF_Projection".utf8) else {
        hasOthers = true
        continue
      }
      let content = try file.read(offset: offset - size, count: size)
      switch try record.integer(.uint16, at: 18) {
      case Self.geoKeysRecord: try readKeys(content)
      case Self.wellKnownTextRecord: readText(String(decoding: content, as: UTF8.self))
      default: break
      }
    }
  }

  private mutating func readKeys(_ bytes: [UInt8]) throws {
    var keys: [Int: Int] = [:]
    for entry in stride(from: 8, through: bytes.count - 8, by: 8) {
      keys[try bytes.integer(.uint16, at: entry)] = try bytes.integer(.uint16, at: entry + 6)
    }
    plane = keys[Self.planeKey].flatMap { Self.metersByCode[$0] } ?? plane
    height = keys[Self.heightKey].flatMap { Self.metersByCode[$0] } ?? height
    let (geographicKind, userDefined) = (2, 32767)
    isGeographic =
      keys[Self.kindKey].map { $0 == geographicKind }
      ?? (keys[Self.geographicKey] != nil && keys[Self.projectedKey] == nil)
    let code = keys[isGeographic ? Self.geographicKey : Self.projectedKey] ?? userDefined
    system = code == userDefined ? system ?? "" : "EPSG:\(code)"
  }

  private mutating func readText(_ stored: String) {
    let text = stored.uppercased()
    let parts = text.split(separator: "VERT", omittingEmptySubsequences: false)
    let split =
      parts.dropFirst().firstIndex { ["_CS", "CS", "CRS"].contains(where: $0.hasPrefix) }
      ?? parts.count
    isGeographic = text.contains("GEOG") && !text.contains("PROJC")
    plane = Self.lastLengthUnit(in: parts[..<split].joined()) ?? plane
    height = Self.lastLengthUnit(in: parts[split...].joined()) ?? height
    system = String(stored.split(separator: "\"", maxSplits: 2).dropFirst().first?.prefix(80) ?? "")
  }

  /// A system's own unit follows those of its ellipsoid and its parameters.
  private static func lastLengthUnit(in text: String) -> Double? {
    let sizes = text.split(separator: "UNIT[").dropFirst().compactMap { clause -> Double? in
      let fields = clause.prefix { $0 != "]" }.split(separator: ",")
      guard fields.count > 1,
        ["MET", "FOOT", "FEET", "FT"].contains(where: { fields[0].contains($0) })
      else { return nil }
      return Double(fields[1].filter { !$0.isWhitespace })
    }
    return sizes.last.flatMap { (0.001...1000).contains($0) ? $0 : nil }
  }
}
