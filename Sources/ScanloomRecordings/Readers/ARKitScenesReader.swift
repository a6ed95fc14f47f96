import ScanloomCore

/// Apple's ARKitScenes: streams of files named by time, and a trajectory of camera-from-world poses.
enum ARKitScenesReader: RecordingReader {
  static let format = Recording.Format(name: "ARKitScenes")

  /// The streams' names for one moment can be a millisecond apart.
  private static let sameFrameSeconds = 0.003

  static func recognizes(_ folder: Folder) -> Bool { folder.hasFolder("lowres_depth") }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    func stream(_ name: String, _ suffixes: [String]) throws -> Timeline<StoredFile> {
      Timeline(filesIn: try folder.folder(name), suffixes: suffixes)
    }
    let depths = try stream("lowres_depth", ["png"])
    let confidences = try stream("confidence", ["png"])
    let photographs = try stream("lowres_wide", Contents.photographSuffixes)
    let cameras = try stream("lowres_wide_intrinsics", ["pincam"])
    let trajectory = try folder.files { $0.suffix == "traj" }.first.map {
      try Trajectory($0, pose: pose)
    }
    var contents = Contents(framesFrom: Array(depths.entries.enumerated())) { number, depth in
      let time = depth.time
      let confidence =
        confidences.nearest(to: time, within: sameFrameSeconds)
        ?? folder.expectedFile("confidence/\(depth.value.name.stem).png")
      return StoredFrame(
        number: number, timeSeconds: time, worldFromCamera: try trajectory?.pose(at: time),
        camera: try cameras.nearest(to: time, within: .infinity)?.parse(camera),
        depth: depth.value.blob, confidence: confidences.entries.isEmpty ? nil : confidence.blob,
        photograph: photographs.nearest(to: time)?.photograph)
    }
    contents.up = Vector3(0, 0, 1)
    contents.depthUnitsPerMeter = 1000
    contents.missingIntrinsics = folder.missing("lowres_wide_intrinsics")
    contents.warnings = trajectory?.warnings ?? []
    return contents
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
