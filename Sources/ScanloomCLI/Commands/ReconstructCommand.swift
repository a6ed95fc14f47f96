import Scanloom

struct ReconstructCommand: Command {
  let name = "reconstruct"
  let summary = "Fuse a recording into a photo-textured mesh"
  let operands = ["RECORDING"]
  let options =
    ModelOutput.options + [
      .voxel(default: FusionOptions().voxelMeters),
      Option(
        "color", value: "KIND", help: "texture (default where the format holds one), vertex or none"
      ),
      Option("max-triangles", value: "N", help: "Simplify to at most N triangles"),
      Option(
        "texture-size", value: "N",
        help: "Fit the texture in about N x N texels (default: two pages of 4096)"),
      Option("mesh", value: "FILE", help: "Texture this mesh instead of fusing one"),
      .backend, .maxMemory, PoseInput.option,
    ] + RecordingInput.options
  let examples = [
    "scanloom reconstruct MyScan -o room.glb",
    "scanloom reconstruct MyScan -o chair.ply --voxel 0.005 --max-depth 2",
    "scanloom reconstruct MyScan -o room.usdz --mesh MyScan/export.obj",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let output = try ModelOutput(arguments, example: "room.glb")
    // A given mesh was most likely made with the recorded poses.
    let poses = try PoseInput(arguments, byDefault: arguments.has("mesh") ? .never : .automatic)
    var options = try ReconstructionOptions(arguments, formats: output.formats, console: console)
    let given = try arguments.files("mesh").last.map {
      try GivenMesh(contentsOf: $0, console: console)
    }
    let input = try RecordingInput(arguments, console: console)
    options.fusion.limits = input.limits
    options.fusion.keyframes = input.keyframes
    // Photographs are read late, which is too late to learn that ffmpeg is missing.
    if options.color != .none { try input.recording.checkPhotographsCanBeRead() }

    if let given {
      let source = try poses.frames(of: input, console: console)
      let mesh = try given.textured(from: source, options: options, console: console)
      return try output.write(.mesh(mesh), console: console)
    }
    let needsBoth = options.color == .texture && !output.formats.allSatisfy(\.holdsTexture)
    let result = try ScanloomError.naming(arguments.input.path) {
      try Reconstruction(
        of: input.recording, options: options, keepingVertexColors: needsBoth,
        reporter: console.reporter, posing: { try poses.frames(of: input, console: console) })
    }
    console.record("backend", JSON(result.backendName))
    input.report(result.frames, verb: "Fused", console: console)
    console.recordTexture(of: result.mesh)
    try output.write(.mesh(result.mesh), untextured: .mesh(result.untexturedMesh), console: console)
  }
}

extension ReconstructionOptions {
  fileprivate init(_ arguments: Arguments, formats: [ModelFormat], console: Console) throws {
    self.init()
    backend = try arguments.backend()
    fusion.voxelMeters = try arguments.fusionVoxelMeters()
    fusion.maxMemoryBytes = try arguments.maxMemoryBytes()
    maxTriangles = try arguments.integer("max-triangles", in: 1...Int.max)
    if let side = try arguments.integer("texture-size", in: 256...16384) {
      texture.maxTexels = side * side
      texture.maxPageSide = min(side, texture.maxPageSide)
    }
    let kinds: KeyValuePairs<String, Coloring> = [
      "texture": .texture, "vertex": .vertex, "none": .none,
    ]
    let asked = try arguments.choice("color", among: kinds)
    color = asked ?? .texture
    if arguments.has("mesh") {
      guard color == .texture else {
        throw UsageError("--mesh paints a texture, so it takes no other --color")
      }
    } else if color == .texture && !formats.contains(where: \.holdsTexture) {
      color = .vertex
      if asked != nil {
        console.warn("only GLB, glTF, OBJ and USDZ hold a texture, so none was made")
      }
    }
  }
}

/// The file given with `--mesh`.
private struct GivenMesh {
  private let url: URL
  private let mesh: Mesh

  init(contentsOf url: URL, console: Console) throws {
    guard let mesh = try Model(contentsOf: url, reporter: console.reporter).mesh else {
      throw ScanloomError(
        "it is a point cloud, with no faces to texture", file: url.path,
        remedy: "make a mesh of it with 'scanloom mesh'")
    }
    (self.url, self.mesh) = (url, mesh)
  }

  func textured(from source: some FrameSource, options: ReconstructionOptions, console: Console)
    throws -> Mesh
  {
    var bare = mesh
    // An old texture's seams would hinder simplifying.
    if source.headers.contains(where: \.hasPhotograph) { bare.texture = nil }
    let result = try ScanloomError.naming(url.path) {
      try options.limitingTriangles(of: bare, reporter: console.reporter)
        .textured(
          from: source, options: options.affordableTexture(console.reporter),
          reporter: console.reporter)
    }
    console.recordTexture(of: result)
    return result
  }
}

extension Console {
  fileprivate func recordTexture(of mesh: Mesh) {
    guard let pages = mesh.texture?.pages else { return }
    record("texture", ["pages": .array(pages.map { [JSON($0.width), JSON($0.height)] })])
  }
}
