import ScanloomCore
import ScanloomLive

/// Plays a reel into a running session as a camera would, and measures how it copes.
package struct Replay {
  /// What was measured.
  package struct Figures: Sendable {
    /// The time spent in the callback, for every frame.
    package var callbackSeconds: [Double] = []
    /// For each keyframe, from its callback until a listener had an update that held it.
    package var latencySeconds: [Double] = []
    /// Updates that changed the mesh.
    package var meshUpdates = 0
    /// The process's peak memory at the end of each lap.
    package var peakBytesByLap: [Int] = []
    /// How long the playing took.
    package var wallSeconds = 0.0
    fileprivate var keyframeSeconds: [Double] = []
  }

  /// A longer gap in a recording is a pause of the recorder's, with nothing to measure in it.
  private static let maxGapSeconds = 2.0

  /// Replaces the recorded times with this many frames a second.
  package var framesPerSecond: Double?
  /// How many times faster than that to play. At zero, each frame waits for the one before.
  package var speed = 1.0
  /// How often to play the reel.
  package var laps = 1

  package init() {}

  /// Blocks the calling thread, which stands for the camera's.
  package func play(_ reel: FrameReel, into session: ScanSession, reporter: Reporter) throws
    -> Figures
  {
    let (figures, clock) = (Locked(Figures()), Stopwatch())
    let listener = listen(to: session, figures: figures, clock: clock)
    defer { listener.cancel() }
    let times = framesPerSecond.map { rate in reel.seconds.indices.map { Double($0) / rate } }
    let seconds = times ?? reel.seconds
    let due = speed > 0 ? Self.closingGaps(in: seconds, reporter: reporter) : seconds
    let (lapSeconds, dueLapSeconds) = (Self.lapSeconds(of: seconds), Self.lapSeconds(of: due))
    for lap in 0..<laps {
      for index in seconds.indices {
        let time = Double(lap) * lapSeconds + seconds[index]
        try reporter.progress(.replay, lap * seconds.count + index, of: laps * seconds.count)
        Self.outrankOtherThreads()
        try reel.withBuffers(at: index) { makeFrame in
          try wait(until: Double(lap) * dueLapSeconds + due[index], for: session, clock: clock)
          do {
            try submit(to: session, figures: figures, clock: clock) { try makeFrame(time) }
          } catch {
            reporter.warn(.skippedFrame, "frame \(index): \(error)")
          }
        }
      }
      figures.withLock { $0.peakBytesByLap.append(SystemMemory.peakResidentBytes) }
    }
    figures.withLock { $0.wallSeconds = clock.seconds }
    try session.pause()
    try waitFor { await listener.value }
    return figures.withLock { $0 }
  }

  private static func lapSeconds(of seconds: [Double]) -> Double {
    (seconds.max() ?? 0) * (1 + 1 / Double(max(1, seconds.count - 1)))
  }

  /// When each frame is played. The session is still given the recorded times.
  private static func closingGaps(in seconds: [Double], reporter: Reporter) -> [Double] {
    let gaps = zip(seconds.dropFirst(), seconds).map { $0 - $1 }
    let long = gaps.filter { $0 > maxGapSeconds }
    guard let longest = long.max() else { return seconds }
    reporter.warn(
      .incompleteScan,
      "the recording has \(long.count.counting("gap")) of up to \(longest.fixed(1)) s between "
        + "frames; the replay waits at most \(maxGapSeconds.fixed(0)) s")
    return gaps.reduce(into: [0]) { $0.append($0[$0.count - 1] + min($1, maxGapSeconds)) }
  }

  /// On a phone the camera's thread outranks the session's queues. Linux ignores their quality of
  /// service, so there the process's other threads are made nicer instead.
  private static func outrankOtherThreads() {
    #if os(Linux)
      let files = FileManager.default
      let own = try? files.destinationOfSymbolicLink(atPath: "/proc/thread-self")
      let nicer = getpriority(__priority_which_t(PRIO_PROCESS.rawValue), 0) + 10
      for thread in (try? files.contentsOfDirectory(atPath: "/proc/self/task")) ?? []
      where own?.hasSuffix("/" + thread) == false {
        if let id = id_t(thread) {
          setpriority(__priority_which_t(PRIO_PROCESS.rawValue), id, nicer)
        }
      }
    #endif
  }

  private func wait(until seconds: Double, for session: ScanSession, clock: Stopwatch) throws {
    guard speed > 0 else { return try waitFor { await session.catchUp() } }
    while case let remaining = seconds / speed - clock.seconds, remaining > 0 {
      usleep(UInt32(min(remaining, 0.5) * 1e6))
    }
  }

  private func submit(
    to session: ScanSession, figures: Locked<Figures>, clock: Stopwatch,
    makeFrame: () throws -> RawFrame
  ) throws {
    let start = clock.seconds
    let receipt = try session.submit(makeFrame())
    let spent = clock.seconds - start
    figures.withLock {
      $0.callbackSeconds.append(spent)
      if receipt == .accepted { $0.keyframeSeconds.append(start) }
    }
  }

  /// Ends with the update that follows a pause.
  private func listen(to session: ScanSession, figures: Locked<Figures>, clock: Stopwatch)
    -> Task<Void, Never>
  {
    let updates = session.updates()
    return Task.detached {
      for await update in updates {
        let now = clock.seconds
        figures.withLock { figures in
          let waiting = figures.keyframeSeconds.prefix(update.status.frames.fused)
            .dropFirst(figures.latencySeconds.count)
          figures.latencySeconds += waiting.map { now - $0 }
          if !update.changedBlocks.isEmpty { figures.meshUpdates += 1 }
        }
        let status = update.status
        let mayOweFrames = status.frames.fused < status.frames.keyframes && status.notices.isEmpty
        if status.state != .running, !mayOweFrames { return }
      }
    }
  }
}

/// Runs asynchronous work from a thread that is outside Swift's pool, and so may block.
package func waitFor<Value: Sendable>(_ work: @escaping @Sendable () async throws -> Value) throws
  -> Value
{
  let outcome = Locked<Result<Value, any Error>>(.failure(CancellationError()))
  let done = DispatchSemaphore(value: 0)
  Task.detached {
    defer { done.signal() }
    do {
      let value = try await work()
      outcome.withLock { $0 = .success(value) }
    } catch {
      outcome.withLock { $0 = .failure(error) }
    }
  }
  done.wait()
  return try outcome.withLock { $0 }.get()
}

extension Stage {
  package static let replay = Stage(rawValue: "replay")
}
