import ScanloomCore
import ScanloomImaging

/// Decodes chosen pictures of a video with one run of `ffmpeg`, as planar YCbCr.
///
/// The video is fed to ffmpeg's standard input, so it can lie inside an archive and no name from
/// a recording reaches the program. Pictures are numbered in the order of display, counting those
/// before time zero.
package final class VideoReader {
  /// With more, the expression that selects them would pass the limit on an argument's length.
  private static let maxSelectedRuns = 2000

  private let decoder: FFmpeg
  private let timeShift: Int
  private var encoding: YCbCrEncoding
  /// From the stream's header, once that has been read.
  private var size: PixelSize?
  private var waiting: (number: Int, picture: VideoPicture)?
  private var outcome: Spawn.Outcome?
  /// Whether the video is HLG or PQ, which is decoded as if it were not.
  package let isHDR: Bool

  /// `index` is nil for Matroska. `pictures` ascend. `name` is only for messages.
  package init(
    _ source: any ByteSource, name: String, index: MP4Index?, pictures: [Int],
    isCancelled: @escaping () -> Bool = { false }
  ) throws {
    let supply: () throws -> [UInt8]?
    let start: () throws -> [UInt8]?
    let selection: String
    if let index, index.pictureCount != nil {
      var excerpt = MP4Excerpt(source, index: index, pictures: pictures)
      timeShift = excerpt.timeShift
      supply = { excerpt.nextBytes() }
      var first: MP4Excerpt?
      start = {
        first = first ?? MP4Excerpt(source, index: index, pictures: [0])
        return first?.nextBytes()
      }
      selection = "select='not(mod(pts,2))'"
    } else {
      timeShift = 0
      (supply, start) = (Self.pieces(of: source), Self.pieces(of: source))
      selection = "setpts=2*N,select='\(Self.expression(selecting: Self.runs(of: pictures)[...]))'"
    }
    let color = VideoColor(index: index, start: start)
    (encoding, isHDR) = (YCbCrEncoding(matrix: color.matrix, range: .video), color.isHDR)
    let arguments = Self.arguments(
      container: index == nil ? "matroska" : "mov", selection: selection, color: color)
    decoder = try FFmpeg(arguments: arguments, for: name)
    decoder.supplyInput = supply
    decoder.isCancelled = isCancelled
  }

  /// What ffmpeg had to say while it gave pictures, if anything: a sign of damage.
  package var complaint: String? { size == nil ? nil : decoder.complaint }

  /// Ask in ascending order. Gives nil for a picture that is damaged or beyond the video's end,
  /// and throws if ffmpeg is killed or can decode nothing.
  package func picture(_ number: Int) throws -> VideoPicture? {
    while outcome == nil, waiting?.number ?? -1 < number {
      waiting = try readNext()
      if waiting == nil { outcome = try decoder.finish() }
    }
    switch outcome {
    case nil, .exited(0): break
    case .exited where size != nil: break
    case let failure?:
      throw ScanloomError(
        "cannot decode the video: \(decoder.describe(failure))",
        remedy: "check that it plays, or move it away to work without colour")
    }
    return waiting?.number == number ? waiting?.picture : nil
  }

  private func readNext() throws -> (number: Int, picture: VideoPicture)? {
    guard let size = try size ?? readHeader(), try readLine() != nil else { return nil }
    var isWhole = false
    let planes = try [UInt8](count: VideoPicture.byteCount(of: size)) {
      isWhole = try decoder.read(into: UnsafeMutableRawBufferPointer($0))
    }
    guard isWhole else { return nil }
    // Counting pictures instead would shift all those after one that the decoder lost.
    while let note = try decoder.readNote() {
      let field = note.split(separator: " ").first { $0.hasPrefix("pts:") }
      guard let field else { continue }
      let time = Int32(field.dropFirst(4)).map(Int.init) ?? -2
      return ((time - timeShift) / 2, VideoPicture(size: size, encoding: encoding, planes: planes))
    }
    return nil
  }

  private func readLine() throws -> String? {
    var (line, byte) = ([UInt8](), UInt8(0))
    while try withUnsafeMutableBytes(of: &byte, decoder.read(into:)) {
      if byte == UInt8(ascii: "\n") { return String(decoding: line, as: UTF8.self) }
      guard line.count < 200 else { throw ScanloomError("ffmpeg's output is not a picture") }
      line.append(byte)
    }
    return nil
  }

  /// A line such as "YUV4MPEG2 W1920 H1440 …".
  private func readHeader() throws -> PixelSize? {
    guard let fields = try readLine()?.split(separator: " ") else { return nil }
    let sides = ["W", "H"].map { name in
      fields.first { $0.hasPrefix(name) }.flatMap { Int($0.dropFirst()) } ?? 0
    }
    try ImageHeader.checkSize(width: sides[0], height: sides[1])
    if fields.contains("XCOLORRANGE=FULL") { encoding.range = .full }
    size = PixelSize(width: sides[0], height: sides[1])
    return size
  }

  /// Gives the whole file, a piece at each call.
  private static func pieces(of source: any ByteSource) -> () -> [UInt8]? {
    var offset = 0
    return {
      let bytes = try? Array(source.reader(at: offset, upTo: 1 << 18).rest)
      offset += bytes?.count ?? 0
      return bytes?.isEmpty == false ? bytes : nil
    }
  }

  private static func arguments(container: String, selection: String, color: VideoColor) -> [String]
  {
    let matrices =
      "in_color_matrix=\(color.isUntaggedHD ? "bt709" : "auto"):out_color_matrix=\(color.matrix)"
    let filters = [
      selection, "metadata=add:key=seen:value=1", "metadata=print:file='pipe\\:3':direct=1",
      "scale=\(matrices):flags=area+accurate_rnd+full_chroma_int",
      "format=yuv420p|yuvj420p",
      // At one picture a second, and with -r 1, none is dropped or repeated. The options that say
      // so outright have different names in different versions of ffmpeg.
      "settb=1", "setpts=N",
    ]
    // -strict 1 makes H.264 allow for the deepest reordering, where the stream does not state it.
    let settings = """
      -protocol_whitelist pipe -probesize 32 -analyzeduration 0 -noautorotate -copyts -strict 1 \
      -max_pixels \(ImageCodec.maxSide * ImageCodec.maxSide / 4) \
      -threads \(min(Parallel.threadCount, 8)) -filter_threads 1 -f \(container) -i pipe:0 \
      -map 0:v:0 -vf \(filters.joined(separator: ",")) -r 1 \
      -threads 1 -flush_packets 1 -f yuv4mpegpipe pipe:1
      """
    return settings.split(separator: " ").map(String.init)
  }

  /// Ranges that hold all `pictures`, and a few more if they are very scattered.
  private static func runs(of pictures: [Int], joiningGapsUpTo gap: Int = 1) -> [ClosedRange<Int>] {
    var found: [ClosedRange<Int>] = []
    for picture in pictures {
      if let last = found.last, picture - last.upperBound <= gap {
        found[found.count - 1] = last.lowerBound...max(picture, last.upperBound)
      } else {
        found.append(picture...picture)
      }
    }
    return found.count <= maxSelectedRuns ? found : runs(of: pictures, joiningGapsUpTo: 2 * gap)
  }

  /// A binary search, because ffmpeg refuses long sums.
  private static func expression(selecting runs: ArraySlice<ClosedRange<Int>>) -> String {
    guard runs.count > 1 else {
      return runs.first.map { "between(n,\($0.lowerBound),\($0.upperBound))" } ?? "0"
    }
    let middle = runs.startIndex + runs.count / 2
    let (before, after) = (runs[..<middle], runs[middle...])
    return "if(lt(n,\(runs[middle].lowerBound)),\(expression(selecting: before)),"
      + "\(expression(selecting: after)))"
  }
}
