import ScanloomCore

/// A scan stood upright on its floor, with its samples filed by where they lie on the plan.
struct StoreyScan {
  struct Sample {
    let point: Point
    /// The level part of the unit normal.
    let facing: Point
    /// Above the floor.
    var height: Double
    let size: Double
    let isLevel, isUpright, facesUp: Bool
    /// Nil where the scan has no colour.
    let logBrightness: Float?
  }

  private static let bucketSize = 0.25
  static let lowestCeiling = 1.9
  /// Taken for a slab whose underside was not seen.
  private static let usualSlab = 0.2
  /// The upward part of a normal from which a surface is level, and below which it is upright.
  private static let (levelSine, uprightSine): (Float, Float) = (0.9, 0.35)
  /// A mesh's fronts are believed if this share of its floor faces up.
  private static let trustedShare = 0.9
  /// Samples are kept this far under the floor and over the ceiling, or up to this height.
  private static let (underFloor, overCeiling, openTop) = (0.15, 2.5, 4.1)
  /// A level this large a share of a room, and no higher, is its own floor and not a bed.
  private static let (ownFloorShare, highestOwnFloor) = (0.5, 0.8)
  /// Level surface counts as unbroken across this gap.
  private static let coverGap = 0.2

  let floorLevel: Double
  let ceilingHeight: Double?
  /// Added to a sample's `point`, gives its place in the model.
  let planOrigin: Point
  let samples: [Sample]
  /// Whether each sample's `facing` points to the side from which it was seen. A mesh's do if its
  /// floor faces up.
  let knowsFronts: Bool
  /// Where the camera was on this storey; empty if that is not known.
  let standpoints: [Point]
  private let sight: Sight?
  /// Takes (x, height, y) of the plan to its place in the model.
  private let modelFromStorey: Pose
  private var bucketKeys = KeyIndex()
  private var buckets: [[Int]] = []

  /// The scan's storeys, from the lowest. There is at least one.
  static func all(in surface: RoomSamples, up: Vector3) throws -> [StoreyScan] {
    let (axes, origin) = frame(of: surface, up: up)
    let all = surface.positions.indices.map { index in
      let (place, normal) = (axes * surface.positions[index], axes * surface.normals[index])
      return Sample(
        point: Point(Double(place.x), Double(place.z)),
        facing: Point(Double(normal.x), Double(normal.z)), height: Double(place.y),
        size: Double(surface.sizes[index]), isLevel: abs(normal.y) > levelSine,
        isUpright: abs(normal.y) < uprightSine && normal != .zero, facesUp: normal.y > 0,
        logBrightness: surface.logBrightness(at: index))
    }
    let levels = StoreyLevels.all(among: all)
    guard !levels.isEmpty else {
      throw ScanloomError(
        .emptyResult, "no floor plan: there is no floor, nor any level surface of a square metre",
        remedy: "scan the floor and walls of a room, and check the units and which axis is up")
    }
    let slabs = zip(levels, levels.dropFirst()).map { low, high in
      (high.floor.height + (low.ceiling?.height ?? high.floor.height - usualSlab)) / 2
    }
    return zip(levels, zip([-.infinity] + slabs, slabs + [.infinity])).map { levels, bounds in
      StoreyScan(
        all.filter { $0.height >= bounds.0 && $0.height < bounds.1 }, levels: levels, top: bounds.1,
        baseLevel: origin.y, planOrigin: Point(origin.x, origin.z), of: surface, axes: axes)
    }
  }

  static func survey(_ plan: FloorPlan, of surface: RoomSamples) -> RoomSurvey {
    let (axes, origin) = frame(of: surface, up: plan.up)
    return RoomSurvey(plan: plan, planFromScan: axes, scanPivot: surface.origin, planPivot: origin)
  }

  /// The turn that levels the scan, and where its origin lies as (x, height, y).
  private static func frame(of surface: RoomSamples, up: Vector3) -> (Matrix3, SIMD3<Double>) {
    let nominal = axes(up: up).transposed
    return (
      axes(up: Upright.up(of: surface.normals, near: up)),
      SIMD3([nominal.x, nominal.y, nominal.z].map { surface.origin.dot($0.widened) })
    )
  }

  private init(
    _ all: [Sample], levels: StoreyLevels, top: Double, baseLevel: Double, planOrigin: Point,
    of surface: RoomSamples, axes: Matrix3
  ) {
    let (floor, ceiling) = (levels.floor, levels.ceiling)
    let floorPoint: Vector3 = axes.transposed * Vector3(0, Float(floor.height), 0)
    modelFromStorey = Pose(
      rotation: axes.transposed, translation: surface.origin.narrowed + floorPoint)
    sight = surface.sight
    standpoints = (sight?.cameraPositions ?? []).map { [inverse = modelFromStorey.inverse] in
      inverse * $0
    }.filter { $0.y > 0 && $0.y < Float(top - floor.height) }.map {
      Point(Double($0.x), Double($0.z))
    }
    let ground = all.filter(floor.holds)
    knowsFronts =
      surface.hasOwnNormals
      && Double(ground.count(where: \.facesUp)) > Self.trustedShare * Double(ground.count)
    ceilingHeight = ceiling.map { $0.height - floor.height }
    (floorLevel, self.planOrigin) = (floor.height + baseLevel, planOrigin)
    let kept: ClosedRange<Double> =
      -Self.underFloor...(ceilingHeight.map { $0 + Self.overCeiling } ?? Self.openTop)
    samples = all.compactMap {
      var sample = $0
      sample.height -= floor.height
      return kept.contains(sample.height) ? sample : nil
    }
    for (index, sample) in samples.enumerated() {
      let bucket = bucketKeys.insert(Self.bucket(of: sample.point).gridKey)
      if bucket == buckets.count { buckets.append([]) }
      buckets[bucket].append(index)
    }
  }

  /// The rotation that takes `up` to +Y and keeps X as nearly as it can.
  private static func axes(up: Vector3) -> Matrix3 {
    let forward = (abs(up.x) < 0.7 ? Vector3(1, 0, 0) : Vector3(0, 1, 0)).cross(up).normalized
    return Matrix3(rows: up.cross(forward), up, forward)
  }

  static func bucket(of point: Point) -> GridCell {
    GridCell(Int32(floor(point.x / bucketSize)), Int32(floor(point.y / bucketSize)), 0)
  }

  var hasSight: Bool { sight != nil }

  func verdict(at point: Point, height: Double) -> Sight.Verdict? {
    sight?.verdict(modelFromStorey * SIMD3(point.x, height, point.y).narrowed)
  }

  /// How nearly a sample faces the side of `line.direction.turned`, or either if that is not known.
  func cosine(of sample: Sample, toFrontOf line: Line) -> Double {
    let cosine = line.direction.cross(sample.facing)
    return knowsFronts ? cosine : abs(cosine)
  }

  /// Visits the samples beside `span` of a line, with their indices and places in the line's axes.
  func forEachSample(
    along line: Line, span: ClosedRange<Double>, aside: ClosedRange<Double>,
    _ body: (_ index: Int, _ sample: Sample, _ place: Point) -> Void
  ) {
    let (ends, reach) = (line.segment(span), max(-aside.lowerBound, aside.upperBound))
    let box = Rectangle(around: [ends.start, ends.end], margin: reach)
    let (low, high) = (Self.bucket(of: box.low), Self.bucket(of: box.high))
    for row in low.y...high.y {
      for column in low.x...high.x {
        let center = Point(Double(column) + 0.5, Double(row) + 0.5) * Self.bucketSize
        guard abs(line.local(center).y) < reach + Self.bucketSize,
          let bucket = bucketKeys[GridCell(column, row, 0).gridKey]
        else { continue }
        for index in buckets[bucket] {
          let place = line.local(samples[index].point)
          if span.contains(place.x) && aside.contains(place.y) {
            body(index, samples[index], place)
          }
        }
      }
    }
  }

  /// The share of `span` that has level surface within `reach` of the line, at these heights.
  func levelCover(
    along line: Line, span: ClosedRange<Double>, aside: ClosedRange<Double>,
    heights: ClosedRange<Double>
  ) -> Double {
    var places: [Double] = []
    forEachSample(along: line, span: span, aside: aside) { _, sample, place in
      if sample.isLevel && heights.contains(sample.height) { places.append(place.x) }
    }
    return places.runs(maxGap: Self.coverGap).reduce(0) { $0 + $1.length }
      / max(span.length, .ulpOfOne)
  }

  /// The height of the largest ceiling within an outline.
  func ceilingHeight(over outline: [Point]) -> Double? {
    let inside = samples.filter {
      $0.isLevel && $0.height > Self.lowestCeiling && outline.encloses($0.point)
    }
    let largest = Level.all(among: inside).max { $0.area < $1.area }
    guard let largest, largest.area > StoreyLevels.floorShare * outline.signedArea else {
      return nil
    }
    return largest.height - floorHeight(within: outline)
  }

  /// Floors are seldom quite level, and a room may be up a step or two.
  func floorHeight(within outline: [Point]) -> Double {
    let low = samples.filter {
      $0.isLevel && $0.height < Self.highestOwnFloor && outline.encloses($0.point)
    }
    let levels = Level.all(among: low)
    let own = levels.filter { $0.height < Self.underFloor }.max { $0.area < $1.area }
    return (own ?? levels.first { $0.area > Self.ownFloorShare * outline.signedArea })?.height ?? 0
  }
}

extension ClosedRange<Double> {
  /// Where level surface is the floor, a mat or a threshold.
  static let floorHeights = -0.1...0.1
  static let anyHeight = -Double.infinity...Double.infinity
}
