import ScanloomCore

/// What a model's height says of its unit, since few files declare one and a storey is 2 to 4 m.
struct UnitGuess {
  /// A storey's height in feet. In metres it is a hall's, so it proves nothing by itself.
  private static let feet = 6.5...16.0
  /// No door is taller in metres, and none shorter in feet.
  private static let tallestDoor = 5.0
  /// From the height at which each unit starts to be the likeliest.
  private static let smallUnits: [(height: Double, name: String, meters: String)] = [
    (70, "inches", "0.0254"), (160, "centimetres", "0.01"),
    (1500, "millimetres", "0.001"),
  ]

  /// Along `up`, or else the lesser of the model's extents along Y and Z.
  private let height: Double

  init(of model: Model, up: Vector3?) {
    let points = model.points.positions.thinned(to: 4000).filter(\.isFinite)
    let extents = (up.map { [$0] } ?? [Vector3(0, 1, 0), Vector3(0, 0, 1)]).map { axis in
      let places = points.map { Double($0.dot(axis)) }
      return (places.quantile(0.98) ?? 0) - (places.quantile(0.02) ?? 0)
    }
    height = extents.min() ?? 0
  }

  /// Throws for a model that is far too large to be in metres.
  func checkSize() throws {
    guard let unit = Self.smallUnits.last(where: { $0.height <= height }) else { return }
    // Two or three storeys in inches are as high as one in centimetres.
    let other =
      unit.name == "centimetres" ? "; if it has several storeys, it may be in inches (0.0254)" : ""
    throw ScanloomError(
      "no floor plan: the model is \(height.fixed(0)) units high, so it seems to be in \(unit.name)",
      remedy: "scale it by \(unit.meters) to make it metres" + other)
  }

  /// Throws if the plan's doors show that it is in feet, and warns if only its ceiling suggests so.
  func check(_ plan: FloorPlan, reporter: Reporter) throws {
    let rise = plan.storeys.dropFirst().first.map { $0.floorLevelMeters - plan.floorLevelMeters }
    let (doors, tall) = (
      plan.doors.compactMap(\.heightMeters), plan.ceilingHeightMeters ?? rise ?? height
    )
    guard Self.feet.contains(tall), doors.allSatisfy({ $0 > Self.tallestDoor }) else { return }
    let remedy = "scale it by 0.3048 to make it metres"
    guard doors.isEmpty else {
      throw ScanloomError(
        "no floor plan: the doors are \(doors[0].fixed(1)) units high, so the model is in feet",
        remedy: remedy)
    }
    reporter.warn(
      .doubtfulModel, "the rooms are \(tall.fixed(1)) m high; if the model is in feet, \(remedy)")
  }

  /// The error of a search that found nothing, with feet named if they may be the reason.
  func explaining(_ error: ScanloomError) -> ScanloomError {
    guard error.kind == .emptyResult, height > Self.feet.lowerBound else { return error }
    var error = error
    error.remedy = "it is \(height.fixed(1)) units high; if those are feet, scale it by 0.3048"
    return error
  }
}
