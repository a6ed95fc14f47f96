import ScanloomCodecs
import ScanloomCore

/// Numbered depth images, perhaps with photographs and a calibration. With a `.log` of poses,
/// this is the layout of Redwood and Open3D.
enum DepthFolderReader: RecordingReader {
  static let format = Recording.Format(name: "Depth images")

  private static let colorNames = ["color", "colour", "rgb", "image", "images"]

  static func recognizes(_ folder: Folder) -> Bool {
    folder.hasFolder("depth")
      || folder.hasFile { isDepth($0) && $0.stem.hasPrefix("depth") && $0.lastNumber != nil }
  }

  /// Whether the folder is itself the `depth` folder: the last thing to try.
  static func holdsBareDepth(_ folder: Folder) -> Bool {
    (try? folder.files(where: isDepth).first?.parse(DepthImage.decode)) != nil
  }

  private static func isDepth(_ name: FileName) -> Bool {
    DepthImage.suffixes.contains(name.suffix)
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let depths = try depthFiles(in: folder)
    let confidenceFiles = try folder.folder("confidence")?.files { $0.suffix == "png" } ?? []
    let images = ImageSequence(
      depths: depths, photographs: try photographFiles(in: folder), confidences: confidenceFiles)
    let calibration = try CameraFile.find(in: folder)
    let log = try PoseLog(in: folder)
    let places = log?.places(of: images.frames.map(\.label)) ?? Array(images.frames.indices)
    var contents = Contents(framesFrom: Array(zip(places, images.frames))) { place, files in
      StoredFrame(
        number: place, worldFromCamera: try log?.pose(place), camera: calibration?.depth,
        depth: try files.depth.get().blob, confidence: files.confidence?.blob,
        photograph: files.photograph?.photograph)
    }
    (contents.up, contents.colorCamera) = (nil, calibration?.color)
    contents.missingIntrinsics = ScanloomError("there is no camera file beside the images")
    if let log {
      contents.format = Recording.Format(name: "Redwood")
      contents.usualIntrinsics = ("525,525,319.5,239.5", "Redwood")
      if log.count != places.count, let first = depths.first,
        let index = images.frames.firstIndex(where: { (try? $0.depth.get()) != nil })
      {
        contents.warnings.append(
          "\(log.path): it has \(log.count.counting("pose")) for \(places.count.counting("frame")); "
            + "they are matched by number, \(first.path) with pose \(places[index]), counted from 0"
        )
      }
    } else if calibration?.color != nil {
      contents.format = Recording.Format(name: "Calibrated depth and colour")
    }
    return contents
  }

  private static func depthFiles(in folder: Folder) throws -> [StoredFile] {
    if let depthFolder = try folder.folder("depth") { return depthFolder.files(where: isDepth) }
    let named = folder.files { isDepth($0) && $0.stem.hasPrefix("depth") }
    return named.isEmpty ? folder.files(where: isDepth) : named
  }

  private static func photographFiles(in folder: Folder) throws -> [StoredFile] {
    func isPhotograph(_ name: FileName) -> Bool {
      Contents.photographSuffixes.contains(name.suffix)
    }
    if let name = colorNames.first(where: folder.hasFolder) {
      return try folder.requiredFolder(name).files(where: isPhotograph)
    }
    return folder.files { isPhotograph($0) && colorNames.contains(where: $0.stem.hasPrefix) }
  }
}
