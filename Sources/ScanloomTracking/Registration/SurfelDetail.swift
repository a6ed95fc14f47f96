import ScanloomCore
import ScanloomSurface

/// How a surfel differs from those around it.
///
/// Walls and floors of any two rooms can be laid on each other, but their dents, mouldings and
/// stains agree only at the true pose.
struct SurfelDetail {
  /// The normal less the mean normal.
  let relief: Vector3
  /// The colour less the mean colour, relative to the brightness. Zero where there is no colour.
  var contrast = Vector3.zero
  /// The brightness over the mean brightness, less one, and its gradient along the surface.
  var tone: Float = 0
  var toneSlope = Vector3.zero

  private static let (radiusVoxels, slopeVoxels): (Float, Float) = (3, 1.7)
  /// Neighbours that face another way belong to another surface.
  private static let leastCosine: Float = 0.7
  /// Added to the brightness, in levels, since dark surfaces are mostly noise.
  private static let blackLevel: Float = 30
  /// Differences well over this all count alike, so that a few edges do not decide.
  private static let saturation: Float = 0.05

  static func all(of surfels: Surfels) -> [SurfelDetail] {
    let (positions, normals, tree) = (surfels.positions, surfels.normals, surfels.tree)
    return Parallel.mapRanges(surfels.count, size: 512) { range -> [SurfelDetail] in
      var found: [Neighbor] = []
      return range.map { surfel in
        tree.neighbors(of: positions[surfel], within: radiusVoxels, into: &found)
        found.removeAll { normals[$0.index].dot(normals[surfel]) < leastCosine }
        return SurfelDetail(of: surfel, among: found, in: surfels)
      }
    }.flatMap { $0 }
  }

  private init(of surfel: Int, among neighbors: [Neighbor], in surfels: Surfels) {
    let (positions, normals) = (surfels.positions, surfels.normals)
    let (colors, counts) = (surfels.colors, surfels.pointCounts)
    let normal = neighbors.reduce(Vector3.zero) { $0 + normals[$1.index] * counts[$1.index] }
    relief = Self.saturated(normals[surfel] - normal.normalized)
    // Surfaces that no photograph showed are neutral grey.
    guard !colors.isEmpty, colors[surfel] != .neutral else { return }
    let own = colors[surfel].levels
    var (sum, count, rise, spread) = (Vector3.zero, Float(0), Vector3.zero, Float(0))
    for near in neighbors where colors[near.index] != .neutral {
      let levels = colors[near.index].levels
      sum += levels * counts[near.index]
      count += counts[near.index]
      guard near.distanceSquared < Self.slopeVoxels * Self.slopeVoxels else { continue }
      rise += (positions[near.index] - positions[surfel]) * ((levels - own).sum() / 3)
      spread += near.distanceSquared / 2
    }
    guard count > 0 else { return }
    let mean = sum / count
    let brightness: Float = mean.sum() / 3 + Self.blackLevel
    contrast = Self.saturated((own - mean) / brightness)
    tone = (own - mean).sum() / (3 * brightness)
    let alongSurface: Vector3 = rise - normals[surfel] * normals[surfel].dot(rise)
    toneSlope = alongSurface / (max(spread, 1) * brightness)
  }

  private static func saturated(_ difference: Vector3) -> Vector3 {
    difference / (difference.length + saturation)
  }
}

/// The correlation of pairs of vectors whose mean is zero: 1 if they are equal, 0 if unrelated.
struct Correlation {
  private var products: Float = 0, squares: Float = 0

  var value: Float { squares > 0 ? products / squares : 0 }

  @inline(__always) mutating func add(_ first: Vector3, _ second: Vector3, weight: Float) {
    products += weight * first.dot(second)
    squares += weight * (first.lengthSquared + second.lengthSquared) / 2
  }

  func adding(_ other: Correlation) -> Correlation {
    var sum = self
    (sum.products, sum.squares) = (products + other.products, squares + other.squares)
    return sum
  }
}
