import ScanloomCodecs

extension ScanSession {
  /// Makes an idle session that keeps its photographs as JPEG. Throws if an option is out of range.
  public convenience init(options: ScanOptions = ScanOptions()) throws {
    try self.init(options: options, codec: JPEGPhotographs())
  }

  /// The same, fusing on a GPU for as long as that works.
  public convenience init(options: ScanOptions = ScanOptions(), gpu: GPU?) throws {
    try self.init(options: options, codec: JPEGPhotographs(), gpu: gpu)
  }

  /// Starts scanning, and saves the keyframes in `folder` in 3D Scanner App's layout.
  ///
  /// `Recording` opens every frame that was complete, even if the app is killed. Throws if the
  /// folder cannot be made or already holds a recording.
  public func start(recordingTo folder: URL) throws {
    try start(makingSink: { try ScannerAppWriter(folder: folder) })
  }
}

extension ScannerAppWriter: FrameSink {}

private struct JPEGPhotographs: PhotographCodec {
  func encode(_ photograph: Raster<RGBA>) throws -> [UInt8] {
    try ImageCodec.encodeJPEG(photograph, quality: 88)
  }

  func decode(_ bytes: [UInt8], longSideAtLeast side: Int?) throws -> Raster<RGBA> {
    try ImageCodec.decodeColor(bytes, longSideAtLeast: side)
  }
}
