import ScanloomCodecs
import ScanloomCore

/// One depth image, with the photograph and intrinsics that the options give.
enum LoneDepthReader: RecordingReader {
  static let format = Recording.Format(name: "Depth image")

  static func recognizes(_ folder: Folder) -> Bool { false }

  static func opens(fileNamed name: FileName) -> Bool { DepthImage.suffixes.contains(name.suffix) }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let photograph = options.photograph.map { StoredFile(onDisk: $0.path) }
    // The user named it, so a fault in it is an error and not a warning.
    _ = try photograph?.parse(ImageCodec.header)
    var contents = Contents(framesFrom: location.file.map { [$0] } ?? []) { depth in
      StoredFrame(number: 0, depth: depth.blob, photograph: photograph?.photograph)
    }
    contents.missingIntrinsics = ScanloomError("a depth image does not hold them")
    if let photograph, let depth = location.file {
      try orient(photograph, over: depth, in: &contents)
    }
    return contents
  }

  /// A tag that keeps the photograph's shape leaves it to the edges in both to tell which way it lies.
  private static func orient(
    _ photograph: StoredFile, over depth: StoredFile, in contents: inout Contents
  ) throws {
    let (orientation, decode) = (
      try photograph.parse(Orientation.init(ofPicture:)), contents.decodePhotograph
    )
    guard orientation != .upright, let depth = try? depth.parse(DepthImage.decode),
      let stored = try? photograph.parse({ try decode($0, max(depth.width, depth.height)) })
    else { return }
    let isNeeded = orientation.isNeeded(for: stored, over: depth)
    if isNeeded == nil {
      contents.warnings.append(
        "\(photograph.path): it is turned as its orientation tag says, but the depth does not show whether that is right"
      )
    }
    if isNeeded != false {
      contents.decodePhotograph = { orientation.apply(to: try decode($0, $1)) }
    }
  }
}
