import ScanloomCore

/// Apple's ARKitScenes: streams of files named by time, and a trajectory of camera-from-world poses.
enum ARKitScenesReader: RecordingReader {
  static let format = Recording.Format(name: "ARKitScenes")

  /// The streams' names for one moment can be a millisecond apart.
  private static let sameFrameSeconds = 0.003
  /// 1920x1440, 640x480 and 256x192.
  private static let photographNames = ["wide", "vga_wide", "lowres_wide"]

  static func recognizes(_ folder: Folder) -> Bool { folder.hasFolder("lowres_depth") }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    func stream(_ name: String, _ suffixes: [String]) throws -> Timeline<StoredFile> {
      Timeline(filesIn: try folder.folder(name), suffixes: suffixes)
    }
    let depths = try stream("lowres_depth", ["png"])
    let confidences = try stream("confidence", ["png"])
    let streams = try photographNames.map {
      (name: $0, files: try stream($0, Contents.photographSuffixes))
    }
    let (photographName, photographs) =
      streams.first { covers(depths, $0.files) } ?? streams.last { !$0.files.entries.isEmpty }
      ?? streams[streams.count - 1]
    // The streams show one view, so any of their cameras will do.
    let cameraName =
      photographNames.reversed().map { $0 + "_intrinsics" }.first(where: folder.hasFolder)
      ?? "lowres_wide_intrinsics"
    let cameras = try stream(cameraName, ["pincam"])
    let isSameStream = photographName == "lowres_wide"
    let trajectory = try folder.files { $0.suffix == "traj" }.first.map {
      try Trajectory($0, pose: pose)
    }
    // A photograph without depth stands for a frame that has lost it.
    var moments = depths.entries
    if isSameStream,
      Contents.expectsAll(having: depths.entries.count, of: photographs.entries.count)
    {
      moments += photographs.entries.filter {
        depths.nearest(to: $0.time, within: sameFrameSeconds) == nil
      }
    }
    let frames = Timeline(moments).entries
    var contents = Contents(framesFrom: Array(frames.enumerated())) { number, moment in
      let (time, stem) = (moment.time, moment.value.name.stem)
      func file(in stream: Timeline<StoredFile>, _ name: String, within seconds: Double)
        -> StoredFile?
      {
        let isExpected = Contents.expectsAll(having: stream.entries.count, of: frames.count)
        return stream.nearest(to: time, within: seconds)
          ?? (isExpected ? folder.expectedFile("\(name)/\(stem).png") : nil)
      }
      guard let depth = depths.nearest(to: time, within: 0) else {
        throw folder.missing("lowres_depth/\(stem).png")
      }
      // A slower stream's photograph belongs to the one frame that is nearest to it.
      var photograph = photographs.nearest(to: time)
      if isSameStream {
        photograph = file(in: photographs, photographName, within: Timeline<Pose>.pairingSeconds)
      } else if photograph?.name.lastNumber.flatMap({ depths.nearest(to: $0) })?.path != depth.path
      {
        photograph = nil
      }
      return StoredFrame(
        number: number, timeSeconds: time, worldFromCamera: try trajectory?.pose(at: time),
        camera: try cameras.nearest(to: time, within: .infinity)?.parse(camera), depth: depth.blob,
        confidence: file(in: confidences, "confidence", within: sameFrameSeconds)?.blob,
        photograph: photograph?.photograph)
    }
    contents.up = Vector3(0, 0, 1)
    contents.depthUnitsPerMeter = 1000
    contents.missingIntrinsics = folder.missing(cameraName)
    contents.warnings = trajectory?.warnings ?? [folder.lacksPoses("lowres_wide.traj")]
    let uncalibrated = frames.filter {
      cameras.nearest(to: $0.time, within: sameFrameSeconds) == nil
    }
    if let first = uncalibrated.first, !cameras.entries.isEmpty, cameraName.hasPrefix("lowres") {
      let missing = folder.missing("lowres_wide_intrinsics/\(first.value.name.stem).pincam")
      contents.warnings.append(
        "used a neighbour's intrinsics for \(uncalibrated.count.counting("frame")): \(missing)")
    }
    return contents
  }

  /// Whether four fifths of the seconds that have depth also have a photograph to go with it.
  private static func covers(_ depths: Timeline<StoredFile>, _ photographs: Timeline<StoredFile>)
    -> Bool
  {
    let paired = depths.entries.filter { photographs.nearest(to: $0.time) != nil }
    let seconds = [paired, depths.entries].map { Set($0.map { $0.time.rounded(.down) }).count }
    return seconds[0] > 0 && 5 * seconds[0] >= 4 * seconds[1]
  }

  /// A rotation vector, then a translation.
  private static func pose(_ numbers: [Double]) throws -> Pose {
    guard numbers.count == 6 else {
      throw ScanloomError("the pose has \(numbers.count) numbers, not 6")
    }
    let cameraFromWorld = Pose(
      rotation: Matrix3(rotationVector: SIMD3(numbers[..<3]).narrowed),
      translation: SIMD3(numbers[3...]).narrowed)
    try cameraFromWorld.check(numbers)
    return cameraFromWorld.inverse
  }

  private static func camera(_ bytes: [UInt8]) throws -> StoredCamera {
    let numbers = try TextTable(bytes).numbers()
    guard numbers.count == 6 else {
      throw ScanloomError("it does not hold width, height, fx, fy, cx and cy")
    }
    return try StoredCamera(
      fx: numbers[2], fy: numbers[3], cx: numbers[4], cy: numbers[5],
      size: PixelSize(width: numbers[0], height: numbers[1]))
  }
}
