import ScanloomCore

/// Polycam's raw export: the `keyframes` folder, whose files are named by time in microseconds.
enum PolycamReader: RecordingReader {
  static let format = Recording.Format(name: "Polycam")

  static func recognizes(_ folder: Folder) -> Bool {
    folder.hasFolder("corrected_cameras")
      || (folder.hasFolder("cameras") && folder.hasFolder("depth"))
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    func files(_ name: String, _ suffixes: [String]) throws -> [Int: StoredFile] {
      try folder.folder(name)?.numberedFiles(suffixes: suffixes) ?? [:]
    }
    let raw = try files("cameras", ["json"])
    let corrected = try files("corrected_cameras", ["json"])
    let correctedImages = try files("corrected_images", Contents.photographSuffixes)
    let rawImages = try files("images", Contents.photographSuffixes)
    // The two sets of poses lie in different worlds, so the corrected set is all or nothing.
    let uncorrected = raw.keys.count {
      corrected[$0] == nil || (correctedImages[$0] == nil && rawImages[$0] != nil)
    }
    let usesCorrected = !corrected.isEmpty && uncorrected == 0
    let prefix = usesCorrected ? "corrected_" : ""
    let (cameras, images) = usesCorrected ? (corrected, correctedImages) : (raw, rawImages)
    var depths = try files(prefix + "depth", ["png"])
    if depths.count < cameras.count { depths = try files("depth", ["png"]) }
    let confidences = try files("confidence", ["png"])

    let times = Set(cameras.keys).union(depths.keys).sorted()
    var contents = Contents(framesFrom: Array(times.enumerated())) { number, time in
      guard let depth = depths[time] else { throw folder.missing("depth/\(time).png") }
      let file = cameras[time] ?? folder.expectedFile("\(prefix)cameras/\(time).json")
      let (pose, camera) = try file.parseJSON(view)
      let confidence = confidences[time] ?? folder.expectedFile("confidence/\(time).png")
      let image = images[time] ?? folder.expectedFile("\(prefix)images/\(time).jpg")
      return StoredFrame(
        number: number, timeSeconds: Double(time) / 1e6, worldFromCamera: pose, camera: camera,
        depth: depth.blob, confidence: confidences.isEmpty ? nil : confidence.blob,
        photograph: images.isEmpty ? nil : image.photograph)
    }
    contents.depthUnitsPerMeter = 1000
    contents.poseSet = usesCorrected ? "corrected by the app" : "raw"
    if let info = location.parent?.file("mesh_info.json") ?? folder.file("mesh_info.json") {
      contents.meshFromWorld = try? info.parseJSON(alignment)
    }
    if usesCorrected {
      let decode = contents.decodePhotograph
      contents.decodePhotograph = { try fillingBlackBorder(of: decode($0, $1)) }
    } else if !corrected.isEmpty {
      contents.warnings.append(
        "\(folder.path): \(uncorrected) of its \(raw.count) frames are not corrected, "
          + "so the raw poses are used throughout")
    }
    return contents
  }

  /// Its sixteen numbers go by columns.
  private static func alignment(in json: JSON) throws -> Pose? {
    let numbers = try json.numbers("alignmentTransform")
    return numbers.count == 16 ? try Pose(rows: (0..<16).map { numbers[$0 % 4 * 4 + $0 / 4] }) : nil
  }

  private static func view(in json: JSON) throws -> (Pose, StoredCamera) {
    let entries = try (0..<12).map { try json.number("t_\($0 / 4)\($0 % 4)") }
    let camera = try StoredCamera(
      fx: json.number("fx"), fy: json.number("fy"), cx: json.number("cx"), cy: json.number("cy"),
      size: PixelSize(width: json["width"]?.double, height: json["height"]?.double))
    return (try Pose(rows: entries).flippingCameraAxes, camera)
  }

  /// Undistorting leaves a thin black border, which would paint black lines on the model. Each
  /// line of pixels gets its first good colour carried out to its ends.
  private static func fillingBlackBorder(of photograph: Raster<RGBA>) -> Raster<RGBA> {
    var image = photograph
    let (width, height) = (image.width, image.height)
    let margin = min(width, height) / 32
    func fill(from start: Int, step: Int) {
      let black = (0..<margin).prefix { image.pixels[start + $0 * step].levels.max() < 24 }.count
      guard black > 0, black < margin else { return }
      // The first pixel that is not black is still blended with the border.
      for index in 0...black {
        image.pixels[start + index * step] = image.pixels[start + (black + 1) * step]
      }
    }
    for y in 0..<height {
      fill(from: y * width, step: 1)
      fill(from: y * width + width - 1, step: -1)
    }
    for x in 0..<width {
      fill(from: x, step: width)
      fill(from: (height - 1) * width + x, step: -width)
    }
    return image
  }
}
