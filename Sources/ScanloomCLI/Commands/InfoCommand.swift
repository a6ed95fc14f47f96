import ScanloomCore
import ScanloomRecordings

/// `scanloom info`: what a recording or a model file holds.
struct InfoCommand: Command {
  let name = "info"
  let summary = "Describe a recording or a model, and check that a recording's frames line up"
  let operands = ["INPUT"]
  let options = RecordingInput.options
  let examples = [
    "scanloom info kitchen.r3d",
    "scanloom info depth.png --intrinsics 525,525,319.5,239.5",
    "scanloom info kitchen.glb",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    guard Recording.isRecording(arguments.input) else {
      try arguments.refuse(options, for: "a model file")
      return try ModelInfo.describe(arguments.input, console: console)
    }
    let input = try RecordingInput(arguments, console: console)
    try RecordingInfo(recording: input.recording, console: console).describe(limits: input.limits)
  }
}
