/// A scan in a library: a folder with its recording, and the models that have been made of it.
public struct SavedScan: Identifiable, Sendable, Equatable {
  /// What is being scanned.
  @frozen public enum Subject: String, Sendable, CaseIterable, Codable {
    /// Rooms, in 2 cm voxels and up to 5 m away, with a floor plan.
    case room
    /// One thing that the camera circles, in fine voxels, cut from its surroundings.
    case object
  }

  /// One of a scan's files.
  public struct File: Sendable, Equatable {
    let name: String

    /// A PLY with colours and normals.
    public static let cloud = File(name: "cloud.ply")
    /// A PLY with vertex colours, at full detail.
    public static let mesh = File(name: "mesh.ply")
    /// The textured mesh, as GLB.
    public static let model = File(name: "model.glb")
    /// The same as USDZ, for Quick Look.
    public static let quickLook = File(name: "model.usdz")
    /// The floor plan's JSON, if rooms were found.
    public static let plan = File(name: "plan.json")
    /// A small picture of the mesh.
    public static let thumbnail = File(name: "thumbnail.jpg")

    static let all = [cloud, mesh, model, quickLook, plan, thumbnail]
  }

  /// What scan.json holds.
  struct Record: Sendable, Equatable, Codable {
    var name: String
    var date: Date
    var subject: Subject
    var minConfidence = Confidence.high
    var isFinished = false
    /// Raised before finishing and lowered after it, so that only a kill leaves it raised.
    var killedAttempts = 0
    var notes: [String] = []
  }

  private static let recordName = "scan.json"

  /// Where its files are.
  public let folder: URL
  var record: Record
  private let files: [File]

  /// The folder's name, which renaming does not change.
  public var id: String { folder.lastPathComponent }
  /// What the person calls it.
  public var name: String { record.name }
  /// When it was started.
  public var date: Date { record.date }
  /// What was scanned.
  public var subject: Subject { record.subject }
  /// Whether its drift has been corrected and all its models made.
  public var isFinished: Bool { record.isFinished }
  /// What finishing had to work around, as sentences to show.
  public var notes: [String] { record.notes }
  /// Every keyframe, in a layout that `Recording` and the `scanloom` command open.
  public var recordingFolder: URL { folder.appendingPathComponent("recording") }

  /// Where a file is, or nil if it had not been made when the library was last read.
  public func url(of file: File) -> URL? { files.contains(file) ? place(of: file) : nil }

  func place(of file: File) -> URL { folder.appendingPathComponent(file.name) }

  init(folder: URL, record: Record) { (self.folder, self.record, files) = (folder, record, []) }

  /// Nil if the folder is not a scan's. A missing or damaged record hides nothing.
  init?(folder: URL) {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    guard names.contains(Self.recordName) || names.contains("recording") else { return nil }
    let text = try? Data(contentsOf: folder.appendingPathComponent(Self.recordName))
    self.folder = folder
    record =
      text.flatMap { try? JSONDecoder().decode(Record.self, from: $0) }
      ?? Record(
        name: folder.lastPathComponent, date: Date(timeIntervalSince1970: 0), subject: .room)
    files = File.all.filter { names.contains($0.name) }
  }

  func saveRecord() throws {
    try OutputFile.write(
      Array(JSONEncoder().encode(record)), to: folder.appendingPathComponent(Self.recordName))
  }

  /// Whether it has neither a whole frame nor a model. One that cannot be read may have either.
  var isEmpty: Bool {
    guard files.isEmpty else { return false }
    guard FileManager.default.fileExists(atPath: recordingFolder.path) else { return true }
    let names = try? FileManager.default.contentsOfDirectory(atPath: recordingFolder.path)
    return names?.contains { $0.hasSuffix(".json") } == false
  }

  /// Deletes what a kill left half written: temporary files, and the images of a frame that never
  /// got its JSON.
  func tidy() {
    for place in [folder, recordingFolder] {
      let names = (try? FileManager.default.contentsOfDirectory(atPath: place.path)) ?? []
      func number(in name: String) -> Int? { Int(name.filter(\.isNumber)) }
      let whole = Set(names.filter { $0.hasSuffix(".json") }.compactMap(number))
      for name in names {
        let isImage =
          place != folder && ["depth_", "conf_", "frame_"].contains(where: name.hasPrefix)
        let isOrphan = isImage && number(in: name).map(whole.contains) == false
        if isOrphan || name.hasPrefix(".scanloom-") {
          unlink(place.appendingPathComponent(name).path)
        }
      }
    }
  }
}

extension SavedScan.Subject {
  var scanOptions: ScanOptions {
    var options = ScanOptions()
    // The rest is for the viewfinder, the mesh on the screen and the app.
    options.memoryBudgetBytes = max(
      1 << 20, min(options.memoryBudgetBytes, SystemMemory.totalBytes / 3))
    guard self == .object else { return options }
    (options.voxelMeters, options.cloudVoxelMeters) = (0.008, 0.005)
    options.limits.maxDepthMeters = 2
    return options
  }
}
