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
    let photographs = pair(try photographFiles(in: folder), with: depths)
    let confidenceFiles = try folder.folder("confidence")?.files { $0.suffix == "png" }
    let confidences = pair(confidenceFiles ?? [], with: depths)
    let calibration = try CameraFile.find(in: folder)
    let log = try PoseLog(in: folder)
    let places = places(of: depths, poseCount: log?.count ?? depths.count)
    var contents = Contents(framesFrom: Array(depths.indices)) { index in
      StoredFrame(
        number: places[index], worldFromCamera: try log?.pose(places[index]),
        camera: calibration?.depth, depth: depths[index].blob, confidence: confidences[index]?.blob,
        photograph: photographs[index]?.photograph)
    }
    (contents.up, contents.colorCamera) = (nil, calibration?.color)
    contents.missingIntrinsics = ScanloomError("there is no camera file beside the images")
    if let log {
      contents.format = Recording.Format(name: "Redwood")
      contents.missingIntrinsics?.remedy =
        "give them, as in --intrinsics 525,525,319.5,239.5 for Redwood"
      if log.count > depths.count {
        contents.warnings.append(
          "\(log.path): it has \(log.count) poses for \(depths.count.counting("depth image"))")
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

  /// In sorted order where the counts agree; otherwise by the number, or time, in their names.
  private static func pair(_ files: [StoredFile], with depths: [StoredFile]) -> [StoredFile?] {
    guard files.count != depths.count else { return files }
    let byNumber = Timeline(files.compactMap { file in file.name.lastNumber.map { ($0, file) } })
    return depths.map { $0.name.lastNumber.flatMap { byNumber.nearest(to: $0) } }
  }

  /// Each image's place in the log. Where some images are gone, their numbers still tell it.
  private static func places(of depths: [StoredFile], poseCount: Int) -> [Int] {
    let numbers = depths.compactMap { $0.name.lastNumber.flatMap { Int(exactly: $0) } }
    guard poseCount > depths.count, Set(numbers).count == depths.count, let last = numbers.last,
      last <= poseCount
    else { return Array(depths.indices) }
    return last == poseCount && numbers[0] > 0 ? numbers.map { $0 - 1 } : numbers
  }
}

/// A Redwood `.log`: for each frame, a line of three integers and then a 4×4 matrix.
private struct PoseLog {
  let path: String
  private let matrices: [ArraySlice<TextTable.Row>]

  /// Open3D's pipeline leaves it in a folder for the scene.
  init?(in folder: Folder) throws {
    let scenes = try folder.folderNames.filter { $0.hasSuffix("scene") }.map(folder.requiredFolder)
    let places = [folder] + scenes
    let named = places.lazy.compactMap { $0.file("trajectory.log") }.first
    guard let file = named ?? folder.files(where: { $0.suffix == "log" }).first else { return nil }
    let rows = try file.parse { TextTable($0).dataRows }
    // Any program may leave a log.
    guard named != nil || rows.first?.fields.count == 3 else { return nil }
    path = file.path
    matrices = stride(from: 0, to: rows.count, by: 5).map { rows[($0 + 1)...].prefix(4) }
  }

  var count: Int { matrices.count }

  func pose(_ number: Int) throws -> Pose {
    try ScanloomError.naming(path) {
      try ScanloomError.naming(frame: number) {
        guard number < count else { throw ScanloomError("it has no pose") }
        return try Pose(rows: matrices[number].flatMap { try $0.numbers() })
      }
    }
  }
}
