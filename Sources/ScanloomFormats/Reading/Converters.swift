import ScanloomCodecs
import ScanloomCore

/// The formats that PDAL and assimp turn into ours, and back.
enum Converters {
  private static let wholeLAS = ["--writers.las.forward=all", "--writers.las.extra_dims=all"]

  /// The file in a format that we read, with that format's suffix; nil if it is in one already.
  static func decode(_ file: any ByteSource, suffix: String) throws -> (InputFile, String)? {
    switch suffix {
    case "laz", "las":
      guard LASReader.isCompressed(file) else { return nil }
      return (try pdal(file, from: "laz", to: "las", wholeLAS), "las")
    case "e57", "ptx":
      let binary = ["--writers.ply.storage_mode=little endian"]
      return (try pdal(file, from: suffix, to: "ply", binary), "ply")
    case "fbx", "dae":
      let glb = try OptionalTool.assimp.convert(file, from: suffix, to: "glb") {
        ["export", $0, $1, "-fglb2", "--triangulate", "--global-scale"]
      }
      return (glb, "glb")
    default: return nil
    }
  }

  static func laz(fromLAS las: any ByteSource) throws -> InputFile {
    try pdal(las, from: "las", to: "laz", wholeLAS)
  }

  /// From LAS, PDAL would add a field of classes that some readers of E57 refuse.
  static func e57(fromPLY ply: any ByteSource) throws -> InputFile {
    try pdal(ply, from: "ply", to: "e57", ["--writers.e57.double_precision=true"])
  }

  private static func pdal(
    _ file: any ByteSource, from: String, to: String, _ options: [String]
  ) throws -> InputFile {
    try OptionalTool.pdal.convert(file, from: from, to: to) { ["translate", $0, $1] + options }
  }

  /// Whether an FBX says that +Z is up, which assimp before 5.3 passes over.
  static func declaresZUp(fbx file: any ByteSource) throws -> Bool {
    let head = try file.reader(at: 0, upTo: 1 << 16).rest
    let binary = "UpAxisS\u{3}\0\0\0intS\u{7}\0\0\0IntegerS\0\0\0\0I\u{2}"
    return [binary, #""UpAxis", "int", "Integer", "",2"#].contains {
      head.firstRange(of: Array($0.utf8)) != nil
    }
  }
}

extension Model {
  /// Copies a LAS or LAZ file to either form with all that it holds, which a `Model` cannot carry:
  /// its coordinate system, returns, classes and times.
  public static func copyLAS(from input: URL, to output: URL) throws {
    guard isLAS(input), isLAS(output) else {
      throw ScanloomError(
        .unsupportedFormat, "only .las and .laz files can be copied whole",
        file: (isLAS(input) ? output : input).path)
    }
    let las = try ScanloomError.naming(input.path) {
      let file = try InputFile(path: input.path)
      return try Converters.decode(file, suffix: "las")?.0 ?? file
    }
    try ScanloomError.naming(output.path) {
      let file = try OutputFile(output)
      try file.append(
        contentsOf: output.path.fileSuffix == "laz" ? Converters.laz(fromLAS: las) : las)
      try file.commit()
    }
  }

  package static func isLAS(_ url: URL) -> Bool { ["las", "laz"].contains(url.path.fileSuffix) }
}
