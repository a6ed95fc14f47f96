/// A scan whose frames have been checked and posed. Its meshes and its plan share one fusion.
///
/// Any thread may call any method; calls take turns.
public final class PreparedScan: Sendable {
  /// What has been made so far.
  private struct Work {
    var sceneSize: SceneSize?
    var fused: (mesh: Mesh, hasColor: Bool)?
    var measurement: DepthStages.Measurement?
    /// Only a live scan brings one.
    var cloud: PointCloud?
    var object: ScannedObject?
    var texturedObject: Mesh?
  }

  /// Such a volume sets the job's peak of memory, so nothing else is begun or hoarded beside it.
  private static let largeVolumeBlocks = 50_000
  private static let emptyRemedy = "move closer, or allow lower confidence or greater depth"

  /// The frames, with their corrected poses.
  public let frames: any FrameSource
  /// What looks wrong with the recording. Each that still matters was also given as a warning.
  public let findings: [Finding]

  /// What was done to the poses.
  public var poses: PoseReport { posed.report }
  /// What went into the last cloud or fusion.
  public var counts: ScanCounts { lastCounts.withLock { $0 } }
  /// The positions in `frames` of those that are merged or fused.
  public var keyframes: [Int] { plan.keyframes }

  /// Without the depth filters.
  private let posed: PosedFrames
  private let job: Job
  private let plan: FramePlan
  /// Keeps decoded frames and a video's pictures for as long as the scan lives.
  private let prefetch: (any Sendable)?
  private let work: Locked<Work>
  private let lastCounts = Locked(ScanCounts())

  private var options: ReconstructionOptions { job.options }
  private var reporter: Reporter { job.reporter }

  init(
    _ job: Job, frames: any FrameSource, posed: PosedFrames, plan: FramePlan, findings: [Finding],
    sceneSize: SceneSize?, prefetch: (any Sendable)?
  ) {
    (self.job, self.frames, self.posed, self.plan) = (job, frames, posed, plan)
    (self.findings, self.prefetch, work) = (findings, prefetch, Locked(Work(sceneSize: sceneSize)))
  }

  convenience init(_ job: Job, finishing scan: Scan) {
    let headers = scan.photographs.headers
    let posed = PosedFrames(scan.photographs, poses: headers.map(\.worldFromCamera))
    self.init(
      job, frames: posed, posed: posed, plan: FramePlan(headers, job.options), findings: [],
      sceneSize: nil, prefetch: nil)
    var mesh = scan.mesh
    if job.options.color == .none { mesh.colors = [] }
    work.withLock { ($0.fused, $0.cloud) = ((mesh, true), scan.cloud) }
    lastCounts.withLock { ($0.frames.used, $0.cleanup) = (scan.status.frames.fused, scan.cleanup) }
  }

  /// The frames' points merged into one cloud, with normals, and colours where there are
  /// photographs. Throws if there is not a single point.
  public func cloud() throws -> PointCloud {
    let cloud = try work.withLock { work in
      if let cloud = work.cloud { return cloud }
      var stages = try stages(&work)
      let cloud = try stages.cloud()
      lastCounts.withLock { $0 = stages.counts }
      return cloud
    }
    guard cloud.count == 0 else { return cloud }
    throw ScanloomError(.emptyResult, "the scan has no points", remedy: Self.emptyRemedy)
  }

  /// The fused surface, with normals, and with vertex colours unless `options.color` is `none`.
  public func mesh() throws -> Mesh {
    if options.color == .vertex, !frames.headers.contains(where: \.hasPhotograph) {
      reporter.warn(.noPhotographs, "the recording has no photographs, so the model has no colours")
    }
    guard options.object != nil else {
      return try fusedMesh(withColor: options.color != .none)
        .limited(to: options.maxTriangles, reporter: reporter)
    }
    let object = try object()
    var mesh = try objectStages.limited(object.mesh)
    if options.color != .none, !plan.photographs.isEmpty {
      mesh = try mesh.colored(like: textured(object))
    }
    return objectStages.placed(mesh, of: object)
  }

  /// The surface made light, and painted with the photographs.
  public func texturedMesh() throws -> Mesh {
    if options.object != nil { return try objectStages.placed(textured(object()), of: object()) }
    let painting = textureStages
    return try painting.painted(lightMesh(whileReadingFor: painting))
  }

  /// Any mesh that lies where the cameras looked, painted with the photographs.
  public func texturing(_ mesh: Mesh) throws -> Mesh {
    var bare = mesh
    // An old texture's seams would hinder simplifying.
    if !plan.photographs.isEmpty { bare.texture = nil }
    return try textureStages.painted(bare.limited(to: options.maxTriangles, reporter: reporter))
  }

  /// The rooms, measured on the fused surface. By default, `up` is the source's, or else +Y.
  public func floorPlan(up: Vector3? = nil) throws -> FloorPlan {
    try survey(of: measurement(), up: up).plan
  }

  /// The empty rooms, and the things that stood in them, painted with the photographs.
  ///
  /// Throws an error of the kind `emptyResult` if the scan shows no floor, or no walls around it.
  public func interior(up: Vector3? = nil) throws -> Interior {
    let paints = options.color != .none && !plan.photographs.isEmpty
    let painting = paints ? textureStages : nil
    let measurement = try measurement()
    // Finding the rooms keeps only one core busy.
    let (lightened, rooms) = Parallel.both(
      { Result { try lightMesh(whileReadingFor: painting) } },
      { Result { try self.survey(of: measurement, up: up) } })
    let (survey, light) = (try rooms.get(), try lightened.get())
    let splitting = try Splitting(light, as: survey, reporter: reporter)
    let cameras = frames.headers.map(\.worldFromCamera)
    guard let painting else { return try splitting.interior(painted: light, cameras: cameras) }
    var unseen: [UnseenSpot] = []
    let painted = try painting.painted(Mesh(joining: [light, splitting.backdrop()])) { unseen = $0 }
    return try splitting.interior(painted: painted, unseen: unseen, cameras: cameras)
  }

  private func measurement() throws -> DepthStages.Measurement? {
    try work.withLock { work in
      // A live scan's depth is gone, and only its mesh is left.
      guard work.measurement == nil, work.cloud == nil else { return work.measurement }
      try fuse(
        &work, meshes: work.fused == nil && job.meshes, withColor: job.colorsMesh, measures: true)
      return work.measurement
    }
  }

  private func survey(of measurement: DepthStages.Measurement?, up: Vector3?) throws -> RoomSurvey {
    let up = up ?? frames.metadata.upDirection ?? Vector3(0, 1, 0)
    guard let (points, sight) = measurement else {
      return try Model.mesh(fusedMesh(withColor: false))
        .survey(up: up, isFused: false, sight: nil, reporter: reporter)
    }
    guard points.count > 0 else { throw noSurface }
    return try Model.cloud(points).survey(
      up: up, isFused: true, sight: sight, reporter: reporter)
  }

  /// The size and the place of the object that the camera circled. Its meshes come from `mesh()` and
  /// `texturedMesh()` when `options.object` is set.
  ///
  /// Throws an error of the kind `noObject` or `noGround` if there is none.
  public func object() throws -> ScannedObject {
    try work.withLock { work in
      if let object = work.object { return object }
      let object = try objectStages.object()
      var counts = ScanCounts()
      counts.frames = object.frames
      lastCounts.withLock { $0 = counts }
      work.object = object
      return object
    }
  }

  /// Whether the camera went round something that stands on the ground. It reads a few frames.
  public func circlesObject() -> Bool { (try? objectStages.site()) != nil }

  private var objectStages: ObjectStages {
    ObjectStages(job: job, frames: frames, keyframes: keyframes)
  }

  private func textured(_ object: ScannedObject) throws -> Mesh {
    try work.withLock { work in
      let mesh = try work.texturedObject ?? objectStages.textured(object, by: textureStages)
      work.texturedObject = mesh
      return mesh
    }
  }

  private var textureStages: TextureStages {
    TextureStages(job, frames: frames, photographs: plan.photographs)
  }

  private func lightMesh(whileReadingFor painting: TextureStages?) throws -> Mesh {
    let mesh = try fusedMesh(withColor: job.colorsMesh) { painting?.startReading() }
    painting?.startReading()
    return try mesh.lightened(options, reporter: reporter)
      .limited(to: options.maxTriangles, reporter: reporter)
  }

  private func fusedMesh(withColor: Bool, onFused: () -> Void = {}) throws -> Mesh {
    let mesh = try work.withLock { work in
      if let fused = work.fused, fused.hasColor || !withColor { return fused.mesh }
      let measures = work.measurement == nil && job.products.contains(.floorPlan)
      try fuse(&work, meshes: true, withColor: withColor, measures: measures, onFused: onFused)
      return work.fused?.mesh ?? Mesh()
    }
    guard mesh.triangles.isEmpty else { return mesh }
    guard work.withLock({ $0.cloud == nil }) else {
      throw ScanloomError(.emptyResult, "the scan has no surface", remedy: Self.emptyRemedy)
    }
    throw noSurface
  }

  /// The volume is too large to keep, so everything that is wanted of it is made at once.
  private func fuse(
    _ work: inout Work, meshes: Bool, withColor: Bool, measures: Bool, onFused: () -> Void = {}
  ) throws {
    var stages = try stages(&work)
    try stages.sceneSize.check(.volume, voxelMeters: options.fusion.voxelMeters)
    var (surface, measured): (DepthStages.Surface?, Mesh?)
    // A GPU can fail until the voxels have been read back.
    let occupancy = try job.hardware.run(job.load(frameCount: keyframes.count)) {
      let fusion = try stages.fuse(
        on: $0, withColor: withColor || (measures && job.decodesPhotographs))
      if stages.counts.blocks < Self.largeVolumeBlocks {
        onFused()
      } else {
        SystemMemory.returnFreedPages()
      }
      if measures { measured = try stages.measuredMesh(of: fusion) }
      if meshes { surface = try stages.surface(of: fusion) }
      return measures ? fusion.occupancy : nil
    }
    if let surface = surface.take() {
      var mesh = try stages.mesh(from: surface)
      if !withColor { mesh.colors = [] }
      work.fused = (mesh, withColor)
    }
    if let mesh = measured.take() {
      work.measurement = stages.measurement(from: mesh, in: occupancy)
    }
    lastCounts.withLock { $0 = stages.counts }
  }

  private var noSurface: ScanloomError {
    ScanloomError(
      .emptyResult,
      "the depth readings form no surface at a voxel size of \(options.fusion.voxelMeters) m",
      remedy: "try a smaller voxel size, or allow lower confidence or greater depth")
  }

  private func stages(_ work: inout Work) throws -> DepthStages {
    let size =
      work.sceneSize
      ?? SceneSize(
        of: posed, keyframes: keyframes, limits: options.fusion.limits, budget: options.budget)
    if work.sceneSize == nil { try reporter.timing(.check) { try posed.run([size]) } }
    work.sceneSize = size
    return DepthStages(job, frames: frames, keyframes: keyframes, sceneSize: size)
  }
}

/// What went into a cloud or a mesh.
public struct ScanCounts: Sendable, Equatable {
  /// How many frames were used, and how many could not be read.
  public internal(set) var frames = FrameCounts()
  /// What each step of cleaning removed or added.
  public internal(set) var cleanup = Cleanup()
  /// Where the work was done: `cpu` or `gpu`.
  public internal(set) var backend = Backend.cpu
  /// The hardware that fused the frames, for people to read.
  package internal(set) var deviceName = ""
  /// The volume's blocks of voxels.
  package internal(set) var blocks = 0
}
