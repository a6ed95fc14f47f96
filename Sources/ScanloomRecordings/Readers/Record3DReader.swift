import ScanloomCodecs
import ScanloomCore

/// Record3D: a `.r3d`, zipped or unpacked, and the EXR + JPG export. Both have the same metadata.
enum Record3DReader: RecordingReader {
  static let format = Recording.Format(name: "Record3D")

  static func recognizes(_ folder: Folder) -> Bool {
    metadataFile(in: folder) != nil && (folder.hasFolder("rgbd") || holdsEXRs(folder))
  }

  static func opens(fileNamed name: FileName) -> Bool {
    name.stem == "metadata" && ["", "json"].contains(name.suffix)
  }

  private static func metadataFile(in folder: Folder) -> StoredFile? {
    folder.file("metadata", "metadata.json")
  }

  /// Other programs also write a `metadata.json` beside a folder of depth.
  private static func holdsEXRs(_ folder: Folder) -> Bool {
    (try? folder.folder("depth"))?.hasFile { $0.suffix == "exr" } ?? false
  }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let file = metadataFile(in: folder) ?? folder.expectedFile("metadata")
    let metadata = try file.parseJSON { Metadata($0) }
    let packed = try folder.folder("rgbd")
    let depthFolder = try packed ?? folder.requiredFolder("depth")
    let depthSuffix = packed == nil ? "exr" : "depth"
    let depths = depthFolder.numberedFiles(suffixes: [depthSuffix])
    let confidences = depthFolder.numberedFiles(suffixes: ["conf"])
    let colorFolder = try packed ?? folder.folder("rgb")
    let photographs = colorFolder?.numberedFiles(suffixes: Contents.photographSuffixes) ?? [:]
    let numbers = Set(depths.keys).union(metadata.poses.indices).sorted()
    var contents = Contents(framesFrom: numbers) { number in
      guard let depth = depths[number] else {
        throw depthFolder.missing("\(number).\(depthSuffix)")
      }
      var frame = try ScanloomError.naming(file.path) { try metadata.frame(number, depth: depth) }
      if !confidences.isEmpty {
        frame.confidence = (confidences[number] ?? depthFolder.expectedFile("\(number).conf")).blob
      }
      if !photographs.isEmpty {
        frame.photograph =
          (photographs[number] ?? colorFolder?.expectedFile("\(number).jpg"))?.photograph
      }
      return frame
    }
    // The front camera is not tracked: it stores one pose throughout.
    contents.dropPosesIfAllEqual()
    contents.up = metadata.up(meanCameraUp: contents.meanCameraUp)
    contents.depthUnitsPerMeter = 1
    contents.missingIntrinsics = ScanloomError("it has no usable 'K'", file: file.path)
    if packed != nil {
      contents.decodeDepth = { try metadata.image($0, type: .float) }
      contents.decodeConfidence = { try metadata.image($0, type: .uint8).map { UInt16($0) } }
    }
    return contents
  }
}

private struct Metadata: Sendable {
  let poses: [JSON]
  private let times, cameras: [JSON]
  private let firstCamera: StoredCamera?
  private let photographSize, depthSize: PixelSize?
  private let initialPose: Pose?

  init(_ json: JSON) {
    poses = json["poses"]?.array ?? []
    times = json["frameTimestamps"]?.array ?? []
    cameras = json["perFrameIntrinsicCoeffs"]?.array ?? []
    photographSize = PixelSize(width: json["w"]?.double, height: json["h"]?.double)
    depthSize = PixelSize(width: json["dw"]?.double, height: json["dh"]?.double)
    firstCamera = try? StoredCamera(matrix: json.numbers("K"), size: photographSize)
    initialPose = try? json["initPose"].map(Self.pose)
  }

  private static func pose(_ stored: JSON) throws -> Pose {
    let numbers = stored.flattenedNumbers ?? []
    return try Pose(positionAndQuaternion: Array(numbers.dropFirst(4) + numbers.prefix(4)))
  }

  func frame(_ number: Int, depth: StoredFile) throws -> StoredFrame {
    var frame = StoredFrame(number: number, camera: firstCamera, depth: depth.blob)
    if number < times.count { frame.timeSeconds = times[number].double }
    try ScanloomError.naming(frame: number) {
      guard poses.isEmpty || number < poses.count else { throw ScanloomError("it has no pose") }
      if !poses.isEmpty { frame.worldFromCamera = try Self.pose(poses[number]).flippingCameraAxes }
      if number < cameras.count, let lens = cameras[number].flattenedNumbers, lens.count == 4 {
        frame.camera = try StoredCamera(
          fx: lens[0], fy: lens[1], cx: lens[2], cy: lens[3], size: photographSize)
      }
    }
    return frame
  }

  /// Old files start at the identity, and so do not know. Where `initPose` is a turn, nothing says
  /// whether the poses include it, so the way that the camera was held decides.
  func up(meanCameraUp: Vector3) -> Vector3? {
    let plain = Vector3(0, 1, 0)
    guard let initialPose else {
      let first = try? poses.first.map(Self.pose)
      return first?.angleRadians(to: .identity) ?? 0 < 1e-3 ? nil : plain
    }
    let turned = initialPose.rotation.transposed * plain
    return turned.dot(meanCameraUp) > plain.dot(meanCameraUp) ? turned : plain
  }

  /// The images have no header. Old files give no depth size, but it has the photograph's shape.
  func image(_ packed: [UInt8], type: SampleType) throws -> Raster<Float> {
    let bytes = try LZFSE.unpack(packed, maxBytes: DepthImage.maxPixels * type.byteCount)
    let pixelCount = bytes.count / type.byteCount
    guard let shape = depthSize ?? photographSize else {
      throw ScanloomError("its size is unknown, as the metadata has no 'w' and 'h'")
    }
    let scale = (Double(pixelCount) / Double(shape.width * shape.height)).squareRoot()
    let width = max(1, Int((Double(shape.width) * scale).rounded()))
    return try type.image(bytes[...], width: width, height: pixelCount / width)
  }
}
