import Scanloom

struct CloudCommand: Command {
  let name = "cloud"
  let summary = "Merge a recording into a coloured point cloud"
  let operands = ["RECORDING"]
  let options =
    ModelOutput.options + [
      Option("voxel", value: "METRES", help: "Merge points this near (default: 0.01); 0 keeps all"),
      .maxMemory, PoseInput.option,
    ] + RecordingInput.options + DepthFilterOptions.options
  let examples = [
    "scanloom cloud MyScan -o scan.ply",
    "scanloom cloud MyScan -o frame.ply --frames 25 --voxel 0 --ascii",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let voxelMeters = try arguments.parsed("voxel", expecting: "0, or metres from 0.0001 to 10") {
      Float($0).flatMap { CloudAccumulator.accepts(voxelMeters: $0) ? $0 : nil }
    }
    let maxMemoryBytes = try arguments.maxMemoryBytes()
    let filters = try DepthFilterOptions(arguments)
    let output = try ModelOutput(arguments, example: "scan.ply")
    try output.requireCloudFormats()
    let poses = try PoseInput(arguments)
    let input = try RecordingInput(arguments, console: console)
    try input.recording.checkPhotographsCanBeRead()
    let options = CloudOptions(
      voxelMeters: voxelMeters ?? CloudOptions().voxelMeters, limits: input.limits,
      keyframes: input.keyframes, maxMemoryBytes: maxMemoryBytes)

    try ScanloomError.naming(arguments.input.path) {
      try console.reporter.timing(.check) { try MemoryBudget(options).check(input.recording) }
    }
    let source = try poses.frames(of: input, console: console)
    let (cloud, frames) = try ScanloomError.naming(arguments.input.path) {
      try filters.apply(to: source).countedPointCloud(options, reporter: console.reporter)
    }
    console.record("backend", JSON(filters.backendName))
    input.report(frames, verb: "Merged", console: console)
    try output.write(.cloud(cloud), console: console)
  }
}
