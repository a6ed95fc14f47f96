import ScanloomCore
import ScanloomImaging

/// What a video's tags say about its colours.
struct VideoColor {
  /// Players take video without tags for BT.709 from this height up, and for BT.601 below.
  private static let highDefinitionRows = 720
  private static let maxReportBytes = 1024

  /// The matrix to ask for, as ffmpeg's output does not name its own.
  private(set) var matrix = YCbCrEncoding.Matrix.bt709
  /// Whether it is high definition and names no matrix. ffmpeg would take that for BT.601.
  private(set) var isUntaggedHD = false
  /// Whether its transfer curve is HLG or PQ.
  private(set) var isHDR = false

  /// From the container's tags, or else from the stream's, which ffprobe reads out of `start`.
  init(index: MP4Index?, start: @escaping () throws -> [UInt8]?) {
    // A `colr` box has a type, then primaries, transfer and matrix in two bytes each.
    let (unspecified, pq, hlg): (UInt8, UInt8, UInt8) = (2, 16, 18)
    if let box = index?.codecBox("colr"), box.starts(with: "ncl".utf8), box.count >= 10,
      box[9] != unspecified
    {
      (matrix, isHDR) = (box[9] == 5 || box[9] == 6 ? .bt601 : .bt709, [pq, hlg].contains(box[7]))
      return
    }
    let tags = (try? Self.probe(container: index == nil ? "matroska" : "mov", input: start)) ?? [:]
    let sides = ["width", "height"].map { tags[$0].flatMap { Int($0) } ?? 0 }
    isUntaggedHD =
      tags["color_space"] == "unknown" && min(sides[0], sides[1]) >= Self.highDefinitionRows
    isHDR = ["smpte2084", "arib-std-b67"].contains(tags["color_transfer"])
  }

  private static func probe(container: String, input: @escaping () throws -> [UInt8]?) throws
    -> [String: String]
  {
    let settings = """
      -protocol_whitelist pipe -f \(container) -i pipe:0 -select_streams v:0 -of default=nw=1 \
      -show_entries stream=width,height,color_space,color_transfer
      """
    guard let path = Spawn.locate("ffprobe") else { return [:] }
    let probe = try FFmpeg(
      program: path, arguments: ["-v", "error"] + settings.split(separator: " ").map(String.init))
    probe.supplyInput = input
    var report = [UInt8](repeating: UInt8(ascii: "\n"), count: maxReportBytes)
    _ = try report.withUnsafeMutableBytes(probe.read(into:))
    let pairs = String(decoding: report, as: UTF8.self).split(separator: "\n")
      .map { $0.split(separator: "=").map(String.init) }.filter { $0.count == 2 }
    return Dictionary(pairs.map { ($0[0], $0[1]) }) { first, _ in first }
  }
}
