import Scanloom

struct EditCommand: Command {
  let name = "edit"
  let summary = "Crop, level, turn or tidy a cloud or mesh, or cut an object out of it"
  let operands = ["MODEL"]
  let options =
    ModelOutput.options + steps + [
      Option(
        "from-up", value: "AXIS",
        help: "The axis that is up in MODEL (default: y or z, by its shape)")
    ]
  private static let steps = [
    Option("crop", value: "BOX", help: "Keep what is in the box X0,Y0,Z0,X1,Y1,Z1, cutting faces"),
    Option("flip", help: "Turn faces and normals to the other side"),
    Option("object", help: "Keep the thing that stands on the ground, and stand it on the origin"),
    Option("level", help: "Put the floor at height 0, and the walls square to the axes"),
    Option("min-piece", value: "M2", help: "Drop pieces of under this many square metres"),
    Option("fill-holes", value: "METRES", help: "Fill a mesh's holes up to this wide"),
    Option("up", value: "AXIS", help: "Make this axis up in the result, such as y or z"),
  ]
  let examples = [
    "scanloom edit room.glb -o level.glb --level",
    "scanloom edit room.glb -o corner.glb --crop 0,-1,0,2,3,2 --min-piece 0.05",
    "scanloom edit patio.ply -o chair.stl --object --up z",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    guard Self.steps.contains(where: { arguments.has($0.name) }) else {
      throw UsageError(
        "say what to do: " + Self.steps.map { "--\($0.name)" }.joined(separator: ", "))
    }
    var options = try EditOptions(arguments)
    let output = try ModelOutput(arguments, example: "edited.glb")
    let (url, reporter) = (arguments.input, console.reporter)
    guard !Recording.isRecording(url) else {
      throw ScanloomError(
        "it is a recording, not a model", file: url.path,
        remedy: "make a model of it with 'scanloom reconstruct', which takes --object too")
    }
    let model = try reporter.timing(.read) { try Model(contentsOf: url, reporter: reporter) }
    let format = try ModelFormat(reading: url)
    console.record("format", JSON(try ModelFormat.suffix(reading: url)))
    if format == .las { options.likelyUp = Vector3(0, 0, 1) }
    let edited = try ScanloomError.naming(url.path) {
      try model.edited(options, reporter: reporter)
    }
    report(edited, options: options, to: console)
    try output.write(edited.model, console: console)
  }

  private func report(_ edited: EditedModel, options: EditOptions, to console: Console) {
    if let up = edited.inputUp?.axisName {
      console.record("input_up", JSON(up))
      if options.inputUp == nil {
        console.say("Took \(up) to be up in the model; --from-up names another axis")
      }
    }
    let turn = edited.rotation
    let rows = (0..<3).flatMap { (row: Int) -> [Double] in
      [Double(turn.x[row]), Double(turn.y[row]), Double(turn.z[row]), edited.translation[row]]
    }
    console.record("transform", .array((rows + [0, 0, 0, 1]).map { JSON($0, decimals: 8) }))
    if let size = edited.objectSizeMeters { console.reportObject(sizeMeters: size) }
    if options.minPieceSquareMeters != nil {
      console.record("dropped_pieces", JSON(edited.droppedPieces))
      console.say("Dropped \(edited.droppedPieces.counting("small piece"))")
    }
    if options.maxHoleMeters != nil, edited.model.mesh != nil {
      console.record("filled_area", JSON(edited.filledSquareMeters, decimals: 6))
      console.say("Filled \(edited.filledSquareMeters.fixed(4)) m² of holes")
    }
  }
}

extension EditOptions {
  fileprivate init(_ arguments: Arguments) throws {
    self.init()
    crop = try arguments.numbers("crop", count: 6).map {
      Box(from: SIMD3($0[..<3]), to: SIMD3($0[3...]))
    }
    (flips, cutsOutObject, levels) = (
      arguments.has("flip"), arguments.has("object"), arguments.has("level")
    )
    minPieceSquareMeters = try arguments.parsed("min-piece", expecting: "an area of 0 or more") {
      Double($0).flatMap { $0 >= 0 ? $0 : nil }
    }
    maxHoleMeters = try arguments.number("fill-holes", in: 0...Float.infinity)
    (up, inputUp) = (try arguments.upAxis(), try arguments.upAxis("from-up"))
  }
}

extension Console {
  /// Says and records an object's size, and the voxels that it was made with.
  func reportObject(sizeMeters size: Vector3, voxelMeters: Float? = nil) {
    let voxels = voxelMeters.map { ", from voxels of \($0.asLength)" } ?? ""
    say(
      "The object is \(size.x.asLength) wide, \(size.y.asLength) high and \(size.z.asLength) deep\(voxels)"
    )
    var json: JSON = ["width": JSON(size.x), "height": JSON(size.y), "depth": JSON(size.z)]
    if let voxelMeters { json["voxel"] = JSON(voxelMeters) }
    record("object", json)
  }
}
