import ScanloomCore
import ScanloomFormats

/// The model files that a command was asked to write.
struct ModelOutput {
  static let options = [
    Option.output(help: "Write here; the extension chooses the format. May be repeated"),
    Option("ascii", help: "Write PLY, STL and PCD as text"),
    Option("encoding", value: "KIND", help: "binary, ascii, big-endian (PLY) or compressed (PCD)"),
    Option("jpeg-quality", value: "Q", help: "The quality of textures, from 1 to 100 (default 92)"),
  ]

  let urls: [URL]
  /// The format of each of `urls`.
  let formats: [ModelFormat]
  private var writeOptions = WriteOptions()
  /// Whether the model is known to have +Y up, so that each format can get its own way up.
  private var isUpright = false

  /// Checks every name and folder, so that no long work is done for an output that must fail.
  init(_ arguments: Arguments, example: String) throws {
    urls = try arguments.requiredOutputs(example: example)
    do {
      formats = try urls.map(ModelFormat.init(of:))
    } catch {
      throw UsageError("\(error)")
    }
    let encodings: KeyValuePairs<String, WriteOptions.Encoding> = [
      "binary": .binary, "ascii": .ascii, "big-endian": .bigEndian, "compressed": .compressed,
    ]
    let encoding = try arguments.choice("encoding", among: encodings)
    guard !arguments.has("ascii") || encoding == nil || encoding == .ascii else {
      throw UsageError("--ascii and --encoding disagree; give one of them")
    }
    writeOptions.encoding = encoding ?? (arguments.has("ascii") ? .ascii : .binary)
    if let quality = try arguments.integer("jpeg-quality", in: 1...100) {
      writeOptions.jpegQuality = quality
    }
    for url in urls { try OutputFile.checkWritable(url) }
  }

  /// For a model that is made from a recording.
  func ofRecording(_ arguments: Arguments) -> ModelOutput {
    var output = self
    output.isUpright = !arguments.has("keep-axes")
    return output
  }

  /// For commands that make a cloud: refuses, before any work, a format that needs a surface.
  func requireCloudFormats() throws {
    for (url, format) in zip(urls, formats) {
      do {
        try format.checkHoldsClouds()
      } catch var error as ScanloomError {
        (error.file, error.remedy) = (
          url.path, "make a mesh with 'scanloom mesh', or write .ply or .glb"
        )
        throw error
      }
    }
  }

  /// Writes every file, says so, and records the model and the time for `--json`.
  /// Formats that hold no texture get `untextured` instead, if it is given.
  /// Those that keep parts apart get `parts`, if there are any.
  func write(_ model: Model, untextured: Model? = nil, parts: [NamedMesh] = [], console: Console)
    throws
  {
    if model.mesh == nil { try requireCloudFormats() }
    let reporter = console.reporter
    for (url, format) in zip(urls, formats) {
      let model = format.holdsTexture ? model : untextured ?? model
      try reporter.timing(.write) {
        guard parts.isEmpty || !format.holdsParts else {
          return try parts.write(to: url, options: writeOptions, reporter: reporter)
        }
        try (isUpright ? model.upright(for: format) : model).write(
          to: url, options: writeOptions, reporter: reporter)
      }
      let triangles = format.holdsTriangles ? model.mesh?.triangles.count ?? 0 : 0
      let vertices = model.points.count
      let content =
        triangles == 0
        ? vertices.counting("point")
        : "\(vertices.counting("vertex", plural: "vertices")), \(triangles.counting("triangle"))"
      // The size of one file would mislead where the model has several.
      let hasCompanions = format == .gltf || (format == .obj && model.mesh?.texture != nil)
      let note = hasCompanions ? ", with its other files beside it" : Self.sizeNote(url)
      console.say("Wrote \(url.relativePath): \(content)\(note)")
    }
    console.record(model)
    console.record("outputs", .array(urls.map { JSON($0.path) }))
  }

  private static func sizeNote(_ url: URL) -> String {
    guard let bytes = try? Double(InputFile(path: url.path).byteCount) else { return "" }
    return bytes < 1e6 ? ", \((bytes / 1e3).fixed(1)) kB" : ", \((bytes / 1e6).fixed(1)) MB"
  }
}
