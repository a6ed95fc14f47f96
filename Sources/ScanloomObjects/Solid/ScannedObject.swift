import ScanloomCore
import ScanloomFusion

/// How the object that a recording circled is cut out.
public struct ObjectOptions: Sendable, Equatable, Codable {
  /// By default, a little finer than the depth pixels were on the object.
  public var voxelMeters: Float?
  /// Leaves it where it was in the scan, instead of standing it on y = 0, centred and square.
  public var keepsPlace = false

  /// The defaults.
  public init() {}

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&voxelMeters, .voxelMeters)
    try saved.update(&keepsPlace, .keepsPlace)
  }
}

/// The object that a recording circled, without its ground and its surroundings.
public struct ScannedObject: Sendable {
  /// Stands it on y = 0, centred and square, with the side that was scanned most towards +z.
  public let objectFromWorld: Pose
  /// Its width, height and depth.
  public let sizeMeters: Vector3
  /// The size of the voxels that it was made with.
  public let voxelMeters: Float
  /// The closed surface, as `objectFromWorld` places it. It has normals and no colours.
  package let mesh: Mesh
  package let frames: FrameCounts
}

extension ObjectSite {
  private static let voxelsPerFootprint: Float = 0.8
  /// Unless a size is given, there are no more voxels than this, and no fewer across the object.
  private static let (mostVoxels, leastVoxelsAcross): (Float, Float) = (4e6, 64)
  private static let bytesPerVoxel: Float = 56
  /// The band holds a few voxels, and the sensor's error, which is a share of the range.
  private static let (bandVoxels, bandShare): (Float, Float) = (2.5, 0.012)
  /// The box and the footprint reach this many cells beyond the object's samples.
  private static let marginCells: Int32 = 2

  /// Fuses the frames in a box around the object. If `isOnePiece`, loose parts are joined to it.
  package func fused(
    from source: any FrameSource, options: ObjectOptions, limits: DepthLimits, isOnePiece: Bool,
    budget: MemoryBudget, reporter: Reporter
  ) throws -> ScannedObject {
    let margin = Float(Self.marginCells + 1) * cellMeters
    let corner = (object.bounds.min - margin) * Vector3(1, 0, 1)
    let extent = object.bounds.max + margin - corner
    let voxelMeters = try voxelMeters(asked: options.voxelMeters, extent: extent, budget: budget)
    var volume = ObjectVolume(
      size: SIMD3<Int>((extent / voxelMeters).rounded(.up)) &+ 1, voxelMeters: voxelMeters,
      bandMeters: max(Self.bandVoxels * voxelMeters, Self.bandShare * orbit.rangeMeters),
      worldFromBox: groundFromWorld.inverse * Pose(translation: corner))
    let frames = try source.feed(
      positions.spread(Self.mostFrames), photographs: .omitted, limits: limits, stage: .integrate,
      reporter: reporter
    ) { volume.integrate(DepthView(try $1.readyForFusion(), limits: limits, findsThinParts: true)) }
    try reporter.progress(.extract, 0, of: 1)
    var mesh = reporter.timing(.extract) {
      let field = ThinParts.adding(
        volume.thinVotes, to: volume.completed(), frameCount: frames.used,
        pixelVoxels: footprintMeters / voxelMeters,
        rangeVoxels: orbit.rangeMeters / voxelMeters)
      return alone(in: field, corner: corner, voxelMeters: voxelMeters).solid(
        isOnePiece: isOnePiece)
    }
    mesh.smoothAboveBase()
    try reporter.progress(.extract, 1, of: 1)
    guard !mesh.triangles.isEmpty else {
      throw ScanloomError(
        .noObject, "the object is too thin or too low for voxels of \(voxelMeters.asLength)",
        remedy: "scan it from nearer")
    }
    mesh.positions = mesh.positions.map { $0 * voxelMeters + corner }
    let objectFromGround = mesh.positions.centringAndSquaring(
      front: groundFromWorld * orbit.meanEye)
    mesh = mesh.transformed(by: objectFromGround)
    mesh.computeNormals()
    return ScannedObject(
      objectFromWorld: objectFromGround * groundFromWorld, sizeMeters: mesh.bounds.size,
      voxelMeters: voxelMeters, mesh: mesh, frames: frames)
  }

  private func voxelMeters(asked: Float?, extent: Vector3, budget: MemoryBudget) throws -> Float {
    let cubicMeters = extent.x * extent.y * extent.z
    let affordable = cbrt(cubicMeters * Self.bytesPerVoxel / Float(max(1, budget.freeBytes())))
    guard let asked else {
      let fitting = min(
        Self.voxelsPerFootprint * footprintMeters, object.bounds.size.max() / Self.leastVoxelsAcross
      )
      let meters = max(fitting, cbrt(cubicMeters / Self.mostVoxels), affordable)
      return (meters * 2000).rounded(.up) / 2000
    }
    _ = try FusionModel(voxelMeters: asked, limits: DepthLimits())
    guard asked < affordable else { return asked }
    let fits = MemoryBudget.voxelMeters(above: asked) { $0 >= affordable }
    let setting = Setting(.voxelSize, fits.map { "\($0)" })
    throw ScanloomError(
      .outOfMemory,
      "voxels of \(asked.asLength) around the object do not fit in \(MemoryBudget.megabytes(budget.limitBytes))",
      remedy: "try \(setting)", settings: [setting])
  }

  /// The field without the surroundings. Below the ground's roughness the object's outline is
  /// carried straight down, since nothing there can be told from the ground.
  private func alone(in field: DenseField, corner: Vector3, voxelMeters: Float) -> DenseField {
    let footprint = object.cells(of: cellMeters, reach: Self.marginCells, flattened: true)
    let isWithin = Raster(width: field.size.x, height: field.size.z) { x, z in
      let place = corner + Vector3(Float(x) + 0.5, 0, Float(z) + 0.5) * voxelMeters
      return footprint[place.cell(of: cellMeters).gridKey] != nil
    }
    let lowest = min(Int(clearanceMeters / voxelMeters), field.size.y - 1)
    return DenseField(size: field.size) { x, y, z in
      let place = corner + (Vector3(Float(x), Float(y), Float(z)) + 0.5) * voxelMeters
      return walls.reduce(isWithin[x, z] ? field[x, max(y, lowest), z] : 1) {
        max($0, -$1.height(of: place) / (Self.bandVoxels * voxelMeters))
      }
    }
  }
}
