import Foundation
import Scanloom
import ScanloomSimulation
import TestSupport
import XCTest

/// An app's own source, which passes another's frames and metadata on and counts its reads.
final class Outsider: FrameSource {
  let base: any FrameSource
  let passes = Locked<[(positions: [Int], photographs: PhotographSize)]>([])

  init(_ base: some FrameSource) { self.base = base }

  var headers: [FrameHeader] { base.headers }
  var metadata: SourceMetadata { base.metadata }

  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    passes.withLock { $0.append((positions, photographs)) }
    try base.forEachFrame(at: positions, photographs: photographs, reporter: reporter, body)
  }
}

/// A short walk through the demo's room, with small images.
func walk(_ realism: Realism = .phone, frames: Range<Int> = 0..<40) -> [Frame] {
  let scan = SimulatedScan(.demoRoom(), realism: realism, depthWidth: 128, photographWidth: 256)
  return Parallel.map(frames.count) { scan.frame(at: frames.lowerBound + $0) }
}

extension XCTestCase {
  func save(_ frames: [Frame]) throws -> URL {
    let folder = try temporaryFolder().appendingPathComponent("scan")
    let writer = try ScannerAppWriter(folder: folder)
    for frame in frames { try writer.append(frame) }
    return folder
  }

  /// The file that the program writes.
  func bytes(ofCommand words: [String], named name: String) throws -> Data {
    let output = try temporaryFolder().appendingPathComponent(name)
    let tests = Bundle(for: Self.self).bundleURL
    let folder = tests.pathExtension == "xctest" ? tests.deletingLastPathComponent() : tests
    let program = try Process.run(
      folder.appendingPathComponent("scanloom"), arguments: words + ["-q", "-o", output.path])
    program.waitUntilExit()
    XCTAssertEqual(program.terminationStatus, 0)
    return try Data(contentsOf: output)
  }

  func bytes(named name: String, _ write: (URL) throws -> Void) throws -> Data {
    let output = try temporaryFolder().appendingPathComponent(name)
    try write(output)
    return try Data(contentsOf: output)
  }
}
