import ScanloomCodecs
import ScanloomCore

/// `transforms.json`, as nerfstudio and NeRFCapture write it.
enum TransformsReader: RecordingReader {
  static let format = Recording.Format(name: "nerfstudio")

  static func recognizes(_ folder: Folder) -> Bool { folder.file("transforms.json") != nil }

  static func opens(fileNamed name: FileName) -> Bool {
    name.stem.hasPrefix("transforms") && name.suffix == "json"
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let file = location.file ?? location.folder.expectedFile("transforms.json")
    let json = try file.parseJSON { $0 }
    let entries = inTimeOrder((json["frames"]?.array ?? []).map { Entry(frame: $0, shared: json) })
    guard let first = entries.first(where: { $0.depthPath != nil }) else {
      throw ScanloomError(
        "it lists no frame with depth ('depth_file_path' or 'depth_path')", file: file.path,
        remedy: "export it again with depth, from a device that has LiDAR")
    }
    let files = NamedFiles(in: location.folder)
    var contents = Contents(framesFrom: Array(entries.enumerated())) { number, entry in
      try ScanloomError.naming(file.path) {
        try ScanloomError.naming(frame: number) { try entry.frame(number, files: files) }
      }
    }
    let isNeRFCapture = first["depth_path"] != nil
    if isNeRFCapture {
      contents.format = Recording.Format(name: "NeRFCapture")
      contents.decodeDepth = captureDecoder(
        size: PixelSize(
          width: first["depth_map_width"]?.double, height: first["depth_map_height"]?.double))
    } else if json["orientation_override"]?.string == "none"
      || (json["keep_axes"]?.bool != true && !looksYUp(contents))
    {
      contents.up = Vector3(0, 0, 1)
    }
    contents.mayBeStretched = true
    contents.depthUnitsPerMeter = json["integer_depth_scale"]?.float.map { 1 / $0 }
    if first["depth_map_width"] != nil { contents.depthUnitsPerMeter = 1 }
    contents.missingIntrinsics = ScanloomError("it has no 'fl_x', 'cx' and 'cy'", file: file.path)
    shrinkEnlargedDepth(in: &contents)
    // A mask is black where the frame should not be used.
    let decodeMask = contents.decodePhotograph
    contents.decodeConfidence = { try decodeMask($0, nil).map { $0.r > 0 ? 2 : 0 } }
    if let unitMeters = json["integer_depth_scale"]?.float, options.depthUnitsPerMeter == nil {
      let range = 65_536 * unitMeters
      let warning =
        "\(file.path): depth beyond \(range.fixed(1)) m has wrapped round to zero; it is left out where "
        + "that shows, but false surfaces may remain; save the stream with a --depth_scale of 10 or more"
      contents.repair = { $0.depthMeters.clearWrappedReadings(range: range) ? warning : nil }
    }
    return contents
  }

  /// Converters enlarge depth to the photograph's size, which only makes steps in every surface.
  private static func shrinkEnlargedDepth(in contents: inout Contents) {
    let (decode, sampleCount) = (contents.decodeDepth, 3)
    var sizes: [PixelSize] = []
    for case .success(let frame) in contents.frames.prefix(sampleCount) {
      guard case .file(let file) = frame.depth, let depth = try? file.parse(decode) else {
        continue
      }
      if let size = depth.sizeBeforeEnlarging { sizes.append(size) }
    }
    guard let size = sizes.max(by: { $0.width < $1.width }) else { return }
    contents.decodeDepth = {
      let depth = try decode($0)
      return depth.size.hasShape(of: size) ? depth.shrunk(to: size) : depth
    }
  }

  private static func inTimeOrder(_ entries: [Entry]) -> [Entry] {
    let times = entries.compactMap { $0["timestamp"]?.double }
    let names = entries.map { $0.depthPath?.split(whereSeparator: Folder.isSeparator).last ?? "" }
    let keys =
      times.count == entries.count ? times : names.compactMap { FileName(String($0)).lastNumber }
    guard keys.count == entries.count, keys.allSatisfy(\.isFinite) else { return entries }
    return entries.indices.sorted { keys[$0] < keys[$1] }.map { entries[$0] }
  }

  /// nerfstudio's world is meant to be +Z up, but some of its converters keep ARKit's +Y. Where
  /// the cameras suit both about equally, it is +Z.
  private static func looksYUp(_ contents: Contents) -> Bool {
    let rotations = contents.poses.map(\.rotation)
    return Upright.gripMisfit(of: rotations, up: Vector3(0, 1, 0)) + 0.002
      < Upright.gripMisfit(of: rotations, up: Vector3(0, 0, 1))
  }

  /// One version of the app stores bare floats; the original stores only a picture of the depth.
  private static func captureDecoder(size: PixelSize?)
    -> @Sendable ([UInt8]) throws -> Raster<Float>
  {
    { bytes in
      if let size, bytes.count == 4 * size.width * size.height {
        return try SampleType.float.image(bytes[...], width: size.width, height: size.height)
      }
      guard let header = try? ImageCodec.header(bytes), header.bitsPerSample < 16 else {
        return try DepthImage.decode(bytes)
      }
      throw ScanloomError(
        .unsupportedFormat,
        "NeRFCapture's offline mode saves depth as an 8-bit picture, from which distances cannot be recovered",
        remedy: "save its online stream instead, or record with Stray Scanner or Record3D")
    }
  }
}

/// One of `frames`. What it lacks is taken from the top level.
private struct Entry {
  let frame, shared: JSON

  subscript(key: String) -> JSON? { frame[key] ?? shared[key] }

  var depthPath: String? { (frame["depth_file_path"] ?? frame["depth_path"])?.string }

  func frame(_ number: Int, files: NamedFiles) throws -> StoredFrame {
    guard let depthPath else { throw ScanloomError("it has no depth") }
    // NeRFCapture leaves the ending off photographs, and its fork adds one to depth.
    let bareDepthPath =
      depthPath.hasSuffix(".png") ? String(depthPath.dropLast(4)) : depthPath + ".depth"
    let photograph = frame["file_path"]?.string.map { files.file($0, $0 + ".png", $0 + ".jpg") }
    return StoredFrame(
      number: number, timeSeconds: frame["timestamp"]?.double,
      worldFromCamera: try Pose(rows: frame.numbers("transform_matrix")).flippingCameraAxes,
      camera: try camera(), depth: files.file(depthPath, bareDepthPath).blob,
      confidence: frame["mask_path"]?.string.map { files.file($0).blob },
      photograph: photograph?.photograph)
  }

  private func camera() throws -> StoredCamera? {
    let (width, height) = (self["w"]?.double, self["h"]?.double)
    let focalFromAngle = self["camera_angle_x"]?.double.flatMap { angle in
      width.map { $0 / 2 / tan(angle / 2) }
    }
    // nerfstudio itself puts pixel centres on halves, but its converters copy ARKit's numbers.
    let offset = self["pixel_center"]?.double ?? 0
    guard let fx = self["fl_x"]?.double ?? focalFromAngle,
      let cx = self["cx"]?.double ?? width.map({ ($0 - 1) / 2 }),
      let cy = self["cy"]?.double ?? height.map({ ($0 - 1) / 2 })
    else { return nil }
    var camera = try StoredCamera(
      fx: fx, fy: self["fl_y"]?.double ?? fx, cx: cx - offset, cy: cy - offset,
      size: PixelSize(width: width, height: height))
    let model = self["camera_model"]?.string ?? "OPENCV"
    guard
      ["OPENCV", "OPENCV_FISHEYE", "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL"].contains(
        model)
    else {
      throw ScanloomError(
        .unsupportedFormat, "the camera model \(model.prefix(40)) is not a pinhole or a fisheye")
    }
    let listed = self["distortion_params"]?.flattenedNumbers?.map { Float($0) } ?? []
    let terms =
      listed.count == 6
      ? listed : ["k1", "k2", "k3", "k4", "p1", "p2"].map { self[$0]?.float ?? 0 }
    camera.distortion = LensDistortion(
      radial: SIMD4(terms[..<4]), tangential: SIMD2(terms[4...]),
      isFisheye: model == "OPENCV_FISHEYE")
    return camera
  }
}
