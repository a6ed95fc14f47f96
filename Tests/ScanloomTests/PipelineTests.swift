import Scanloom
import ScanloomSimulation
import TestSupport
import XCTest

final class PipelineTests: XCTestCase {
  func testOneProbeServesEveryCheckAndOneFusionEveryMesh() throws {
    let source = Outsider(FrameArray(walk()))
    let scan = try Reconstructor().prepare(source, for: [.mesh, .texturedMesh])
    XCTAssertEqual(source.passes.withLock { $0.map(\.photographs) }, [.omitted])
    let (plain, textured) = (try scan.mesh(), try scan.texturedMesh())
    XCTAssertEqual(plain.colors.count, plain.positions.count)
    XCTAssertNotNil(textured.texture)
    XCTAssertEqual(source.passes.withLock { $0.count { $0.photographs == .depth } }, 1)
    XCTAssertEqual(scan.counts.frames.used, scan.keyframes.count)
  }

  func testWrappersPassOnWhatASourceSays() throws {
    var frames = FrameArray(walk(frames: 0..<2))
    frames.metadata.hasPoses = false
    frames.metadata.upDirection = Vector3(0, 0, 1)
    let metadata = frames.smoothed().upsampled(by: 2).metadata
    XCTAssertFalse(metadata.hasPoses)
    XCTAssertEqual(metadata.upDirection, Vector3(0, 0, 1))
    XCTAssertEqual(metadata.photographSize, PixelSize(width: 256, height: 192))
    XCTAssertEqual(try frames.smoothed().correctingPoses().report.outcome, .tracked)
  }

  func testPosesThatWereKeptOnPurposeStay() throws {
    let jumping = FrameArray(walk(Realism(jumps: [20: Vector3(0.15, 0.05, 0.1)])))
    let kept = try jumping.correctingPoses(.never)
    XCTAssertEqual(try Reconstructor().prepare(kept.smoothed()).frames.headers, jumping.headers)
    XCTAssertNotEqual(try Reconstructor().prepare(jumping).frames.headers, jumping.headers)
  }

  func testFindingsWarningsAndStagesHaveKindsAndNameNoFlags() throws {
    var frames = walk()
    for index in frames.indices {
      frames[index].depthMeters = frames[index].depthMeters.map { $0 / 2 }
    }
    let (warnings, stages) = (Locked<[ScanWarning]>([]), Locked<Set<Stage>>([]))
    let reporter = Reporter(onProgress: { update in stages.withLock { _ = $0.insert(update.kind) } }
    )
    .handlingWarnings { warning in warnings.withLock { $0.append(warning) } }
    var options = ReconstructionOptions()
    options.refinement = .never
    let scan = try Reconstructor(options, reporter: reporter).prepare(
      Recording(contentsOf: save(frames)))
    _ = try scan.cloud()
    XCTAssertEqual(scan.findings.map(\.cause), [.units])
    let warning = try XCTUnwrap(warnings.withLock { $0.first })
    XCTAssertEqual(warning.kind, .miscalibrated)
    XCTAssertEqual(warning.settings, [Setting(.depthScale, "500")])
    XCTAssertFalse(warning.description.contains("--"))
    XCTAssertTrue(stages.withLock { $0.contains(.accumulate) })
  }

  func testTheEngineAloneRefusesAGPU() {
    var options = ReconstructionOptions()
    options.backend = .gpu
    XCTAssertThrowsError(try Reconstructor(options, gpu: nil).prepare(FrameArray([]), for: .mesh)) {
      XCTAssertEqual(($0 as? ScanloomError)?.kind, .deviceUnavailable)
    }
  }

  func testOptionsSurviveJSON() throws {
    var options = ReconstructionOptions()
    (options.color, options.maxTriangles, options.refinement) = (.vertex, 900, .always)
    (options.fusion.limits.minConfidence, options.texture.maxPageSide) = (.low, 512)
    let saved = try JSONEncoder().encode(options)
    XCTAssertEqual(try JSONDecoder().decode(ReconstructionOptions.self, from: saved), options)
    XCTAssertEqual(
      try JSONDecoder().decode(ReconstructionOptions.self, from: Data("{}".utf8)), .init())
  }
}
