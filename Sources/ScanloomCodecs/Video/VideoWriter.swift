import ScanloomCore

/// Writes H.264 video through `ffmpeg`, tagged as BT.709 in video range.
///
/// The file appears when `finish` succeeds; until then any earlier file stays as it was.
package final class VideoWriter {
  private static let containers = ["mp4": "mp4", "m4v": "mp4", "mov": "mov", "mkv": "matroska"]

  private let path: String
  private let output: OutputFile
  private let width, height: Int
  private var encoder: FFmpeg?

  /// An odd `width` or `height` is padded by a pixel, as H.264 requires.
  package init(url: URL, width: Int, height: Int, framesPerSecond: Double) throws {
    guard let container = Self.containers[url.pathExtension.lowercased()] else {
      throw ScanloomError(
        .unsupportedFormat, "video cannot be written in this format", file: url.path,
        remedy: "end the name with .mp4, .mov or .mkv")
    }
    try ImageHeader.checkSize(width: width, height: height)
    (path, self.width, self.height) = (url.path, width, height)
    output = try OutputFile(url)
    // The thread count is fixed because x264's output depends on it.
    let settings = """
      -f rawvideo -pix_fmt rgba -video_size \(width)x\(height) -framerate \(framesPerSecond) \
      -i pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2,\
      scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd+full_chroma_inp,\
      setparams=color_primaries=bt709:color_trc=iec61966-2-1 \
      -pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 18 -threads 4 -colorspace bt709 \
      -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -fflags +bitexact \
      -f \(container) -y file:/dev/fd/\(FFmpeg.fileDescriptor)
      """
    let arguments = settings.split(separator: " ").map(String.init)
    encoder = try FFmpeg(arguments: arguments, for: path, file: output)
  }

  package func append(_ picture: Raster<RGBA>) throws {
    guard picture.width == width, picture.pixels.count == width * height else {
      throw ScanloomError(
        "a picture of \(picture.width)x\(picture.height) does not fit video of \(width)x\(height)",
        file: path)
    }
    let encoder = try runningEncoder()
    guard try encoder.write(picture.pixels.withUnsafeBytes(Array.init)) else {
      throw failure(of: encoder, try encoder.finish())
    }
  }

  package func finish() throws {
    let encoder = try runningEncoder()
    let outcome = try encoder.finish()
    // Some versions of ffmpeg end with status 0 when the disk fills as they close the file.
    guard outcome == .exited(0), encoder.complaint == nil else {
      throw failure(of: encoder, outcome)
    }
    self.encoder = nil
    try output.commit()
  }

  private func runningEncoder() throws -> FFmpeg {
    guard let encoder else { throw ScanloomError("the video is already closed", file: path) }
    return encoder
  }

  private func failure(of encoder: FFmpeg, _ outcome: Spawn.Outcome) -> ScanloomError {
    self.encoder = nil
    let lacksEncoder = ["'libx264'", "'preset'", "'crf'"].contains {
      encoder.complaint?.contains($0) == true
    }
    return ScanloomError(
      .fileAccess, "cannot write the video: \(encoder.describe(outcome))", file: path,
      remedy: lacksEncoder ? "install an ffmpeg that has libx264, such as Debian's" : nil)
  }
}
