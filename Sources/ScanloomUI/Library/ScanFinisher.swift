/// Makes a saved scan's models from its recording, with the drift corrected.
///
/// The cheap files come first and each appears whole, so whenever it is stopped the scan has the
/// best that there was time for. It works on the CPU, which iOS allows in the background.
struct ScanFinisher {
  /// No more than this, even where the system would allow it.
  private static let maxMemoryBytes = 700 << 20
  private static let maxVoxelMeters: Float = 0.16
  private static let thumbnailPixels = 320

  private let scan: SavedScan
  private let reporter: Reporter
  private let notes: Locked<[String]>
  private var options = ReconstructionOptions()

  init(_ scan: SavedScan, onProgress: @escaping @Sendable (ProgressUpdate) throws -> Void) {
    let notes = Locked<[String]>([])
    (self.scan, self.notes) = (scan, notes)
    reporter = Reporter(
      onProgress: onProgress,
      onWarning: { text in
        notes.withLock { if !$0.contains(text.asSentence) { $0.append(text.asSentence) } }
      })
    (options.backend, options.texture) = (.cpu, .phone)
    // Left to judge, it keeps drift that shows only on floors and ceilings.
    options.refinement = .always
    options.fusion.maxMemoryBytes = Self.maxMemoryBytes
    options.fusion.limits = scan.subject.scanOptions.limits
    options.fusion.limits.minConfidence = scan.record.minConfidence
    options.cloudVoxelMeters = scan.subject.scanOptions.cloudVoxelMeters
    if scan.subject == .object { options.object = ObjectOptions() }
  }

  /// Does with less memory, for a scan that the system has killed the app over.
  mutating func economize() {
    options.fusion.voxelMeters *= 2
    options.cloudVoxelMeters *= 2
    options.texture.maxTexels /= 4
    reporter.warn(.memoryLimit, "to save memory, the models have less detail than the recording")
  }

  /// Returns what had to be worked around.
  mutating func run() throws -> [String] {
    scan.tidy()
    let recording = try Recording(contentsOf: scan.recordingFolder, reporter: reporter)
    while true {
      do {
        try writeModels(of: recording)
        return notes.withLock { $0 }
      } catch let error as ScanloomError {
        if error.kind == .outOfMemory, options.fusion.voxelMeters < Self.maxVoxelMeters {
          economize()
        } else if [.noObject, .noGround].contains(error.kind), options.object != nil {
          reporter.warn(.incompleteScan, "\(error.cause), so the whole scan is kept")
          options.object = nil
        } else {
          throw error
        }
      }
    }
  }

  private func writeModels(of recording: Recording) throws {
    let isRoom = scan.subject == .room
    let products: Products = [.cloud, .mesh, .texturedMesh, isRoom ? .floorPlan : []]
    let prepared = try Reconstructor(options, gpu: nil, reporter: reporter)
      .prepare(recording, for: products)
    try prepared.cloud().write(to: scan.place(of: .cloud), reporter: reporter)
    try Self.write(prepared.mesh(), of: scan, reporter: reporter)
    if isRoom {
      do {
        try prepared.floorPlan().write(to: scan.place(of: .plan))
      } catch let error as ScanloomError where [.emptyResult, .noGround].contains(error.kind) {
        reporter.warn(.incompleteScan, "there is no floor plan: \(error.cause)")
      }
    }
    let textured = try prepared.texturedMesh()
    for file in [SavedScan.File.model, .quickLook] {
      try textured.write(to: scan.place(of: file), reporter: reporter)
    }
  }

  /// Saves what a live session made, which is ready at once.
  static func save(_ live: Scan, as scan: SavedScan) throws {
    if live.cloud.count > 0 { try live.cloud.write(to: scan.place(of: .cloud)) }
    if !live.mesh.triangles.isEmpty { try write(live.mesh, of: scan, reporter: Reporter()) }
  }

  private static func write(_ mesh: Mesh, of scan: SavedScan, reporter: Reporter) throws {
    try mesh.write(to: scan.place(of: .mesh), reporter: reporter)
    var options = PictureOptions()
    (options.width, options.height) = (thumbnailPixels, thumbnailPixels)
    try Model.mesh(mesh).picture(options, reporter: reporter).image
      .write(to: scan.place(of: .thumbnail))
  }
}
