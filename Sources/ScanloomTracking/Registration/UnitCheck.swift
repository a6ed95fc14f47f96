import ScanloomCore
import ScanloomSurface

/// Finds out whether two models that do not fit are merely in different units.
struct UnitCheck {
  private let moving, fixed: Registration.Side
  /// The fixed model's breadth over the moving one's.
  private let ratio: Double

  /// The larger unit holds `factor` of the smaller.
  private static let conversions: [(factor: Double, small: String, large: String)] = [
    (1000, "millimetres", "metres"), (100, "centimetres", "metres"),
    (1 / 0.0254, "inches", "metres"),
    (1 / 0.3048, "feet", "metres"), (10, "millimetres", "centimetres"),
    (25.4, "millimetres", "inches"),
  ]
  /// A model this many times as broad as another is too coarse to show it.
  private static let maxRatio = 25.0
  /// In the same units, two scans that are worth a second search differ by less than this.
  private static let usualRatio = 2.5

  init(_ moving: Registration.Side, onto fixed: Registration.Side) {
    (self.moving, self.fixed) = (moving, fixed)
    ratio = fixed.points.breadth / moving.points.breadth
  }

  private var largerRatio: Double { max(ratio, 1 / ratio) }
  private var roles: (larger: String, smaller: String) {
    ratio > 1 ? ("fixed", "moving") : ("moving", "fixed")
  }

  func refuseIfUnlikeInSize(reporter: Reporter) throws {
    guard largerRatio > Self.maxRatio else { return }
    try refuseIfOtherUnitsFit(reporter: reporter)
    throw ScanloomError(
      .differentUnits,
      "the models seem to be in different units: the \(roles.larger) one is about "
        + "\(largerRatio.fixed(0)) times the size of the \(roles.smaller) one",
      remedy: "scale both to metres, or crop the larger to the part that they share")
  }

  /// Searches again at the one or two conversions that would make the models most alike in size.
  func refuseIfOtherUnitsFit(reporter: Reporter) throws {
    func misfit(_ factor: Double) -> Double { abs(log(largerRatio / factor)) }
    let likely = Self.conversions.filter { misfit($0.factor) < log(Self.usualRatio) }
    for (factor, small, large) in likely.sorted(by: { misfit($0.factor) < misfit($1.factor) }) {
      var cloud = moving.points.cloud
      let scale = ratio > 1 ? factor : 1 / factor
      cloud.positions = cloud.positions.map { $0 * Float(scale) }
      let scaled = Registration.Side(points: try OutlinedCloud(cloud), up: moving.up)
      guard case .placed = try Registration(scaled, onto: fixed).pair.search(reporter: reporter)
      else { continue }
      throw ScanloomError(
        .differentUnits,
        "the models are in different units: they fit if the \(roles.larger) one is in \(small) and "
          + "the \(roles.smaller) one in \(large)",
        remedy: "scale the \(roles.larger) model by \(Float(1 / factor))")
    }
  }
}
