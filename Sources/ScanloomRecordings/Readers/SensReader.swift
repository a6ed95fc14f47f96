import ScanloomCodecs
import ScanloomCore

/// ScanNet's `.sens`, as recorded with a Structure Sensor: one binary file that holds everything.
enum SensReader: RecordingReader {
  static let format = Recording.Format(name: "ScanNet .sens")

  /// A pose, two times and two sizes.
  private static let frameHeaderBytes = 96

  static func recognizes(_ folder: Folder) -> Bool { folder.hasFile(where: opens) }

  static func opens(fileNamed name: FileName) -> Bool { name.suffix == "sens" }

  static func read(_ location: Location, options: Recording.Options) throws -> Contents {
    let files = location.file.map { [$0] } ?? location.folder.files(where: opens)
    guard files.count == 1 else {
      throw Location.several(files.map(\.path), in: location.folder.path)
    }
    return try ScanloomError.naming(files[0].path) { try read(files[0]) }
  }

  private struct Entry {
    let number: Int
    let pose: [Double]
    let microseconds: Int
    let color, depth: Range<Int>
  }

  private static func read(_ file: StoredFile) throws -> Contents {
    let source = try file.open()
    let header = try SensHeader(source)
    let entries = entries(in: source, header: header)
    // Before reconstruction, a scan has no poses at all.
    let hasPoses = entries.contains { $0.pose.allSatisfy(\.isFinite) }
    let hasTimes = entries.contains { $0.microseconds != 0 }
    var contents = Contents(framesFrom: entries) { entry in
      let pose = try ScanloomError.naming(file.path) {
        try ScanloomError.naming(frame: entry.number) {
          hasPoses ? try Pose(rows: entry.pose) : nil
        }
      }
      return StoredFrame(
        number: entry.number, timeSeconds: hasTimes ? Double(entry.microseconds) / 1e6 : nil,
        worldFromCamera: pose.map { $0 * header.rigFromDepth }, camera: header.depthCamera,
        depth: .range(entry.depth),
        photograph: entry.color.isEmpty ? nil : .image(.range(entry.color)))
    }
    contents.dropPosesIfAllEqual()
    if entries.count < header.frameCount {
      let cause = "it is cut short after \(entries.count) of its \(header.frameCount) frames"
      guard !entries.isEmpty else { throw ScanloomError(cause) }
      contents.warnings.append("\(file.path): \(cause)")
    }
    (contents.container, contents.up) = (file, Vector3(0, 0, 1))
    (contents.colorCamera, contents.depthUnitsPerMeter) = (header.colorCamera, header.unitsPerMeter)
    contents.decodeDepth = header.decodeDepth
    if header.hasRawColor { contents.decodePhotograph = { bytes, _ in try header.rawColor(bytes) } }
    return contents
  }

  /// As many as are whole, whatever the header claims.
  private static func entries(in source: any ByteSource, header: SensHeader) -> [Entry] {
    var (entries, offset) = ([Entry](), header.byteCount)
    func next() throws -> Entry {
      var reader = try source.reader(at: offset, upTo: frameHeaderBytes)
      let pose = try reader.matrix()
      let fields = try (0..<4).map { _ in try reader.little(UInt64.self) }
      let start = offset + frameHeaderBytes
      try source.checkRange(offset: start, count: fields[2])
      let middle = start + fields[2]
      try source.checkRange(offset: middle, count: fields[3])
      return Entry(
        number: entries.count, pose: pose, microseconds: fields[1], color: start..<middle,
        depth: middle..<middle + fields[3])
    }
    while entries.count < min(header.frameCount, Contents.maxFrames), let entry = try? next() {
      entries.append(entry)
      offset = entry.depth.upperBound
    }
    return entries
  }
}

private struct SensHeader: Sendable {
  private static let maxBytes = 4096

  let byteCount, frameCount: Int
  let depthCamera: StoredCamera?
  let colorCamera: ColorCamera?
  /// The poses are the rig's. In released scans both cameras stand at its origin.
  let rigFromDepth: Pose
  let unitsPerMeter: Float
  let hasRawColor: Bool
  private let isDepthPacked: Bool
  private let colorSize, depthSize: PixelSize

  init(_ source: any ByteSource) throws {
    var reader = try source.reader(at: 0, upTo: Self.maxBytes)
    guard try reader.little(UInt32.self) == 4 else {
      throw ScanloomError("it is not a .sens file of version 4")
    }
    try reader.skip(reader.little(UInt64.self))
    let matrices = try (0..<4).map { _ in try reader.matrix() }
    let (colorCodec, depthCodec) = (try reader.little(Int32.self), try reader.little(Int32.self))
    let sizes = try (0..<4).map { _ in try reader.little(UInt32.self) }
    unitsPerMeter = try reader.load()
    frameCount = try reader.little(UInt64.self)
    byteCount = reader.rest.startIndex
    guard depthCodec == 0 || depthCodec == 1 else {
      throw ScanloomError(
        depthCodec == 2 ? "its depth is in Occipital's own code" : "its depth codec is unknown",
        remedy: "convert it to zlib depth with ScanNet's tools")
    }
    try DepthImage.checkSize(width: sizes[2], height: sizes[3])
    (hasRawColor, isDepthPacked) = (colorCodec == 0, depthCodec == 1)
    colorSize = PixelSize(width: min(sizes[0], 65_536), height: min(sizes[1], 65_536))
    depthSize = PixelSize(width: sizes[2], height: sizes[3])
    depthCamera = try? StoredCamera(matrix: matrices[2], size: depthSize)
    rigFromDepth = try Pose(extrinsic: matrices[3])
    let colorFromDepth = try Pose(extrinsic: matrices[1]).inverse * rigFromDepth
    colorCamera = (try? StoredCamera(matrix: matrices[0], size: colorSize)).map {
      ColorCamera(camera: $0, colorFromDepth: colorFromDepth)
    }
  }

  func decodeDepth(_ stored: [UInt8]) throws -> Raster<Float> {
    let (width, height) = (depthSize.width, depthSize.height)
    let bytes =
      isDepthPacked
      ? try Deflate.unpack(stored[...], wrapper: .zlib, count: 2 * width * height) : stored
    return try SampleType.uint16.image(bytes[...], width: width, height: height)
  }

  func rawColor(_ bytes: [UInt8]) throws -> Raster<RGBA> {
    let (width, height) = (colorSize.width, colorSize.height)
    guard bytes.count == 3 * width * height else {
      throw ScanloomError("its photograph is not \(colorSize) pixels of RGB")
    }
    return Raster(width: width, height: height) { (x: Int, y: Int) in
      let red = 3 * (y * width + x)
      return RGBA(bytes[red], bytes[red + 1], bytes[red + 2])
    }
  }
}

extension ByteReader {
  fileprivate mutating func matrix() throws -> [Double] {
    try (0..<16).map { _ in Double(try load() as Float) }
  }
}
