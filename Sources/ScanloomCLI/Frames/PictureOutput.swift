import ScanloomCodecs
import ScanloomCore
import ScanloomImaging

/// The folders of PNGs and the videos that `frames` writes.
final class PictureOutput {
  private let folders, videoFiles: [URL]
  private var videos: [VideoWriter] = []
  /// PNGs wait to be compressed together, one on each thread.
  private var pending: [(number: Int, picture: FrameImage)] = []
  private let pool: RasterPool
  /// The files that are read, where they are named one by one.
  private let inputs: [String]
  /// That of the first picture.
  private(set) var size: (width: Int, height: Int)?
  private(set) var count = 0
  /// How each picture is turned.
  var orientation = Orientation.upright

  /// Checks the names, and makes nothing yet.
  init(_ arguments: Arguments, kind: PictureStyle.Kind, pool: RasterPool) throws {
    let outputs = try arguments.requiredOutputs(example: "pictures, or -o scan.mp4")
    func has(_ url: URL, _ endings: [String]) -> Bool {
      endings.contains(url.pathExtension.lowercased())
    }
    let videoEndings = ["mp4", "m4v", "mov", "mkv"]
    videoFiles = outputs.filter { has($0, videoEndings) }
    folders = outputs.filter { !has($0, videoEndings) }
    self.pool = pool
    inputs = (arguments.inputs + arguments.files("photo")).map { $0.resolvingSymlinksInPath().path }
    if let file = folders.first(where: { has($0, ["png", "jpg", "jpeg", "gif", "avi", "webm"]) }) {
      throw UsageError(
        "-o must be a folder for PNGs or an .mp4 video, not '\(file.lastPathComponent)'")
    }
    if kind == .millimeters, !videoFiles.isEmpty {
      throw UsageError("a video cannot hold 16-bit depth; give -o a folder, or use --show gray")
    }
    for output in outputs { try Self.protect(recording: arguments.input, from: output) }
    for file in videoFiles { try OutputFile.checkWritable(file) }
  }

  var writesVideo: Bool { !videoFiles.isEmpty }

  var names: String { (folders + videoFiles).map(\.relativePath).joined(separator: ", ") }

  /// Recorders name their own images and videos just as this command does.
  private static func protect(recording: URL, from output: URL) throws {
    let files = FileManager.default
    let (source, target) = (recording.resolvingSymlinksInPath(), output.resolvingSymlinksInPath())
    // One file may stand for the folder that it is in. A zip holds all that is read.
    let isFolder = (try? files.contentsOfDirectory(atPath: source.path)) != nil
    let standsForFolder = ["json", "csv"].contains(source.pathExtension.lowercased()) && !isFolder
    let root = standsForFolder ? source.deletingLastPathComponent() : source
    guard target.pathComponents.starts(with: root.pathComponents),
      files.fileExists(atPath: target.path),
      (try? files.contentsOfDirectory(atPath: target.path)) != []
    else { return }
    throw ScanloomError(
      "writing here could replace files of the recording", file: output.path,
      remedy: "choose a new name, or a place outside the recording")
  }

  func append(_ stored: FrameImage, number: Int, framesPerSecond: Double) throws {
    let picture: FrameImage =
      switch stored {
      case .color(let image): .color(orientation.apply(to: image))
      case .gray16(let image): .gray16(orientation.apply(to: image))
      }
    let (width, height) = try size ?? start(size: picture.size, framesPerSecond: framesPerSecond)
    if case .color(let image) = picture {
      for video in videos { try video.append(image.scaled(width: width, height: height)) }
    }
    count += 1
    pending.append((number, picture))
    if pending.count >= min(2 * Parallel.threadCount, 16) { try flush() }
  }

  func finish() throws {
    try flush()
    for video in videos { try video.finish() }
  }

  private func start(size: (width: Int, height: Int), framesPerSecond: Double) throws -> (Int, Int)
  {
    for folder in folders {
      try? FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
      guard access(folder.path + "/.", W_OK) == 0 else {
        throw ScanloomError.system(
          "cannot use it as a folder for pictures", file: folder.path, remedy: "choose another name"
        )
      }
    }
    videos = try videoFiles.map {
      try VideoWriter(
        url: $0, width: size.width, height: size.height, framesPerSecond: framesPerSecond)
    }
    self.size = size
    return size
  }

  private func flush() throws {
    let outcomes = Parallel.map(folders.isEmpty ? 0 : pending.count) { index in
      Result { try write(pending[index].picture, number: pending[index].number) }
    }
    for outcome in outcomes { try outcome.get() }
    for case (_, .color(let image)) in pending { pool.recycle(image) }
    pending = []
  }

  private func write(_ picture: FrameImage, number: Int) throws {
    let bytes =
      switch picture {
      case .color(let image): try ImageCodec.encodePNG(image)
      case .gray16(let image): try ImageCodec.encodePNG(image)
      }
    let name = String(repeating: "0", count: max(0, 6 - String(number).count)) + "\(number).png"
    for file in folders.map({ $0.appendingPathComponent(name) }) {
      guard !inputs.contains(file.resolvingSymlinksInPath().path) else {
        throw ScanloomError(
          "the picture would replace this input", file: file.path, remedy: "give -o another folder")
      }
      try OutputFile.write(bytes, to: file)
    }
  }
}
