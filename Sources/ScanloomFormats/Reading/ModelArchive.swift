import ScanloomCodecs
import ScanloomCore

/// A zip or USDZ that holds a model and its companions. Entries are unpacked into memory.
package final class ModelArchive {
  /// An entry may unpack to this much, or to `maxRatio` times its packed size.
  private static let (freeBytes, maxRatio) = (128 << 20, 50)
  /// Where a zip holds a model in several formats, the first of these is read.
  private static let preferredSuffixes = [
    "glb", "gltf", "obj", "usdz", "usdc", "usda", "usd", "fbx", "dae", "ply", "stl", "off", "las",
    "laz", "e57", "ptx", "pcd", "spz", "splat", "pts", "xyz", "xyzrgb", "xyzn",
  ]

  private let zip: ZipArchive
  /// By path, in lower case.
  private let entries: [[String]: ZipArchive.Entry]
  private var bytesLeft = SystemMemory.totalBytes / 2
  /// In the archive's order, without what operating systems leave behind.
  let names: [String]

  init(_ source: any ByteSource) throws {
    guard ZipArchive.isArchive(source) else {
      throw ScanloomError("it is not a zip archive: it does not start with 'PK'")
    }
    zip = try ZipArchive(source)
    let kept = zip.entries.filter { entry in
      !Companions.parts(of: entry.name).contains { $0.hasPrefix(".") || $0 == "__MACOSX" }
    }
    names = kept.map(\.name)
    entries = Dictionary(kept.map { (Companions.parts(of: $0.name.lowercased()), $0) }) {
      first, _ in first
    }
  }

  /// The models in the zip at `url`, in the format that would be read; none if it is no zip.
  package static func modelNames(in url: URL) -> [String] {
    (try? ModelArchive(InputFile(path: url.path)))?.modelNames ?? []
  }

  /// Those nearest the top, as USD's layers may refer to others below them.
  private var modelNames: [String] {
    let suffixes = Set(names.map(\.fileSuffix))
    let suffix = Self.preferredSuffixes.first(where: suffixes.contains)
    let models = names.filter { $0.fileSuffix == suffix }
    let depth = models.map { Companions.parts(of: $0).count }.min()
    return models.filter { Companions.parts(of: $0).count == depth }
  }

  /// The name of its one model.
  func modelName() throws -> String {
    let models = modelNames
    guard let name = models.first else {
      throw ScanloomError(.unsupportedFormat, "it holds no model in a known format")
    }
    guard models.count == 1 else {
      let shown = models.prefix(3).joined(separator: ", ") + (models.count > 3 ? "…" : "")
      throw ScanloomError(
        "it holds \(models.count) models (\(shown))", remedy: "unpack it, and name one of them")
    }
    return name
  }

  func entry(at path: [String]) -> ZipArchive.Entry? { entries[path.map { $0.lowercased() }] }

  func open(_ name: String) throws -> any ByteSource {
    guard let entry = entry(at: Companions.parts(of: name)) else {
      throw ScanloomError("'\(name)' is not in the archive")
    }
    return try open(entry)
  }

  func open(_ entry: ZipArchive.Entry) throws -> any ByteSource {
    guard entry.byteCount <= Self.freeBytes || entry.byteCount / Self.maxRatio <= entry.packedCount
    else {
      throw ScanloomError(
        "\(entry.name) unpacks to \(entry.byteCount >> 20) MB, over the limit of "
          + "\(Self.freeBytes >> 20) MB or \(Self.maxRatio) times its packed size",
        remedy: "unpack the archive first")
    }
    guard entry.byteCount <= bytesLeft else {
      throw ScanloomError(
        .outOfMemory, "its contents need more memory than this machine has",
        remedy: "unpack the archive first")
    }
    bytesLeft -= entry.byteCount
    do {
      return MemoryBytes(try zip.open(entry).readAll())
    } catch var error as ScanloomError {
      error.cause = "\(entry.name): \(error.cause)"
      throw error
    }
  }
}
