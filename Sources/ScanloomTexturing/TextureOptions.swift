import ScanloomCore

/// How a mesh is textured. The defaults suit anything from a chair to a floor of a house.
public struct TextureOptions: Sendable, Equatable, Codable {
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

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&maxTexels, .maxTexels)
    try saved.update(&maxPageSide, .maxPageSide)
    try saved.update(&maxPhotographs, .maxPhotographs)
    try saved.update(&alignsPhotographs, .alignsPhotographs)
  }

  /// What texturing was measured to need: for the photographs in flight, and for each texel.
  private static let (workingBytes, bytesPerTexel) = (152 << 20, 14)

  /// The options with fewer texels, and a warning, if the budget demands it.
  package func fitting(_ budget: MemoryBudget, reporter: Reporter) -> TextureOptions {
    var fitted = self
    let texels = max(512 * 512, budget.freeBytes(beside: Self.workingBytes) / Self.bytesPerTexel)
    guard texels < maxTexels else { return self }
    let (side, limit) = (
      Int(Double(texels).squareRoot()), MemoryBudget.megabytes(budget.limitBytes)
    )
    reporter.warn(
      .memoryLimit, "to fit in \(limit), the texture has at most \(side)x\(side) texels")
    fitted.maxTexels = texels
    return fitted
  }

  package func validate() throws {
    let limits = [
      ("maxTexels", maxTexels, 4096...1 << 30), ("maxPageSide", maxPageSide, 64...16384),
      ("maxPhotographs", maxPhotographs, 1...4000),
    ]
    for (name, value, range) in limits where !range.contains(value) {
      throw ScanloomError(
        .invalidOption,
        "\(name) must be from \(range.lowerBound.grouped) to \(range.upperBound.grouped), not \(value)"
      )
    }
  }
}
