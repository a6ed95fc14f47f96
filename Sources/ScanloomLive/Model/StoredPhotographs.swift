import ScanloomCore

/// A frame in about a twentieth of its memory.
package final class StoredPhotograph: Sendable {
  /// Leaves the low two bits of a reading for its confidence, and reaches 16 m.
  private static let maxMillimeters: Float = 16383
  /// A point this near to the depth that was measured towards it is the one that was seen.
  private static let sightToleranceMeters: Float = 0.1

  let header: FrameHeader
  private let cameraFromWorld: Pose
  private let intrinsics: Intrinsics
  private let readings: Raster<UInt16>
  private let compressed: [UInt8]

  init?(_ frame: Frame, codec: any PhotographCodec) throws {
    guard let color = frame.color else { return nil }
    // A copy, since an encoder's buffer may have far more room than it used.
    compressed = try codec.encode(color).withUnsafeBufferPointer { Array($0) }
    header = FrameHeader(
      number: frame.number, timeSeconds: frame.timeSeconds, worldFromCamera: frame.worldFromCamera,
      hasPhotograph: true)
    (intrinsics, cameraFromWorld) = (frame.intrinsics, frame.worldFromCamera.inverse)
    let (depth, confidence) = (frame.depthMeters, frame.confidence)
    readings = Raster(width: depth.width, height: depth.height) { x, y in
      let millimeters = depth[x, y] * 1000 + 0.5
      guard millimeters > 0, millimeters < Self.maxMillimeters else { return 0 }
      return UInt16(millimeters) << 2 | UInt16((confidence?[x, y] ?? .high).rawValue)
    }
  }

  var byteCount: Int { compressed.count + 2 * readings.pixels.count }

  /// Whether a point of the world is in the picture, and not hidden.
  package func shows(_ point: Vector3) -> Bool {
    let seen = cameraFromWorld * point
    let pixel = intrinsics.project(seen) + 0.5
    guard seen.z > 0, pixel.x >= 0, pixel.y >= 0, pixel.x < Float(readings.width),
      pixel.y < Float(readings.height)
    else { return false }
    let meters = Float(readings[Int(pixel.x), Int(pixel.y)] >> 2) / 1000
    return abs(meters - seen.z) < Self.sightToleranceMeters
  }

  func frame(photograph size: PhotographSize, codec: any PhotographCodec) throws -> Frame {
    let color: Raster<RGBA>? =
      switch size {
      case .omitted: nil
      case .depth:
        try codec.decode(compressed, longSideAtLeast: max(readings.width, readings.height))
      case .longSideAtLeast(let side): try codec.decode(compressed, longSideAtLeast: side)
      case .full: try codec.decode(compressed, longSideAtLeast: nil)
      }
    let frame = Frame(
      number: header.number, timeSeconds: header.timeSeconds,
      depthMeters: readings.map { Float($0 >> 2) / 1000 },
      confidence: readings.map { Confidence(rawValue: UInt8($0 & 3)) ?? .high }, color: color,
      intrinsics: intrinsics, worldFromCamera: header.worldFromCamera)
    // The codec may be an app's own.
    try frame.validate()
    return frame
  }
}

/// An album's photographs at one moment, decoded a few at a time as they are read.
struct StoredPhotographs: FrameSource {
  private let photographs: [StoredPhotograph]
  private let codec: any PhotographCodec
  let headers: [FrameHeader]

  init(_ photographs: [StoredPhotograph], codec: any PhotographCodec) {
    (self.photographs, self.codec, headers) = (photographs, codec, photographs.map(\.header))
  }

  func forEachFrame(
    at positions: [Int], photographs size: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    let batchSize = min(Parallel.threadCount, 4)
    for start in stride(from: 0, to: positions.count, by: batchSize) {
      let batch = Array(positions[start...].prefix(batchSize))
      let frames = Parallel.map(batch.count) { index in
        Result { try photographs[batch[index]].frame(photograph: size, codec: codec) }
      }
      for (position, result) in zip(batch, frames) {
        switch result {
        case .success(let frame): try body(position, frame)
        case .failure(let error):
          reporter.warn(.skippedFrame, "skipped frame \(headers[position].number): \(error)")
        }
      }
    }
  }
}
