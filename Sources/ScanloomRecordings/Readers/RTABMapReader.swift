import ScanloomCodecs
import ScanloomCore

/// RTAB-Map's export of images and poses: folders that end in `rgb`, `depth` and `calib`, whose
/// files are named by node or by time, and a table of the camera's or the robot's poses.
enum RTABMapReader: RecordingReader {
  static let format = Recording.Format(name: "RTAB-Map")

  /// Names and tables both give the time to a microsecond.
  private static let sameLabel = 0.0005
  /// ROS's axes for a robot are x forward, y left and z up.
  private static let robotFromCamera = Pose(
    rotation: Matrix3(columns: Vector3(0, -1, 0), Vector3(0, 0, -1), Vector3(1, 0, 0)))

  private struct Row {
    var time, node: Double?
    let pose: Pose
  }

  static func recognizes(_ folder: Folder) -> Bool {
    guard let calibrations = try? subfolder("calib", of: folder) else { return false }
    return calibrations.hasFile { $0.suffix == "yaml" }
      && (try? subfolder("depth", of: folder)) != nil
  }

  private static func subfolder(_ ending: String, of folder: Folder) throws -> Folder? {
    try folder.folderNames.first { $0 == ending || $0.hasSuffix("_" + ending) }.map(
      folder.requiredFolder)
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    func stream(_ ending: String, _ suffixes: [String]) throws -> Timeline<StoredFile> {
      Timeline(filesIn: try subfolder(ending, of: folder), suffixes: suffixes)
    }
    let depths = try stream("depth", DepthImage.suffixes).entries
    let photographs = try stream("rgb", Contents.photographSuffixes)
    let confidences = try stream("confidence", ["png"])
    let calibrations = try stream("calib", ["yaml"])
    let tables = folder.files {
      $0.suffix == "txt" && $0.stem.hasSuffix("poses") && !$0.stem.hasSuffix("scan_poses")
    }
    let table = tables.first { $0.name.stem.hasSuffix("camera_poses") } ?? tables.first
    let rows =
      try table?.parse { try TextTable($0).dataRows }.map { row in
        Result { try row.naming { try self.row(row.numbers()) } }
      } ?? []
    let sound = rows.compactMap { try? $0.get() }
    let labelled = Timeline(
      sound.flatMap { row in [row.time, row.node].compactMap { $0.map { ($0, row) } } })
    // Some formats give neither times nor nodes, or only times for files that are named by node.
    let isByOrder =
      rows.count == depths.count
      && !depths.contains { labelled.nearest(to: $0.time, within: sameLabel) != nil }

    var contents = Contents(framesFrom: Array(depths.enumerated())) { number, depth in
      let calibration = try calibrations.nearest(to: depth.time, within: .infinity)?.parse {
        try YAMLCalibration($0)
      }
      var frame = StoredFrame(
        number: number, camera: calibration?.camera, depth: depth.value.blob,
        confidence: confidences.nearest(to: depth.time, within: sameLabel)?.blob,
        photograph: photographs.nearest(to: depth.time, within: sameLabel)?.photograph)
      guard let table else { return frame }
      let row = try ScanloomError.naming(table.path) {
        let found =
          isByOrder ? try rows[number].get() : labelled.nearest(to: depth.time, within: sameLabel)
        guard let found else {
          throw ScanloomError("it has no pose for the image \(depth.value.name.stem)")
        }
        return found
      }
      let isOfCamera = table.name.stem.hasSuffix("camera_poses")
      frame.worldFromCamera =
        isOfCamera ? row.pose : row.pose * (calibration?.robotFromCamera ?? robotFromCamera)
      frame.timeSeconds = row.time
      return frame
    }
    contents.up = Vector3(0, 0, 1)
    contents.missingIntrinsics = ScanloomError(
      "its calibration files are not named like its images")
    // Its confidence runs to 100, where ARKit's three levels are 0, 50 and 100.
    let decode = contents.decodeConfidence
    contents.decodeConfidence = { try decode($0).map { $0 >= 100 ? 2 : $0 >= 50 ? 1 : 0 } }
    if table == nil { contents.warnings.append(folder.lacksPoses("camera_poses.txt")) }
    return contents
  }

  /// A time, a position, a quaternion and perhaps a node; or the twelve numbers of a matrix.
  private static func row(_ numbers: [Double]) throws -> Row {
    guard numbers.count == 8 || numbers.count == 9 else {
      return Row(pose: try Pose(rows: numbers))
    }
    return Row(
      time: numbers[0], node: numbers.dropFirst(8).first,
      pose: try Pose(positionAndQuaternion: Array(numbers[1..<8])))
  }
}

/// A camera in the YAML of OpenCV and ROS.
private struct YAMLCalibration {
  private(set) var camera: StoredCamera
  let robotFromCamera: Pose?

  init(_ bytes: [UInt8]) throws {
    let words = try String(decoding: bytes.utf8Text(), as: UTF8.self).split {
      $0.isWhitespace || "[],:".contains($0)
    }
    func numbers(after keys: Substring...) -> [Double] {
      let rest = keys.reduce(words[...]) { rest, key in rest.drop { $0 != key }.dropFirst() }
      return rest.prefix { Double($0) != nil }.compactMap { Double($0) }
    }
    let size = PixelSize(
      width: numbers(after: "image_width").first, height: numbers(after: "image_height").first)
    // The images are stored rectified, and the projection describes them where there is one.
    let projection = numbers(after: "projection_matrix", "data")
    camera =
      projection.count == 12 && projection[0] > 0
      ? try StoredCamera(
        fx: projection[0], fy: projection[5], cx: projection[2], cy: projection[6], size: size)
      : try StoredCamera(matrix: numbers(after: "camera_matrix", "data"), size: size)
    robotFromCamera = try? Pose(rows: numbers(after: "local_transform", "data"))
  }
}
