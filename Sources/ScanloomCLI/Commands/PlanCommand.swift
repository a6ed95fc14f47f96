import Scanloom

struct PlanCommand: Command {
  let name = "plan"
  let summary = "Draw a floor plan from a recording, cloud or mesh"
  let operands = ["INPUT"]
  let options =
    [
      Option.output(help: "Write this .svg, .dxf or .json file. May be repeated"),
      Option("units", value: "UNITS", help: "metres (default) or feet; JSON is always in metres"),
      Option("up", value: "AXIS", help: "x, y, z, -x, -y or -z (default: y or z, from the data)"),
      .voxel(default: FusionOptions().voxelMeters), .backend, .keepAll, .maxMemory, .refine,
    ] + RecordingInput.options.filter { $0.name != "keep-axes" }
  let examples = [
    "scanloom plan MyScan -o plan.svg",
    "scanloom plan flat.ply -o plan.svg -o plan.dxf -o plan.json --units feet",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let unitNames: KeyValuePairs<String, FloorPlan.Units> = [
      "metres": .meters, "meters": .meters, "m": .meters, "feet": .feet, "ft": .feet,
    ]
    let units = try arguments.choice("units", among: unitNames) ?? .meters
    let up = try arguments.upAxis()
    let outputs = try arguments.requiredOutputs(example: "plan.svg")
    do {
      for url in outputs { _ = try FloorPlan.Format(of: url) }
    } catch {
      throw UsageError("\(error)")
    }
    for url in outputs { try OutputFile.checkWritable(url) }

    let plan = try ScanloomError.naming(arguments.input.path) {
      try Recording.isRecording(arguments.input)
        ? planOfRecording(arguments, up: up, console: console)
        : planOfModel(at: arguments.input, up: up, console: console)
    }
    describe(plan, units: units, console: console)
    for url in outputs {
      try console.reporter.timing(.write) { try plan.write(to: url, units: units) }
      console.say("Wrote \(url.relativePath)")
    }
    console.record("plan", plan.json)
    console.record("outputs", .array(outputs.map { JSON($0.path) }))
  }

  private func planOfModel(at url: URL, up: Vector3?, console: Console) throws -> FloorPlan {
    let reporter = console.reporter
    let model = try reporter.timing(.read) { try Model(contentsOf: url, reporter: reporter) }
    console.record("format", JSON(try ModelFormat(reading: url).rawValue))
    return try model.floorPlan(up: up, reporter: reporter)
  }

  private func planOfRecording(_ arguments: Arguments, up: Vector3?, console: Console) throws
    -> FloorPlan
  {
    var options = try ReconstructionOptions(arguments)
    options.fusion.voxelMeters = try arguments.fusionVoxelMeters()
    let input = try RecordingInput(arguments, console: console)
    let scan = try input.prepare(for: .floorPlan, options)
    return try input.make(from: scan, verb: "Fused") { try scan.floorPlan(up: up) }
  }

  private func describe(_ plan: FloorPlan, units: FloorPlan.Units, console: Console) {
    console.say("Found \(plan.summary(units: units))")
    for (index, room) in plan.rooms.enumerated() {
      let size = "\(units.length(room.sizeMeters.x)) by \(units.length(room.sizeMeters.y))"
      let note = room.isComplete ? "" : ", not all scanned"
      console.say(
        "  \(FloorPlan.roomName(index)): \(units.area(room.areaSquareMeters)), \(size)\(note)")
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
