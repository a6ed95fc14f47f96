import ScanloomCore

/// A mesh that is written as a node of its own, which other programs can select and move.
public struct NamedMesh: Sendable {
  /// USD allows only letters, digits and underscores in a node's name, and shows this one for it.
  public var name: String
  /// Its `origin` becomes the node's pivot.
  public var mesh: Mesh

  /// Names a mesh.
  public init(name: String, mesh: Mesh) { (self.name, self.mesh) = (name, mesh) }
}

extension ModelFormat {
  /// Whether it keeps named meshes apart.
  public var holdsParts: Bool { [.glb, .gltf, .usdz].contains(self) }
}

extension [NamedMesh] {
  /// Writes the meshes as the nodes of one GLB, glTF or USDZ file, as `Model.write` writes one.
  public func write(to url: URL, options: WriteOptions = .init(), reporter: Reporter = .init())
    throws
  {
    let format = try ModelFormat(of: url)
    try ScanloomError.naming(url.path) {
      guard format.holdsParts else {
        throw ScanloomError(
          .unsupportedFormat, "\(format.name) cannot keep parts apart",
          remedy: "write .glb, .gltf or .usdz")
      }
      guard !isEmpty else { throw ScanloomError(.emptyResult, "there are no parts to write") }
      var (parts, warnings) = (self, Set<String>())
      for index in indices {
        try parts[index].mesh.validate()
        warnings.formUnion(try parts[index].mesh.fit(to: format, encoding: options.encoding))
      }
      let target = ModelTarget(files: try OutputSet(url), options: options, reporter: reporter)
      switch format {
      case .usdz: try USDZWriter.write(parts, to: target)
      case .gltf: try GLTFWriter.writeGLTF(parts, to: target)
      default: try GLTFWriter.writeGLB(parts, to: target)
      }
      try target.files.commit()
      for warning in warnings.sorted() { reporter.warn(.lossyFormat, "\(url.path): \(warning)") }
    }
  }
}
