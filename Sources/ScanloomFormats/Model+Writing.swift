import ScanloomCore

/// Choices for writing a model file.
public struct WriteOptions: Sendable, Equatable, Codable {
  /// How numbers are stored, in the formats that offer a choice.
  public enum Encoding: String, Sendable, Codable {
    /// Little-endian binary.
    case binary
    /// Text, for PLY, STL and PCD.
    case ascii
    /// Big-endian binary, for PLY.
    case bigEndian
    /// Compressed binary, for PCD.
    case compressed
  }

  /// How numbers are stored. A format that lacks this encoding uses its usual one.
  public var encoding: Encoding
  /// The quality of JPEG textures, from 1 to 100.
  public var jpegQuality: Int

  /// Makes options; the defaults suit most uses.
  public init(encoding: Encoding = .binary, jpegQuality: Int = 92) {
    self.encoding = encoding
    self.jpegQuality = jpegQuality
  }

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&encoding, .encoding)
    try saved.update(&jpegQuality, .jpegQuality)
  }
}

extension Model {
  /// Writes the model in the format that the extension names.
  ///
  /// What the format cannot hold is named in a warning. A failure leaves earlier files as they were.
  public func write(to url: URL, options: WriteOptions = .init(), reporter: Reporter = .init())
    throws
  {
    let format = try ModelFormat(of: url)
    try ScanloomError.naming(url.path) {
      try validate()
      let target = ModelTarget(files: try OutputSet(url), options: options, reporter: reporter)
      var content = mesh ?? Mesh(points)
      let warnings = try content.fit(to: format, encoding: options.encoding)
      try target.write(content, as: format)
      try target.files.commit()
      for warning in warnings { reporter.warn(.lossyFormat, "\(url.path): \(warning)") }
    }
  }
}

extension Mesh {
  /// Writes the mesh in the format that the extension names, as `Model.write` does.
  public func write(to url: URL, options: WriteOptions = .init(), reporter: Reporter = .init())
    throws
  {
    try Model.mesh(self).write(to: url, options: options, reporter: reporter)
  }
}

extension PointCloud {
  /// Writes the cloud in the format that the extension names, as `Model.write` does.
  public func write(to url: URL, options: WriteOptions = .init(), reporter: Reporter = .init())
    throws
  {
    try Model.cloud(self).write(to: url, options: options, reporter: reporter)
  }
}

/// The files that a writer fills.
struct ModelTarget {
  let files: OutputSet
  let options: WriteOptions
  let reporter: Reporter

  /// A cloud is passed as a mesh without triangles.
  fileprivate func write(_ mesh: Mesh, as format: ModelFormat) throws {
    switch format {
    case .ply: try PLYWriter(mesh, to: self).write()
    case .obj: try OBJWriter(mesh, to: self).write()
    case .stl: try STLWriter.write(mesh, to: self)
    case .usdz: try USDZWriter.write([NamedMesh(name: "", mesh: mesh)], to: self)
    case .off: try OFFWriter.write(mesh, to: self)
    case .pcd: try PCDWriter(mesh, to: self).write()
    case .las: try LASWriter.write(mesh, to: self)
    case .xyz, .pts, .csv: try PointListWriter.write(mesh, as: format, to: self)
    case .glb: try GLTFWriter.writeGLB([NamedMesh(name: "", mesh: mesh)], to: self)
    case .gltf: try GLTFWriter.writeGLTF([NamedMesh(name: "", mesh: mesh)], to: self)
    }
  }
}
