import ScanloomCore
import ScanloomFusion
import ScanloomLive
import ScanloomReplay
import ScanloomSimulation
import XCTest

/// A small scan of a red box before a grey wall.
let boxScan = SimulatedScan(
  .redBoxBeforeWall(), poses: CameraPath.sweep(), depthWidth: 128, photographWidth: 128)
let boxFrames = boxScan.frames()

/// Keeps photographs as they are: the width, then the pixels.
struct PlainCodec: PhotographCodec {
  func encode(_ photograph: Raster<RGBA>) -> [UInt8] {
    [UInt8(photograph.width >> 8), UInt8(photograph.width & 255)]
      + photograph.pixels.withUnsafeBytes { Array($0) }
  }

  func decode(_ bytes: [UInt8], longSideAtLeast: Int?) -> Raster<RGBA> {
    let width = Int(bytes[0]) << 8 | Int(bytes[1])
    let pixels = Array(bytes[2...]).withUnsafeBytes { Array($0.bindMemory(to: RGBA.self)) }
    return Raster(width: width, height: pixels.count / width, pixels: pixels)
  }
}

/// Hands each frame to a closure.
struct ClosureSink: FrameSink {
  let body: @Sendable (Frame) throws -> Void

  func append(_ frame: Frame) throws { try body(frame) }
}

func makeSession(_ change: (inout ScanOptions) -> Void = { _ in }) throws -> ScanSession {
  var options = ScanOptions()
  options.cloudVoxelMeters = CloudOptions().voxelMeters
  change(&options)
  return try ScanSession(options: options, codec: PlainCodec())
}

func runningSession(_ change: (inout ScanOptions) -> Void = { _ in }) throws -> ScanSession {
  let session = try makeSession(change)
  try session.start()
  return session
}

extension ScanSession {
  /// Submits frames slowly enough that none is dropped.
  func feed(_ frames: some Sequence<Frame>) async throws {
    for frame in frames {
      try submit(frame)
      await catchUp()
    }
  }
}

extension Frame {
  func at(seconds: Double, pose: Pose? = nil) -> Frame {
    var frame = self
    (frame.timeSeconds, frame.worldFromCamera) = (seconds, pose ?? worldFromCamera)
    return frame
  }

  func withARKitBuffers<Value>(_ body: (RawFrame) throws -> Value) throws -> Value {
    let (layout, bytes) = ARKitLayout.encode(self)
    return try bytes.withUnsafeBytes { try body(layout.frame(in: $0, timeSeconds: timeSeconds)) }
  }
}

/// What an app would draw, built from updates alone.
struct Display {
  private(set) var points: [Vector3] = []
  private(set) var blocks: [SIMD3<Int32>: Mesh] = [:]
  private(set) var status = ScanStatus()
  private var updates: AsyncStream<ScanUpdate>.Iterator

  init(of session: ScanSession) { updates = session.updates().makeAsyncIterator() }

  /// Applies updates up to the first whose status passes, and returns that one.
  @discardableResult
  mutating func follow(until isDone: (ScanStatus) -> Bool) async -> ScanUpdate? {
    while let update = await updates.next() {
      if update.startsOver { (points, blocks) = ([], [:]) }
      points += update.newPoints.positions
      for block in update.changedBlocks { blocks[block.id] = block.mesh }
      status = update.status
      if isDone(status) { return update }
    }
    return nil
  }
}

/// A triangle by its content, whatever its vertices' numbers.
struct Face: Hashable {
  let positions: [Vector3]
  let colors: [RGBA]

  static func all(in meshes: some Sequence<Mesh>) -> Set<Face> {
    var faces = Set<Face>()
    for mesh in meshes {
      for triangle in mesh.triangles {
        let corners = [Int(triangle.x), Int(triangle.y), Int(triangle.z)]
        faces.insert(
          Face(
            positions: corners.map { mesh.positions[$0] }, colors: corners.map { mesh.colors[$0] }))
      }
    }
    return faces
  }
}

func assertAsyncError<Value>(
  mentions phrase: String, line: UInt = #line, _ body: () async throws -> Value
) async {
  do {
    _ = try await body()
    XCTFail("no error was thrown", line: line)
  } catch {
    XCTAssertTrue(error is ScanloomError && "\(error)".contains(phrase), "\(error)", line: line)
  }
}
