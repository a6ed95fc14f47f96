/// The parallel loop that all CPU work runs on.
///
/// Work is cut into pieces that depend on the input alone, so results do not depend on the number
/// of threads. Bodies are not `@Sendable`: each must write only to its own piece.
public enum Parallel {
  private static let limit = Locked(availableCores)

  /// How many threads a call may use; by default, one for each core that the process may run on.
  public static var threadCount: Int {
    get { limit.withLock { $0 } }
    set { limit.withLock { $0 = max(1, newValue) } }
  }

  private static var availableCores: Int {
    let active = max(1, ProcessInfo.processInfo.activeProcessorCount)
    // Linux can pin a process to fewer cores than are active, as `taskset` does.
    guard let mask = kernelField("Cpus_allowed", in: "/proc/self/status") else { return active }
    return mask.compactMap(\.hexDigitValue).reduce(0) { $0 + $1.nonzeroBitCount }
      .clamped(to: 1...active)
  }

  /// Calls `body` once for each index below `count`. A piece should take 10 µs or more.
  package static func forEach(_ count: Int, _ body: (Int) -> Void) {
    let workers = min(threadCount, count)
    guard workers > 1 else {
      for index in 0..<max(count, 0) { body(index) }
      return
    }
    let next = Locked(0)
    withoutActuallyEscaping(body) { body in
      nonisolated(unsafe) let body = body
      DispatchQueue.concurrentPerform(iterations: workers) { _ in
        while true {
          let index = next.withLock { next in
            next += 1
            return next - 1
          }
          guard index < count else { return }
          body(index)
        }
      }
    }
  }

  /// Calls `body` on consecutive ranges of at most `size` indices that cover `0..<count`.
  package static func forEachRange(_ count: Int, size: Int, _ body: (Range<Int>) -> Void) {
    forEach((count + size - 1) / size) { body($0 * size..<min(count, ($0 + 1) * size)) }
  }

  /// `transform` of each index below `count`, in order, computed `size` indices at a time.
  @inlinable @inline(__always)
  package static func map<Value>(
    _ count: Int, size: Int = 1, _ transform: (Int) -> Value
  ) -> [Value] {
    // Filling no values would still write to the storage that all empty arrays share.
    guard count > 0 else { return [] }
    return [Value](unsafeUninitializedCapacity: count) { buffer, initialized in
      let results = buffer
      UnsafeMutableRawBufferPointer(results).askForHugePages()
      visitRanges(count, size) { range in
        for index in range { results.initializeElement(at: index, to: transform(index)) }
      }
      initialized = count
    }
  }

  /// `transform` of each range that `forEachRange` would visit, in order.
  @inlinable package static func mapRanges<Value>(
    _ count: Int, size: Int, _ transform: (Range<Int>) -> Value
  ) -> [Value] {
    map((count + size - 1) / size) { transform($0 * size..<min(count, ($0 + 1) * size)) }
  }

  /// The indices below `count` that pass a quick test, in order.
  @inlinable @inline(__always)
  package static func filter(_ count: Int, _ isIncluded: (Int) -> Bool) -> [Int] {
    Array(joining: mapRanges(count, size: 1 << 15) { $0.filter(isIncluded) })
  }

  /// Two pieces of work that do not depend on each other. The second gets a thread of its own, since
  /// a loop inside a loop would not be shared out.
  package static func both<First, Second>(_ first: () -> First, _ second: () -> Second) -> (
    First, Second
  ) {
    guard threadCount > 1 else { return (first(), second()) }
    return withoutActuallyEscaping(second) { second in
      let (waiting, result) = (Locked<(() -> Second)?>(second), Locked<Second?>(nil))
      let queue = DispatchQueue(label: "scanloom.both")
      queue.async { result.withLock { $0 = waiting.withLock { $0.take() }?() } }
      let own = first()
      guard let other = queue.sync(execute: { result.withLock { $0.take() } }) else {
        preconditionFailure("the queue ran out of order")
      }
      return (own, other)
    }
  }

  @usableFromInline
  static func visitRanges(_ count: Int, _ size: Int, _ body: (Range<Int>) -> Void) {
    forEachRange(count, size: size, body)
  }
}
