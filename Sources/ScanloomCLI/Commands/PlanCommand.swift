import Scanloom

struct PlanCommand: Command {
  let name = "plan"
  let summary = "Draw a floor plan from a scan, from RoomPlan's JSON or from a plan's own"
  let operands = ["INPUT..."]
  let options =
    [
      Option.output(
        help: "Write this .svg, .pdf, .dxf, .json, .ifc, .glb or .csv. May be repeated"),
      Option("names", value: "A,B", help: "Name the rooms, in the order in which they are listed"),
      Option("title", value: "TEXT", help: "Print this title on each sheet"),
      Option("paper", value: "SIZE", help: "a4 (default), a3 or letter, for PDF and DXF"),
      Option("units", value: "UNITS", help: "metres (default) or feet, for drawings and CSV"),
    ] + Self.scanOptions
  let examples = [
    "scanloom plan MyScan -o plan.pdf -o plan.json",
    "scanloom plan plan.json -o plan.pdf --names Kitchen,Hall --title '12 Mill Lane'",
    "scanloom plan RoomPlan/*.json -o house.dxf -o house.ifc -o rooms.csv",
  ]

  private static let scanOptions =
    [
      Option("up", value: "AXIS", help: "x, y, z, -x, -y or -z (default: y or z, from the data)"),
      Option("furniture", help: "Find the things in the rooms, and draw their footprints"),
      .voxel(default: FusionOptions().voxelMeters), .backend, .keepAll, .maxMemory, .refine,
    ] + RecordingInput.options.filter { $0.name != "keep-axes" }

  func run(_ arguments: Arguments, console: Console) throws {
    let unitNames: KeyValuePairs<String, FloorPlan.Units> = [
      "metres": .meters, "meters": .meters, "m": .meters, "feet": .feet, "ft": .feet,
    ]
    let units = try arguments.choice("units", among: unitNames) ?? .meters
    let papers: KeyValuePairs<String, FloorPlan.Paper> = ["a4": .a4, "a3": .a3, "letter": .letter]
    let paper = try arguments.choice("paper", among: papers) ?? .a4
    let up = try arguments.upAxis()
    let outputs = try arguments.requiredOutputs(example: "plan.svg")
    do {
      for url in outputs { _ = try FloorPlan.Format(of: url) }
    } catch {
      throw UsageError("\(error)")
    }
    for url in outputs {
      try OutputFile.checkWritable(url)
      let target = url.resolvingSymlinksInPath().path
      guard try FloorPlan.Format(of: url) != .json,
        arguments.inputs.contains(where: { $0.resolvingSymlinksInPath().path == target })
      else { continue }
      throw UsageError("\(url.relativePath) is the scan itself; write the plan to another file")
    }

    var plan = try ScanloomError.naming(arguments.input.path) {
      try read(arguments, up: up, console: console)
    }
    plan.title = arguments.string("title") ?? plan.title
    do {
      try plan.nameRooms(arguments.string("names").map(Self.names) ?? [])
    } catch {
      throw UsageError("--names: \(error)")
    }
    describe(plan, units: units, console: console)
    for url in outputs {
      try console.reporter.timing(.write) {
        try plan.write(to: url, units: units, paper: paper, reporter: console.reporter)
      }
      console.say("Wrote \(url.relativePath)")
    }
    console.record("plan", plan.json)
    console.record("outputs", .array(outputs.map { JSON($0.path) }))
  }

  /// The parts between commas, without the spaces around them.
  private static func names(in list: String) -> [String] {
    list.split(separator: ",", omittingEmptySubsequences: false).map {
      $0.split(separator: " ").joined(separator: " ")
    }
  }

  private func read(_ arguments: Arguments, up: Vector3?, console: Console) throws -> FloorPlan {
    func isJSON(_ url: URL) -> Bool {
      url.pathExtension.lowercased() == "json" && !Recording.isRecording(url)
    }
    if arguments.inputs.allSatisfy(isJSON) {
      return try planOfJSON(at: arguments.inputs, arguments, console: console)
    }
    guard arguments.inputs.count == 1 else {
      throw UsageError("only RoomPlan's JSON files can be joined; give one recording or model")
    }
    guard Recording.isRecording(arguments.input) else {
      return try planOfModel(arguments, up: up, console: console)
    }
    var options = try ReconstructionOptions(arguments)
    options.fusion.voxelMeters = try arguments.fusionVoxelMeters()
    let input: RecordingInput
    do {
      input = try RecordingInput(arguments, console: console)
    } catch let error as ScanloomError {
      let files = FloorPlan.roomPlanFiles(in: arguments.input)
      guard !files.isEmpty else { throw error }
      return try planOfJSON(at: files, arguments, console: console)
    }
    let isFurnished = arguments.has("furniture")
    if isFurnished { options.color = .none }
    let scan = try input.prepare(for: isFurnished ? [.mesh, .floorPlan] : .floorPlan, options)
    return try input.make(from: scan, verb: "Fused") {
      try isFurnished ? scan.interior(up: up).plan : scan.floorPlan(up: up)
    }
  }

  private func planOfJSON(at urls: [URL], _ arguments: Arguments, console: Console) throws
    -> FloorPlan
  {
    try arguments.refuse(Self.scanOptions, for: "a plan's JSON")
    console.record("format", "json")
    let reporter = console.reporter
    return try reporter.timing(.read) { try FloorPlan(contentsOf: urls, reporter: reporter) }
  }

  private func planOfModel(_ arguments: Arguments, up: Vector3?, console: Console) throws
    -> FloorPlan
  {
    let (url, reporter) = (arguments.input, console.reporter)
    let model = try reporter.timing(.read) {
      try Model(contentsInMetersOf: url, reporter: reporter)
    }
    console.record("format", JSON(try ModelFormat(reading: url).rawValue))
    guard arguments.has("furniture") else {
      return try model.floorPlan(up: up ?? arguments.upOfLAS(model), reporter: reporter)
    }
    guard let mesh = model.mesh else {
      throw ScanloomError(
        "it is a point cloud, and furniture is found in a surface",
        remedy: "make a mesh of it with 'scanloom mesh'")
    }
    return try mesh.interior(up: up, reporter: reporter).plan
  }

  private func describe(_ plan: FloorPlan, units: FloorPlan.Units, console: Console) {
    let axis = plan.up == Vector3(0, 0, 1) ? ", with +Z up" : ""
    console.say("Found \(plan.summary(units: units))\(axis)")
    for room in plan.rooms {
      let size = "\(units.length(room.sizeMeters.x)) by \(units.length(room.sizeMeters.y))"
      let storey = plan.storeys.count > 1 ? ", \(plan.storeys[room.storey].name.printable)" : ""
      let note = room.isComplete ? "" : ", not all scanned"
      console.say(
        "  \(room.name.printable)\(storey): \(units.area(room.areaSquareMeters)), \(size)\(note)")
    }
  }
}

extension FloorPlan {
  /// "2 rooms of 30.7 m², 1 door, 1 window, ceiling at 2.78 m".
  func summary(units: Units = .meters) -> String {
    [
      "\(rooms.count.counting("room")) of \(units.area(areaSquareMeters))",
      doors.count.counting("door"), windows.count.counting("window"),
      ceilingHeightMeters.map { "ceiling at \(units.length($0))" } ?? "no ceiling",
    ].joined(separator: ", ")
  }
}
