import Scanloom
import ScanloomReplay

struct ReplayCommand: Command {
  let name = "replay"
  let summary = "Play a recording into a live scan, and report latency, drops and memory"
  let operands = ["RECORDING"]
  let options =
    [
      Option("speed", value: "TIMES", help: "Play faster; 0 is as fast as drops no frame"),
      Option("rate", value: "FPS", help: "Ignore the recorded times and play this many a second"),
      Option("laps", value: "N", help: "Play the recording N times over"),
      Option("photograph-width", value: "PIXELS", help: "Scale photographs first, as to 1920"),
      Option("record", value: "DIR", help: "Save the keyframes there while scanning"),
      Option("cloud", value: "FILE", help: "Write the finished cloud"),
      .voxel(default: ScanOptions().voxelMeters), .keepAll,
      Option("backend", value: "WHERE", help: "Fuse on the cpu (also auto) or the gpu (Vulkan)"),
      Option("max-memory", value: "SIZE", help: "The scan's memory budget (default: 320M)"),
    ] + ModelOutput.options + RecordingInput.options
  let examples = [
    "scanloom replay MyScan -o room.usdz",
    "scanloom replay MyScan --rate 60 --photograph-width 1920 --laps 10",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    var replay = Replay()
    replay.speed = try arguments.parsed("speed", expecting: "0, or from 0.1 to 1000", speed) ?? 1
    replay.framesPerSecond = try arguments.number("rate", in: 1...1000).map(Double.init)
    replay.laps = try arguments.integer("laps", in: 1...10_000) ?? 1
    let photographWidth = try arguments.integer("photograph-width", in: 16...4096)
    var options = ScanOptions()
    options.voxelMeters = try arguments.number("voxel", in: 0.002...1) ?? options.voxelMeters
    options.keepsEverything = arguments.has(Option.keepAll.name)
    options.memoryBudgetBytes = try arguments.maxMemoryBytes() ?? options.memoryBudgetBytes
    let output =
      arguments.has("output")
      ? try ModelOutput(arguments, example: "room.usdz").ofRecording(arguments) : nil
    let cloudFile = try arguments.files("cloud").last.map(checkedCloudFile)
    let input = try RecordingInput(arguments, console: console)
    (options.limits, options.keyframes) = (input.limits, input.keyframes)
    let session = try startSession(options, for: input.recording, arguments: arguments)

    let reporter = console.reporter
    let reel = try reporter.timing(.read) {
      try FrameReel(of: input.recording, photographWidth: photographWidth, reporter: reporter)
    }
    let figures = try reporter.timing(.replay) {
      try replay.play(reel, into: session, reporter: reporter)
    }
    let scan = try reporter.timing(.finish) { try waitFor { try await session.finish() } }
    let report = ReplayReport(figures: figures, scan: scan)
    report.write(to: console)
    ScanReport.write(scan.cleanup, to: console)
    if let cloudFile {
      let cloud = Model.cloud(scan.cloud)
      try (arguments.has("keep-axes") ? cloud : cloud.upright(for: ModelFormat(of: cloudFile)))
        .write(to: cloudFile, reporter: reporter)
      console.say("Wrote \(cloudFile.relativePath): \(scan.cloud.count.counting("point"))")
    }
    if let output { try write(scan, of: input, to: output, console: console) }
    report.writeMemory(to: console)
  }

  private func write(
    _ scan: Scan, of input: RecordingInput, to output: ModelOutput, console: Console
  ) throws {
    let reporter = console.reporter
    // Finishing has filled the holes already, but scripts read this stage's time.
    reporter.spent(seconds: 0, on: .fill)
    let prepared = try Reconstructor(reporter: reporter).prepare(scan)
    let fused = try input.naming(prepared.mesh)
    let paints = output.formats.contains(where: \.holdsTexture)
    let mesh = paints ? try waitFor { try await scan.texturedMesh(reporter: reporter) } : fused
    try output.write(.mesh(mesh), untextured: .mesh(fused), console: console)
  }

  private func speed(_ text: String) -> Double? {
    Double(text).flatMap { $0 == 0 || (0.1...1000).contains($0) ? $0 : nil }
  }

  private func checkedCloudFile(_ url: URL) throws -> URL {
    try ScanloomError.naming(url.path) { try ModelFormat(of: url).checkHoldsClouds() }
    try OutputFile.checkWritable(url)
    return url
  }

  private func startSession(_ options: ScanOptions, for recording: Recording, arguments: Arguments)
    throws -> ScanSession
  {
    guard recording.hasPoses else {
      throw ScanloomError(
        "it has no camera poses, which a live scan needs", file: arguments.input.path,
        remedy: "use 'scanloom reconstruct', which tracks the camera")
    }
    let session = try ScanSession(
      options: options, gpu: arguments.backend() == .gpu ? .vulkan : nil)
    if let folder = arguments.files("record").last {
      try session.start(recordingTo: folder)
    } else {
      try session.start()
    }
    return session
  }
}
