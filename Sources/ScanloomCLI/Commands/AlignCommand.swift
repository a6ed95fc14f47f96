import Scanloom

/// `scanloom align`: the motion that lays one scan on another, and the scan so moved.
struct AlignCommand: Command {
  let name = "align"
  let summary = "Move a cloud, mesh or recording onto another of the same place"
  let operands = ["MOVING", "FIXED"]
  let options = ModelOutput.options + ScanOperand.options
  let examples = [
    "scanloom align today.glb last-year.glb -o today-aligned.glb",
    "scanloom align MyScan survey.las --up z --json",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let output = arguments.has("output") ? try ModelOutput(arguments, example: "moved.ply") : nil
    let needsFaces = output.map { (try? $0.requireCloudFormats()) == nil } ?? false
    let (moving, fixed) = try ScanOperand.pair(arguments, needsFaces: needsFaces, console: console)
    if moving.model.mesh == nil { try output?.requireCloudFormats() }
    let alignment = try moving.align(to: fixed, console: console)
    let cells = alignment.transform.map { $0.fixed(6) }
    let width = 2 + (cells.map(\.count).max() ?? 0)
    for row in 0..<4 {
      console.answer(
        cells[4 * row..<4 * row + 4].map { String(repeating: " ", count: width - $0.count) + $0 }
          .joined())
    }
    try output?.write(alignment.apply(to: moving.model), console: console)
  }
}
