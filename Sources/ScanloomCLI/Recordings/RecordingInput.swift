import Scanloom

/// The recordings that a command reads, and the options that all such commands share.
struct RecordingInput {
  static let options = [
    Option("frames", value: "START:END:STEP", help: "Read only these frames, as in 0:200 or ::5"),
    Option("all-frames", help: "Use every frame, even where the camera has not moved"),
    Option("min-confidence", value: "LEVEL", help: "low, medium or high (default: high)"),
    Option("max-depth", value: "METRES", help: "Ignore readings beyond this (default: 5)"),
    Option("intrinsics", value: "FX,FY,CX,CY", help: "The camera, in depth or photograph pixels"),
    Option("depth-scale", value: "UNITS", help: "Stored depth units in a metre, as in 1000"),
    Option("disparity", help: "Values are inverse depth; --depth-scale is the value at 1 m"),
    Option("photo", value: "FILE", help: "The photograph for a lone depth image"),
    Option("keep-axes", help: "Keep the recorder's axes instead of making +Y up"),
  ]

  /// One for each operand.
  let recordings: [Recording]
  let paths: [String]
  let limits: DepthLimits
  let keyframes: KeyframeSpacing
  let console: Console

  /// The first, and for most commands the only one.
  var recording: Recording { recordings[0] }

  /// Opens the command's operands, and records the first one's `format`.
  init(_ arguments: Arguments, console: Console) throws {
    (limits, keyframes) = (try arguments.depthLimits(), arguments.keyframes)
    (self.console, paths) = (console, arguments.inputs.map(\.path))
    recordings = try arguments.inputs.map {
      try Self.open($0, arguments, reporter: console.reporter)
    }
    console.record("format", JSON(recording.format.name))
  }

  static func open(_ url: URL, _ arguments: Arguments, reporter: Reporter) throws -> Recording {
    let options = try readingOptions(arguments)
    return try reporter.timing(.open) {
      try Recording(contentsOf: url, options: options, reporter: reporter)
    }
  }

  /// Runs `body`, naming the recordings in any error that names no file.
  func naming<Value>(_ body: () throws -> Value) throws -> Value {
    try ScanloomError.naming(paths.joined(separator: ", "), body)
  }

  private static func readingOptions(_ arguments: Arguments) throws -> Recording.Options {
    var options = Recording.Options()
    let expectation = "START:END:STEP, counted from 0 with END left out, as in 0:200 or ::5"
    if let range = try arguments.parsed("frames", expecting: expectation, frameRange) {
      (options.firstFrame, options.endFrame, options.frameStep) = range
    }
    if let numbers = try arguments.numbers("intrinsics", count: 4)?.map({ Float($0) }) {
      guard numbers[0] > 0, numbers[1] != 0 else {
        throw UsageError("--intrinsics must start with two focal lengths, in pixels")
      }
      options.intrinsics = SIMD4(numbers)
    }
    options.depthUnitsPerMeter = try arguments.parsed(
      "depth-scale", expecting: "the stored units in a metre, such as 1000 for millimetres"
    ) { Float($0).flatMap { $0 > 0.01 && $0.isFinite ? $0 : nil } }
    options.isDisparity = arguments.has("disparity")
    options.photograph = arguments.files("photo").last
    options.keepsAxes = arguments.has("keep-axes")
    return options
  }

  /// Any part may be left out, and a lone number is that one frame.
  private static func frameRange(_ text: String) -> (first: Int, end: Int?, step: Int)? {
    let fields = text.split(separator: ":", omittingEmptySubsequences: false)
    let numbers = fields.map { Int32($0).map(Int.init) } + [nil, nil]
    guard fields.count <= 3, zip(fields, numbers).allSatisfy({ $0.isEmpty || $1 ?? -1 >= 0 }) else {
      return nil
    }
    let (first, step) = (numbers[0] ?? 0, numbers[2] ?? 1)
    let end = fields.count == 1 ? first + 1 : numbers[1]
    return step > 0 && first < end ?? .max ? (first, end, step) : nil
  }
}

extension Arguments {
  var keyframes: KeyframeSpacing { has("all-frames") ? .everyFrame : KeyframeSpacing() }

  func depthLimits() throws -> DepthLimits {
    let levels: KeyValuePairs<String, Confidence> = [
      "low": .low, "medium": .medium, "high": .high, "0": .low, "1": .medium, "2": .high,
    ]
    let defaults = DepthLimits()
    return DepthLimits(
      minConfidence: try choice("min-confidence", among: levels)
        ?? defaults.minConfidence,
      maxDepthMeters: try number("max-depth", in: 0.05...100) ?? defaults.maxDepthMeters)
  }
}
