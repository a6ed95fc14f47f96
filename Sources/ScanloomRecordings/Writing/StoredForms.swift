import ScanloomCore

extension Raster<Float> {
  /// For a 16-bit PNG, with zero where there is no reading or it does not fit.
  var wholeMillimeters: Raster<UInt16> {
    map { $0 > 0 && $0 < 65.53 ? UInt16($0 * 1000 + 0.5) : 0 }
  }
}

extension Pose {
  /// The 4×4 matrix.
  var rows: [[Float]] {
    (0..<3).map { [rotation.x[$0], rotation.y[$0], rotation.z[$0], translation[$0]] } + [
      [0, 0, 0, 1]
    ]
  }
}

extension JSON {
  init(numbers: [Float]) { self = .array(numbers.map { JSON($0) }) }
}

extension URL {
  /// Also creates the folders above it, and does nothing if it exists.
  package func createFolder() throws {
    try? FileManager.default.createDirectory(at: self, withIntermediateDirectories: true)
    guard Folder.isFolder(path) else {
      throw ScanloomError(
        .fileAccess, "cannot create this folder", file: path,
        remedy: "choose a place you can write to")
    }
  }
}
