import Scanloom

/// `scanloom convert` for a recording: a folder that Gaussian splat tools train from.
enum RecordingExport {
  static let options =
    [
      Option(
        "to", value: "LAYOUT",
        help: "For a recording: write the folder OUT for nerfstudio or colmap"),
      Option(
        "voxel", value: "METRES",
        help: "For a recording: the starting cloud's spacing (default: 0.02)"),
      .refine,
    ] + RecordingInput.options

  static func applies(to arguments: Arguments) -> Bool {
    arguments.has("to") || Recording.isRecording(arguments.input)
  }

  static func run(_ arguments: Arguments, console: Console) throws {
    let layouts: KeyValuePairs<String, DatasetLayout> = [
      "nerfstudio": .nerfstudio, "colmap": .colmap,
    ]
    guard let layout = try arguments.choice("to", among: layouts) else {
      throw UsageError(
        "a recording converts with --to nerfstudio or --to colmap; for a model, use 'scanloom cloud' or 'scanloom reconstruct'"
      )
    }
    var options = try ReconstructionOptions(arguments)
    options.cloudVoxelMeters = try arguments.number("voxel", in: 0.001...1) ?? 0.02
    let folders = try arguments.requiredOutputs(example: "dataset")
    let input = try RecordingInput(arguments, console: console)
    try check(input.recording, arguments: arguments, folders: folders)

    let scan = try input.prepare(for: .cloud, options)
    let cloud = try input.naming(scan.cloud)
    console.record(.cloud(cloud))
    for folder in folders {
      let count = try scan.frames.exportDataset(
        to: folder, as: layout, cloud: cloud, positions: scan.keyframes, limits: input.limits,
        keepsAxes: arguments.has("keep-axes"), reporter: console.reporter)
      console.record("frames", ["read": JSON(input.recording.headers.count), "used": JSON(count)])
      console.say(
        "Wrote \(folder.path) for \(layout.rawValue): \(count.counting("photograph")) with depth, and \(cloud.count.counting("point"))"
      )
    }
  }

  private static func check(_ recording: Recording, arguments: Arguments, folders: [URL]) throws {
    try ScanloomError.naming(arguments.input.path) {
      guard recording.headers.contains(where: \.hasPhotograph) else {
        throw DatasetExport.noPhotographs
      }
    }
    let source = arguments.input.resolvingSymlinksInPath().pathComponents
    for folder in folders {
      guard !source.starts(with: folder.resolvingSymlinksInPath().pathComponents) else {
        throw UsageError("the export would overwrite the recording; give -o another folder")
      }
      try DatasetExport.checkWritable(folder)
    }
  }
}
