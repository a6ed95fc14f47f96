import ScanloomCodecs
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

  /// Reads a file, and tells what else it says. With `asPoints`, a mesh keeps its unused vertices.
  package static func read(
    _ url: URL, inMeters: Bool = false, asPoints: Bool = false, reporter: Reporter
  ) throws -> ModelReading {
    let file = try InputFile(path: url.path)
    _ = try ModelFormat(reading: url)
    return try ScanloomError.naming(url.path) {
      var source = try ModelSource(file, reporter: reporter)
      source.convertsToMeters = inMeters
      var draft = try source.read()
      // Only the points tell whether 32 bits were too few for them; if so, read them again.
      if let shift = GlobalShift.shift(for: draft.mesh.positions) {
        source.origin = draft.mesh.origin + shift
        draft = ModelDraft()
        draft = try source.read()
      }
      return try draft.finish(path: url.path, keepsLooseVertices: asPoints, reporter: reporter)
    }
  }
}

/// A model, and what its file says besides.
package struct ModelReading {
  /// What the positions are in.
  package enum Unit: Equatable {
    case unstated, meters
    /// With the metres in a unit across the ground and upwards.
    case other(across: Double, up: Double)
    /// Longitude, latitude, and a height with this many metres in its unit.
    case degrees(up: Double)
  }

  package let model: Model
  /// The values that a model has no place for.
  package let unread: [String]
  package let unit: Unit
}

/// The file that a reader works on: out of its zip, and converted if it needs another program.
struct ModelSource {
  private(set) var file: any ByteSource
  /// That of the user's file, or of the model in their zip.
  private(set) var name: String
  private(set) var companions: Companions
  let reporter: Reporter
  var convertsToMeters = false
  /// What to subtract from each position before it is narrowed to 32 bits.
  var origin = SIMD3<Double>.zero
  /// The suffix that suits `file`.
  private var suffix: String
  private var doubts: [String] = []

  fileprivate init(_ input: InputFile, reporter: Reporter) throws {
    (file, name, self.reporter) = (input, input.path, reporter)
    companions = Companions(ofModelAt: input.path)
    if name.fileSuffix == "zip" {
      let archive = try ModelArchive(input)
      name = try archive.modelName()
      (file, companions) = (try archive.open(name), Companions(ofModelNamed: name, in: archive))
    }
    suffix = name.fileSuffix
    guard file.byteCount > 0 else { throw ScanloomError("it is empty") }
    if suffix == "fbx", try Converters.declaresZUp(fbx: file) {
      doubts.append("it declares +Z up, so it may lie on its side until it is turned")
    }
    if let (converted, kind) = try Converters.decode(file, suffix: suffix) {
      (file, suffix) = (converted, kind)
    }
  }

  fileprivate func read() throws -> ModelDraft {
    var draft =
      switch (suffix, try ModelFormat(readingSuffix: suffix)) {
      case ("spz", _): try SPZReader.read(self)
      case ("splat", _): try Splats.readRecords(self)
      case (_, .ply): try PLYReader.read(self)
      case (_, .obj): try OBJReader.read(self)
      case (_, .stl): try STLReader.read(self)
      case (_, .glb), (_, .gltf): try GLTFReader.read(self)
      case (_, .off): try OFFReader.read(self)
      case (_, .pcd): try PCDReader.read(self)
      case (_, .las): try LASReader.read(self)
      case (_, .xyz), (_, .csv): try PointListReader.read(self, isPTS: false)
      case (_, .pts): try PointListReader.read(self, isPTS: true)
      case (_, .usdz): try USDReader.read(self)
      }
    // There a texture takes the place of the material's colour, which assimp passes on as a factor.
    for index in draft.materials.indices where ["fbx", "dae"].contains(name.fileSuffix) {
      draft.materials[index].tint = .one
    }
    if name.fileSuffix == "e57" { draft.unit = .meters }
    draft.doubts += doubts
    return draft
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
