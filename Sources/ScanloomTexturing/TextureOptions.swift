import ScanloomCore

/// How a mesh is textured. The defaults suit anything from a chair to a floor of a house.
public struct TextureOptions: Sendable, Equatable {
  /// About how many texels all pages together may have. Fewer are used where the photographs
  /// hold no more detail.
  public var maxTexels: Int
  /// The most texels along a side of one page, from 64 to 16,384.
  public var maxPageSide: Int
  /// The most photographs to use, from 1 to 4,000.
  public var maxPhotographs: Int
  /// Whether to warp the photographs slightly until they agree with one another.
  public var alignsPhotographs: Bool

  /// By default there are up to two pages of 4,096 × 4,096 texels, from up to 600 photographs.
  public init(
    maxTexels: Int = 2 * 4096 * 4096, maxPageSide: Int = 4096, maxPhotographs: Int = 600,
    alignsPhotographs: Bool = true
  ) {
    self.maxTexels = maxTexels
    self.maxPageSide = maxPageSide
    self.maxPhotographs = maxPhotographs
    self.alignsPhotographs = alignsPhotographs
  }

  package func validate() throws {
    let limits = [
      ("maxTexels", maxTexels, 4096...1 << 30), ("maxPageSide", maxPageSide, 64...16384),
      ("maxPhotographs", maxPhotographs, 1...4000),
    ]
    for (name, value, range) in limits where !range.contains(value) {
      throw ScanloomError(
        "\(name) must be from \(range.lowerBound.grouped) to \(range.upperBound.grouped), not \(value)"
      )
    }
  }
}
