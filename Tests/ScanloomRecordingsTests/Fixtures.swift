import SampleFiles
import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

extension Room {
  /// Asserts that every reading lies on a wall and has that place's colour.
  static func assertSeen(
    by frames: [Frame], within tolerance: Float = 0.001, levels: Float = 8,
    file: StaticString = #filePath, line: UInt = #line
  ) {
    XCTAssertFalse(frames.isEmpty, file: file, line: line)
    for frame in frames {
      var (worstMeters, levelSum, count): (Float, Float, Float) = (0, 0, 0)
      for (index, depth) in frame.depthMeters.pixels.enumerated() where depth > 0 {
        let point = frame.point(at: index)
        worstMeters = max(worstMeters, abs((point.greater(-point) - halfSize).max()))
        levelSum +=
          frame.color.map { ($0.pixels[index].levels - color(at: point).levels).length } ?? 0
        count += 1
      }
      XCTAssertGreaterThan(
        count, 0.5 * Float(frame.depthMeters.pixels.count), file: file, line: line)
      XCTAssertLessThan(worstMeters, tolerance, "frame \(frame.number)", file: file, line: line)
      XCTAssertLessThan(levelSum / count, levels, "frame \(frame.number)", file: file, line: line)
    }
  }
}

extension Frame {
  func point(at index: Int) -> Vector3 {
    let (y, x) = index.quotientAndRemainder(dividingBy: depthMeters.width)
    return worldFromCamera
      * intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depthMeters[x, y])
  }
}

extension FrameSource {
  func allFrames(_ photographs: PhotographSize = .depth, reporter: Reporter = .init()) throws
    -> [Frame]
  {
    var frames: [Frame] = []
    try forEachFrame(at: Array(headers.indices), photographs: photographs, reporter: reporter) {
      try $1.validate()
      frames.append($1)
    }
    return frames
  }
}

extension XCTestCase {
  /// The room in 3D Scanner App's layout, with a photograph in every other frame.
  func roomRecording(frameCount: Int = 6, change: (inout Frame) -> Void = { _ in }) throws -> URL {
    let folder = try temporaryFolder()
    let writer = try ScannerAppWriter(folder: folder)
    for number in 0..<frameCount {
      var frame = Room.frame(number)
      if number % 2 == 1 { frame.color = nil }
      change(&frame)
      try writer.append(frame)
    }
    return folder
  }

  func folder(of files: Files) throws -> URL {
    // Opening also lists the folder above, which had better not be a crowded /tmp.
    let root = try temporaryFolder().appendingPathComponent("recording")
    for (path, bytes) in files {
      let url = root.appendingPathComponent(path)
      try FileManager.default.createDirectory(
        at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
      try Data(bytes).write(to: url)
    }
    return root
  }

  func open(
    _ files: Files, log: WarningLog = .init(), change: (inout Recording.Options) -> Void = { _ in }
  ) throws -> Recording {
    var options = Recording.Options()
    change(&options)
    return try Recording(contentsOf: folder(of: files), options: options, reporter: log.reporter)
  }
}
