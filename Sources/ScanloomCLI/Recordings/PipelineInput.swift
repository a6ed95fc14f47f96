import Scanloom

extension Option {
  static let backend = Option(
    "backend", value: "WHERE", help: "auto (default), cpu or gpu (Vulkan)")

  static let maxMemory = Option(
    "max-memory", value: "SIZE", help: "Refuse work that needs more, as in 800M or 2G")

  static let refine = Option(
    "refine", value: "WHEN", help: "Correct drift and jumps in the poses: auto (default), on or off"
  )

  static let keepAll = Option(
    "keep-all", help: "Keep flying pixels, ghosts, glimpses and crumbs, and fill nothing")

  static func voxel(default meters: Float) -> Option {
    Option("voxel", value: "METRES", help: "The size of a voxel (default: \(meters))")
  }
}

extension Arguments {
  func backend() throws -> Backend {
    try choice("backend", among: ["auto": .automatic, "cpu": .cpu, "gpu": .gpu]) ?? .automatic
  }

  /// A size in K, M or G, with or without a B; a bare number is megabytes.
  func maxMemoryBytes() throws -> Int? {
    try parsed("max-memory", expecting: "a size such as 800M or 2G") { text in
      let digits = text.prefix { $0.isNumber || $0 == "." }
      let unit = text.dropFirst(digits.count).uppercased().filter { !" IB".contains($0) }
      guard let number = Double(digits), let shift = ["K": 10, "": 20, "M": 20, "G": 30][unit],
        let bytes = Int(exactly: (number * Double(1 << shift)).rounded()), bytes > 0
      else { return nil }
      return bytes
    }
  }

  /// The volume's voxel size.
  func fusionVoxelMeters() throws -> Float {
    try number("voxel", in: FusionModel.voxelMetersRange) ?? FusionOptions().voxelMeters
  }
}

extension ReconstructionOptions {
  /// From the options that every command which reads a recording shares.
  init(_ arguments: Arguments, refining byDefault: PoseOptions.Refinement = .automatic) throws {
    self.init()
    refinement =
      try arguments.choice("refine", among: ["auto": .automatic, "on": .always, "off": .never])
      ?? byDefault
    (backend, keepsEverything) = (try arguments.backend(), arguments.has(Option.keepAll.name))
    fusion.maxMemoryBytes = try arguments.maxMemoryBytes()
    (fusion.limits, fusion.keyframes) = (try arguments.depthLimits(), arguments.keyframes)
  }
}

extension RecordingInput {
  /// Joins the recordings if there are several, prepares them, and says what was done to the poses.
  func prepare(
    for products: Products, _ options: ReconstructionOptions,
    filter: (any FrameSource) -> any FrameSource = { $0 }
  ) throws -> PreparedScan {
    let pipeline = Reconstructor(options, reporter: console.reporter)
    let frames: any FrameSource =
      recordings.count > 1 ? try pipeline.joining(recordings, names: paths) : recording
    let scan = try naming { try pipeline.prepare(filter(frames), for: products) }
    ScanReport.writeJoins(scan.poses.joins, of: paths, to: console)
    ScanReport.writePoses(of: scan, among: recording.headers.count, to: console)
    return scan
  }

  /// Makes one of the scan's products, and says which frames went into it.
  func make<Product>(from scan: PreparedScan, verb: String, _ product: () throws -> Product) throws
    -> Product
  {
    let made = try naming(product)
    ScanReport.writeCounts(scan.counts, of: recordings, verb: verb, to: console)
    return made
  }
}
