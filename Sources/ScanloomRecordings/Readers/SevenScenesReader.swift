import ScanloomCore

/// 7-Scenes and 3DMatch: `frame-N.depth.png`, `frame-N.color.png` and `frame-N.pose.txt`.
enum SevenScenesReader: RecordingReader {
  static let format = Recording.Format(name: "7-Scenes / 3DMatch")

  /// The depth camera of 7-Scenes, whose colour is not registered to it.
  private static let kinectFocalLength: Float = 585

  static func recognizes(_ folder: Folder) -> Bool {
    folder.hasFile { $0.number(after: "frame-", before: ".depth") != nil }
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let depths = folder.numberedFiles("frame-", ending: ".depth", suffixes: ["png", "pgm"])
    let poses = folder.numberedFiles("frame-", ending: ".pose", suffixes: ["txt"])
    let photographs = folder.numberedFiles(
      "frame-", ending: ".color", suffixes: Contents.photographSuffixes)
    let camera = try CameraFile.find(in: folder, location.parent)?.depth
    let files = NumberedFrames(depths: depths, poses: poses, photographs: photographs)
    let suffix = photographs.values.map(\.name.suffix).min() ?? ""
    var contents = files.contents(in: folder, camera: camera) { number in
      let stem = "frame-" + number.padded(to: 6)
      return (stem + ".depth.png", stem + ".pose.txt", stem + ".color." + suffix)
    }
    contents.up = up(in: folder) ?? location.parent.flatMap(up)
    contents.depthUnitsPerMeter = 1000
    contents.missingIntrinsics = folder.missing("camera-intrinsics.txt")
    contents.usualIntrinsics = ("585,585,320,240", "7-Scenes")
    if options.intrinsics?.x ?? camera?.fx == kinectFocalLength {
      // No calibration was published; this camera puts colour edges on depth edges.
      let size = PixelSize(width: 640, height: 480)
      contents.colorCamera = ColorCamera(
        camera: try StoredCamera(fx: 525, fy: 525, cx: 314, cy: 238, size: size),
        colorFromDepth: .identity)
    }
    return contents
  }

  private static func up(in folder: Folder) -> Vector3? {
    let numbers = try? folder.file("gravity-direction.txt")?.parse { try TextTable($0).numbers() }
    guard let numbers, numbers.count == 3, abs(SIMD3(numbers).length - 1) < 0.1 else { return nil }
    return -SIMD3(numbers).narrowed.normalized
  }
}
