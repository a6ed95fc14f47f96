import Scanloom

struct BenchCommand: Command {
  private static let cloudOption = Option("cloud", help: "Time merging into a point cloud instead")

  let name = "bench"
  let summary = "Time fusion on a recording whose frames are all decoded first"
  let operands = ["RECORDING"]
  let options =
    [
      .voxel(default: FusionOptions().voxelMeters), .backend, .keepAll, Self.cloudOption,
      FilterBenchmark.option,
    ]
    + RecordingInput.options
  let examples = ["scanloom bench MyScan --voxel 0.01 --backend cpu"]

  func run(_ arguments: Arguments, console: Console) throws {
    var options = try ReconstructionOptions(arguments, refining: .never)
    options.fusion.voxelMeters = try arguments.fusionVoxelMeters()
    (options.cloudVoxelMeters, options.fusion.keyframes) = (options.fusion.voxelMeters, .everyFrame)
    let input = try RecordingInput(arguments, console: console)
    if arguments.has(FilterBenchmark.option.name) {
      return try FilterBenchmark.run(on: input.recording, console: console)
    }
    let isCloud = arguments.has(Self.cloudOption.name)
    let products: Products = isCloud ? .cloud : .mesh
    // What cannot be done is refused before the frames fill the memory.
    _ = try input.naming { try Reconstructor(options).prepare(input.recording, for: products) }
    let frames = try decodeEveryFrame(of: input.recording, reporter: console.reporter)
    var decoded = FrameArray(frames)
    decoded.metadata.upDirection = input.recording.metadata.upDirection
    let scan = try input.naming {
      try Reconstructor(options, reporter: console.reporter).prepare(decoded, for: products)
    }
    let model: Model = try input.naming {
      isCloud ? .cloud(try scan.cloud()) : .mesh(try scan.mesh())
    }
    console.record("frames", ["read": JSON(frames.count), "used": JSON(scan.counts.frames.used)])
    console.record(model)
    guard let mesh = model.mesh else {
      return console.answer(
        "accumulate \(console.seconds(in: .accumulate).fixed(3)) s: \(model.points.count.counting("point"))"
      )
    }
    let (counts, seconds) = (scan.counts, console.seconds(in: .integrate))
    console.record("backend", JSON("\(counts.backend)"))
    console.record("device", JSON(counts.deviceName))
    console.record("blocks", JSON(counts.blocks))
    let (size, rate) = (frames[0].intrinsics, Double(frames.count) / seconds)
    console.answer(
      """
      \(frames.count.counting("frame")) of \(size.width)x\(size.height) at \(options.fusion.voxelMeters) m, on \
      \(counts.deviceName)
      integrate  \(seconds.fixed(3)) s: \((1000 / rate).fixed(3)) ms a frame, \
      \(rate.fixed(0)) frames/s, \(counts.blocks.counting("block"))
      extract    \(console.seconds(in: .extract).fixed(3)) s: \(mesh.triangles.count.counting("triangle"))
      """)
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
