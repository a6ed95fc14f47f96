import SampleFiles
import ScanloomCodecs
import ScanloomCore
import TestSupport
import XCTest

final class VideoTests: XCTestCase {
  private func color(ofPicture number: Int) -> RGBA {
    RGBA(UInt8(20 + 7 * number), 200, UInt8(240 - 7 * number))
  }

  /// The name would be an option to ffmpeg, and holds a protocol's colon.
  private func video(_ suffix: String, pictureCount: Int = 30, width: Int = 63) throws -> URL {
    try XCTSkipIf((try? FFmpeg.locate(for: "")) == nil, "ffmpeg is not installed")
    let url = try temporaryFolder().appendingPathComponent("-i a:b." + suffix)
    let writer = try VideoWriter(url: url, width: width, height: 48, framesPerSecond: 60)
    for number in 0..<pictureCount {
      try writer.append(Raster(width: width, height: 48, repeating: color(ofPicture: number)))
    }
    XCTAssertFalse(FileManager.default.fileExists(atPath: url.path))
    try writer.finish()
    return url
  }

  func testChosenPicturesComeBackInTheirColours() throws {
    for suffix in ["mp4", "mkv"] {
      let file = try InputFile(path: video(suffix).path)
      let index = MP4Index.isMP4(file) ? try MP4Index(file) : nil
      XCTAssertEqual(index?.pictureCount, suffix == "mp4" ? 30 : nil)
      let chosen = [0, 1, 7, 22, 29]
      let reader = try VideoReader(
        file, name: "video", index: index, pictures: chosen)
      for number in chosen {
        let picture = try XCTUnwrap(reader.picture(number)).photograph(
          PixelSize(width: 32, height: 24))
        assertNear(picture[9, 9].levels, color(ofPicture: number).levels, within: 4)
      }
      XCTAssertNil(try reader.picture(30))
      XCTAssertNil(reader.complaint)
    }
  }

  func testAnAbandonedReaderLeavesNoProcess() throws {
    let file = try InputFile(path: video("mp4", width: 1000).path)
    do {
      let reader = try VideoReader(
        file, name: "video", index: MP4Index(file), pictures: Array(0..<30))
      XCTAssertNotNil(try reader.picture(0))
    }
    XCTAssertEqual(waitpid(-1, nil, WNOHANG), -1)
  }

  func testADamagedIndexNeverTraps() throws {
    let url = try video("mp4", pictureCount: 6)
    let bytes = try InputFile(path: url.path).readAll()
    let start = try XCTUnwrap(bytes.indices.last { bytes[$0...].starts(with: "moov".utf8) }) - 4
    let refused = damagedCopies(of: Array(bytes[start...]), corruptions: 2000).count { copy in
      (try? MP4Index(MemoryBytes(Array(bytes[..<start]) + copy))) == nil
    }
    XCTAssertGreaterThan(refused, bytes.count - start)
  }
}
