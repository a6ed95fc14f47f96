import ScanloomCore

/// The TUM RGB-D benchmark: depth, colour and poses, each in a list with times of its own.
enum TUMReader: RecordingReader {
  static let format = Recording.Format(name: "TUM RGB-D")

  /// The published fx, fy, cx and cy of its three cameras, which the downloads do not hold.
  private static let freiburgCameras: [SIMD4<Double>] = [
    SIMD4(517.3, 516.5, 318.6, 255.3), SIMD4(520.9, 521.0, 325.1, 249.7),
    SIMD4(535.4, 539.2, 320.1, 247.6),
  ]

  static func recognizes(_ folder: Folder) -> Bool {
    folder.file("depth.txt") != nil || (folder.hasFolder("depth") && posesFile(in: folder) != nil)
  }

  private static func posesFile(in folder: Folder) -> StoredFile? {
    folder.file("groundtruth.txt") ?? folder.files { $0.suffix == "freiburg" }.first
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let depths = try FileList("depth", in: folder)
    let photographs = try FileList("rgb", in: folder)
    let trajectory = try posesFile(in: folder).map {
      try Trajectory($0, pose: Pose.init(positionAndQuaternion:))
    }
    let camera =
      try CameraFile.find(in: folder)?.depth
      ?? publishedCamera(named: depths.comments + folder.path)
    var contents = Contents(framesFrom: Array(depths.files.entries.enumerated())) { number, depth in
      StoredFrame(
        number: number, timeSeconds: depth.time,
        worldFromCamera: try trajectory?.pose(at: depth.time),
        camera: camera, depth: depth.value.blob,
        photograph: photographs.files.nearest(to: depth.time)?.photograph)
    }
    // ICL-NUIM borrows the layout, but not the motion-capture room's axes.
    contents.up = folder.file("groundtruth.txt") == nil ? nil : Vector3(0, 0, 1)
    contents.depthUnitsPerMeter = 5000
    contents.warnings = depths.warnings + photographs.warnings + (trajectory?.warnings ?? [])
    contents.missingIntrinsics = ScanloomError(
      "this layout stores none, and nothing names a freiburg1, 2 or 3 camera")
    return contents
  }

  /// The first camera that `text` names, as in "rgbd_dataset_freiburg1_desk" or "fr1".
  private static func publishedCamera(named text: String) throws -> StoredCamera? {
    let names = (1...3).map { ["freiburg\($0)", "fr\($0)"] }
    let words = text.lowercased().split { !$0.isLetter && !$0.isNumber }
    let index = words.lazy.compactMap { word in names.firstIndex { $0.contains(String(word)) } }
      .first
    return try index.map { freiburgCameras[$0] }.map {
      try StoredCamera(
        fx: $0.x, fy: $0.y, cx: $0.z, cy: $0.w, size: PixelSize(width: 640, height: 480))
    }
  }
}

/// `depth.txt` or `rgb.txt`. Without the list, the files' names give their times.
private struct FileList {
  let files: Timeline<StoredFile>
  private(set) var comments = ""
  private(set) var warnings: [String] = []

  init(_ name: String, in folder: Folder) throws {
    guard let list = folder.file(name + ".txt") else {
      files = Timeline(filesIn: try folder.folder(name), suffixes: Contents.photographSuffixes)
      return
    }
    let (table, named) = (try list.parse { try TextTable($0) }, NamedFiles(in: folder))
    var entries: [(time: Double, value: StoredFile)] = []
    for row in table.dataRows {
      let fields = row.fields.filter { !$0.isEmpty }
      if fields.count >= 2, let time = TextTable.number(fields[0]), time.isFinite {
        entries.append((time, named.file(fields[1...].joined(separator: " "), fields[1])))
      } else {
        warnings.append("\(list.path): passed over \(row.fault("it is not a time and a file"))")
      }
    }
    files = Timeline(entries)
    comments = table.comments.prefix(5).flatMap(\.fields).joined(separator: " ") + " "
  }
}
