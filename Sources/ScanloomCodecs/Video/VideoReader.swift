import ScanloomCore

/// Decodes chosen pictures of a video with one run of `ffmpeg`, which also scales them.
///
/// The video is fed to ffmpeg's standard input, so it can lie inside an archive and no name from
/// a recording reaches the program. Pictures are numbered in the order of display, counting those
/// before time zero, and converted by the stream's own range and matrix.
package final class VideoReader {
  package enum Size: Equatable, Sendable {
    /// Averaged down to this, with short cuts in decoding that the averaging hides.
    case exactly(width: Int, height: Int)
    /// Halved for as long as the longer side keeps this many pixels.
    case longSideAtLeast(Int)
  }

  /// With more, the expression that selects them would pass the limit on an argument's length.
  private static let maxSelectedRuns = 2000

  private let decoder: FFmpeg
  private let timeShift: Int
  /// Each picture comes behind the same PAM header.
  private var layout: (headerBytes: Int, width: Int, height: Int)?
  private var waiting: (number: Int, picture: Raster<RGBA>)?
  private var outcome: Spawn.Outcome?

  /// `index` is nil for Matroska. `pictures` ascend. `name` is only for messages.
  package init(
    _ source: any ByteSource, name: String, index: MP4Index?, pictures: [Int], size: Size,
    isCancelled: @escaping () -> Bool = { false }
  ) throws {
    let supply: () throws -> [UInt8]?
    let selection: String
    if let index, index.pictureCount != nil {
      var excerpt = MP4Excerpt(source, index: index, pictures: pictures)
      timeShift = excerpt.timeShift
      supply = { excerpt.nextBytes() }
      selection = "select='not(mod(pts,2))'"
    } else {
      var offset = 0
      timeShift = 0
      supply = {
        let bytes = try? Array(source.reader(at: offset, upTo: 1 << 18).rest)
        offset += bytes?.count ?? 0
        return bytes?.isEmpty == false ? bytes : nil
      }
      selection = "setpts=2*N,select='\(Self.expression(selecting: Self.runs(of: pictures)[...]))'"
    }
    let arguments = Self.arguments(
      container: index == nil ? "matroska" : "mov", selection: selection, size: size, index: index)
    decoder = try FFmpeg(arguments: arguments, for: name)
    decoder.supplyInput = supply
    decoder.isCancelled = isCancelled
  }

  /// What ffmpeg had to say while it gave pictures, if anything: a sign of damage.
  package var complaint: String? { layout == nil ? nil : decoder.complaint }

  /// Ask in ascending order. Gives nil for a picture that is damaged or beyond the video's end,
  /// and throws if ffmpeg is killed or can decode nothing.
  package func picture(_ number: Int) throws -> Raster<RGBA>? {
    while outcome == nil, waiting?.number ?? -1 < number {
      waiting = try readNext()
      if waiting == nil { outcome = try decoder.finish() }
    }
    switch outcome {
    case nil, .exited(0): break
    case .exited where layout != nil: break
    case let failure?:
      throw ScanloomError(
        "cannot decode the video: \(decoder.describe(failure))",
        remedy: "check that it plays, or move it away to work without colour")
    }
    return waiting?.number == number ? waiting?.picture : nil
  }

  private func readNext() throws -> (number: Int, picture: Raster<RGBA>)? {
    guard let (width, height) = try readHeader() else { return nil }
    var isWhole = false
    let pixels = try [RGBA](unsafeUninitializedCapacity: width * height) { buffer, count in
      isWhole = try decoder.read(into: .init(start: buffer.baseAddress, count: 4 * width * height))
      count = isWhole ? width * height : 0
    }
    guard isWhole else { return nil }
    // Counting pictures instead would shift all those after one that the decoder lost.
    while let note = try decoder.readNote() {
      let field = note.split(separator: " ").first { $0.hasPrefix("pts:") }
      guard let field else { continue }
      let time = Int32(field.dropFirst(4)).map(Int.init) ?? -2
      return ((time - timeShift) / 2, Raster(width: width, height: height, pixels: pixels))
    }
    return nil
  }

  private func readHeader() throws -> (width: Int, height: Int)? {
    var header: [UInt8] = []
    while !header.suffix(7).elementsEqual("ENDHDR\n".utf8) {
      var piece = [UInt8](repeating: 0, count: layout?.headerBytes ?? 1)
      guard header.count < 200 else { throw ScanloomError("ffmpeg's output is not a picture") }
      guard try piece.withUnsafeMutableBytes(decoder.read(into:)) else { return nil }
      header += piece
    }
    let numbers = String(decoding: header, as: UTF8.self).split(whereSeparator: \.isWhitespace)
      .compactMap { Int($0) }
    let (width, height) = (numbers.first ?? 0, numbers.dropFirst().first ?? 0)
    try ImageHeader.checkSize(width: width, height: height)
    layout = (header.count, width, height)
    return (width, height)
  }

  private static func arguments(container: String, selection: String, size: Size, index: MP4Index?)
    -> [String]
  {
    var (scale, shortCuts) = ("", "")
    switch size {
    case .exactly(let width, let height):
      scale = "\(width):\(height)"
      if index?.width ?? 0 >= 4 * width { shortCuts = "-skip_loop_filter all" }
    case .longSideAtLeast(let side):
      let divisor = "pow(2,max(0,floor(log(max(iw,ih)/\(max(side, 1)))/log(2)+1e-9)))"
      scale = "'iw/\(divisor)':'ih/\(divisor)'"
    }
    let filters = [
      selection, "metadata=add:key=seen:value=1", "metadata=print:file='pipe\\:3':direct=1",
      "scale=\(scale):flags=area+accurate_rnd+full_chroma_int", "format=rgba",
      // At one picture a second, and with -r 1, none is dropped or repeated. The options that say
      // so outright have different names in different versions of ffmpeg.
      "settb=1", "setpts=N",
    ]
    // -strict 1 makes H.264 allow for the deepest reordering, where the stream does not state it.
    let settings = """
      -protocol_whitelist pipe -probesize 32 -analyzeduration 0 -noautorotate -copyts -strict 1 \
      -max_pixels \(ImageCodec.maxSide * ImageCodec.maxSide / 4) \(shortCuts) \
      -threads \(min(Parallel.threadCount, 8)) -filter_threads 1 -f \(container) -i pipe:0 \
      -map 0:v:0 -vf \(filters.joined(separator: ",")) -r 1 \
      -threads 1 -c:v pam -flush_packets 1 -f image2pipe pipe:1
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
