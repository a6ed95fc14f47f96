import ScanloomCodecs
import ScanloomCore
import ScanloomTracking

/// A recorder's export: a folder, the zip that the app shares, or a single file.
///
/// Opening reads only poses and cameras. Images are decoded as frames are asked for, a little
/// ahead on other threads, so memory does not grow with the recording's length.
public struct Recording: FrameSource {
  /// A recorder's layout.
  public struct Format: Sendable, Equatable {
    /// The recorder or data set, as people know it, such as "Stray Scanner".
    public let name: String
  }

  /// How to read a recording. The defaults suit every recorder's own export.
  public struct Options: Sendable, Equatable, Codable {
    /// The first frame to read, counted from zero in the order of storage.
    public var firstFrame = 0
    /// The frame to stop before; nil reads to the end.
    public var endFrame: Int?
    /// Reads one frame in this many.
    public var frameStep = 1
    /// fx, fy, cx and cy, in place of the recording's own. They are in pixels of the depth or of
    /// the photograph, whichever has the principal point near its middle.
    public var intrinsics: SIMD4<Float>?
    /// Stored depth units in a metre, such as 1000 for millimetres, in place of the format's own.
    public var depthUnitsPerMeter: Float?
    /// Whether the stored values are inverse depth. `depthUnitsPerMeter` is then the value at
    /// one metre, and 1 by default.
    public var isDisparity = false
    /// The photograph for a lone depth image. It must show the same view.
    public var photograph: URL?
    /// Keeps the recorder's world axes. Otherwise poses are turned so that +Y is up.
    public var keepsAxes = false

    /// The defaults.
    public init() {}

    /// Reads saved options. A missing member keeps its default.
    public init(from decoder: any Decoder) throws {
      self.init()
      let saved = try decoder.container(keyedBy: CodingKeys.self)
      try saved.update(&firstFrame, .firstFrame)
      try saved.update(&endFrame, .endFrame)
      try saved.update(&frameStep, .frameStep)
      try saved.update(&intrinsics, .intrinsics)
      try saved.update(&depthUnitsPerMeter, .depthUnitsPerMeter)
      try saved.update(&isDisparity, .isDisparity)
      try saved.update(&photograph, .photograph)
      try saved.update(&keepsAxes, .keepsAxes)
    }
  }

  /// Fewer frames are separate views rather than a path that could be followed.
  private static let leastTrackedFrames = 8

  /// Which recorder made it.
  public let format: Format
  /// One header for each selected frame that has a pose and a depth image.
  public private(set) var headers: [FrameHeader] = []
  /// False if the recorder stored none. The headers then all hold the same pose.
  public let hasPoses: Bool
  /// False if the recorder stored none. The headers then count 30 frames a second.
  package let hasTimes: Bool
  /// Selected frames that were left out of `headers`, each with a warning.
  package private(set) var skippedFrameCount: Int

  /// The turn that makes the recorder's world upright.
  private var worldFromStored = Pose.identity
  /// Up in the headers' world, where the poses know gravity or there are none to keep.
  private var upDirection: Vector3?

  private var loader: FrameLoader

  /// Whether `url` is something to open as a recording, as opposed to a model file. It judges
  /// quickly and by names, so that opening a folder or a zip can still fail.
  public static func isRecording(_ url: URL) -> Bool {
    let name = FileName(url.lastPathComponent)
    if name.suffix == "zip", Location.holdsOnlyModels(url) { return false }
    return Folder.isFolder(url.path) || Location.isArchive(name)
      || Location.reader(forFileNamed: name) != nil
  }

  /// Opens a recording of any known format. Frames that cannot be used are left out with a warning.
  public init(contentsOf url: URL, options: Options = .init(), reporter: Reporter = .init()) throws
  {
    let location = try Location(of: url)
    guard options.photograph == nil || location.reader == LoneDepthReader.self else {
      throw ScanloomError(
        .invalidOption, "a photograph can be given only for a lone depth image", file: url.path)
    }
    self = try ScanloomError.naming(url.path) {
      var contents = try location.reader.read(location, options: options)
      let selection = try Selection(contents, options: options)
      var recording = try Recording(
        contents, selection, format: location.reader.format, options: options)
      if try recording.hasFrozenPoses() {
        let isTrackable = recording.headers.count >= Self.leastTrackedFrames
        reporter.warn(
          .miscalibrated,
          "\(url.path): every frame has the same pose, yet the view changes"
            + (isTrackable ? ", so the stored poses are not used" : ""))
        if isTrackable {
          contents.updateFrames { $0.worldFromCamera = nil }
          recording = try Recording(
            contents, Selection(contents, options: options), format: recording.format,
            options: options)
        }
      }
      for warning in contents.warnings + recording.loader.calibration.warnings {
        reporter.warn(.damagedFile, warning)
      }
      for failure in selection.failures {
        reporter.warn(.skippedFrame, "skipped a frame: \(failure)")
      }
      if let first = selection.timelessFrames.first {
        let count = selection.timelessFrames.count.counting("frame")
        reporter.warn(
          .damagedFile, "\(url.path): the time is not a number in \(count), from frame \(first)")
      }
      try recording.dropStrayPoses { reporter.warn(.skippedFrame, "\(url.path): \($0)") }
      try recording.orient(contents, options: options)
      return recording
    }
  }

  /// In the recorder's own world.
  private init(_ contents: Contents, _ selection: Selection, format: Format, options: Options)
    throws
  {
    loader = try FrameLoader(contents, frames: selection.frames, options: options)
    self.format = contents.format ?? format
    (hasPoses, hasTimes) = (selection.hasPoses, selection.hasTimes)
    (headers, skippedFrameCount) = (selection.headers, selection.failures.count)
    let calibration = loader.calibration
    movePoses { pose in
      guard selection.hasPoses else { return options.keepsAxes ? .identity : pose }
      return (calibration.isMirrored ? pose.mirroringY : pose)
        * (calibration.sharedRig?.depthFromView ?? .identity)
    }
  }

  private mutating func dropStrayPoses(warn: (String) -> Void) throws {
    let strays = try strayPoses()
    for stray in strays { warn(stray.message) }
    for position in strays.flatMap(\.positions).reversed() {
      headers.remove(at: position)
      loader.frames.remove(at: position)
      skippedFrameCount += 1
    }
  }

  private mutating func orient(_ contents: Contents, options: Options) throws {
    upDirection = hasPoses ? contents.up : nil
    // One view without a pose gives too little to go by, and is already shown upright.
    guard !options.keepsAxes, hasPoses || contents.frames.count > 1 else { return }
    let turn = Pose(rotation: Upright.turn(from: try up(in: contents, options: options)))
    worldFromStored = turn
    upDirection = hasPoses ? contents.up.map { turn.rotation * $0 } : Vector3(0, 1, 0)
    movePoses { turn * $0 }
  }

  private func up(in contents: Contents, options: Options) throws -> Vector3 {
    guard hasPoses else { return try Upright.estimateUp(self, positions: [0]) }
    if let known = contents.up { return known }
    // From all the frames, so that every selection of them lies in the same world.
    let all = try Selection(contents, options: Options())
    let whole = try Recording(contents, all, format: format, options: options)
    return try Upright.estimateUp(whole, positions: Array(whole.headers.indices))
  }

  private mutating func movePoses(_ move: (Pose) -> Pose) {
    for index in headers.indices {
      headers[index].worldFromCamera = move(headers[index].worldFromCamera)
    }
  }

  /// Decodes the frames at ascending `positions` in `headers`, and hands each to `body`.
  ///
  /// A frame whose depth cannot be read is skipped. One whose photograph cannot be read comes
  /// without it, and one whose confidence cannot be read has its depth edges marked as low. Each
  /// of these gets a warning. Time spent waiting for frames is reported as the stage "read".
  public func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    guard positions.allSatisfy(headers.indices.contains),
      zip(positions, positions.dropFirst()).allSatisfy({ $0 <= $1 })
    else { throw ScanloomError("frame positions must ascend from 0 to \(headers.count - 1)") }
    try loader.forEachFrame(
      at: positions, headers: headers, photographs: photographs, reporter: reporter, body)
  }

  /// Whether there are poses, which way is up, and the photographs' size as stored.
  public var metadata: SourceMetadata {
    var metadata = SourceMetadata(
      hasPoses: hasPoses, upDirection: upDirection, photographSize: loader.photographSize)
    (metadata.worldFromStored, metadata.photographStore) = (worldFromStored, loader.videoStore)
    metadata.frameCache = loader.cache
    if case .perMeter(let units) = loader.calibration.units { metadata.depthUnitsPerMeter = units }
    return metadata
  }

  /// Which of its sets of poses is used, where the recorder stores several.
  package var poseSet: String? { loader.contents.poseSet }

  var meshFromStored: Pose? { loader.contents.meshFromWorld }

  /// As stored.
  package var depthSize: PixelSize { loader.depthSize }
}
