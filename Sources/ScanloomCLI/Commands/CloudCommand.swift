import Scanloom

struct CloudCommand: Command {
  let name = "cloud"
  let summary = "Merge one or more recordings into a coloured point cloud"
  let operands = ["RECORDING..."]
  let options =
    ModelOutput.options + [
      Option("voxel", value: "METRES", help: "Merge points this near (default: 0.01); 0 keeps all"),
      .keepAll, .maxMemory, .refine,
    ] + RecordingInput.options + DepthFilterOptions.options
  let examples = [
    "scanloom cloud MyScan -o scan.ply",
    "scanloom cloud Kitchen Hall -o flat.ply",
    "scanloom cloud MyScan -o frame.ply --frames 25 --voxel 0 --ascii",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let voxelMeters = try arguments.parsed("voxel", expecting: "0, or metres from 0.0001 to 10") {
      Float($0).flatMap { CloudAccumulator.accepts(voxelMeters: $0) ? $0 : nil }
    }
    var options = try ReconstructionOptions(arguments)
    options.cloudVoxelMeters = voxelMeters ?? options.cloudVoxelMeters
    let filters = try DepthFilterOptions(arguments)
    let output = try ModelOutput(arguments, example: "scan.ply").ofRecording(arguments)
    try output.requireCloudFormats()
    let input = try RecordingInput(arguments, console: console)
    let scan = try input.prepare(for: .cloud, options, filter: filters.apply)
    let cloud = try input.make(from: scan, verb: "Merged", scan.cloud)
    console.record("backend", JSON(filters.backendName))
    try output.write(.cloud(cloud), console: console)
  }
}
