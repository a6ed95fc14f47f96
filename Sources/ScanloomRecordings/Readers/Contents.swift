import ScanloomCodecs
import ScanloomCore

/// What a reader found: everything about a recording but its pixels.
struct Contents: Sendable {
  /// In time order. A failure stands for a frame that is listed or implied but cannot be used.
  var frames: [Result<StoredFrame, ScanloomError>]
  /// In place of the reader's own, where it reads several.
  var format: Recording.Format?
  /// Up, in the world of the poses; nil if the recorder does not know.
  var up: Vector3? = Vector3(0, 1, 0)
  /// Gives depth in the units that it is stored in.
  var decodeDepth: @Sendable ([UInt8]) throws -> Raster<Float> = DepthImage.decode
  /// Nil to tell millimetres from metres by the values.
  var depthUnitsPerMeter: Float?
  var decodeConfidence: @Sendable ([UInt8]) throws -> Raster<UInt16> = Contents.decodeGray
  var decodePhotograph: @Sendable ([UInt8], _ longSideAtLeast: Int?) throws -> Raster<RGBA> =
    Contents.decodeColor
  /// Undoes what the recorder did to a frame, and gives a warning if there was anything.
  var repair: (@Sendable (inout Frame) -> String?)?
  /// Which of its sets of poses is used, where the recorder stores several.
  var poseSet: String?
  /// How the app moved the mesh that it exports with the frames.
  var meshFromWorld: Pose?
  /// The file that `Blob.range` refers to.
  var container: StoredFile?
  var video: StoredVideo?
  /// Where the photographs were not taken through the depth's camera.
  var colorCamera: ColorCamera?
  /// Whether images may have been resized to another shape, still showing the whole view.
  var mayBeStretched = false
  /// What to say if the frames have no camera.
  var missingIntrinsics: ScanloomError?
  /// The fx, fy, cx and cy that a data set is known to have.
  var usualIntrinsics: (numbers: String, dataSet: String)?
  var warnings: [String] = []

  /// Over four hours at 60 Hz.
  static let maxFrames = 1_000_000
  static let photographSuffixes = [
    "jpg", "jpeg", "png", "webp", "heic", "heif", "avif", "tif", "tiff",
  ]
  /// Twice the largest photograph of a phone.
  private static let maxPhotographPixels = 100_000_000

  /// Builds the frames in parallel, keeping the error of each that throws.
  init<Item>(framesFrom items: [Item], _ build: (Item) throws -> StoredFrame) {
    frames = Parallel.map(items.count, size: 32) { index in
      Result { try build(items[index]) }.mapError { $0 as? ScanloomError ?? ScanloomError("\($0)") }
    }
  }

  private static func decodeGray(_ bytes: [UInt8]) throws -> Raster<UInt16> {
    let header = try ImageCodec.header(bytes)
    try DepthImage.checkSize(width: header.width, height: header.height)
    return try ImageCodec.decodeGray16(bytes)
  }

  private static func decodeColor(_ bytes: [UInt8], longSideAtLeast: Int?) throws -> Raster<RGBA> {
    let header = try ImageCodec.header(bytes)
    guard header.width * header.height <= maxPhotographPixels else {
      throw ScanloomError(
        "it is \(header.width)x\(header.height), over the limit of 100 megapixels")
    }
    return try ImageCodec.decodeColor(bytes, longSideAtLeast: longSideAtLeast)
  }
}

struct StoredFrame: Sendable {
  enum Photograph: Sendable {
    case image(Blob)
    case videoPicture(Int)
  }

  var number: Int
  var timeSeconds: Double?
  /// With our camera axes, in the recorder's world.
  var worldFromCamera: Pose?
  var camera: StoredCamera?
  var depth: Blob
  var confidence: Blob?
  var photograph: Photograph?
}

/// Where one image's bytes lie.
enum Blob: Sendable {
  case file(StoredFile)
  case range(Range<Int>)
}

extension StoredFile {
  var blob: Blob { .file(self) }
  var photograph: StoredFrame.Photograph { .image(.file(self)) }
}

struct StoredVideo: Sendable {
  let file: StoredFile
  /// Nil for Matroska, which is only read from end to end.
  let index: MP4Index?

  init(_ file: StoredFile) throws {
    let source = try file.open()
    self.file = file
    index = try ScanloomError.naming(file.path) {
      if MP4Index.isMP4(source) { return try MP4Index(source) }
      guard (try? source.read(offset: 0, count: 4)) == [0x1A, 0x45, 0xDF, 0xA3] else {
        throw ScanloomError("it is not an MP4 or Matroska video")
      }
      return nil
    }
  }

  var size: PixelSize? { index.map { PixelSize(width: $0.width, height: $0.height) } }
}

extension Contents {
  var poses: [Pose] { frames.compactMap { try? $0.get().worldFromCamera } }

  /// The top of the pictures, on average, in the recorder's world.
  var meanCameraUp: Vector3 { poses.reduce(Vector3.zero) { $0 - $1.rotation.y }.normalized }

  /// For recorders that store one placeholder where they do not track the camera.
  mutating func dropPosesIfAllEqual() {
    let poses = poses
    guard poses.count > 1, poses.allSatisfy({ $0 == poses[0] }) else { return }
    updateFrames { $0.worldFromCamera = nil }
  }

  mutating func updateFrames(_ change: (inout StoredFrame) -> Void) {
    for index in frames.indices {
      guard case .success(var frame) = frames[index] else { continue }
      change(&frame)
      frames[index] = .success(frame)
    }
  }

  /// Whether a stream that has files for `count` of the frames was meant to have one for each, so
  /// that a frame without one deserves a warning.
  static func expectsAll(having count: Int, of frameCount: Int) -> Bool { 2 * count > frameCount }

  /// Nil, with a warning, for a video that cannot be used: the depth is still worth having.
  static func video(_ file: StoredFile?, warnings: inout [String]) -> StoredVideo? {
    do {
      return try file.map(StoredVideo.init)
    } catch {
      warnings.append("no photographs: \(error)")
      return nil
    }
  }
}
