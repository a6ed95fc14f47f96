import Scanloom

struct ViewCommand: Command {
  let name = "view"
  let summary = "Show a recording, cloud or mesh in the browser, as one HTML file"
  let operands = ["INPUT"]
  let options =
    [
      Option.output("PAGE", help: "Write this .html file instead of opening the browser"),
      Option("place", value: "MODEL", help: "Stand this model on the floor (may be repeated)"),
      Option("max-size", value: "MB", help: "Thin the page to this many megabytes (default: 20)"),
      .up, .refine,
    ] + RecordingInput.options.filter { $0.name != "keep-axes" }
  let examples = [
    "scanloom view MyScan",
    "scanloom view room.glb -o room.html",
    "scanloom view room.glb --place chair.glb",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let megabytes = try arguments.number("max-size", in: 1...400)
    let up = try arguments.upAxis()
    let outputs = arguments.files("output")
    for url in outputs {
      guard ["html", "htm"].contains(url.pathExtension.lowercased()) else {
        throw UsageError("\(url.lastPathComponent) must end in .html")
      }
      try OutputFile.checkWritable(url)
    }
    var page = ViewerPage(
      title: arguments.input.standardizedFileURL.lastPathComponent,
      maxBytes: megabytes.map { Int(($0 * 1000).rounded()) * 1000 } ?? ViewerPage.defaultMaxBytes,
      reporter: console.reporter)
    for url in arguments.files("place") {
      let piece = try Model(contentsOf: url, reporter: console.reporter)
      try ScanloomError.naming(url.path) { try page.place(piece, named: url.lastPathComponent) }
    }
    if Recording.isRecording(arguments.input) {
      guard up == nil else { throw UsageError("--up is for models; a recording is made upright") }
      try showRecording(on: &page, arguments, console: console)
    } else {
      let model = try Model(contentsInMetersOf: arguments.input, reporter: console.reporter)
      let up = try up ?? arguments.upOfLAS(model)
      try ScanloomError.naming(arguments.input.path) {
        addPlan(of: model, up: up, to: &page, console: console)
        try page.show(model, up: up ?? Vector3(0, 1, 0))
      }
      console.record(model)
    }
    if let note = page.thinningNote { console.say("\(note) Raise --max-size to keep more.") }
    for url in try outputs.isEmpty ? [Browser.temporaryPage()] : outputs {
      let bytes = try console.reporter.timing(.write) { try page.write(to: url) }
      console.say("Wrote \(url.relativePath): \((Double(bytes) / 1e6).fixed(1)) MB")
      let losses = JSON.array(page.losses.map(JSON.string))
      console.record("page", ["path": JSON(url.path), "bytes": JSON(bytes), "thinned": losses])
      if outputs.isEmpty, !Browser.open(url) {
        console.warn("found no browser to start; open \(url.path) yourself")
      }
    }
  }

  /// A model that is not a room has no plan, which is no fault here.
  private func addPlan(of model: Model, up: Vector3?, to page: inout ViewerPage, console: Console) {
    let plan = console.reporter.timing(.plan) { try? model.floorPlan(up: up) }
    if let plan { page.addPlan(svg: plan.svg()) }
  }

  private func showRecording(on page: inout ViewerPage, _ arguments: Arguments, console: Console)
    throws
  {
    let options = try ReconstructionOptions(arguments)
    let input = try RecordingInput(arguments, console: console)
    let scan = try input.prepare(for: [], options)
    var cloud: PointCloud?
    do {
      cloud = try input.make(from: scan, verb: "Merged", scan.cloud)
      if let plan = try? scan.floorPlan() { page.addPlan(svg: plan.svg()) }
    } catch let error as ScanloomError {
      // The frames are how one finds out why a recording gives no cloud.
      console.warn("the page has no accumulated cloud: \(error.withFlags)")
    }
    try input.naming { try page.show(scan.frames, cloud: cloud, limits: input.limits) }
  }
}
