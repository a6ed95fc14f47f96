import Scanloom

struct ReconstructCommand: Command {
  let name = "reconstruct"
  let summary = "Fuse a recording into a coloured mesh"
  let operands = ["RECORDING"]
  let options =
    ModelOutput.options + [
      .voxel(default: FusionOptions().voxelMeters),
      Option("color", value: "KIND", help: "vertex (default) or none"),
      .backend, .maxMemory, PoseInput.option,
    ] + RecordingInput.options
  let examples = [
    "scanloom reconstruct MyScan -o room.glb",
    "scanloom reconstruct MyScan -o chair.ply --voxel 0.005 --max-depth 2",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    var options = ReconstructionOptions()
    options.backend = try arguments.backend()
    options.fusion.voxelMeters = try arguments.fusionVoxelMeters()
    options.fusion.maxMemoryBytes = try arguments.maxMemoryBytes()
    options.fusion.usesColor =
      try arguments.choice("color", among: ["vertex": true, "none": false]) ?? true
    let output = try ModelOutput(arguments, example: "room.glb")
    let poses = try PoseInput(arguments)
    let input = try RecordingInput(arguments, console: console)
    options.fusion.limits = input.limits
    options.fusion.keyframes = input.keyframes

    let source = try poses.frames(of: input, console: console)
    let result = try ScanloomError.naming(arguments.input.path) {
      try Reconstruction(of: source, options: options, reporter: console.reporter)
    }
    console.record("backend", JSON(result.backendName))
    input.report(result.frames, verb: "Fused", console: console)
    try output.write(.mesh(result.mesh), console: console)
  }
}
