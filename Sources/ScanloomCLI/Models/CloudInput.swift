import ScanloomCore
import ScanloomFormats
import ScanloomSurface

/// The cloud that `filter` and `mesh` work on: the file, and the filters asked for.
struct CloudInput {
  static let options = [
    Option("crop", value: "BOX", help: "Keep the points in the box X0,Y0,Z0,X1,Y1,Z1"),
    Option("voxel", value: "V", help: "Merge the points in each voxel of V metres; 0 keeps all"),
    Option("outliers", help: "Remove points that are unusually far from their neighbours"),
    Option(
      "outlier-deviations", value: "S", help: "How unusually, in standard deviations (default 2)"),
    Option("outlier-radius", value: "R", help: "Remove points with too few others within R metres"),
    Option(
      "outlier-neighbors", value: "N",
      help: "How many neighbours count (default 20, or 5 with --outlier-radius)"),
    Option("viewpoint", value: "X,Y,Z", help: "Turn normals toward the scanner's position"),
    Option(
      "facing", value: "SIDE", help: "Turn normals in (rooms), out (objects) or auto (default)"),
    .maxMemory,
  ]

  let url: URL
  let facing: Facing
  let maxMemoryBytes: Int?
  private let box: [Double]?
  private let voxelMeters: Float
  private let outlierNeighbors: Int?
  private let outlierDeviations, outlierRadiusMeters: Float?

  init(_ arguments: Arguments) throws {
    url = arguments.input
    maxMemoryBytes = try arguments.maxMemoryBytes()
    box = try arguments.numbers("crop", count: 6)
    voxelMeters = try arguments.number("voxel", in: 0...Float.infinity) ?? 0
    outlierNeighbors = try arguments.integer("outlier-neighbors", in: 1...1000)
    outlierRadiusMeters = try arguments.length("outlier-radius")
    let isStatistical =
      arguments.has("outliers") || outlierNeighbors != nil && outlierRadiusMeters == nil
    outlierDeviations =
      try arguments.number("outlier-deviations", in: 0...Float.infinity)
      ?? (isStatistical ? 2 : nil)
    let sides: KeyValuePairs<String, Facing> = ["auto": .automatic, "in": .inward, "out": .outward]
    let side = try arguments.choice("facing", among: sides)
    let viewpoint = try arguments.numbers("viewpoint", count: 3)
    guard side == nil || viewpoint == nil else {
      throw UsageError("--viewpoint and --facing both say where normals point; give one of them")
    }
    facing = viewpoint.map { .toward(SIMD3($0)) } ?? side ?? .automatic
  }

  /// Reads the file's points, then crops them, merges them and removes outliers, as asked.
  /// Throws early if that and the `work` to follow cannot fit in memory.
  func load(for work: MemoryForecast.Work, console: Console) throws -> PointCloud {
    let reporter = console.reporter
    try checkFileSize()
    var cloud = try reporter.timing(.read) {
      let model = try Model.read(url, asPoints: true, reporter: reporter).model
      if model.mesh != nil {
        console.warn("\(url.relativePath) is a mesh; only its vertices are used")
      }
      return model.points
    }
    guard cloud.count > 0 else { throw ScanloomError("it has no points", file: url.path) }
    console.record("format", JSON(try ModelFormat.suffix(reading: url)))
    console.record("input_points", JSON(cloud.count))
    console.say("Read \(cloud.count.counting("point"))")
    func apply(_ stage: String, _ title: String, _ filter: () throws -> PointCloud) throws {
      let kept = try reporter.timing(Stage(rawValue: stage), filter)
      guard kept.count > 0 else { throw ScanloomError("\(title) left no points", file: url.path) }
      console.say("After \(title): \(kept.count.counting("point"))")
      cloud = kept
    }
    if let box {
      try apply("crop", "cropping") {
        try cloud.cropped(from: SIMD3(box[..<3]), to: SIMD3(box[3...]))
      }
    }
    try ScanloomError.naming(url.path) {
      let removesOutliers = outlierDeviations != nil || outlierRadiusMeters != nil
      try MemoryForecast(
        for: cloud, voxelMeters: voxelMeters, removesOutliers: removesOutliers, work: work
      )
      .check(limit: maxMemoryBytes)
    }
    if voxelMeters > 0 {
      try apply("downsample", "voxels of \(voxelMeters.asLength)") {
        try cloud.downsampled(voxelMeters: voxelMeters)
      }
    }
    if let outlierDeviations {
      try apply("outliers", "statistical outlier removal") {
        try cloud.removingOutliers(
          neighbors: outlierNeighbors ?? 20, deviations: outlierDeviations, reporter: reporter)
      }
    }
    if let outlierRadiusMeters {
      try apply("outliers", "radius outlier removal") {
        try cloud.removingOutliers(
          withFewerThan: outlierNeighbors ?? 5, within: outlierRadiusMeters, reporter: reporter)
      }
    }
    return cloud
  }

  /// The points are not counted until they are read, but take about as much room as their file.
  private func checkFileSize() throws {
    let (size, limit) = (try InputFile(path: url.path).byteCount, maxMemoryBytes ?? .max)
    guard size > limit else { return }
    throw ScanloomError(
      "its \((size >> 20).grouped) MB do not fit in \((limit >> 20).grouped) MB of memory",
      file: url.path, remedy: "allow more, or split the cloud")
  }
}

extension Console {
  /// Says and records how normals were estimated.
  func reportNormals(facing: Facing, neighborhood: String) {
    let (name, words) =
      switch facing {
      case .inward: ("in", "inward, as for rooms (--facing out for an object)")
      case .toward: ("viewpoint", "the viewpoint")
      default: ("out", "outward, as for an object (--facing in for rooms)")
      }
    say("Normals from \(neighborhood), facing \(words)")
    record("facing", JSON(name))
  }
}

extension Arguments {
  /// A length above zero.
  func length(_ name: String) throws -> Float? {
    try parsed(name, expecting: "a number above 0") { text in
      Float(text).flatMap { $0.isFinite && $0 > 0 ? $0 : nil }
    }
  }
}
