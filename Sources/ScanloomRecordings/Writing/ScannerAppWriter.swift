import ScanloomCodecs
import ScanloomCore

/// Saves frames in 3D Scanner App's layout, which many tools read. Nothing but the frames' own
/// content is written, so there is no location in it.
package struct ScannerAppWriter: Sendable {
  private static let jpegQuality = 90

  private let folder: URL

  /// Creates the folder. Frames that are already there are refused, as they would mix with ours.
  package init(folder: URL) throws {
    try folder.createFolder()
    guard !ScannerAppReader.recognizes(try Folder(onDisk: folder.path)) else {
      throw ScanloomError(
        .fileAccess, "it already holds a recording", file: folder.path,
        remedy: "delete it or choose another folder")
    }
    self.folder = folder
  }

  /// Files are named by `frame.number`, so frames may come in any order and from any thread. The
  /// JSON is written last: a frame that has one is whole, even if the writer was killed.
  package func append(_ frame: Frame) throws {
    try frame.validate()
    guard frame.number >= 0 else {
      throw ScanloomError("frame \(frame.number) is numbered below 0")
    }
    func write(_ kind: String, _ suffix: String, _ bytes: [UInt8]) throws {
      let name = "\(kind)_\(frame.number.padded(to: 5)).\(suffix)"
      try OutputFile.write(bytes, to: folder.appendingPathComponent(name))
    }
    let depth = frame.depthMeters
    try write("depth", "png", ImageCodec.encodePNG(depth.wholeMillimeters))
    let confidence = frame.confidence ?? depth.map { _ in Confidence.high }
    try write("conf", "png", ImageCodec.encodePNG(confidence.map(\.rawValue)))
    if let color = frame.color {
      try write("frame", "jpg", ImageCodec.encodeJPEG(color, quality: Self.jpegQuality))
    }
    try write("frame", "json", Array(description(of: frame).text.utf8))
  }

  /// Intrinsics are for the app's own 1920 pixels, which other readers take for granted.
  private func description(of frame: Frame) -> JSON {
    let depth = frame.depthMeters
    let scale = Double(StoredCamera.arkitSize.width) / Double(max(depth.width, depth.height))
    let camera = frame.intrinsics.resized(
      width: Int((Double(depth.width) * scale).rounded(.up)),
      height: Int((Double(depth.height) * scale).rounded(.up)))
    let (width, height) = (Float(camera.width), Float(camera.height))
    var projection = [Float](repeating: 0, count: 16)
    (projection[0], projection[2]) = (2 * camera.fx / width, 1 - (2 * camera.cx + 1) / width)
    (projection[5], projection[6]) = (2 * camera.fy / height, (2 * camera.cy + 1) / height - 1)
    (projection[10], projection[11], projection[14]) = (-1, -0.001, -1)
    let matrix: [Float] = [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1]
    let pose = frame.worldFromCamera.flippingCameraAxes.rows.flatMap { $0 }
    return [
      "frame_index": JSON(frame.number), "time": JSON(frame.timeSeconds),
      "cameraPoseARFrame": JSON(numbers: pose), "intrinsics": JSON(numbers: matrix),
      "projectionMatrix": JSON(numbers: projection),
    ]
  }
}
