import ScanloomCore

/// The unit of length that a LAS file's coordinate system declares.
enum LASUnits {
  private static let recordHeaderBytes = 54, geoKeysRecord = 34735, wellKnownTextRecord = 2112
  /// GeoTIFF's keys for the units across the ground and upwards, and EPSG's codes for the units.
  private static let planeKey = 3076, heightKey = 4099
  private static let metersByCode: [Int: Double] = [9001: 1, 9002: 0.3048, 9003: 1200 / 3937]

  /// The metres in a unit of each axis; 1 where the records between the header and the points, at
  /// `start`, do not say.
  static func metersPerUnit(in file: InputFile, header: [UInt8], start: Int) throws -> SIMD3<Double>
  {
    var offset = try header.integer(.uint16, at: 94)
    var (plane, height): (Double?, Double?)
    for _ in 0..<(try header.integer(.uint32, at: 100)) {
      guard offset + recordHeaderBytes <= start else { break }
      let record = try file.read(offset: offset, count: recordHeaderBytes)
      let (kind, count) = (try record.integer(.uint16, at: 18), try record.integer(.uint16, at: 20))
      offset += recordHeaderBytes + count
      guard offset <= start, record[2...].starts(with: "LASF_Projection".utf8) else { continue }
      let content = try file.read(offset: offset - count, count: count)
      if kind == geoKeysRecord {
        plane = try unit(forKey: planeKey, in: content) ?? plane
        height = try unit(forKey: heightKey, in: content) ?? height
      } else if kind == wellKnownTextRecord {
        let parts = String(decoding: content, as: UTF8.self).uppercased()
          .split(separator: "VERT", omittingEmptySubsequences: false)
        let isVertical = { (part: Substring) in
          ["_CS", "CS", "CRS"].contains { part.hasPrefix($0) }
        }
        let split = parts.dropFirst().firstIndex(where: isVertical) ?? parts.count
        plane = lastLengthUnit(in: parts[..<split].joined()) ?? plane
        height = lastLengthUnit(in: parts[split...].joined()) ?? height
      }
    }
    return SIMD3(plane ?? 1, plane ?? 1, height ?? plane ?? 1)
  }

  private static func unit(forKey key: Int, in keys: [UInt8]) throws -> Double? {
    for entry in stride(from: 8, through: keys.count - 8, by: 8)
    where try keys.integer(.uint16, at: entry) == key {
      return metersByCode[try keys.integer(.uint16, at: entry + 6)]
    }
    return nil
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
