import ScanloomCore
import ScanloomFusion
import ScanloomGPU

/// Turns a camera's frames into a cloud and a mesh while they are being taken.
///
/// Any thread may call any method. A call that throws leaves the scan so far as it was.
public final class ScanSession: Sendable {
  /// What became of a submitted frame.
  public enum Receipt: Sendable {
    /// It was copied, and will be fused.
    case accepted
    /// It adds nothing: the camera has hardly moved, tracking is lost, or the scan is paused.
    case skipped
    /// It was wanted, but the session is behind.
    case dropped
  }

  /// The options that the session was made with.
  public let options: ScanOptions

  private let resources: SessionResources
  /// Its lock puts all calls in one order, and is never held by the background work.
  private let gate: Locked<FrameGate>

  /// Makes an idle session. Throws if an option is out of range.
  ///
  /// Without a `codec`, photographs are kept at six bits a pixel, which needs no system library.
  /// `import Scanloom` adds `init(options:)`, which keeps them as JPEG in much less memory.
  public convenience init(options: ScanOptions = ScanOptions(), codec: (any PhotographCodec)? = nil)
    throws
  {
    try self.init(options: options, codec: codec, gpu: nil)
  }

  /// Makes an idle session that fuses on a GPU.
  ///
  /// If that is missing, fails `GPU.check()` or fails later, the scan goes on on the CPU, and
  /// `status.warnings` says why.
  public init(
    options: ScanOptions = ScanOptions(), codec: (any PhotographCodec)? = nil, gpu: GPU?
  ) throws {
    try options.validate()
    self.options = options
    resources = SessionResources(options: options, codec: codec ?? BlockCodec(), gpu: gpu)
    gate = Locked(FrameGate(ScanWork(in: resources)))
  }

  /// Where the scan stands now.
  public var status: ScanStatus { gate.withLock { $0.work.status } }

  /// The growing cloud and mesh, with the status. The first update holds everything so far.
  ///
  /// Each call makes a stream of its own, which lasts through resets until the session is released.
  /// A slow listener gets fewer, larger updates. Nothing is meshed while nobody listens.
  public func updates() -> AsyncStream<ScanUpdate> {
    gate.withLock { gate in
      defer { gate.work.publish(startingOver: true) }
      return resources.listeners.add()
    }
  }

  /// Starts scanning, or carries on after a pause. Keyframes go to `sink` from now until the end.
  public func start(recordingTo sink: (any FrameSink)? = nil) throws {
    try start(makingSink: sink.map { sink in { sink } })
  }

  /// Makes the sink only if the call is in order.
  package func start(makingSink: (() throws -> any FrameSink)?) throws {
    try gate.withLock { gate in
      try gate.require([.idle, .paused], to: "start")
      if let makingSink { try gate.work.record(to: makingSink) }
      gate.work.enter(.running)
    }
  }

  /// Skips frames until `start` is called again.
  public func pause() throws {
    try gate.withLock { gate in
      try gate.require([.running], to: "pause")
      gate.work.enter(.paused)
    }
  }

  /// Discards the scan and ends its recording, whose files stay. The session is then idle.
  public func reset() {
    gate.withLock { gate in
      gate = FrameGate(ScanWork(in: resources))
      gate.work.publish(startingOver: true)
    }
  }

  /// Takes a frame from the camera's callback. It copies what it needs and never waits for fusion,
  /// so the buffers may be unlocked as soon as it returns.
  ///
  /// Throws if the scan has not started or has finished, if time runs backwards, or if a tracked
  /// pose is not a rigid motion.
  @discardableResult
  public func submit(_ frame: RawFrame) throws -> Receipt {
    try gate.withLock { gate in
      try gate.admit {
        FrameGlance(frame)
      } copy: { number, size in
        try CopiedFrame(frame, number: number, photograph: size, pool: resources.buffers)
      }
    }
  }

  /// The same for a frame that owns its pixels.
  @discardableResult
  public func submit(_ frame: Frame, tracking: TrackingState = .normal) throws -> Receipt {
    try gate.withLock { gate in
      try gate.admit {
        var images = frame
        images.worldFromCamera = .identity
        try images.validate()
        return FrameGlance(frame, tracking: tracking)
      } copy: { number, _ in
        CopiedFrame(frame, number: number)
      }
    }
  }

  /// Gives up detail to free memory now, as when the system warns that it is short.
  public func reduceMemory() { gate.withLock { $0.work.reduceMemory() } }

  /// The scan so far, which carries on.
  public func snapshot() async throws -> Scan { try await result(finishing: false) }

  /// Fuses and records what still waits, frees the volume, and returns the scan.
  ///
  /// If no frame has been accepted yet it throws, and the session stays as it was.
  public func finish() async throws -> Scan { try await result(finishing: true) }

  /// The photographs kept so far, to tell what texturing would have nothing for.
  package var photographs: [StoredPhotograph] { gate.withLock { $0.work.album }.stored }

  /// Returns once every frame accepted so far has been taken off the queues.
  package func catchUp() async { await resources.catchUp() }

  private func result(finishing: Bool) async throws -> Scan {
    try await withCheckedThrowingContinuation { continuation in
      do {
        try gate.withLock { gate in
          try gate.require([.running, .paused], to: finishing ? "finish" : "take a snapshot")
          guard gate.work.status.frames.keyframes > 0 else {
            throw ScanloomError(
              .emptyResult, "nothing has been scanned yet", remedy: "submit a tracked frame")
          }
          if finishing { gate.work.enter(.finished) }
          gate.work.makeScan(releasingModel: finishing) { continuation.resume(with: $0) }
        }
      } catch {
        continuation.resume(throwing: error)
      }
    }
  }
}

/// What a session made.
public struct Scan: Sendable {
  /// Welded, with normals, and with vertex colours if there were photographs. It has no triangles
  /// if no surface was seen.
  public let mesh: Mesh
  /// With normals, and with colours if there were photographs.
  public let cloud: PointCloud
  /// The frames that were kept for texturing.
  public let photographs: any FrameSource
  /// The session's status at that moment.
  public let status: ScanStatus
  /// What cleaning took out of the mesh and the cloud, and what it filled.
  public let cleanup: Cleanup
}
