import ScanloomCore

extension Error {
  /// The error's line, with this program's flags in place of the library's settings.
  var withFlags: String { "\(self)".naming((self as? ScanloomError)?.settings ?? []) }
}

extension String {
  private static let flags: [Setting.Kind: String] = [
    .voxelSize: "--voxel", .maxDepth: "--max-depth", .minConfidence: "--min-confidence",
    .maxMemory: "--max-memory", .depthScale: "--depth-scale", .intrinsics: "--intrinsics",
    .frameRange: "--frames", .backend: "--backend", .inputUp: "--from-up", .crop: "--crop",
  ]

  /// The message with each of `settings` written as a flag.
  func naming(_ settings: [Setting]) -> String {
    settings.reduce(self) { message, setting in
      guard let flag = Self.flags[setting.kind] else { return message }
      return message.replacing(
        setting.description, with: flag + (setting.value.map { " \($0)" } ?? ""))
    }
  }
}
