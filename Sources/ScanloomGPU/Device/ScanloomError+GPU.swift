import ScanloomCore

extension ScanloomError {
  /// A fault of the GPU, for which the CPU is always a way out.
  package static func gpu(_ cause: String, remedy: String? = nil) -> ScanloomError {
    let cpu = Setting(.backend, "cpu")
    return ScanloomError(
      .deviceUnavailable, cause, remedy: (remedy.map { "\($0), or " } ?? "") + "use \(cpu)",
      settings: [cpu])
  }
}
