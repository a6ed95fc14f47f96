import ScanloomCore
import ScanloomSurface

/// `scanloom mesh`: a surface from a point cloud.
struct MeshCommand: Command {
  let name = "mesh"
  let summary = "Turn a point cloud into a triangle mesh"
  let operands = ["CLOUD"]
  let options =
    ModelOutput.options + [
      Option("method", value: "NAME", help: "poisson (default), ball-pivoting or alpha")
    ] + Self.methods.flatMap { $0.value.options } + CloudInput.options
  let examples = [
    "scanloom mesh scan.ply -o scan.glb",
    "scanloom mesh scan.ply -o scan.ply --voxel 0.01 --depth 9 --trim 0.01",
    "scanloom mesh statue.ply -o statue.stl --watertight",
    "scanloom mesh part.ply -o part.glb --method ball-pivoting --radii 0.002,0.004",
  ]

  private static var methods: KeyValuePairs<String, any MeshingMethod.Type> {
    [
      "poisson": PoissonMeshing.self, "ball-pivoting": BallPivotingMeshing.self,
      "alpha": AlphaMeshing.self,
    ]
  }

  func run(_ arguments: Arguments, console: Console) throws {
    let input = try CloudInput(arguments)
    let method = try Self.method(in: arguments).init(arguments, input: input)
    let output = try ModelOutput(arguments, example: "scan.glb")
    let mesh = try ScanloomError.naming(input.url.path) {
      try method.mesh(from: input.load(for: method.work, console: console), console: console)
    }
    try output.write(.mesh(mesh), console: console)
  }

  /// The method that is named, or else the one whose options are given.
  private static func method(in arguments: Arguments) throws -> any MeshingMethod.Type {
    var chosen = try arguments.choice("method", among: methods)
    for (name, method) in methods {
      guard let option = method.options.first(where: { arguments.has($0.name) }) else { continue }
      if let chosen, chosen != method {
        throw UsageError("--\(option.name) works only with --method \(name)")
      }
      chosen = method
    }
    return chosen ?? PoissonMeshing.self
  }
}

/// One way for `mesh` to make a surface.
protocol MeshingMethod {
  /// The options that only this method takes.
  static var options: [Option] { get }

  /// What to allow memory for.
  var work: MemoryForecast.Work { get }

  init(_ arguments: Arguments, input: CloudInput) throws

  /// Makes the mesh, and says and records the scales that were chosen.
  func mesh(from cloud: PointCloud, console: Console) throws -> Mesh
}

private struct PoissonMeshing: MeshingMethod {
  static let options = [
    Option(
      "depth", value: "D", help: "Use at most 2^D cells across, 3 to 11 (default: from the data)"),
    Option(
      "trim", value: "Q", help: "Remove the share Q of least density, not what is far from points"),
    Option("watertight", help: "Bridge every gap and keep a closed manifold, for printing"),
  ]

  private let settings: PoissonOptions

  var work: MemoryForecast.Work { .poisson(depth: settings.depth) }

  init(_ arguments: Arguments, input: CloudInput) throws {
    let quantile = try arguments.parsed("trim", expecting: "a share from 0 to under 1") { text in
      Float(text).flatMap { $0 >= 0 && $0 < 1 ? $0 : nil }
    }
    let isWatertight = arguments.has("watertight")
    guard !isWatertight || quantile ?? 0 == 0 else {
      throw UsageError("--trim would open the mesh that --watertight closes; give one of them")
    }
    settings = PoissonOptions(
      depth: try arguments.integer("depth", in: PoissonOptions.depths),
      gaps: isWatertight ? .watertight : quantile.map { .trimmed(quantile: $0) } ?? .open,
      facing: input.facing, maxMemoryBytes: input.maxMemoryBytes)
  }

  func mesh(from cloud: PointCloud, console: Console) throws -> Mesh {
    let surface = try cloud.poissonSurface(settings, reporter: console.reporter)
    console.say("Point spacing \(surface.spacingMeters.asLength)")
    if let facing = surface.facing {
      console.reportNormals(
        facing: facing, neighborhood: "neighbourhoods of about \(surface.radiusMeters.asLength)")
    }
    let limit = surface.isLimitedByPoints ? "; the points support no more" : ""
    console.say(
      "Poisson at depth \(surface.depth), cells of \(surface.cellMeters.asLength)\(limit)")
    console.record("method", "poisson")
    console.record("spacing", JSON(surface.spacingMeters))
    console.record("radius", JSON(surface.radiusMeters))
    console.record("depth", JSON(surface.depth))
    console.record("cell", JSON(surface.cellMeters))
    return surface.mesh
  }
}
