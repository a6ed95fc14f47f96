import ScanloomCore

extension Model {
  /// Reads a model file, in the format that its extension names.
  ///
  /// A file without faces gives a cloud. Points that are not finite are left out, with a warning.
  /// A model far from zero, as in survey coordinates, gets an `origin`.
  public init(contentsOf url: URL, reporter: Reporter = .init()) throws {
    self = try Self.read(url, reporter: reporter).model
  }

  /// Reads a model file as `init(contentsOf:)` does, but converts one that declares another unit,
  /// such as LAS in feet, to metres.
  public init(contentsInMetersOf url: URL, reporter: Reporter = .init()) throws {
    self = try Self.read(url, inMeters: true, reporter: reporter).model
  }

  /// Reads a file, and names the values in it that a model has no place for.
  package static func read(_ url: URL, inMeters: Bool = false, reporter: Reporter) throws -> (
    model: Model, unread: [String]
  ) {
    let file = try InputFile(path: url.path)
    let format = try ModelFormat(reading: url)
    return try ScanloomError.naming(url.path) {
      guard file.byteCount > 0 else { throw ScanloomError("it is empty") }
      var source = ModelSource(file: file, reporter: reporter, convertsToMeters: inMeters)
      var draft = try source.read(as: format)
      // Only the points tell whether 32 bits were too few for them; if so, read them again.
      if let shift = GlobalShift.shift(for: draft.mesh.positions) {
        source.origin = draft.mesh.origin + shift
        draft = ModelDraft()
        draft = try source.read(as: format)
      }
      return try draft.finish(path: url.path, reporter: reporter)
    }
  }
}

/// The file that a reader works on.
struct ModelSource {
  let file: InputFile
  let reporter: Reporter
  var convertsToMeters = false
  /// What to subtract from each position before it is narrowed to 32 bits.
  var origin = SIMD3<Double>.zero

  fileprivate func read(as format: ModelFormat) throws -> ModelDraft {
    switch format {
    case .ply: try PLYReader.read(self)
    case .obj: try OBJReader.read(self)
    case .stl: try STLReader.read(self)
    case .glb, .gltf: try GLTFReader.read(self)
    case .off: try OFFReader.read(self)
    case .pcd: try PCDReader.read(self)
    case .las: try LASReader.read(self)
    case .xyz, .pts, .csv: try PointListReader.read(self, isPTS: format == .pts)
    case .usdz:
      throw ScanloomError(
        .unsupportedFormat, "USDZ is written but not read", remedy: "export it as GLB or OBJ")
    }
  }

  /// Enough of the file's start to hold a text header.
  func head() throws -> TextFile {
    TextFile(verbatim: try file.read(offset: 0, count: min(file.byteCount, 1 << 18)))
  }

  /// Runs `body` on all cores for each piece, with progress. Throws the earliest piece's error.
  @discardableResult
  func mapPieces<Value>(_ count: Int, _ body: (Int) throws -> Value) throws -> [Value] {
    let state = Locked((completed: 0, firstFailure: Int.max))
    let results = Parallel.map(count) { piece -> Result<Value, any Error>? in
      guard state.withLock({ piece < $0.firstFailure }) else { return nil }
      do {
        let value = try body(piece)
        try state.withLock {
          $0.completed += 1
          try reporter.progress(.read, $0.completed, of: count)
        }
        return .success(value)
      } catch {
        state.withLock { $0.firstFailure = min($0.firstFailure, piece) }
        return .failure(error)
      }
    }
    return try results.compactMap { try $0?.get() }
  }

  /// Throws unless `count` records of at least `stride` bytes fit between `offset` and the end.
  func checkRoom(for count: Int, _ noun: String, stride: Int, at offset: Int) throws {
    let room = max(0, file.byteCount - offset)
    guard count < 0 || (stride > 0 && count > room / stride) else { return }
    throw ScanloomError(
      "it is cut short: it declares \(count.grouped) \(noun) from byte \(offset), "
        + "but has room for \((room / max(stride, 1)).grouped)")
  }
}

extension ScanloomError {
  /// For a binary file whose header reads only after its encoding or line ends are converted.
  static var savedAsText: ScanloomError {
    ScanloomError("it is binary but was saved as text", remedy: "export it again")
  }
}
