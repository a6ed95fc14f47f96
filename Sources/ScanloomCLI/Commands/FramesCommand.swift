import Scanloom
import ScanloomCodecs

struct FramesCommand: Command {
  let name = "frames"
  let summary = "Write a recording's photographs, depth or confidence as pictures or video"
  let operands = ["RECORDING"]
  let options =
    [Option.output("DIR", help: "A folder for PNGs, or an .mp4 video; may be repeated")]
    + PictureStyle.options + DepthFilterOptions.options
    + [
      Option("fps", value: "FPS", help: "The video's frame rate (default: as recorded)"),
      Option("upright", help: "Turn the pictures to the way that the camera was held"),
    ]
    + RecordingInput.options.map(Self.reworded)
  let examples = [
    "scanloom frames scan -o pictures --show depth --range 4",
    "scanloom frames scan -o depth --show depth-mm --upsample 4 --smooth",
    "scanloom frames scan -o scan.mp4 --show mix --mix 0.6 --depth-rate 10",
  ]

  /// Unlike the commands that build models, this one shows every reading unless told otherwise.
  private static func reworded(_ option: Option) -> Option {
    let help = [
      "min-confidence": "Hide readings below low, medium or high (default: show all)",
      "max-depth": "Hide readings beyond this (default: show all)",
    ][option.name]
    return help.map { Option(option.name, value: option.valueName, help: $0) } ?? option
  }

  func run(_ arguments: Arguments, console: Console) throws {
    let (style, filters) = (try PictureStyle(arguments), try DepthFilterOptions(arguments))
    let askedRate = try arguments.number("fps", in: 0.1...240)
    let pool = RasterPool(capacity: 24)
    let output = try PictureOutput(arguments, kind: style.kind, pool: pool)
    for option in style.idleOptions where arguments.has(option) {
      console.warn("--\(option) has no effect on --show \(style.kind.rawValue)")
    }
    if askedRate != nil, !output.writesVideo { console.warn("--fps has no effect on PNGs") }

    let input = try RecordingInput(arguments, console: console)
    let pictures = try FramePictures(
      of: input.recording, style: style, filters: filters, limits: askedLimits(arguments, input))
    guard !pictures.shown.isEmpty else {
      throw ScanloomError(
        "none of its selected frames has a photograph", file: arguments.input.path,
        remedy: "try --show depth")
    }
    let (reporter, rate) = (
      console.reporter, askedRate.map(Double.init) ?? pictures.framesPerSecond
    )
    let turn = Orientation(holding: input.recording)
    if arguments.has("upright") { output.orientation = turn }
    let readCount = try pictures.forEachPicture(pool: pool, reporter: reporter) { number, picture in
      try reporter.timing(.write) {
        try output.append(picture, number: number, framesPerSecond: rate)
      }
    }
    guard let (width, height) = output.size else {
      throw ScanloomError("none of its frames could be read", file: arguments.input.path)
    }
    try reporter.timing(.write) { try output.finish() }

    console.record("frames", ["read": JSON(readCount), "used": JSON(output.count)])
    console.record("backend", JSON(filters.backendName))
    console.record("size", ["width": JSON(width), "height": JSON(height)])
    console.say(
      "Wrote \(output.count.counting("picture")) of \(width)x\(height) to \(output.names)")
    if turn != output.orientation {
      console.say("The camera was held turned; --upright turns the pictures too")
    }
  }

  private func askedLimits(_ arguments: Arguments, _ input: RecordingInput) -> DepthLimits? {
    let (hasLevel, hasDepth) = (arguments.has("min-confidence"), arguments.has("max-depth"))
    guard hasLevel || hasDepth else { return nil }
    return DepthLimits(
      minConfidence: hasLevel ? input.limits.minConfidence : .low,
      maxDepthMeters: hasDepth ? input.limits.maxDepthMeters : .infinity)
  }
}
