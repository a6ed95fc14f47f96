/// Runs blocking work on a queue, which keeps it off the main actor and out of Swift's own threads.
func inBackground<Value: Sendable>(
  on queue: DispatchQueue = .global(qos: .userInitiated),
  _ work: @escaping @Sendable () throws -> Value
) async throws -> Value {
  try await withCheckedThrowingContinuation { continuation in
    queue.async { continuation.resume(with: Result(catching: work)) }
  }
}

extension Error {
  /// For people to read. A path inside an app's container would tell them nothing.
  var sentence: String {
    if var own = self as? ScanloomError {
      own.file = own.file.map { URL(fileURLWithPath: $0).lastPathComponent }
      return own.file == nil ? own.description.asSentence : own.description + "."
    }
    #if canImport(Darwin)
      return localizedDescription
    #else
      return "\(self)"
    #endif
  }
}

extension String {
  /// From one of the library's lower-case phrases.
  var asSentence: String { prefix(1).uppercased() + dropFirst() + "." }
}
