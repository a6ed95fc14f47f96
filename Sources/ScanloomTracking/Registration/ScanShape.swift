import ScanloomCore
import ScanloomSurface

/// What registration keeps of a scan: its surface, which parts of that tell one place from another,
/// and where it saw empty space. Lengths are in voxels.
struct ScanShape {
  /// From a camera to what it saw, in the cloud's own coordinates.
  typealias SightLine = (eye: Vector3, end: Vector3)

  let positions, normals: [Vector3]
  let tree: KDTree
  let isSided: Bool
  let center: SIMD3<Double>
  /// The surfels that are sheet enough to have a normal, in random order.
  let sheets: [Int]
  /// How much each surfel says about where it is: 1 on a small thing, and little on a large plane.
  let weights: [Float]
  /// Surfels drawn in proportion to their weights, in random order, and the weight of them all.
  let probes: [Int]
  let totalWeight: Float
  /// How well each surfel was seen: 1 as a rule, and less where few points stand for it.
  let firmness: [Float]
  let details: [SurfelDetail]
  private var emptyCells = KeyIndex()

  /// A ghost or a fringe is less firm than this, and says nothing of the space before it.
  private static let leastFirmness: Float = 0.6
  /// A surfel in more doubt than this has no normal to speak of.
  private static let maxDoubt: Float = 0.6
  private static let probeCount = 4000
  /// A plane of this many surfels or more says little more than one of this size would.
  private static let smallPlaneSurfels: Float = 40
  /// Wide enough that rays one voxel apart miss no cell.
  private static let cellVoxels: Float = 1.5
  /// Noise and drift can put a surface this far out, so nearer space is not counted as empty.
  private static let marginVoxels: Float = 2.5
  /// Without sight lines, space counts as empty this far before a surface.
  private static let clearVoxels: Float = 10
  private static let maxSightVoxels: Float = 100

  init(_ surfels: Surfels, sightLines: [SightLine] = []) {
    (positions, normals, tree) = (surfels.positions, surfels.normals, surfels.tree)
    (isSided, center) = (surfels.isSided, surfels.center)
    let sheets = (0..<surfels.count).filter { surfels.doubt(of: $0) < Self.maxDoubt }
    var random = SeededRandom(seed: 1)
    self.sheets = sheets.shuffled(by: &random)
    weights = Self.weights(of: surfels, sheets: sheets)
    totalWeight = weights.reduce(0, +)
    probes = Self.drawn(Self.probeCount, by: weights).shuffled(by: &random)
    let firmCount = surfels.pointCounts.thinned(to: 4096).roughQuantile(0.75) / 2
    let firmness = surfels.pointCounts.map { min(1, $0 / firmCount) }
    (self.firmness, details) = (firmness, SurfelDetail.all(of: surfels))
    func local(_ point: Vector3) -> Vector3 { ((point.widened - center) / surfels.voxel).narrowed }
    markEmpty(
      along: sightLines.isEmpty
        ? sheets.filter { firmness[$0] > Self.leastFirmness }.map {
          (positions[$0] + normals[$0] * Self.clearVoxels, positions[$0])
        }
        : sightLines.map { (local($0.eye), local($0.end)) })
  }

  /// Whether this scan looked through the place just behind another's surfel.
  func sawThrough(_ point: Vector3, normal: Vector3) -> Bool {
    emptyCells[Self.key(of: point - normal * Self.cellVoxels)] != nil
  }

  /// Follows each line back from its end, until it comes by another surface.
  private mutating func markEmpty(along lines: [SightLine]) {
    var solidCells = KeyIndex(capacity: positions.count)
    for position in positions { solidCells.insert(Self.key(of: position)) }
    for (eye, end) in lines {
      let (direction, length) = (
        (eye - end).normalized, min((eye - end).length, Self.maxSightVoxels)
      )
      var isClear = false
      for distance in stride(from: Self.marginVoxels, through: length, by: 1.25) {
        let key = Self.key(of: end + direction * distance)
        if solidCells[key] == nil {
          emptyCells.insert(key)
          isClear = true
        } else if isClear || distance > 2 * Self.marginVoxels {
          break
        }
      }
    }
  }

  @inline(__always) private static func key(of point: Vector3) -> UInt64 {
    GridCell(containing: point / cellVoxels).gridKey
  }

  /// Each surfel's plane is measured by how many of a few hundred witnesses lie in it.
  private static func weights(of surfels: Surfels, sheets: [Int]) -> [Float] {
    let (positions, normals) = (surfels.positions, surfels.normals)
    let witnesses = sheets.thinned(to: 512).map { (place: positions[$0], normal: normals[$0]) }
    let surfelsPerWitness = Float(sheets.count) / Float(max(witnesses.count, 1))
    let found = Parallel.map(sheets.count, size: 512) { number -> Float in
      let (point, normal) = (positions[sheets[number]], normals[sheets[number]])
      var inPlane: Float = 0
      for witness in witnesses {
        // The witness's plane, since those that matter are large and their normals good.
        let isNear = abs(witness.normal.dot(point - witness.place)) < 2
        inPlane += isNear && abs(witness.normal.dot(normal)) > 0.9 ? 1 : 0
      }
      return 1 / (1 + inPlane * surfelsPerWitness / smallPlaneSurfels).squareRoot()
    }
    var weights = [Float](repeating: 0, count: positions.count)
    for (surfel, weight) in zip(sheets, found) { weights[surfel] = weight }
    return weights
  }

  /// Systematic sampling: one index from each of `count` equal shares of the weight.
  private static func drawn(_ count: Int, by weights: [Float]) -> [Int] {
    let share = weights.reduce(0) { $0 + Double($1) } / Double(count)
    var (chosen, covered) = ([Int](), 0.0)
    for index in weights.indices where share > 0 {
      covered += Double(weights[index])
      while (Double(chosen.count) + 0.5) * share < covered { chosen.append(index) }
    }
    return chosen
  }
}

extension SIMD3 where Scalar == Int32 {
  /// The cell of a unit grid that holds `place`. Far strays share the cells at the grid's border.
  @inline(__always) init(containing place: Vector3) {
    func index(_ value: Float) -> Int32 { Int32(value.clamped(to: -1e6...1e6).rounded(.down)) }
    self.init(index(place.x), index(place.y), index(place.z))
  }
}

extension Array {
  /// The same order for a seed everywhere. The standard library's shuffle may change between releases.
  func shuffled(by random: inout SeededRandom) -> [Element] {
    var result = self
    for last in indices.dropFirst() { result.swapAt(last, Int(random.next() % UInt64(last + 1))) }
    return result
  }
}
