import Scanloom

/// The files of a finished scan.
struct Exports: Equatable, Sendable {
  /// With vertex colours, at full detail.
  let ply: URL
  /// Textured.
  let glb, usdz: URL

  var all: [URL] { [ply, glb, usdz] }

  /// Meshes, textures and saves a scan, off the caller's actor.
  init(of scan: Scan, in folder: URL, reporter: Reporter) async throws {
    ply = folder.appendingPathComponent("scan.ply")
    glb = folder.appendingPathComponent("scan.glb")
    usdz = folder.appendingPathComponent("scan.usdz")
    let textured = try await scan.texturedMesh(reporter: reporter)
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    try scan.mesh.write(to: ply, reporter: reporter)
    for file in [glb, usdz] { try textured.write(to: file, reporter: reporter) }
  }
}
