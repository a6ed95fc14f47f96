import Scanloom

/// `scanloom compare`: how far model A lies from the reference B, and B from A.
struct CompareCommand: Command {
  let name = "compare"
  let summary = "Measure the distances between a model A and a reference B"
  let operands = ["A", "B"]
  let options =
    [
      Option("threshold", value: "T", help: "Count points within T metres as right (default 0.01)"),
      Option("samples", value: "N", help: "Measure from N points of each mesh (default 200000)"),
      Option("align", help: "Move A onto B first, and show what was added and removed since B"),
    ] + ModelOutput.options + ScanOperand.options
  let examples = [
    "scanloom compare scan.ply reference.ply",
    "scanloom compare scan.glb reference.ply --threshold 0.005 -o colored-by-error.ply",
    "scanloom compare today.glb last-year.glb --align -o changes.ply",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let threshold = try arguments.length("threshold") ?? 0.01
    let samples = try arguments.integer("samples", in: 1...100_000_000) ?? 200_000
    let output = arguments.has("output") ? try ModelOutput(arguments, example: "error.ply") : nil
    let reporter = console.reporter
    let aligns = arguments.has("align")
    if aligns { try output?.requireCloudFormats() }
    guard aligns || !arguments.has("up") else { throw UsageError("--up needs --align") }
    let (first, second) = try ScanOperand.pair(arguments, needsFaces: true, console: console)
    let reference = second.model
    var model = first.model
    if model.mesh == nil { try output?.requireCloudFormats() }
    if aligns { model = try first.align(to: second, console: console).apply(to: model) }
    let comparison = try reporter.timing(.compare) {
      try ModelComparison(
        model, reference: reference, thresholdMeters: threshold, samples: samples,
        reporter: reporter)
    }
    report(comparison, threshold: threshold, console: console)
    if aligns {
      let changes = try reporter.timing(.compare) {
        try ModelChanges(
          model, reference: reference, thresholdMeters: threshold, reporter: reporter)
      }
      report(changes, console: console)
      try output?.write(.cloud(changes.cloud), console: console)
      return
    }
    if comparison.looksUnaligned {
      console.warn("the models do not seem to be aligned; --align moves A onto B before measuring")
    }
    guard let output else { return }
    let colored = try reporter.timing(.compare) {
      try model.coloredByDistance(to: reference, thresholdMeters: threshold, reporter: reporter)
    }
    try output.write(colored, console: console)
    console.say("Blue is 0, yellow \(threshold.asLength), red \((2 * threshold).asLength) or more")
  }

  /// The areas are also the legend of the coloured cloud.
  private func report(_ changes: ModelChanges, console: Console) {
    func line(_ title: String, _ color: String, _ area: Float, _ meaning: String) {
      let figure = "\(area.fixed(area < 0.1 && area > 0 ? 4 : 2)) m²"
      let gap = max(1, 30 - title.count - color.count - figure.count)
      console.answer(
        "\(title) (\(color))\(String(repeating: " ", count: gap))\(figure)  \(meaning)")
    }
    let (onlyA, onlyB) = (changes.unseenByReferenceSquareMeters, changes.unseenByModelSquareMeters)
    line(
      "Added", "green", changes.addedSquareMeters,
      "in A, where B saw empty space: \(changes.added.count.counting("piece"))")
    line(
      "Removed", "red", changes.removedSquareMeters,
      "in B, where A saw empty space: \(changes.removed.count.counting("piece"))")
    line("Not seen", "blue", onlyA + onlyB, "in one, where the other did not look")
    line(
      "Unchanged", "grey", changes.unchangedSquareMeters,
      "in both, within \(changes.toleranceMeters.asLength)")
    func entry(_ area: Float, _ color: RGBA, _ more: [JSON.Member] = []) -> JSON {
      let levels = [color.r, color.g, color.b].map { JSON(Int($0)) }
      return .object([.init("area", JSON(area)), .init("color", .array(levels))] + more)
    }
    func listing(_ pieces: [ModelChanges.Piece]) -> [JSON.Member] {
      func corner(_ offset: Vector3) -> JSON {
        .array((0..<3).map { JSON(changes.cloud.origin[$0] + Double(offset[$0]), decimals: 4) })
      }
      let entries = pieces.map { piece -> JSON in
        [
          "area": JSON(piece.squareMeters), "min": corner(piece.bounds.min),
          "max": corner(piece.bounds.max),
        ]
      }
      return [.init("pieces", .array(entries))]
    }
    console.record(
      "changes",
      [
        "added": entry(changes.addedSquareMeters, ModelChanges.addedColor, listing(changes.added)),
        "removed": entry(
          changes.removedSquareMeters, ModelChanges.removedColor, listing(changes.removed)),
        "not_seen": entry(
          onlyA + onlyB, ModelChanges.unseenColor,
          [.init("by_a", JSON(onlyB)), .init("by_b", JSON(onlyA))]),
        "unchanged": entry(changes.unchangedSquareMeters, ModelChanges.unchangedColor),
        "tolerance": JSON(changes.toleranceMeters),
      ])
  }

  private func report(_ comparison: ModelComparison, threshold: Float, console: Console) {
    func line(_ cells: [String]) -> String {
      cells[0]
        + cells.dropFirst().map { String(repeating: " ", count: max(1, 12 - $0.count)) + $0 }
        .joined()
    }
    console.answer(line(["      ", "mean", "median", "RMS", "95%", "maximum"]))
    let ways = [
      ("A to B", "a_to_b", comparison.toReference), ("B to A", "b_to_a", comparison.fromReference),
    ]
    for (title, key, way) in ways {
      let lengths = [way.mean, way.median, way.rootMeanSquare, way.percentile95, way.maximum]
      console.answer(line([title] + lengths.map(\.asLength)))
      let members = zip(["mean", "median", "rms", "p95", "max"], lengths).map {
        JSON.Member($0, JSON($1))
      }
      console.record(key, .object(members + [JSON.Member("points", JSON(way.count))]))
    }
    let (precision, recall) = (
      comparison.toReference.shareWithin, comparison.fromReference.shareWithin
    )
    console.answer(
      "Within \(threshold.asLength): precision \(precision.fixed(4)), recall \(recall.fixed(4)), "
        + "F-score \(comparison.fScore.fixed(4))")
    console.record("threshold", JSON(threshold))
    console.record("precision", JSON(precision))
    console.record("recall", JSON(recall))
    console.record("f_score", JSON(comparison.fScore))
  }
}
