import ScanloomCore

/// The folders that ScanNet's exporter unpacks a `.sens` into.
enum ScanNetFramesReader: RecordingReader {
  static let format = Recording.Format(name: "ScanNet frames")

  /// The exporter may resize the images, and leaves the intrinsics as they were for these sizes.
  private static let sensorSizes = [
    PixelSize(width: 640, height: 480), PixelSize(width: 1296, height: 968),
  ]

  static func recognizes(_ folder: Folder) -> Bool {
    folder.hasFolder("depth") && (folder.hasFolder("pose") || folder.hasFolder("intrinsic"))
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let calibration = try folder.folder("intrinsic") ?? folder
    func matrix<Value>(_ names: String..., as make: ([Double]) throws -> Value) throws -> Value? {
      try names.lazy.compactMap { calibration.file($0 + ".txt") }.first?.parse {
        try make(TextTable($0).numbers())
      }
    }
    func camera(_ stream: String) throws -> StoredCamera? {
      try matrix("intrinsic_" + stream, "intrinsics_" + stream) { numbers in
        var camera = try StoredCamera(matrix: numbers)
        camera.size = camera.likelySize(among: sensorSizes)
        return camera
      }
    }
    let depthCamera = try camera("depth") ?? CameraFile.find(in: folder)?.depth
    let rigFromDepth = try matrix("extrinsic_depth", as: Pose.init(extrinsic:)) ?? .identity
    let rigFromColor = try matrix("extrinsic_color", as: Pose.init(extrinsic:)) ?? .identity
    let depths = try folder.requiredFolder("depth").numberedFiles(suffixes: ["png", "pgm"])
    let poses = try folder.folder("pose")?.numberedFiles(suffixes: ["txt"]) ?? [:]
    let photographs =
      try folder.folder("color")?.numberedFiles(suffixes: Contents.photographSuffixes) ?? [:]

    let files = NumberedFrames(depths: depths, poses: poses, photographs: photographs)
    var contents = files.contents(in: folder, camera: depthCamera, cameraInRig: rigFromDepth) {
      ("depth/\($0).png", "pose/\($0).txt", "color/\($0).jpg")
    }
    contents.mayBeStretched = true
    (contents.up, contents.depthUnitsPerMeter) = (Vector3(0, 0, 1), 1000)
    contents.missingIntrinsics = folder.missing("intrinsic/intrinsic_depth.txt")
    contents.colorCamera = try camera("color").map {
      ColorCamera(camera: $0, colorFromDepth: rigFromColor.inverse * rigFromDepth)
    }
    return contents
  }
}
