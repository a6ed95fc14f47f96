import Scanloom

struct ViewCommand: Command {
  let name = "view"
  let summary = "Walk through, measure and refurnish a scan in the browser, as one HTML file"
  let operands = ["INPUT"]
  let options =
    [
      Option.output("PAGE", help: "Write this .html file instead of opening the browser"),
      Option("title", value: "TEXT", help: "Head the page with this (default: the input's name)"),
      Option("place", value: "MODEL", help: "Stand this model on the floor (may be repeated)"),
      Option("max-size", value: "MB", help: "Thin the page to this many megabytes (default: 20)"),
      .up, .refine,
    ] + RecordingInput.options.filter { $0.name != "keep-axes" }
  let examples = [
    "scanloom view MyScan",
    "scanloom view MyScan -o lounge.html --title '12 Mill Lane'",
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
    var named = arguments.input.standardizedFileURL
    if named.pathExtension.lowercased() == "zip" { named.deletePathExtension() }
    var page = ViewerPage(
      title: arguments.string("title") ?? named.lastPathComponent,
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
      let up = try up ?? arguments.upOfLAS(model) ?? Vector3(0, 1, 0)
      try ScanloomError.naming(arguments.input.path) {
        try show(model, up: up, on: &page, console: console)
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

  private func show(_ model: Model, up: Vector3, on page: inout ViewerPage, console: Console) throws
  {
    let reporter = console.reporter
    if let mesh = model.mesh, !mesh.triangles.isEmpty {
      if let interior = try room(console, { try mesh.interior(up: up, reporter: reporter) }) {
        return try show(interior, on: &page, console: console)
      }
    } else if try room(console, { try page.showRooms(of: model.points, up: up) }) != nil {
      return
    }
    try page.show(model, up: up)
  }

  private func show(_ interior: Interior, on page: inout ViewerPage, console: Console) throws {
    console.say("Found \(interior.pieces.count.counting("piece")) that can be moved")
    console.record("pieces", JSON(interior.pieces.count))
    try page.show(interior)
  }

  /// What is found of a room. A scan that has none is still worth showing, so that is only said.
  private func room<Found>(_ console: Console, _ find: () throws -> Found) throws -> Found? {
    do {
      return try find()
    } catch let error as ScanloomError {
      console.say("Showing the plain model, since no room was found in it: \(error.withFlags)")
      console.record("no_room", JSON(error.withFlags))
      return nil
    }
  }

  private func showRecording(on page: inout ViewerPage, _ arguments: Arguments, console: Console)
    throws
  {
    let options = try ReconstructionOptions(arguments)
    let input = try RecordingInput(arguments, console: console)
    let scan = try input.prepare(for: .interior, options)
    let (interior, plain): (Interior?, Mesh?)
    do {
      (interior, plain) = try input.make(from: scan, verb: "Fused") {
        let interior = try room(console) { try scan.interior() }
        return (interior, interior == nil ? try scan.texturedMesh() : nil)
      }
    } catch let error as ScanloomError {
      // The frames are how one finds out why a recording gives no model.
      console.warn("the page has the frames but no model: \(error.withFlags)")
      return try input.naming { try page.show(scan.frames, limits: input.limits) }
    }
    try input.naming {
      try page.addFrames(of: scan.frames, limits: input.limits)
      if let interior { try show(interior, on: &page, console: console) }
      if let plain { try page.show(.mesh(plain)) }
    }
  }
}
