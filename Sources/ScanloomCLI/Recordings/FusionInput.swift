import Scanloom

extension Option {
  static let backend = Option(
    "backend", value: "WHERE", help: "auto (default), cpu or gpu (Vulkan)")

  static let maxMemory = Option(
    "max-memory", value: "SIZE", help: "Refuse work that needs more, as in 800M or 2G")

  static func voxel(default meters: Float) -> Option {
    Option("voxel", value: "METRES", help: "The size of a voxel (default: \(meters))")
  }
}

extension Arguments {
  func backend() throws -> Backend {
    try choice("backend", among: ["auto": .automatic, "cpu": .cpu, "gpu": .gpu]) ?? .automatic
  }

  /// A size in K, M or G, with or without a B; a bare number is megabytes.
  func maxMemoryBytes() throws -> Int? {
    try parsed("max-memory", expecting: "a size such as 800M or 2G") { text in
      let digits = text.prefix { $0.isNumber || $0 == "." }
      let unit = text.dropFirst(digits.count).uppercased().filter { !" IB".contains($0) }
      guard let number = Double(digits), let shift = ["K": 10, "": 20, "M": 20, "G": 30][unit],
        let bytes = Int(exactly: (number * Double(1 << shift)).rounded()), bytes > 0
      else { return nil }
      return bytes
    }
  }

  /// The volume's voxel size.
  func fusionVoxelMeters() throws -> Float {
    try number("voxel", in: FusionModel.voxelMetersRange) ?? FusionOptions().voxelMeters
  }
}

extension RecordingInput {
  var keyframes: KeyframeSpacing { usesAllFrames ? .everyFrame : KeyframeSpacing() }

  /// Records how many frames were read, used and skipped, and says so.
  func report(_ counts: FrameCounts, verb: String, console: Console) {
    let read = recording.headers.count - counts.skipped
    let skipped = recording.skippedFrameCount + counts.skipped
    console.record(
      "frames", ["read": JSON(read), "used": JSON(counts.used), "skipped": JSON(skipped)])
    let unreadable = skipped > 0 ? "; skipped \(skipped.counting("bad frame"))" : ""
    console.say(
      "\(verb) \(counts.used.grouped) of \(read.counting("frame")) (\(recording.format.name)) in "
        + "\(console.elapsedSeconds.fixed(2)) s\(unreadable)")
  }
}
