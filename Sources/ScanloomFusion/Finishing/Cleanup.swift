/// What cleaning took out of a cloud or a mesh, and what it added.
public struct Cleanup: Sendable, Equatable {
  /// Readings that hung between a nearer surface and a farther one.
  public package(set) var flyingReadings = 0
  /// Readings of things that later left, such as a person.
  public package(set) var departedReadings = 0
  /// A cloud's points that other frames saw straight through.
  public package(set) var ghostPoints = 0
  /// A cloud's points that were only glimpsed through a window or a doorway, or in a mirror.
  public package(set) var glimpsedPoints = 0
  /// The same two for a mesh's area.
  public package(set) var ghostSquareMeters = 0.0, glimpsedSquareMeters = 0.0
  /// Area that rested on too few far readings, in a recording whose frames often disagree.
  public package(set) var doubtfulSquareMeters = 0.0
  /// Loose pieces too small to be things.
  public package(set) var crumbs = 0
  /// The crumbs' area.
  public package(set) var crumbSquareMeters = 0.0
  /// Area that was added where nothing was measured.
  public package(set) var filledSquareMeters = 0.0

  package init() {}
}
