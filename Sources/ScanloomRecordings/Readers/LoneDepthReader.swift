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
    return contents
  }
}
