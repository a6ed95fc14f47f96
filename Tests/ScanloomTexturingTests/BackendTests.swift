import ScanloomCore
import ScanloomGPU
import ScanloomSimulation
import ScanloomTexturing
import ScanloomVulkan
import XCTest

/// What every back end must do. It runs here on the CPU, and in `GPUTexturingTests` on Vulkan.
class CPUTexturingTests: XCTestCase {
  func makeBackend() throws -> any TextureBackend { CPUTexturing() }

  private func textured(
    _ mesh: Mesh, from frames: [Frame], isCutOut: Bool = false, on backend: any TextureBackend
  ) throws -> Mesh {
    let source = FrameArray(frames)
    return try mesh.textured(
      from: source, album: Album(of: source, at: Array(frames.indices), reporter: Reporter()),
      isCutOut: isCutOut, options: TextureOptions(maxTexels: 200_000, maxPageSide: 256),
      backend: backend, reporter: Reporter())
  }

  func testEachKernelAgreesWithTheScalarReference() throws {
    let scene = SimulatedScene(solids: [
      .box(from: [-3, -2, -1], to: [3, 2, 0], paint: .mottled(blotchMeters: 0.06)),
      .sphere(center: [0.2, 0, 0.5], radius: 0.25, paint: .mottled(blotchMeters: 0.04)),
    ])
    let ball = SimulatedScene(solids: [
      .sphere(center: [0.2, 0, 0.5], radius: 0.25, paint: .plain(.neutral))
    ])
    // More views than a node keeps, and than one batch holds.
    let frames = sweep(scene, frameCount: 18, width: 160).withPoseErrors(
      radians: 0.01, meters: 0.005)
    for isCutOut in [false, true] {
      let pair = Compared(try makeBackend())
      _ = try textured(
        .joining([.wall, ball.surfaceMesh()]), from: frames, isCutOut: isCutOut, on: pair)
      XCTAssertEqual(pair.compared, ["survey", "pose", "warp", "canvas"])
    }
  }

  func testMisplacedPhotographsGiveAWallItsTrueColors() throws {
    let scene = SimulatedScene.wall(paint: .mottled(blotchMeters: 0.06))
    let frames = sweep(scene).withPoseErrors(radians: 0.01, meters: 0.005)
    XCTAssertLessThan(
      try textured(.wall, from: frames, on: makeBackend()).colorError(against: scene), 4)
  }
}

final class GPUTexturingTests: CPUTexturingTests {
  override func makeBackend() throws -> any TextureBackend {
    do {
      return try GPUTexturing(GPU.vulkan.start(allowsSoftware: true))
    } catch  where ProcessInfo.processInfo.environment["CI"] == nil {
      throw XCTSkip("\(error)")
    }
  }
}

/// Gives a back end and the scalar reference the same work, and holds their results together.
private final class Compared: TextureBackend, NodeSurvey, ProbeMatcher, Canvas {
  private(set) var compared: Set<String> = []
  private let backends: [any TextureBackend]
  private var (surveys, matchers, canvases) = (
    [any NodeSurvey](), [any ProbeMatcher](), [any Canvas]()
  )
  private var checkedRounds: Set<[Int]> = []

  init(_ backend: any TextureBackend) { backends = [backend, ScalarTexturing()] }

  func startSurvey(of nodes: [NodeLanes]) throws -> any NodeSurvey {
    surveys = try backends.map { try $0.startSurvey(of: nodes) }
    return self
  }

  func startMatching(_ probes: Probes) throws -> any ProbeMatcher {
    matchers = try backends.map { try $0.startMatching(probes) }
    return self
  }

  func startCanvas(_ layout: CanvasLayout) throws -> any Canvas {
    canvases = try backends.map { try $0.startCanvas(layout) }
    return self
  }

  func add(_ views: [Occlusion]) throws { for survey in surveys { try survey.add(views) } }

  func paint(_ runs: [StrokeRun], from photograph: Pyramid, camera: Camera, gain: Vector3) throws {
    for canvas in canvases { try canvas.paint(runs, from: photograph, camera: camera, gain: gain) }
  }

  func finish() throws -> (ranks: [Lanes], tally: SightingTally) {
    let (own, plain) = (try surveys[0].finish(), try surveys[1].finish())
    let slots = (0..<4 * own.ranks.count).map { (row: $0 / 64 * 16 + $0 / 8 % 8, lane: $0 % 8) }
    assertFew("survey", of: slots) {
      let quality = plain.ranks[$0.row][$0.lane]
      return abs(own.ranks[$0.row][$0.lane] - quality) > 1e-3 * quality
        || own.ranks[$0.row + 8].bits[$0.lane] != plain.ranks[$0.row + 8].bits[$0.lane]
    }
    XCTAssertEqual(own.tally.measured, plain.tally.measured, accuracy: plain.tally.measured / 500)
    XCTAssertEqual(own.tally.confirmed, plain.tally.confirmed, accuracy: plain.tally.measured / 500)
    return own
  }

  func sums(stage: Int, corrections: [Pose], warps: Warps?) throws -> [Float] {
    let own = try matchers[0].sums(stage: stage, corrections: corrections, warps: warps)
    guard checkedRounds.insert([stage, warps?.side ?? 0]).inserted else { return own }
    let plain = try matchers[1].sums(stage: stage, corrections: corrections, warps: warps)
    let kinds = warps == nil ? PoseFit.sumCount : WarpFit.sumsPerPoint
    let largest = (0..<kinds).map {
      stride(from: $0, to: plain.count, by: kinds).map { abs(plain[$0]) }.max()!
    }
    assertFew(warps == nil ? "pose" : "warp", of: Array(plain.indices)) {
      !(abs(own[$0] - plain[$0]) <= 0.005 * largest[$0 % kinds])
    }
    return own
  }

  func finish() throws -> [[RGBA]] {
    let (own, plain) = (try canvases[0].finish(), try canvases[1].finish())
    func halves(_ texel: RGBA) -> Vector3 {
      Vector3(SIMD3(repeating: unsafeBitCast(texel, to: UInt32.self)) &>> SIMD3(0, 10, 20) & 1023)
    }
    assertFew("canvas", of: Array(zip(own.joined(), plain.joined()))) {
      (halves($0) - halves($1)).length > 6
    }
    return own
  }

  /// Rounding may put a value on either side of a threshold.
  private func assertFew<Value>(_ kernel: String, of values: [Value], differ: (Value) -> Bool) {
    compared.insert(kernel)
    XCTAssertLessThanOrEqual(values.count(where: differ), values.count / 500, kernel)
  }
}
