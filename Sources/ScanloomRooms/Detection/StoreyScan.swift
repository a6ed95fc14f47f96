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
  }

  private static let bucketSize = 0.25
  private static let minCeilingHeight = 1.9
  private static let slabThicknesses = 0.09...0.8

  let floorLevel: Double
  let ceilingHeight: Double?
  /// Added to a sample's `point`, gives its place in the model.
  let planOrigin: Point
  let samples: [Sample]
  /// Whether each sample's `facing` points to the side from which it was seen. A mesh's do if its
  /// floor faces up.
  let knowsFronts: Bool
  private var bucketKeys = KeyIndex()
  private var buckets: [[Int]] = []

  /// The scan's storeys, from the lowest. There is at least one.
  static func all(in surface: RoomSamples, up: Vector3) throws -> [StoreyScan] {
    let axes = Self.axes(up: Upright.up(of: surface.normals, near: up))
    let all = surface.positions.indices.map { index in
      let (place, normal) = (axes * surface.positions[index], axes * surface.normals[index])
      return Sample(
        point: Point(Double(place.x), Double(place.z)),
        facing: Point(Double(normal.x), Double(normal.z)), height: Double(place.y),
        size: Double(surface.sizes[index]), isLevel: abs(normal.y) > 0.9,
        isUpright: abs(normal.y) < 0.35 && normal != .zero, facesUp: normal.y > 0)
    }
    let levels = Level.all(among: all)
    guard let floor = Level.lowest(of: levels, share: 0.15) else {
      throw ScanloomError(
        .emptyResult, "no floor plan: there is no floor, nor any level surface of a square metre",
        remedy: "scan the floor and walls of a room, and check the units and which axis is up")
    }
    let origin = Self.axes(up: up).transposed
    let planOrigin = Point(
      surface.origin.dot(origin.x.widened), surface.origin.dot(origin.z.widened))
    var (storeys, next, bottom): ([StoreyScan], Level?, Double) = ([], floor, -.infinity)
    while let floor = next {
      let overhead = levels.filter {
        $0.height > floor.height + minCeilingHeight && $0.area > 0.1 * floor.area
      }
      var ceiling = Level.lowest(of: overhead, share: 0.6)
      next = ceiling.flatMap { nextFloor(over: $0, among: overhead, samples: all) }
      // Seen only from above, the next floor says nothing of this ceiling.
      if next?.height == ceiling?.height { ceiling = nil }
      let top = next.map { ($0.height + (ceiling?.height ?? $0.height - 0.2)) / 2 } ?? .infinity
      storeys.append(
        StoreyScan(
          all.filter { $0.height >= bottom && $0.height < top }, floor: floor, ceiling: ceiling,
          baseLevel: surface.origin.dot(up.widened), planOrigin: planOrigin, isMesh: surface.isMesh)
      )
      bottom = top
    }
    return storeys
  }

  /// The top of the slab whose underside is `ceiling`; or that level itself, if it has a ceiling of
  /// its own. A higher part of a stepped ceiling is neither, since it lies beside it and not over it.
  private static func nextFloor(over ceiling: Level, among levels: [Level], samples: [Sample])
    -> Level?
  {
    func buckets(of level: Level) -> Set<GridCell> {
      Set(
        samples.lazy.filter { $0.isLevel && abs($0.height - level.height) < 0.04 }
          .map { bucket(of: $0.point) })
    }
    func liesOver(_ level: Level) -> Bool {
      let own = buckets(of: level)
      return 2 * own.intersection(buckets(of: ceiling)).count > own.count
    }
    let tops = levels.filter { slabThicknesses.contains($0.height - ceiling.height) }
    if let top = Level.lowest(of: tops.filter(liesOver), share: 0.6) { return top }
    return levels.contains { $0.height > ceiling.height + minCeilingHeight && liesOver($0) }
      ? ceiling : nil
  }

  private init(
    _ all: [Sample], floor: Level, ceiling: Level?, baseLevel: Double, planOrigin: Point,
    isMesh: Bool
  ) {
    let ground = all.filter { $0.isLevel && abs($0.height - floor.height) < 0.04 }
    knowsFronts = isMesh && 10 * ground.count(where: \.facesUp) > 9 * ground.count
    ceilingHeight = ceiling.map { $0.height - floor.height }
    (floorLevel, self.planOrigin) = (floor.height + baseLevel, planOrigin)
    let kept: ClosedRange<Double> = -0.15...((ceilingHeight ?? 3.5) + 0.6)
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

  private static func bucket(of point: Point) -> GridCell {
    GridCell(Int32(floor(point.x / bucketSize)), Int32(floor(point.y / bucketSize)), 0)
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
    return places.runs(maxGap: 0.2).reduce(0) { $0 + $1.length } / max(span.length, 0.01)
  }

  /// The height of the largest ceiling within an outline.
  func ceilingHeight(over outline: [Point]) -> Double? {
    let inside = samples.filter { $0.isLevel && $0.height > 1.9 && outline.encloses($0.point) }
    let largest = Level.all(among: inside).max { $0.area < $1.area }
    guard let largest, largest.area > 0.15 * outline.signedArea else { return nil }
    // Floors are seldom quite level, so the room's own is the one to measure from.
    let floor = samples.filter { $0.isLevel && $0.height < 0.15 && outline.encloses($0.point) }
    return largest.height - (Level.all(among: floor).max { $0.area < $1.area }?.height ?? 0)
  }
}

/// A height at which much level surface lies.
private struct Level {
  let height, area: Double

  /// The peaks of level area by height, from the lowest.
  static func all(among samples: [StoreyScan.Sample]) -> [Level] {
    let (step, reach) = (0.01, 4)
    let level = samples.filter(\.isLevel)
    let heights: [Double] = level.map(\.height)
    guard let low = heights.min(), let high = heights.max() else { return [] }
    var areas = [Double](repeating: 0, count: Int((high - low) / step) + 1)
    for sample in level { areas[Int((sample.height - low) / step)] += sample.size * sample.size }
    func near(_ bin: Int, _ reach: Int) -> Range<Int> {
      (bin - reach..<bin + reach + 1).clamped(to: areas.indices)
    }
    let sums: [Double] = areas.indices.map { areas[near($0, reach)].reduce(0, +) }
    return sums.indices.compactMap { bin in
      let isPeak = near(bin, 2 * reach).allSatisfy {
        $0 < bin ? sums[$0] < sums[bin] : sums[$0] <= sums[bin]
      }
      guard isPeak, sums[bin] > 0.7 else { return nil }
      let middle = low + (Double(bin) + 0.5) * step
      let close = heights.filter { abs($0 - middle) < 0.06 }
      return Level(height: close.quantile(0.5) ?? middle, area: sums[bin])
    }
  }

  /// The lowest that has at least `share` of the largest's area.
  static func lowest(of levels: [Level], share: Double) -> Level? {
    let largest = levels.map(\.area).max() ?? 0
    return levels.first { $0.area >= share * largest }
  }
}
