import ScanloomCore

/// Makes items on worker threads, a bounded way ahead of a consumer that takes them in order.
final class ReadAhead<Item>: @unchecked Sendable {
  /// Runs for one index after another and never twice at once. The job that it returns runs in
  /// parallel with others.
  typealias Fetch = (_ index: Int) throws -> () -> Item

  private let count: Int
  private let fetch: Fetch
  private let nextIndex = Locked(0)
  private let isStopped: Locked<Bool>
  /// Item `i` waits in slot `i % window`.
  private let slots: Locked<[Result<Item, any Error>?]>
  private let filled: [DispatchSemaphore]
  private let room = DispatchSemaphore(value: 0)

  /// `isStopped` is set when the consumer leaves, for a slow `fetch` to notice.
  init(count: Int, window: Int, isStopped: Locked<Bool>, fetch: @escaping Fetch) {
    (self.count, self.isStopped, self.fetch) = (count, isStopped, fetch)
    slots = Locked(Array(repeating: nil, count: window))
    filled = (0..<window).map { _ in DispatchSemaphore(value: 0) }
  }

  /// No worker is left running when this returns or throws.
  func forEach(workerCount: Int, _ body: (_ index: Int, _ item: Item) throws -> Void) throws {
    guard workerCount > 0 else {
      for index in 0..<count { try body(index, fetch(index)()) }
      return
    }
    let workers = DispatchGroup()
    for _ in filled { room.signal() }
    // A queue each gives real threads, which may block without starving the parallel loop.
    for _ in 0..<workerCount {
      DispatchQueue(label: "scanloom.read").async(group: workers) { self.work() }
    }
    defer {
      isStopped.withLock { $0 = true }
      for _ in 0..<workerCount { room.signal() }
      workers.wait()
    }
    for index in 0..<count {
      let slot = index % filled.count
      while filled[slot].wait(timeout: .now() + .milliseconds(100)) == .timedOut {
        try Task.checkCancellation()
      }
      let result = slots.withLock { $0[slot].take() }
      room.signal()
      if let result { try body(index, result.get()) }
    }
  }

  private func work() {
    while true {
      room.wait()
      let claim = nextIndex.withLock { next -> (Int, Result<() -> Item, any Error>)? in
        guard next < count, !isStopped.withLock({ $0 }) else { return nil }
        defer { next += 1 }
        return (next, Result { try fetch(next) })
      }
      guard let (index, job) = claim else { return }
      let result = job.map { $0() }
      slots.withLock { $0[index % filled.count] = result }
      filled[index % filled.count].signal()
    }
  }
}
