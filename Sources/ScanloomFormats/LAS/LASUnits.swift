import ScanloomCore

/// What a LAS file's coordinates are in, and how they become metres.
struct LASUnits {
  /// WGS 84.
  private static let (earthRadiusMeters, eccentricitySquared) = (6_378_137.0, 0.006_694_38)

  let isInDegrees: Bool
  /// For degrees, the middle of the points on the ground; otherwise zero.
  private(set) var centre = SIMD3<Double>.zero
  /// The metres in a unit of each axis, at `centre`.
  private(set) var meters: SIMD3<Double>
  private let isStated: Bool

  /// `box` is two opposite corners, and `steps` the resolution of each axis.
  init(_ records: LASRecords, box: [SIMD3<Double>], steps: SIMD3<Double>) {
    // Without a record, degrees show in steps far finer across the ground than upwards.
    let looksGeographic = max(steps.x, steps.y) < 2e-6 && steps.z > 500 * steps.x
    isInDegrees =
      (records.isGeographic || looksGeographic)
      && box.allSatisfy { abs($0.x) <= 360 && abs($0.y) <= 90 }
    isStated = records.plane != nil || records.height != nil
    let plane = isInDegrees ? 1 : records.plane ?? 1
    meters = SIMD3(plane, plane, records.height ?? plane)
    guard isInDegrees else { return }
    // Never whole, which is how the writers tell degrees and give them more decimals.
    centre = (((box[0] + box[1]) * 5e5).rounded(.down) + 0.5) / 1e6
    centre.z = 0
    let (latitude, arc) = (centre.y * .pi / 180, Self.earthRadiusMeters * .pi / 180)
    let flattening = 1 - Self.eccentricitySquared * pow(sin(latitude), 2)
    meters.x = arc * cos(latitude) / flattening.squareRoot()
    meters.y = arc * (1 - Self.eccentricitySquared) / pow(flattening, 1.5)
  }

  /// Degrees become metres east and north of `centre`.
  func inMeters(_ position: SIMD3<Double>) -> SIMD3<Double> { (position - centre) * meters }

  var unit: ModelReading.Unit {
    if isInDegrees { return .degrees(up: meters.z) }
    return meters != .one ? .other(across: meters.x, up: meters.z) : isStated ? .meters : .unstated
  }

  func warning(isConverted: Bool) -> String? {
    if isInDegrees {
      return "its x and y are degrees of longitude and latitude, "
        + (isConverted
          ? "which are turned into metres east and north of \(centre.x.fixed(7)), \(centre.y.fixed(7))"
          : "which are kept; lengths and shapes mean nothing until it is projected")
    }
    guard meters != .one, !isConverted else { return nil }
    let size = meters.x == 1 ? meters.z : meters.x
    return
      "it is in \(abs(size - 0.3048) < 1e-4 ? "feet" : "units of \(size) m"), which are taken for metres"
  }
}
