import ScanloomCodecs
import ScanloomCore

/// The `iphone` folder of a ScanNet++ scene: all depth in one file, poses in another, and a video.
enum ScanNetPlusPlusReader: RecordingReader {
  static let format = Recording.Format(name: "ScanNet++")

  private static let posesName = "pose_intrinsic_imu.json"
  /// `depth.bin` has no header, and always this size.
  private static let (width, height) = (256, 192)
  private static let floatBytes = 4 * width * height

  static func recognizes(_ folder: Folder) -> Bool { folder.file(posesName) != nil }

  static func opens(fileNamed name: FileName) -> Bool { name.stem + "." + name.suffix == posesName }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let folder = location.folder
    let (posesFile, depthFile) = (
      folder.expectedFile(posesName), try folder.requiredFile("depth.bin")
    )
    let entries = try posesFile.parseJSON { json in
      (json.members ?? []).compactMap { member in
        FileName(member.key).number(after: "frame_").map { (number: $0, json: member.value) }
      }
    }.sorted { $0.number < $1.number }
    let source = try depthFile.open()
    let blocks = blocks(in: source)
    var warnings: [String] = []
    let video = Contents.video(folder.file("rgb.mkv", "rgb.mp4"), warnings: &warnings)

    var contents = Contents(framesFrom: entries) { number, json in
      guard number < blocks?.count ?? Int(Int32.max) else {
        throw ScanloomError("it ends before frame \(number)", file: depthFile.path)
      }
      let range = blocks?[number] ?? number * floatBytes..<(number + 1) * floatBytes
      return try ScanloomError.naming(posesFile.path) {
        try ScanloomError.naming(frame: number) {
          StoredFrame(
            number: number, timeSeconds: json["timestamp"]?.double,
            worldFromCamera: try Pose(
              rows: unscaled(json.numbers(json["aligned_pose"] == nil ? "pose" : "aligned_pose"))),
            camera: try StoredCamera(matrix: json.numbers("intrinsic")), depth: .range(range))
        }
      }
    }
    // Only the aligned poses lie in the laser scan's world.
    contents.up = entries.first?.json["aligned_pose"] == nil ? nil : Vector3(0, 0, 1)
    (contents.video, contents.warnings, contents.depthUnitsPerMeter) = (video, warnings, 1)
    contents.assignPictures(frameCount: (entries.last?.number ?? 0) + 1, mayLackFirst: false)
    contents.poseSet = contents.up == nil ? "the phone's own" : "aligned to the laser scan"
    let warning =
      "\(folder.path): parts of its pictures are masked in magenta, and take the colours around them"
    contents.repair = { $0.color?.fillMagenta() == true ? warning : nil }
    guard let blocks else {
      contents.container = StoredFile(path: depthFile.path) {
        InflatedSource(try depthFile.open(), byteCount: .max)
      }
      contents.decodeDepth = { try SampleType.float.image($0[...], width: width, height: height) }
      return contents
    }
    let isMillimeters = blocks.prefix(8).contains { (try? millimeters(source.read($0))) != nil }
    (contents.container, contents.depthUnitsPerMeter) = (depthFile, isMillimeters ? 1000 : 1)
    contents.decodeDepth = { try isMillimeters ? millimeters($0) : meters($0) }
    return contents
  }

  /// Aligning to the laser scan may scale a pose by a few percent, which its turn must not keep.
  private static func unscaled(_ rows: [Double]) -> [Double] {
    guard rows.count >= 12 else { return rows }
    let scale = SIMD3(rows[..<3]).length
    guard abs(scale - 1) < 0.1 else { return rows }
    return rows.indices.map { $0 < 12 && $0 % 4 < 3 ? rows[$0] / scale : rows[$0] }
  }

  /// Each frame's block, which follows its length; nil if the whole file is one deflate stream.
  private static func blocks(in source: any ByteSource) -> [Range<Int>]? {
    var (blocks, offset) = ([Range<Int>](), 0)
    while var header = try? source.reader(at: offset, upTo: 4),
      let count = try? header.little(UInt32.self), (1...2 * floatBytes).contains(count)
    {
      blocks.append(offset + 4..<offset + 4 + count)
      offset += 4 + count
    }
    guard let first = blocks.first else { return nil }
    if offset == source.byteCount { return blocks }
    guard let block = try? source.read(first) else { return nil }
    return (try? millimeters(block)) ?? (try? meters(block)) == nil ? nil : blocks
  }

  private static func millimeters(_ block: [UInt8]) throws -> Raster<Float> {
    let bytes = try LZ4.unpack(block[...], count: floatBytes / 2)
    return try SampleType.uint16.image(bytes[...], width: width, height: height)
  }

  private static func meters(_ block: [UInt8]) throws -> Raster<Float> {
    let bytes = try Deflate.unpack(block[...], wrapper: .raw, count: floatBytes)
    return try SampleType.float.image(bytes[...], width: width, height: height)
  }
}

extension ByteSource {
  fileprivate func read(_ range: Range<Int>) throws -> [UInt8] {
    try read(offset: range.lowerBound, count: range.count)
  }
}
