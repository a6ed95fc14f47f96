import ScanloomCore
import ScanloomFormats
import ScanloomSurface

/// `scanloom compare`: how far model A lies from the reference B, and B from A.
struct CompareCommand: Command {
  let name = "compare"
  let summary = "Measure the distances between a model A and a reference B"
  let operands = ["A", "B"]
  let options =
    [
      Option("threshold", value: "T", help: "Count points within T metres as right (default 0.01)"),
      Option("samples", value: "N", help: "Measure from N points of each mesh (default 200000)"),
    ] + ModelOutput.options
  let examples = [
    "scanloom compare scan.ply reference.ply",
    "scanloom compare scan.glb reference.ply --threshold 0.005 -o colored-by-error.ply",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let threshold = try arguments.length("threshold") ?? 0.01
    let samples = try arguments.integer("samples", in: 1...100_000_000) ?? 200_000
    let output = arguments.has("output") ? try ModelOutput(arguments, example: "error.ply") : nil
    let reporter = console.reporter
    let models = try arguments.operands.map { URL(fileURLWithPath: $0) }.map { url in
      let model = try reporter.timing(.read) { try Model(contentsOf: url, reporter: reporter) }
      try ScanloomError.naming(url.path, model.requireSomethingToCompare)
      return model
    }
    let (model, reference) = (models[0], models[1])
    if model.mesh == nil { try output?.requireCloudFormats() }
    let comparison = try reporter.timing(.compare) {
      try ModelComparison(
        model, reference: reference, thresholdMeters: threshold, samples: samples,
        reporter: reporter)
    }
    report(comparison, threshold: threshold, console: console)
    guard let output else { return }
    let colored = try reporter.timing(.compare) {
      try model.coloredByDistance(to: reference, thresholdMeters: threshold, reporter: reporter)
    }
    try output.write(colored, console: console)
    console.say("Blue is 0, yellow \(threshold.asLength), red \((2 * threshold).asLength) or more")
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
