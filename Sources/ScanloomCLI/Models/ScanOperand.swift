import Scanloom

/// A cloud, a mesh or a recording, as `align` and `compare` take them.
struct ScanOperand {
  static let options =
    [
      Option(
        "up", value: "AXIS", help: "The axis known to be up in the model files, as in y or -z"),
      .refine,
    ] + RecordingInput.options

  let model: Model
  /// Nil unless it is known.
  let up: Vector3?
  let path: String

  /// Reads both operands. A recording becomes its cloud, or its finished mesh if it `needsFaces`.
  static func pair(_ arguments: Arguments, needsFaces: Bool, console: Console) throws -> (
    ScanOperand, ScanOperand
  ) {
    let urls = arguments.inputs
    if !urls.contains(where: Recording.isRecording) {
      try arguments.refuse(RecordingInput.options + [.refine], for: "model files")
    }
    return (
      try ScanOperand(urls[0], arguments, needsFaces: needsFaces, console: console),
      try ScanOperand(urls[1], arguments, needsFaces: needsFaces, console: console)
    )
  }

  private init(_ url: URL, _ arguments: Arguments, needsFaces: Bool, console: Console) throws {
    let (reporter, givenUp) = (console.reporter, try arguments.upAxis())
    path = url.path
    if Recording.isRecording(url) {
      let pipeline = Reconstructor(
        try ReconstructionOptions(arguments), reporter: reporter.naming(path))
      let recording = try RecordingInput.open(url, arguments, reporter: reporter)
      model = try ScanloomError.naming(path) {
        let scan = try pipeline.prepare(recording, for: needsFaces ? .mesh : .cloud)
        return needsFaces ? .mesh(try scan.mesh()) : .cloud(try scan.cloud())
      }
      up = recording.hasPoses ? recording.metadata.upDirection : nil
    } else {
      model = try reporter.timing(.read) { try Model(contentsOf: url, reporter: reporter) }
      up = givenUp
    }
    try ScanloomError.naming(path, model.requireSomethingToCompare)
  }

  /// Finds the motion onto `fixed`, and says and records it.
  func align(to fixed: ScanOperand, console: Console) throws -> ModelAlignment {
    let alignment: ModelAlignment
    do {
      alignment = try ModelAlignment(
        moving: model, fixed: fixed.model, movingUp: up, fixedUp: fixed.up,
        reporter: console.reporter)
    } catch var error as ScanloomError {
      error.cause = "cannot align \(path) to \(fixed.path): \(error.cause)"
      if error.kind == .differentUnits {
        error.remedy = error.remedy.map { $0 + " ('scanloom convert --scale' does that)" }
      } else if error.kind == .ambiguousOverlap, up == nil || fixed.up == nil {
        error.remedy = error.remedy.map { $0 + ", or give --up if both stand upright" }
      }
      throw error
    }
    let degrees = alignment.rotation.rotationVector.length * 180 / .pi
    console.answer(
      "Aligned with a turn of \(degrees.fixed(1))°: \(alignment.overlap.asPercent) of the first lies "
        + "on the second, and \(alignment.fixedOverlap.asPercent) of the second on the first, "
        + "with a residual of \(alignment.residualMeters.asLength)")
    console.record("transform", .array(alignment.transform.map { JSON($0) }))
    console.record("overlap", JSON(alignment.overlap))
    console.record("fixed_overlap", JSON(alignment.fixedOverlap))
    console.record("residual", JSON(alignment.residualMeters))
    console.record("tolerance", JSON(alignment.toleranceMeters))
    console.record("used_gravity", .bool(up != nil && fixed.up != nil))
    return alignment
  }
}

extension Float {
  var asPercent: String { "\((100 * self).fixed(0))%" }
}
