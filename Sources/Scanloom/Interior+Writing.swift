extension Interior {
  /// The shell, named `shell`, and then the pieces. Each piece's pivot is the middle of its underside.
  public var parts: [NamedMesh] {
    [NamedMesh(name: "shell", mesh: shell)]
      + pieces.map { piece in
        var mesh = piece.mesh
        let bounds = mesh.bounds
        let pivot = bounds.center - plan.up * (abs(bounds.size.dot(plan.up)) / 2)
        mesh.positions = mesh.positions.map { $0 - pivot }
        mesh.origin += pivot.widened
        return NamedMesh(name: piece.name, mesh: mesh)
      }
  }

  /// Writes `parts` as the named nodes of a GLB, glTF or USDZ file.
  public func write(to url: URL, options: WriteOptions = .init(), reporter: Reporter = .init())
    throws
  {
    try parts.write(to: url, options: options, reporter: reporter)
  }
}
