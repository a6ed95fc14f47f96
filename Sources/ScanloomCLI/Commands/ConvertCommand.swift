import ScanloomCore
import ScanloomFormats
import ScanloomMeshEditing

/// `scanloom convert`: a model file in another format, optionally scaled and simplified.
struct ConvertCommand: Command {
  let name = "convert"
  let summary = "Write a cloud or mesh in another format, or a recording for splat tools"
  let operands = ["INPUT"]
  let options = modelOptions + RecordingExport.options
  private static let modelOptions =
    ModelOutput.options + [
      Option("scale", value: "S", help: "Multiply every coordinate by S, as 1000 for millimetres"),
      Option("max-triangles", value: "N", help: "Simplify a mesh to at most N triangles"),
    ]
  let examples = [
    "scanloom convert scan.ply -o scan.glb",
    "scanloom convert chair.obj -o chair.stl --scale 1000",
    "scanloom convert MyScan -o splat --to nerfstudio",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    if RecordingExport.applies(to: arguments) {
      try arguments.refuse(Self.modelOptions.filter { $0.name != "output" }, for: "a recording")
      return try RecordingExport.run(arguments, console: console)
    }
    try arguments.refuse(RecordingExport.options, for: "a model file")
    let scale = try arguments.parsed("scale", expecting: "a number above 0") { text in
      Double(text).flatMap { $0.isFinite && $0 > 0 ? $0 : nil }
    }
    let maxTriangles = try arguments.integer("max-triangles", in: 1...Int.max)
    let output = try ModelOutput(arguments, example: "model.glb")
    let reporter = console.reporter
    let (input, asPoints) = (arguments.input, !output.formats.contains(where: \.holdsTriangles))
    let reading = try reporter.timing(.read) {
      try Model.read(input, asPoints: asPoints, reporter: reporter)
    }
    var model = reading.model
    let original = scale == nil && Model.isLAS(input) ? input : nil
    if !reading.unread.isEmpty, original == nil || !output.urls.allSatisfy(Model.isLAS) {
      console.warn(
        "\(input.path): left out what a model has no place for: "
          + reading.unread.joined(separator: ", "))
    }
    console.record("format", JSON(try ModelFormat.suffix(reading: input)))
    if let maxTriangles, let mesh = model.mesh, mesh.triangles.count > maxTriangles {
      model = .mesh(try mesh.simplified(maxTriangles: maxTriangles, reporter: reporter))
    } else if maxTriangles != nil, model.mesh == nil {
      console.warn("--max-triangles does nothing to a point cloud; 'scanloom filter' thins one")
    }
    if let scale { model = try scaled(model, by: scale) }
    try output.write(model, originalLAS: original, console: console)
  }

  private func scaled(_ model: Model, by scale: Double) throws -> Model {
    var points = model.points
    points.positions = points.positions.map { ($0.widened * scale).narrowed }
    points.origin *= scale
    guard points.origin.isFinite, points.positions.allSatisfy(\.isFinite) else {
      throw ScanloomError("scaled by \(scale), the coordinates are too large to store")
    }
    guard var mesh = model.mesh else { return .cloud(points) }
    (mesh.positions, mesh.origin) = (points.positions, points.origin)
    return .mesh(mesh)
  }
}
