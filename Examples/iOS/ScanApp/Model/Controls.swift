import Scanloom

/// What the person has chosen.
struct Controls: Equatable, Sendable {
  enum Filter: String, CaseIterable {
    case plain = "Plain"
    case rosy = "Rosy"
    case depth = "Depth"
  }

  static let upsamplingFactors = [1, 2, 4]

  /// For the depth pictures at once, and for the scan when it starts.
  var minConfidence = Confidence.high
  var smoothsDepth = false
  /// For the depth pictures.
  var upsampling = 1
  var filter = Filter.plain
  /// The filter's share, from 0 to 1.
  var mix: Float = 0.5
  var showsCloud = true
}
