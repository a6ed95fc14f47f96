import ScanloomCore
import ScanloomGPU
import ScanloomImaging

/// What a keyframe's photograph is needed for.
enum PhotographUse {
  /// Colouring the cloud and the mesh, for which a small copy is enough.
  case colorOnly
  /// That, and the recording.
  case recording
  /// Those, and texturing.
  case texture
}

/// The queues and buffers that a session's scans share.
final class SessionResources: Sendable {
  let options: ScanOptions
  let codec: any PhotographCodec
  let gpu: GPU?
  let listeners = Listeners()
  /// For copies of the camera's planes.
  let buffers = RasterPool(capacity: 24)
  /// For the photograph that is being compressed.
  let canvas = RasterPool(capacity: 1)
  let fusion = DispatchQueue(label: "scanloom.fusion", qos: .userInitiated)
  /// Compression and the disk, apart so that they never hold up the mesh.
  let archive = DispatchQueue(label: "scanloom.archive", qos: .utility)

  init(options: ScanOptions, codec: any PhotographCodec, gpu: GPU?) {
    (self.options, self.codec, self.gpu) = (options, codec, gpu)
  }

  func catchUp() async {
    for queue in [fusion, archive] {
      await withCheckedContinuation { continuation in queue.async { continuation.resume() } }
    }
  }
}

/// The background work of one scan. No method waits for it.
final class ScanWork: Sendable {
  /// Jobs that are queued or under way.
  private struct Backlog {
    var frames = 0
    var updates = 0
    var archivedFrames = 0
    var photographs = 0
  }

  /// Half a second of a scan in which every frame at 60 a second is a keyframe.
  private static let maxWaitingFrames = 30
  private static let maxWaitingArchivedFrames = 90
  private static let maxWaitingPhotographs = 3
  private static var isUnoptimized: Bool { _isDebugAssertConfiguration() }

  let album: PhotographAlbum
  private let resources: SessionResources
  private let currentStatus: Locked<ScanStatus>
  private let backlog = Locked(Backlog())
  private let sink = Locked<(any FrameSink)?>(nil)
  /// Only the fusion queue takes this lock. Nil before the first job.
  private let model = Locked<LiveModel?>(nil)

  init(in resources: SessionResources) {
    self.resources = resources
    var status = ScanStatus(options: resources.options)
    if Self.isUnoptimized { status.warnings.append(.unoptimizedEngine) }
    currentStatus = Locked(status)
    album = PhotographAlbum(codec: resources.codec, limit: resources.options.maxPhotographs)
  }

  var options: ScanOptions { resources.options }
  var status: ScanStatus { currentStatus.withLock { $0 } }
  var isRecording: Bool { sink.withLock { $0 != nil } }
  /// Enough for one after each waiting frame, so that no frame is left unpublished.
  var hasRoomForUpdate: Bool { backlog.withLock { $0.updates < 2 * Self.maxWaitingFrames } }
  var hasRoomForPhotograph: Bool {
    backlog.withLock { $0.photographs < Self.maxWaitingPhotographs }
  }

  var hasRoomForFrame: Bool {
    backlog.withLock {
      $0.frames < Self.maxWaitingFrames && $0.archivedFrames < Self.maxWaitingArchivedFrames
    }
  }

  func changeStatus(_ change: (inout ScanStatus) -> Void) { currentStatus.withLock(change) }

  func enter(_ state: ScanStatus.State) {
    changeStatus { ($0.state, $0.advice) = (state, nil) }
    publish()
  }

  func record(to makeSink: () throws -> any FrameSink) throws {
    guard !isRecording else {
      throw ScanloomError(
        .wrongState, "the scan is already being recorded", remedy: "start it without a place")
    }
    let made = try makeSink()
    sink.withLock { $0 = made }
  }

  func add(_ frame: CopiedFrame, photograph use: PhotographUse) {
    changeStatus { $0.frames.keyframes += 1 }
    enqueue(counting: \.frames) { try $0.add(frame.developed(photograph: .depth)) }
    let records = isRecording
    guard records || use == .texture else { return }
    let photographs = use == .colorOnly ? 0 : 1
    backlog.withLock {
      ($0.archivedFrames, $0.photographs) = ($0.archivedFrames + 1, $0.photographs + photographs)
    }
    resources.archive.async { [self] in
      noting(ScanNotice.failed) { try archive(frame, use: use, records: records) }
      backlog.withLock {
        ($0.archivedFrames, $0.photographs) = ($0.archivedFrames - 1, $0.photographs - photographs)
      }
    }
  }

  func publish(startingOver: Bool = false) {
    enqueue(counting: \.updates) { [self] model in
      if startingOver { model.startOver() }
      try send(from: model)
    }
  }

  func reduceMemory() {
    enqueue(counting: \.updates) { [self] model in
      try model.reduceMemory()
      try send(from: model)
    }
  }

  /// Calls `deliver` once the frames so far are fused, compressed and recorded.
  func makeScan(
    releasingModel: Bool, deliver: @escaping @Sendable (Result<Scan, any Error>) -> Void
  ) {
    resources.fusion.async { [self] in
      let made = Result { try withModel { try $0.result(releasing: releasingModel) } }
      resources.archive.async { [self] in
        let photographs = album.frames
        changeStatus { $0.photographCount = photographs.headers.count }
        let status = status
        deliver(
          made.map {
            Scan(mesh: $0, cloud: $1, photographs: photographs, status: status, cleanup: $2)
          })
      }
    }
  }

  private func send(from model: LiveModel) throws {
    try model.fusePending()
    guard !resources.listeners.isEmpty else { return }
    resources.listeners.send(try model.changes())
  }

  private func archive(_ copy: CopiedFrame, use: PhotographUse, records: Bool) throws {
    let size: PhotographSize = use == .colorOnly ? .omitted : .full
    let frame = try copy.developed(photograph: size, pool: resources.canvas)
    defer { if let color = frame.color { resources.canvas.recycle(color) } }
    if records, let target = sink.withLock({ $0 }) {
      let succeeded = noting(ScanNotice.recordingStopped) { try target.append(frame) }
      if !succeeded { sink.withLock { $0 = nil } }
    }
    if use == .texture { try album.store(frame) }
  }

  private func enqueue(
    counting jobs: any WritableKeyPath<Backlog, Int> & Sendable,
    _ job: @escaping @Sendable (LiveModel) throws -> Void
  ) {
    backlog.withLock { $0[keyPath: jobs] += 1 }
    resources.fusion.async { [self] in
      noting(ScanNotice.failed) { try withModel(job) }
      backlog.withLock { $0[keyPath: jobs] -= 1 }
    }
  }

  private func withModel<Value>(_ body: (LiveModel) throws -> Value) throws -> Value {
    try model.withLock { model in
      let live =
        try model
        ?? LiveModel(options: options, gpu: resources.gpu, album: album, status: currentStatus)
      model = live
      return try body(live)
    }
  }

  @discardableResult
  private func noting(_ notice: (ScanloomError) -> ScanNotice, _ body: () throws -> Void) -> Bool {
    do {
      try body()
      return true
    } catch {
      changeStatus { $0.note(notice(ScanloomError(error))) }
      return false
    }
  }
}
