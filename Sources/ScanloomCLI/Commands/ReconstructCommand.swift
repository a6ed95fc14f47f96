import Scanloom

struct ReconstructCommand: Command {
  let name = "reconstruct"
  let summary = "Fuse one or more recordings into a photo-textured mesh"
  let operands = ["RECORDING..."]
  let options =
    ModelOutput.options + [
      .voxel(default: FusionOptions().voxelMeters),
      Option(
        "color", value: "KIND", help: "texture (default where the format holds one), vertex or none"
      ),
      Option("max-triangles", value: "N", help: "Simplify to at most N triangles"),
      Option(
        "texture-size", value: "N",
        help: "Fit the texture in about N x N texels (default: two pages of 4096)"),
      Option("mesh", value: "FILE", help: "Texture this mesh instead of fusing one"),
      Option("object", help: "Keep only what the camera circled, and stand it on the origin"),
      Option("closed", help: "Make one watertight mesh: a room from inside, or a solid object"),
      Option("parts", help: "Write the room's shell and each thing in it as a named node"),
      Option("empty", help: "Take the furniture out, and complete the floor and walls behind it"),
      .keepAll, .backend, .maxMemory, .refine,
    ] + RecordingInput.options
  let examples = [
    "scanloom reconstruct MyScan -o room.glb",
    "scanloom reconstruct MyScan -o empty.glb --empty",
    "scanloom reconstruct MyScan -o chair.usdz -o chair.stl --object --closed",
    "scanloom reconstruct MyScan -o room.usdz --mesh MyScan/export.obj",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let output = try ModelOutput(arguments, example: "room.glb").ofRecording(arguments)
    let options = try ReconstructionOptions(arguments, formats: output.formats, console: console)
    if options.color == .texture, !arguments.has("max-memory") { SystemMemory.keepFreedPages() }
    let given = try arguments.files("mesh").last.map { ($0, try mesh(at: $0, console: console)) }
    let input = try RecordingInput(arguments, console: console)
    if let (url, mesh) = given {
      let scan = try input.prepare(for: .texturing, options)
      let textured = try ScanloomError.naming(url.path) {
        try scan.texturing(input.recording.placing(mesh, reporter: console.reporter))
      }
      console.recordTexture(of: textured)
      return try output.write(.mesh(textured), console: console)
    }
    var products: Products = options.color == .texture ? .texturedMesh : .mesh
    if !output.formats.allSatisfy(\.holdsTexture) { products.insert(.mesh) }
    let splits = arguments.has("parts") || arguments.has("empty")
    let wanted: Products =
      !splits ? products : options.color == .none ? [.mesh, .floorPlan] : .interior
    let scan = try input.prepare(for: wanted, options)
    var interior: Interior?
    let (textured, plain) = try input.make(from: scan, verb: "Fused") { () -> (Mesh?, Mesh?) in
      if splits { interior = try Self.interior(of: scan, console: console) }
      guard interior == nil else { return (nil, nil) }
      return (
        products.contains(.texturedMesh) ? try scan.texturedMesh() : nil,
        products.contains(.mesh) ? try scan.mesh() : nil
      )
    }
    if let interior {
      return try write(interior, colored: options.color, arguments, to: output, console: console)
    }
    guard let mesh = textured ?? plain else { return }
    if options.object != nil {
      let object = try scan.object()
      console.reportObject(sizeMeters: object.sizeMeters, voxelMeters: object.voxelMeters)
    } else if scan.circlesObject() {
      console.say("The camera circled something; --object cuts it out from its surroundings")
      console.record("circles_object", .bool(true))
    }
    console.recordTexture(of: mesh)
    try output.write(.mesh(mesh), untextured: plain.map(Model.mesh), console: console)
  }

  /// Nil, with a warning, for a scan that is no room.
  private static func interior(of scan: PreparedScan, console: Console) throws -> Interior? {
    do {
      return try scan.interior()
    } catch let error as ScanloomError where error.kind == .emptyResult {
      console.warn("the model is written whole, as it was scanned: \(error.withFlags)")
      return nil
    }
  }

  private func write(
    _ interior: Interior, colored color: ReconstructionOptions.Coloring, _ arguments: Arguments,
    to output: ModelOutput, console: Console
  ) throws {
    let isEmptied = arguments.has("empty")
    console.report(interior, isEmptied: isEmptied)
    var mesh = isEmptied ? interior.shell : interior.furnished
    var parts =
      !arguments.has("parts") ? [] : isEmptied ? Array(interior.parts.prefix(1)) : interior.parts
    if color == .vertex {
      mesh = try mesh.vertexColored()
      for index in parts.indices { parts[index].mesh = try parts[index].mesh.vertexColored() }
    }
    let plain = output.formats.allSatisfy(\.holdsTexture) ? nil : try mesh.vertexColored()
    console.recordTexture(of: mesh)
    try output.write(.mesh(mesh), untextured: plain.map(Model.mesh), parts: parts, console: console)
  }

  private func mesh(at url: URL, console: Console) throws -> Mesh {
    guard let mesh = try Model(contentsOf: url, reporter: console.reporter).mesh else {
      throw ScanloomError(
        "it is a point cloud, with no faces to texture", file: url.path,
        remedy: "make a mesh of it with 'scanloom mesh'")
    }
    return mesh
  }
}

extension ReconstructionOptions {
  fileprivate init(_ arguments: Arguments, formats: [ModelFormat], console: Console) throws {
    // A given mesh was most likely made with the recorded poses.
    try self.init(arguments, refining: arguments.has("mesh") ? .never : .automatic)
    fusion.voxelMeters = try arguments.fusionVoxelMeters()
    isClosed = arguments.has("closed")
    for shape in ["closed", "object"] where arguments.has(shape) {
      guard let other = ["keep-all", "mesh"].first(where: arguments.has) else { continue }
      throw UsageError("--\(shape) and --\(other) cannot be used together")
    }
    for split in ["parts", "empty"] where arguments.has(split) {
      guard let other = ["closed", "object", "mesh"].first(where: arguments.has) else { continue }
      throw UsageError("--\(split) and --\(other) cannot be used together")
    }
    if arguments.has("parts"), !formats.contains(where: \.holdsParts) {
      throw UsageError("--parts needs a .glb, .gltf or .usdz file, which keep parts apart")
    }
    if arguments.has("object") {
      object = ObjectOptions()
      object?.voxelMeters = arguments.has("voxel") ? fusion.voxelMeters : nil
      object?.keepsPlace = arguments.has("keep-axes")
    }
    maxTriangles = try arguments.integer("max-triangles", in: 1...Int.max)
    if let side = try arguments.integer("texture-size", in: 256...16384) {
      texture.maxTexels = side * side
      texture.maxPageSide = min(side, texture.maxPageSide)
    }
    let kinds: KeyValuePairs<String, Coloring> = [
      "texture": .texture, "vertex": .vertex, "none": .none,
    ]
    let asked = try arguments.choice("color", among: kinds)
    color = asked ?? .texture
    if arguments.has("mesh") {
      guard color == .texture else {
        throw UsageError("--mesh paints a texture, so it takes no other --color")
      }
    } else if color == .texture && !formats.contains(where: \.holdsTexture) {
      color = .vertex
      if asked != nil {
        console.warn("only GLB, glTF, OBJ and USDZ hold a texture, so none was made")
      }
    }
  }
}

extension Console {
  fileprivate func report(_ interior: Interior, isEmptied: Bool) {
    let things = interior.pieces.count.counting("thing")
    say(
      "\(isEmptied ? "Took out" : "Found") \(things) in \(interior.plan.rooms.count.counting("room"))"
    )
    let objects = interior.plan.json["objects"]?.array ?? []
    record(
      "parts",
      .array(
        zip(interior.pieces, objects).map { piece, box in
          var part = box
          part["name"] = JSON(piece.name)
          return part
        }))
  }

  fileprivate func recordTexture(of mesh: Mesh) {
    guard let pages = mesh.texture?.pages else { return }
    record("texture", ["pages": .array(pages.map { [JSON($0.width), JSON($0.height)] })])
  }
}
