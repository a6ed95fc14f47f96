/// What a pipeline has been asked to make, and what that needs before the long work begins.
struct Job: Sendable {
  /// Decoded frames are kept in this much memory, and in one such share of the budget.
  private static let (maxCachedBytes, cacheShare) = (128 << 20, 32)
  /// Few of a longer scan's frames would fit, and it needs the memory.
  private static let maxCachedKeyframes = 1500

  let options: ReconstructionOptions
  let reporter: Reporter
  let products: Products
  let poseOptions: PoseOptions
  let hardware: Hardware

  init(_ pipeline: Reconstructor, products: Products, metadata: SourceMetadata) throws {
    (options, reporter) = (pipeline.options, pipeline.reporter)
    hardware = Hardware(options.backend, gpu: pipeline.gpu, reporter: reporter)
    self.products = products
    var poses = PoseOptions(
      refinement: options.refinement, limits: options.fusion.limits, up: metadata.upDirection)
    let decoder = Result { try metadata.photographStore?.checkDecoder() }
    if case .failure = decoder { poses.usesPhotographs = false }
    poseOptions = poses
    try options.texture.validate()
    if colorsKeyframes || paints { try decoder.get() }
  }

  /// Without a decoder, depth alone still serves for the poses and for a plan.
  var decodesPhotographs: Bool { poseOptions.usesPhotographs }
  var colorsMesh: Bool { products.contains(.mesh) && options.color != .none }
  private var colorsPlan: Bool { products.contains(.floorPlan) && decodesPhotographs }
  private var isOfObject: Bool { options.object != nil }
  private var colorsKeyframes: Bool { (colorsMesh && !isOfObject) || products.contains(.cloud) }
  /// An object's vertex colours are taken from its texture.
  var paints: Bool {
    !products.isDisjoint(with: [.texturedMesh, .texturing]) || (colorsMesh && isOfObject)
  }
  /// An object has a fusion of its own.
  var meshes: Bool { !isOfObject && !products.isDisjoint(with: [.mesh, .texturedMesh]) }
  private var fuses: Bool { meshes || products.contains(.floorPlan) }

  func checkMemory(for size: SceneSize?) throws {
    try reporter.timing(.check) {
      if products.contains(.cloud) {
        try size?.check(.cloud, voxelMeters: options.cloudVoxelMeters)
      }
      if fuses { try size?.check(.volume, voxelMeters: options.fusion.voxelMeters) }
    }
  }

  /// Starts decoding what will be read more than once. A single pass is better off streaming.
  func prefetch(_ plan: FramePlan, of source: any FrameSource, refines: Bool) -> (any Sendable)? {
    let keyframePasses = (colorsMesh || colorsPlan ? 1 : 0) + (products.contains(.cloud) ? 1 : 0)
    guard paints || keyframePasses + (refines ? 1 : 0) > 1 else { return nil }
    let headers = source.headers
    var sizes: [Int: PhotographSize] = [:]
    for position in colorsKeyframes || colorsPlan ? plan.keyframes : [] {
      sizes[headers[position].number] = .depth
    }
    if refines {
      let (numbers, size) = source.photographsForRefining(poseOptions)
      for number in numbers { sizes[number] = size }
    }
    for position in paints ? plan.photographs : [] { sizes[headers[position].number] = .full }
    return source.metadata.photographStore?.prefetch(sizes)
  }

  /// Keeps the frames that will be read more than once, if they are small.
  func cache(_ plan: FramePlan, of source: any FrameSource, refines: Bool) -> (any Sendable)? {
    guard plan.keyframes.count <= Self.maxCachedKeyframes else { return nil }
    let positions = (refines ? plan.keyframes : []) + (paints ? plan.photographs : [])
    return source.metadata.frameCache?.keep(
      Set(positions.map { source.headers[$0].number }),
      maxBytes: min(Self.maxCachedBytes, options.budget.limitBytes / Self.cacheShare))
  }

  /// Starts the GPU if these frames will need it. Tracking a camera takes long, so without a plan a
  /// GPU that was demanded is waited for, and its absence is known at once.
  func expect(_ plan: FramePlan?) throws {
    let load = load(
      frameCount: fuses ? plan?.keyframes.count ?? 0 : 0,
      photographCount: paints ? plan?.photographs.count ?? 0 : 0)
    guard fuses || paints else { return }
    try hardware.expect(load)
    if plan == nil, options.backend == .gpu { _ = try hardware.device(for: load) }
  }

  func load(frameCount: Int = 0, photographCount: Int = 0) -> Hardware.Load {
    Hardware.Load(
      frameCount: frameCount, photographCount: photographCount,
      voxelMeters: options.fusion.voxelMeters)
  }
}
