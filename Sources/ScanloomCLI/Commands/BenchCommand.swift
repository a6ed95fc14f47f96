import Scanloom

struct BenchCommand: Command {
  private static let cloudOption = Option("cloud", help: "Time merging into a point cloud instead")

  let name = "bench"
  let summary = "Time fusion on a recording whose frames are all decoded first"
  let operands = ["RECORDING"]
  let options =
    [
      .voxel(default: FusionOptions().voxelMeters), .backend, Self.cloudOption,
      FilterBenchmark.option,
    ]
    + RecordingInput.options
  let examples = ["scanloom bench MyScan --voxel 0.01 --backend cpu"]

  func run(_ arguments: Arguments, console: Console) throws {
    let (choice, voxelMeters) = (try arguments.backend(), try arguments.fusionVoxelMeters())
    let input = try RecordingInput(arguments, console: console)
    let (recording, reporter) = (input.recording, console.reporter)
    if arguments.has(FilterBenchmark.option.name) {
      return try FilterBenchmark.run(on: recording, console: console)
    }
    if arguments.has(Self.cloudOption.name) {
      return try timeCloud(of: input, voxelMeters: voxelMeters, console: console)
    }
    let fusion = FusionOptions(voxelMeters: voxelMeters, limits: input.limits)
    try ScanloomError.naming(arguments.input.path) { try MemoryBudget(fusion).check(recording) }
    let backend = try reporter.timing(.start) {
      try choice.start(frameCount: recording.headers.count, voxelMeters: voxelMeters)
    }
    let frames = try decodeEveryFrame(of: recording, reporter: reporter)
    let volume = TSDFVolume(
      model: try FusionModel(voxelMeters: voxelMeters, limits: input.limits), backend: backend)

    let stopwatch = Stopwatch()
    for frame in frames { try volume.integrate(frame) }
    try volume.finishIntegrating()
    let integrateSeconds = stopwatch.seconds
    let mesh = try volume.mesh()
    let extractSeconds = stopwatch.seconds - integrateSeconds

    reporter.spent(seconds: integrateSeconds, on: .integrate)
    reporter.spent(seconds: extractSeconds, on: .extract)
    console.record("frames", ["read": JSON(frames.count), "used": JSON(frames.count)])
    console.record("backend", JSON(backend.name))
    console.record("device", JSON(backend.deviceName))
    console.record("blocks", JSON(volume.blocks.count))
    console.record(.mesh(mesh))
    let (size, rate) = (frames[0].intrinsics, Double(frames.count) / integrateSeconds)
    console.answer(
      """
      \(frames.count.counting("frame")) of \(size.width)x\(size.height) at \(voxelMeters) m, on \
      \(backend.deviceName)
      integrate  \(integrateSeconds.fixed(3)) s: \((1000 / rate).fixed(3)) ms a frame, \
      \(rate.fixed(0)) frames/s, \(volume.blocks.count.counting("block"))
      extract    \(extractSeconds.fixed(3)) s: \(mesh.triangles.count.counting("triangle"))
      """)
  }

  private func timeCloud(of input: RecordingInput, voxelMeters: Float, console: Console) throws {
    let frames = FrameArray(try decodeEveryFrame(of: input.recording, reporter: console.reporter))
    let options = CloudOptions(
      voxelMeters: voxelMeters, limits: input.limits, keyframes: .everyFrame)
    let stopwatch = Stopwatch()
    let (cloud, counts) = try frames.countedPointCloud(options, reporter: console.reporter)
    console.answer("accumulate \(stopwatch.seconds.fixed(3)) s: \(cloud.count.counting("point"))")
    console.record("frames", ["read": JSON(counts.used), "used": JSON(counts.used)])
    console.record(.cloud(cloud))
  }

  private func decodeEveryFrame(of recording: Recording, reporter: Reporter) throws -> [Frame] {
    var frames: [Frame] = []
    let positions = Array(recording.headers.indices)
    try recording.forEachFrame(at: positions, photographs: .depth, reporter: reporter) { _, frame in
      frames.append(frame)
      try reporter.progress(.read, frames.count, of: positions.count)
    }
    guard !frames.isEmpty else { throw ScanloomError("none of the frames can be read") }
    return frames
  }
}
