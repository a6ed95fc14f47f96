import ScanloomCore
import ScanloomMeshEditing

/// How a cloud is meshed by screened Poisson reconstruction.
public struct PoissonOptions: Sendable, Equatable, Codable {
  /// What is done where the cloud has no points.
  public enum Gaps: Sendable, Equatable, Codable {
    /// Surface away from the points is removed, so a doorway stays open.
    case open
    /// This share of the vertices, those of least density, is removed; 0 removes nothing.
    case trimmed(quantile: Float)
    /// Gaps are bridged, and the mesh is a closed manifold that faces outward. An unseen base,
    /// along −Y or −Z, is flat.
    case watertight
  }

  /// The depths that can be asked for.
  public static let depths = 3...11

  /// The finest cells divide the cloud's longest side, plus a tenth, into 2^depth. Cells stay
  /// larger where the points are too sparse or noisy for that. Nil chooses from the data.
  public var depth: Int?
  /// What is done where the cloud has no points.
  public var gaps: Gaps
  /// Which way the surface faces. With `.automatic`, a cloud's own normals are used if they are sound.
  public var facing: Facing
  /// Work that would need more, the cloud included, is refused. Nil means most of the machine's.
  public var maxMemoryBytes: Int?

  /// Makes options.
  public init(
    depth: Int? = nil, gaps: Gaps = .open, facing: Facing = .automatic, maxMemoryBytes: Int? = nil
  ) {
    (self.depth, self.gaps, self.facing) = (depth, gaps, facing)
    self.maxMemoryBytes = maxMemoryBytes
  }

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&depth, .depth)
    try saved.update(&gaps, .gaps)
    try saved.update(&facing, .facing)
    try saved.update(&maxMemoryBytes, .maxMemoryBytes)
  }

  fileprivate func validate() throws {
    if let depth, !Self.depths.contains(depth) {
      throw ScanloomError(.invalidOption, "the depth must be from 3 to 11, not \(depth)")
    }
    if case .trimmed(let quantile) = gaps, !(quantile >= 0 && quantile < 1) {
      throw ScanloomError(
        .invalidOption, "the share to trim must be from 0 to under 1, not \(quantile)")
    }
  }
}

/// A mesh made from a cloud, with the scales that were chosen for it.
public struct PoissonSurface: Sendable {
  /// The surface, with normals, densities in points a square metre, and any colours of the cloud.
  public var mesh: Mesh
  /// The cloud's `spacingMeters()`.
  public let spacingMeters: Float
  /// The typical radius of the neighbourhoods from which areas and normals were estimated.
  public let radiusMeters: Float
  /// The depth and the side of the finest cells that were used.
  public let depth: Int, cellMeters: Float
  /// How estimated normals were turned, or nil if the cloud's own were used.
  public let facing: Facing?
  /// Whether the points are too sparse or noisy for the depth that was asked for.
  package let isLimitedByPoints: Bool
}

extension PointCloud {
  /// Meshes the cloud by screened Poisson reconstruction, estimating normals if it has no sound ones.
  ///
  /// Points that are not finite are ignored. Throws if the rest form no surface.
  public func poissonSurface(_ options: PoissonOptions = .init(), reporter: Reporter = .init())
    throws -> PoissonSurface
  {
    try options.validate()
    let outline = try reporter.timing(.sample) {
      try MemoryForecast(for: self, work: .poisson(depth: options.depth)).check(
        limit: options.maxMemoryBytes)
      return try CloudOutline(self, maxSpacingsAcross: PoissonProblem.maxSpacingsAcross)
    }
    var samples = try reporter.timing(.normals) {
      let unit = PoissonProblem.sampleUnit(for: outline, depth: options.depth)
      return try SurfaceSamples(self, around: outline.center, unit: unit, reporter: reporter)
    }
    var facing: Facing?
    if options.facing != .automatic || !samples.hasSoundNormals(reporter: reporter) {
      facing = try reporter.timing(.orient) { try samples.orient(options.facing, origin: origin) }
    }
    let problem = PoissonProblem(
      samples, outline: outline, depth: options.depth, reporter: reporter)
    var mesh = try problem.surface(
      isClosed: options.gaps == .watertight, maxMemoryBytes: options.maxMemoryBytes,
      reporter: reporter)
    try reporter.timing(.trim) {
      try mesh.finish(gaps: options.gaps, samples: samples, problem: problem, reporter: reporter)
    }
    mesh.origin = origin
    return PoissonSurface(
      mesh: mesh, spacingMeters: Float(outline.spacing),
      radiusMeters: Float(Double(samples.typicalRadius) * samples.unit), depth: problem.depth,
      cellMeters: Float(Double(problem.cellSize) * samples.unit), facing: facing,
      isLimitedByPoints: problem.isLimitedBySamples)
  }
}

extension Mesh {
  /// Colours and trims a surface in the samples' units, and returns it to the cloud's.
  fileprivate mutating func finish(
    gaps: PoissonOptions.Gaps, samples: SurfaceSamples, problem: PoissonProblem, reporter: Reporter
  ) throws {
    let support = try SurfaceSupport(
      of: self, by: samples, radii: problem.radii, reporter: reporter)
    if !samples.colors.isEmpty { colors = support.colors }
    densities = support.densities
    switch gaps {
    case .open:
      removeVertices(support.invented(in: self))
      removePieces(smallerThan: 24)
    case .trimmed(let quantile):
      let least = densities.quantile(Double(quantile)) ?? 0
      removeVertices(densities.map { $0 < least })
    case .watertight:
      let invented = support.invented(in: self)
      removePieces(smallerThan: positions.count / 500) { !invented[$0] }
      flattenBase(
        under: zip(samples.positions, problem.radii).filter { $1 > 0 }.map(\.0),
        cellSize: problem.cellSize)
    }
    guard !triangles.isEmpty else {
      throw ScanloomError(
        .emptyResult, "no surface was found among the points",
        remedy: "it needs more of them, or a greater depth"
      )
    }
    computeNormals()
    let (unit, center) = (samples.unit, samples.center)
    positions = positions.map { ($0.widened * unit + center).narrowed }
    densities = densities.map { Float(Swift.min(Double($0) / (unit * unit), 1e38)) }
    guard positions.allSatisfy({ $0.isFinite }) else {
      throw ScanloomError("the surface reaches beyond the range of 32-bit coordinates")
    }
  }
}

extension Mesh {
  /// A bulge of fewer cells than this is the rounding of a base that was seen.
  private static let leastBulgeCells: Float = 2

  /// Cuts off what bulges below the lowest of `points`, which is where a thing stood on the ground.
  private mutating func flattenBase(under points: [Vector3], cellSize: Float) {
    let (seen, made) = (Bounds(of: points).min, bounds.min)
    guard let axis = [1, 2].first(where: { seen[$0] - made[$0] > Self.leastBulgeCells * cellSize })
    else { return }
    // The lowest points stand for surface that goes on a little below them.
    let level = seen[axis] - cellSize / 2
    cutAndCap(below: level, along: axis, baseLevel: level)
  }
}

extension SurfaceSamples {
  /// Whether the cloud came with normals that can be meshed. If not, a warning says why.
  func hasSoundNormals(reporter: Reporter) -> Bool {
    let probes = Array(0..<count).thinned(to: 4000)
    let fault: String
    if normals.isEmpty {
      fault = "the cloud has no normals"
    } else if probes.count(where: { normals[$0] == .zero }) * 20 > probes.count {
      fault = "many or all of the cloud's normals are zero or not numbers"
    } else if probes.count(where: opposesNeighbor) * 8 > probes.count {
      fault = "the cloud's normals do not agree on a side"
    } else {
      return true
    }
    reporter.warn(.doubtfulModel, fault + ", so they were estimated")
    return false
  }

  /// Only a neighbour in the sample's own plane counts: the far side of a plate rightly opposes.
  private func opposesNeighbor(_ sample: Int) -> Bool {
    let neighbor = Int(patches[sample].links.y)
    let step = (positions[neighbor] - positions[sample]).normalized
    let normal = normals[sample].normalized
    return abs(normal.dot(step)) < 0.5 && normal.dot(normals[neighbor].normalized) < -0.7
  }
}
