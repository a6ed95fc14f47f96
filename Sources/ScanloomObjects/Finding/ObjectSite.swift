import ScanloomCore
import ScanloomFusion

/// What a recording circled, and the ground that it stands on, from a few of its frames.
///
/// Lengths are shares of the cameras' range, so a ring and a car are found alike.
package struct ObjectSite {
  static let mostFrames = 160
  private static let (sampleFrames, samplesAcross) = (32, 128)
  private static let (toleranceShare, cellShare): (Float, Float) = (0.01, 0.02)
  /// The ground reaches out into this ring around the focus, as a seat or a lid does not.
  private static let ringShares: ClosedRange<Float> = 0.45...1.2
  private static let leastRingShare: Float = 0.18
  /// The cameras' axes may meet this far under the ground, as when they look at something flat.
  private static let focusDepthShare: Float = 0.2
  /// An object lies within about this distance of the focus, and fills this share of the frames.
  private static let (nearShare, leastViewShare): (Float, Float) = (0.3, 0.004)
  private static let mostWalls = 3

  /// The ground is y = 0, with the focus over the origin.
  let groundFromWorld: Pose
  let object: Cluster
  /// Those that it touches, moved out by their roughness.
  let walls: [SupportPlane]
  let cellMeters: Float
  /// The ground's roughness stays below this.
  let clearanceMeters: Float
  /// The width that a depth pixel covers at the focus.
  let footprintMeters: Float
  let orbit: Orbit
  /// The frames that have it in view.
  let positions: [Int]

  /// Throws an error of the kind `noObject` or `noGround`.
  package init(in source: any FrameSource, keyframes: [Int], limits: DepthLimits) throws {
    let (up, headers) = (source.metadata.upDirection ?? Vector3(0, 1, 0), source.headers)
    // A thin part may show in a few frames only, so a short scan gives all that it has.
    let used = headers.count > Self.mostFrames ? keyframes : Array(headers.indices)
    guard let orbit = Orbit(used.map { headers[$0].worldFromCamera }, up: up) else {
      throw ScanloomError(
        .noObject, "the camera did not circle anything",
        remedy:
          "walk at least part of the way round the object, keeping it in the middle of the view")
    }
    (self.orbit, positions) = (orbit, orbit.viewers.map { used[$0] })
    let (range, turn) = (orbit.rangeMeters, Upright.turn(from: up))
    let levelFromWorld = Pose(rotation: turn, translation: -(turn * orbit.focus))
    var (samples, pixelCount, focalPixels) = ([SurfaceSample](), 0, Float(1))
    try source.forEachFrame(
      at: positions.spread(Self.sampleFrames), photographs: .omitted, reporter: Reporter()
    ) { _, frame in
      let view = DepthView(try frame.readyForFusion(), limits: limits, findsThinParts: false)
      let step = max(1, frame.depthMeters.width / Self.samplesAcross)
      samples += view.samples(step: step).lazy.map { $0.transformed(by: levelFromWorld) }
        .filter { $0.position.length < 3 * range }
      pixelCount += frame.depthMeters.pixels.count / (step * step)
      focalPixels = frame.intrinsics.fx
    }
    let ground = try Self.ground(among: samples, rangeMeters: range)
    let groundFromLevel = ground.frame(under: .zero)
    groundFromWorld = groundFromLevel * levelFromWorld
    (cellMeters, footprintMeters) = (Self.cellShare * range, range / focalPixels)
    clearanceMeters = max(3 * ground.roughnessMeters, Self.toleranceShare * range)
    let raised = samples.map { $0.transformed(by: groundFromLevel) }.filter {
      [clearanceMeters] in $0.position.y > clearanceMeters && $0.position.levelLength < range
    }
    (object, walls) = try Self.object(
      among: raised, focus: groundFromLevel * Vector3.zero, rangeMeters: range,
      leastSamples: Self.leastViewShare * Float(pixelCount))
  }

  /// The highest level plane under the focus that reaches out around it.
  private static func ground(among samples: [SurfaceSample], rangeMeters range: Float) throws
    -> SupportPlane
  {
    let ring = ringShares.lowerBound * range...ringShares.upperBound * range
    let planes = SupportPlane.all(
      facing: Vector3(0, 1, 0), in: samples.filter { $0.position.levelLength < ring.upperBound },
      toleranceMeters: toleranceShare * range
    ).filter { $0.height(of: .zero) > -focusDepthShare * range }
    // A few stray readings in every direction are no ground.
    let most = planes.map(\.members.count).max() ?? 0
    let shares = planes.map {
      $0.members.count * 10 < most ? 0 : $0.members.shareOfDirections(from: .zero, within: ring)
    }
    let least = max(leastRingShare, (shares.max() ?? 0) / 2)
    let wide = zip(planes, shares).filter { $0.1 >= least }.map(\.0)
    guard let ground = wide.min(by: { $0.height(of: .zero) < $1.height(of: .zero) }) else {
      throw ScanloomError(
        .noGround, "no ground was seen under what the camera circled",
        remedy: "stand the object on a floor or a table, and keep some of that in view")
    }
    return ground
  }

  /// The cluster that fills most of the middle of the view, without the walls that it touches.
  private static func object(
    among raised: [SurfaceSample], focus: Vector3, rangeMeters range: Float, leastSamples: Float
  ) throws -> (Cluster, walls: [SupportPlane]) {
    var (left, walls) = (raised, [SupportPlane]())
    let cellMeters = cellShare * range
    for _ in 0...mostWalls {
      let clusters = Cluster.all(in: left, cellMeters: cellMeters, leastSamples: 3)
      let scores = clusters.map { cluster in
        cluster.samples.reduce(Float(0)) {
          $0 + exp(-(($1.position - focus) / (nearShare * range)).lengthSquared / 2)
        }
      }
      guard let best = scores.indices.max(by: { scores[$0] < scores[$1] }),
        scores[best] >= leastSamples
      else { break }
      let outer = clusters[best].samples.filter { $0.position.levelLength > 0.85 * range }
      guard let wall = wall(among: outer, toleranceMeters: toleranceShare * range) else {
        return (clusters[best].withParts(among: clusters, cellMeters: cellMeters), walls)
      }
      walls.append(wall.raised(by: max(3 * wall.roughnessMeters, toleranceShare * range)))
      left.removeAll { wall.height(of: $0.position) < 2 * toleranceShare * range }
    }
    throw ScanloomError(
      .noObject, "nothing stands by itself on the ground where the camera looked",
      remedy: "keep the object in the middle of the view, and clear of other things")
  }

  /// The largest upright plane that faces the focus.
  private static func wall(among samples: [SurfaceSample], toleranceMeters: Float) -> SupportPlane?
  {
    let planes = (0..<4).flatMap { (quarter: Int) -> [SupportPlane] in
      let azimuth: Float = samples.wallAzimuth + Float(quarter) * .pi / 2
      return SupportPlane.all(
        facing: Vector3(sin(azimuth), 0, cos(azimuth)), in: samples,
        toleranceMeters: toleranceMeters)
    }
    return planes.filter { $0.height(of: .zero) > 0 }.max { $0.members.count < $1.members.count }
  }
}

extension Vector3 {
  /// The distance from the y axis.
  var levelLength: Float { (x * x + z * z).squareRoot() }
}
