import ScanloomCore

/// Stray Scanner: a table of poses, which already have our camera axes, a folder each of depth and
/// confidence, and a video with one picture for each row.
enum StrayReader: RecordingReader {
  static let format = Recording.Format(name: "Stray Scanner")

  static func recognizes(_ folder: Folder) -> Bool {
    folder.file("odometry.csv") != nil
      || (folder.file("rgb.mp4") != nil && folder.hasFolder("depth"))
  }

  static func opens(fileNamed name: FileName) -> Bool {
    name.stem == "odometry" && name.suffix == "csv"
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let file = location.file ?? folder.file("odometry.csv")
    let table = try file?.parse { try Odometry(TextTable($0)) }
    let depthFolder = try folder.requiredFolder("depth")
    let depths = depthFolder.numberedFiles(suffixes: ["png", "npy"])
    let confidenceFolder = try folder.folder("confidence")
    let confidences = confidenceFolder?.numberedFiles(suffixes: ["png"]) ?? [:]
    let lastCamera = Result {
      try folder.expectedFile("camera_matrix.csv").parse {
        try StoredCamera(matrix: TextTable($0).numbers())
      }
    }
    let (rowCount, unlisted) = (table?.rows.count ?? depths.count, depths.keys.sorted())
    var contents = Contents(framesFrom: Array(0..<rowCount)) { position in
      let entry = try ScanloomError.naming(file?.path ?? "") { try table?.entry(at: position) }
      let number = entry?.number ?? unlisted[position]
      let name = number.padded(to: 6) + ".png"
      guard let depth = depths[number] else { throw depthFolder.missing(name) }
      let confidence = confidences[number] ?? confidenceFolder?.expectedFile(name)
      return StoredFrame(
        number: number, timeSeconds: entry?.timeSeconds, worldFromCamera: entry?.pose,
        camera: entry?.camera ?? (try? lastCamera.get()), depth: depth.blob,
        confidence: confidences.isEmpty ? nil : confidence?.blob)
    }
    contents.depthUnitsPerMeter = 1000
    if case .failure(let error as ScanloomError) = lastCamera { contents.missingIntrinsics = error }
    if file == nil { contents.warnings.append(folder.lacksPoses("odometry.csv")) }
    if let file, depths.count > rowCount {
      let extra = (depths.count - rowCount).counting("depth image")
      contents.warnings.append("\(file.path): it has no row for \(extra), which cannot be used")
    }
    contents.video = Contents.video(folder.file("rgb.mp4"), warnings: &contents.warnings)
    let frameCount = max(rowCount, (unlisted.last ?? 0) + 1)
    // The app stores a picture for each frame, the first of them before time zero. Converting the
    // video drops that one.
    let isOriginal = contents.video?.index?.hidesFirstPicture == true
    contents.assignPictures(frameCount: frameCount, mayLackFirst: !isOriginal)
    return contents
  }
}

/// `odometry.csv`, with its columns found by name.
private struct Odometry {
  private static let poseNames = ["x", "y", "z", "qx", "qy", "qz", "qw"]
  private static let cameraNames = ["fx", "fy", "cx", "cy"]

  let rows: [TextTable.Row]
  private let names: [String]

  init(_ table: TextTable) throws {
    func names(in row: TextTable.Row) -> [String] {
      row.fields.drop { $0 == "#" }.map { $0.lowercased().filter(\.isLetter) }
    }
    func isHeader(_ row: TextTable.Row) -> Bool {
      Set(names(in: row)).isSuperset(of: Self.poseNames)
    }
    let header = (table.rows.prefix(20) + table.comments.prefix(20)).first(where: isHeader)
    // The oldest files have only the pose, and some have lost their header.
    let firstCount = (try? table.rows.first?.numbers().count) ?? 0
    let implied = firstCount == 7 ? Self.poseNames : ["timestamp", "frame"] + Self.poseNames
    guard header != nil || firstCount == 7 || firstCount == 9 else {
      throw ScanloomError("it has no header naming the columns x, y, z, qx, qy, qz and qw")
    }
    self.names = header.map(names) ?? implied
    // A row of units above the frames, or a note below them, is not a frame.
    func isText(_ row: TextTable.Row) -> Bool {
      row.fields.allSatisfy { TextTable.number($0) == nil }
    }
    let below = table.rows.filter { $0.lineNumber > header?.lineNumber ?? 0 }.drop(while: isText)
    rows = Array(below.reversed().drop(while: isText).reversed())
  }

  func entry(at position: Int) throws -> (
    number: Int, timeSeconds: Double?, pose: Pose, camera: StoredCamera?
  ) {
    let row = rows[position]
    var (names, fields) = (names, row.fields)
    // Tabs that line columns up by eye leave empty fields too. But an empty first name may
    // stand over the row numbers that spreadsheets and pandas add.
    if names.first != "" || fields.first == "",
      names.count(where: { $0 != "" }) == fields.count(where: { $0 != "" })
    {
      (names, fields) = (names.filter { $0 != "" }, fields.filter { $0 != "" })
    }
    func field(_ name: String) -> String? {
      names.firstIndex(of: name).map { $0 < fields.count ? fields[$0] : "" }
    }
    return try row.naming {
      let stated = try field("frame").map(row.number) ?? Double(position)
      guard let number = Int(exactly: stated), number >= 0 else {
        throw ScanloomError("\(stated) is not a frame number")
      }
      if let empty = Self.poseNames.first(where: { field($0) == "" }) {
        throw ScanloomError("\(empty) is missing")
      }
      let pose = try Pose(positionAndQuaternion: Self.poseNames.compactMap(field).map(row.number))
      let lens = try Self.cameraNames.compactMap(field).filter { !$0.isEmpty }.map(row.number)
      let camera =
        lens.count == 4 ? try StoredCamera(fx: lens[0], fy: lens[1], cx: lens[2], cy: lens[3]) : nil
      return (number, field("timestamp").map { TextTable.number($0) ?? .nan }, pose, camera)
    }
  }
}
