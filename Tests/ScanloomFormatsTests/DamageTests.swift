import SampleFiles
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

/// Damaged files give a valid model or an error that names them, and never trap.
final class DamageTests: XCTestCase {
  /// Calls `body` with each kind of file's bytes, and a reader for changed copies of them.
  private func forEachKind(
    _ body: (ModelFormat, [UInt8], ([UInt8]) throws -> Model?) throws -> Void
  )
    throws
  {
    for (format, encoding) in ModelSamples.kinds {
      let url = try write(.mesh(ModelSamples.texturedMesh()), as: "a.\(format)", encoding)
      let descriptor = open(url.path, O_WRONLY)
      defer { close(descriptor) }
      try body(format, url.contents) { bytes in
        XCTAssertEqual(pwrite(descriptor, bytes, bytes.count, 0), bytes.count)
        XCTAssertEqual(ftruncate(descriptor, off_t(bytes.count)), 0)
        let model: Model
        do {
          model = try Model(contentsOf: url)
        } catch let error as ScanloomError {
          XCTAssertNotNil(error.file)
          return nil
        }
        try model.validate()
        XCTAssertTrue(model.points.positions.allSatisfy(\.isFinite))
        return model
      }
    }
  }

  func testEveryTruncation() throws {
    try forEachKind { format, bytes, read in
      XCTAssertNotNil(try read(bytes))
      // Text cannot tell that its last line is short, and some of it has no count at all.
      let lastLine = bytes.dropLast().lastIndex(of: 10) ?? 0
      let isText = !bytes.contains(0)
      let undetectable = [.obj, .xyz, .csv].contains(format) ? 0 : isText ? lastLine : bytes.count
      for length in (0..<bytes.count).reversed() {
        let model = try read(Array(bytes[..<length]))
        if length < undetectable, format != .gltf || length < bytes.count - 1 {
          XCTAssertNil(model, "\(format) cut to \(length) of \(bytes.count) bytes")
        }
      }
    }
  }

  func testSeededCorruption() throws {
    var random = SeededRandom(seed: 11)
    let insertions = [
      "9", "-", "99999999999", "-1", "1e99", "nan", "9223372036854775807", "\n", " ", "\"", "/",
      ",",
    ].map { Array($0.utf8) }
    try forEachKind { format, original, read in
      for _ in 0..<600 {
        var bytes = original
        for _ in 0...random.next() % 3 {
          let place = Int.random(in: 0..<bytes.count - 4, using: &random)
          let text = insertions.randomElement(using: &random) ?? []
          switch random.next() % 5 {
          case 0: bytes[place] = UInt8(truncatingIfNeeded: random.next())
          case 1: bytes.replaceSubrange(place..<place + 4, with: [255, 255, 255, 127])
          case 2: bytes.insert(contentsOf: text, at: place)
          case 3: bytes.remove(at: place)
          default:
            // Changing one digit keeps the syntax, and so reaches the checks behind it.
            let digit = bytes[place...].firstIndex { (48...57).contains($0) } ?? place
            bytes[digit] = UInt8.random(in: 48...57, using: &random)
          }
        }
        _ = try read(bytes)
      }
    }
  }

  func testHugeCountsAreRefusedBeforeAllocating() throws {
    let fields = "FIELDS x y z\nPOINTS 4000000000\nDATA "
    for (name, text) in [
      ("a.off", "OFF\n3 9000000000000 0\n0 0 0\n1 0 0\n0 1 0\n"), ("a.pcd", fields + "binary\n123"),
      ("a.pcd", fields + "ascii\n1 2 3\n"), ("a.pts", "4000000000\n1 2 3\n"),
      ("a.stl", String(repeating: "\0", count: 80) + "zzzz"),
    ] {
      assertError(mentions: name, "cut short", "declares") { try read(name, text) }
    }
    assertError(mentions: "cannot hold") { try LZF.unpack([0, 1], count: 1 << 31) }
  }
}
