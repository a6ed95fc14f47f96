/// The pipeline: any source of frames in, and a scan that is ready to become models out.
///
///     let scan = try Reconstructor(options).prepare(recording, for: [.texturedMesh, .floorPlan])
///     let (model, plan) = (try scan.texturedMesh(), try scan.floorPlan())
public struct Reconstructor: Sendable {
  /// What is done, and to which frames.
  public var options: ReconstructionOptions
  /// Hears of progress and warnings, from `prepare` and from the scan that it returns.
  public var reporter: Reporter
  let gpu: GPU?

  /// Makes a pipeline. Without a `gpu`, all work is done on the CPU.
  public init(_ options: ReconstructionOptions = .init(), gpu: GPU?, reporter: Reporter = .init()) {
    (self.options, self.gpu, self.reporter) = (options, gpu, reporter)
  }

  /// Checks the source and corrects its poses, or tracks the camera where it has none.
  ///
  /// The scan can make any product. Naming them here refuses at once what cannot be made, and lets
  /// them share one fusion and one pass over a video.
  public func prepare(_ source: some FrameSource, for products: Products = []) throws
    -> PreparedScan
  {
    let (measured, filtered) = source.beneathDepthFilters
    let job = try Job(self, products: products, metadata: measured.metadata)
    let recorded = measured.metadata.hasPoses ? FramePlan(measured.headers, options) : nil
    try job.expect(recorded)

    let probe = try reporter.timing(.check) { try Probe(measured, plan: recorded, options) }
    try job.checkMemory(for: probe.sceneSize)
    probe.warnOfFaults(to: reporter)

    let refines = probe.needsRefining(reporter: reporter)
    let early = recorded.flatMap { job.prefetch($0, of: measured, refines: refines) }
    let cache = recorded.flatMap { job.cache($0, of: measured, refines: refines) }
    let posed = try measured.posed(
      job.poseOptions, refines: refines, reporter: reporter)
    probe.warnOfJumps(unrepairedIn: posed.report, to: reporter)

    // Frames whose poses stalled looked as if they showed nothing new.
    let kept = posed.report.stalls.isEmpty ? recorded?.carried(to: posed) : nil
    let plan = kept ?? FramePlan(posed.headers, options)
    let prefetch = (kept == nil ? nil : early) ?? job.prefetch(plan, of: posed, refines: false)
    try job.expect(plan)
    return PreparedScan(
      job, frames: filtered(posed), posed: posed, plan: plan, findings: probe.findings,
      sceneSize: probe.sceneSize, prefetch: [prefetch, cache])
  }

  /// Takes over a live scan's mesh, cloud and photographs, which `ScanOptions` has shaped.
  public func prepare(_ scan: Scan) throws -> PreparedScan {
    guard !options.isClosed else {
      throw ScanloomError(
        .invalidOption, "a live scan's mesh cannot be closed",
        remedy: "record the scan, and prepare that")
    }
    var pipeline = self
    pipeline.options.fusion.voxelMeters = scan.status.voxelMeters
    let job = try Job(pipeline, products: [], metadata: scan.photographs.metadata)
    return PreparedScan(job, finishing: scan)
  }
}

/// What a prepared scan will be asked for.
public struct Products: OptionSet, Sendable {
  /// One bit for each product.
  public let rawValue: Int

  /// Makes a set from its bits.
  public init(rawValue: Int) { self.rawValue = rawValue }

  /// `PreparedScan.cloud()`.
  public static let cloud = Products(rawValue: 1)
  /// `PreparedScan.mesh()`.
  public static let mesh = Products(rawValue: 2)
  /// `PreparedScan.texturedMesh()`.
  public static let texturedMesh = Products(rawValue: 4)
  /// `PreparedScan.texturing(_:)`.
  public static let texturing = Products(rawValue: 8)
  /// `PreparedScan.floorPlan(up:)`.
  public static let floorPlan = Products(rawValue: 16)
  /// `PreparedScan.interior(up:)`.
  public static let interior: Products = [.texturedMesh, .floorPlan]
}
