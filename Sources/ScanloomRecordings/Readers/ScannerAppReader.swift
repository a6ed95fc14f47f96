import ScanloomCore

/// 3D Scanner App's "All Data" export: one flat folder, with a JSON file for each frame.
enum ScannerAppReader: RecordingReader {
  static let format = Recording.Format(name: "3D Scanner App")

  static func recognizes(_ folder: Folder) -> Bool {
    folder.hasFile { $0.suffix == "json" && $0.number(after: "frame_") != nil }
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let descriptions = folder.numberedFiles("frame_", suffixes: ["json"])
    let photographs = folder.numberedFiles("frame_", suffixes: Contents.photographSuffixes)
    let depths = folder.numberedFiles("depth_", suffixes: ["png"])
    let confidences = folder.numberedFiles("conf_", suffixes: ["png"])
    guard !depths.isEmpty else {
      throw ScanloomError(
        "this 3D Scanner App export has no depth images", file: folder.path,
        remedy: "scan in a LiDAR mode and export with All Data")
    }
    let numbers = Set(descriptions.keys).union(depths.keys).union(confidences.keys).sorted()
    var contents = Contents(framesFrom: numbers) { number in
      let digits = number.padded(to: 5)
      guard let depth = depths[number] else { throw folder.missing("depth_\(digits).png") }
      let confidence = confidences[number] ?? folder.expectedFile("conf_\(digits).png")
      let description = descriptions[number] ?? folder.expectedFile("frame_\(digits).json")
      return try description.parseJSON { json in
        StoredFrame(
          number: number, timeSeconds: json["time"]?.double,
          worldFromCamera: try Pose(rows: json.numbers("cameraPoseARFrame")).flippingCameraAxes,
          camera: options.intrinsics == nil ? try camera(in: json) : nil, depth: depth.blob,
          confidence: confidences.isEmpty ? nil : confidence.blob,
          photograph: photographs[number]?.photograph)
      }
    }
    contents.depthUnitsPerMeter = 1000
    return contents
  }

  /// The projection matrix gives the size, also for frames that have no photograph.
  private static func camera(in json: JSON) throws -> StoredCamera {
    var camera = try StoredCamera(matrix: json.numbers("intrinsics"))
    if let projection = json["projectionMatrix"]?.flattenedNumbers, projection.count == 16 {
      let size = PixelSize(
        width: 2 * Double(camera.fx) / projection[0], height: 2 * Double(camera.fy) / projection[5])
      camera.size = size.flatMap { camera.likelySize(among: [$0]) }
    }
    return camera
  }
}

extension Int {
  /// With leading zeros, as in the names of numbered files.
  func padded(to digits: Int) -> String {
    String(repeating: "0", count: Swift.max(0, digits - description.count)) + description
  }
}
