import ScanloomCore
import ScanloomSimulation
import ScanloomTracking
import XCTest

/// Rendered frames with their true poses, and ways to spoil them.
struct Scan {
  var frames: [Frame]
  var truth: [Pose]

  var source: FrameArray { FrameArray(frames) }

  init(
    _ scene: SimulatedScene, poses: [Pose]? = nil, realism: Realism = .phone,
    hasPhotographs: Bool = true
  ) {
    let scan = SimulatedScan(
      scene, poses: poses, realism: realism, depthWidth: 128, photographWidth: 128,
      photographInterval: hasPhotographs ? 1 : 0)
    (frames, truth) = (scan.frames(), scan.truePoses)
  }

  /// A furnished room scanned in three turns, with true poses.
  static let room = Scan(.demoRoom())

  /// A camera that passes `count` × 3 cm along the wall z = 0.
  static func passing(_ paint: Paint, count: Int = 40) -> Scan {
    let poses = (0..<count).map { frame -> Pose in
      let x = 0.03 * Float(frame - count / 2)
      return Pose(eye: [x, 0.03 * sin(4 * x), 1.2], target: [1.1 * x, 0, 0])
    }
    return Scan(.wall(paint: paint), poses: poses)
  }

  /// The same frames with each recorded pose moved in the world.
  func misplaced(by error: (_ frame: Int) -> Pose) -> Scan {
    var scan = self
    for index in frames.indices { scan.frames[index].worldFromCamera = error(index) * truth[index] }
    return scan
  }

  /// Slides by `meters` and turns by `radians` about the vertical, evenly over the whole scan.
  func drifting(meters: Vector3, radians: Float = 0) -> Scan {
    misplaced { frame in
      let share = Float(frame) / Float(frames.count - 1)
      return Pose(
        rotation: Matrix3(rotationVector: [0, radians * share, 0]), translation: meters * share)
    }
  }

  func jumping(at start: Int, by jump: Pose) -> Scan { misplaced { $0 < start ? .identity : jump } }

  var withoutPoses: Scan {
    var scan = self
    for index in frames.indices { scan.frames[index].worldFromCamera = .identity }
    return scan
  }

  func keeping(_ isKept: (_ frame: Int) -> Bool) -> Scan {
    var scan = self
    scan.frames = frames.filter { isKept($0.number) }
    return scan
  }

  /// The largest error in a camera's place as seen from the first camera.
  func worstErrorMeters(of source: some FrameSource) -> Float {
    guard let first = source.headers.first else { return .infinity }
    let trueFromWorld = truth[first.number] * first.worldFromCamera.inverse
    return source.headers.map {
      (trueFromWorld * $0.worldFromCamera.translation - truth[$0.number].translation).length
    }.max() ?? .infinity
  }

  /// The largest angle between a camera's idea of up and the true one.
  func worstTiltRadians(of source: some FrameSource) -> Float {
    let up = Vector3(0, 1, 0)
    return source.headers.map {
      ($0.worldFromCamera.rotation.transposed * up - truth[$0.number].rotation.transposed * up)
        .length
    }.max() ?? .infinity
  }
}

/// Notes what is asked of a source.
struct WatchedSource: FrameSource {
  let base: FrameArray
  let requests = Locked<[(count: Int, photographs: PhotographSize)]>([])

  var headers: [FrameHeader] { base.headers }

  func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    requests.withLock { $0.append((positions.count, photographs)) }
    try base.forEachFrame(at: positions, photographs: photographs, reporter: reporter, body)
  }
}

extension PoseOptions {
  static let always = PoseOptions(refinement: .always)
}
