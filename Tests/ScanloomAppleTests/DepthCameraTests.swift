import ScanloomApple
import ScanloomCore
import ScanloomLive
import TestSupport
import XCTest

final class DepthCameraTests: XCTestCase {
  override func tearDown() { Phone.current = Phone() }

  @MainActor func testSetUpChoosesTheLargestDepthInTheSensorsOrientation() async throws {
    for camera in DepthCameraSource.Camera.allCases {
      let session = try DepthCameraSource(camera).session
      XCTAssertEqual(session.inputs[0].device.activeFormat.name, "420f 1920x1440")
      XCTAssertEqual(session.inputs[0].device.activeDepthDataFormat?.name, "fdep 320x240")
      let connections = session.outputs.prefix(2).flatMap(\.connections)
      XCTAssertEqual(connections.map(\.videoRotationAngle), [0, 0])
      XCTAssertEqual(connections.map(\.isVideoMirrored), [false, false])
    }
  }

  @MainActor func testFilteringAndRateCanBeChanged() async throws {
    let (source, inbox) = (try DepthCameraSource(.trueDepth), Inbox())
    let output = try XCTUnwrap(source.session.outputs[1] as? AVCaptureDepthDataOutput)
    var rate: Double { 1 / source.session.inputs[0].device.activeDepthDataMinFrameDuration.seconds }
    func start(_ options: DepthCameraSource.Options) throws {
      try source.start(options, onError: inbox.onError, onFrame: inbox.onFrame)
    }
    try start(.init(filtersDepth: true, depthFramesPerSecond: 10))
    for wrong in [0, 1, 31, Double.nan] {
      assertError(mentions: "2 to 30") { try start(.init(depthFramesPerSecond: wrong)) }
    }
    XCTAssertTrue(output.isFilteringEnabled)
    XCTAssertEqual(rate, 10, accuracy: 1e-9)
    try start(.init())
    XCTAssertFalse(output.isFilteringEnabled)
    XCTAssertEqual(rate, 30, accuracy: 1e-9)
    await eventually { source.session.isRunning }
    source.stop()
    await eventually { !source.session.isRunning }
  }

  @MainActor func testEachDepthImageComesWithItsPhotographAndPose() async throws {
    let (source, inbox) = (try DepthCameraSource(.lidar), Inbox())
    let pose = Pose(translation: Vector3(1, 2, 3))
    try source.start(
      .init(focalScale: 1.1), locate: { $0 < 2 ? pose : nil }, onError: inbox.onError,
      onFrame: inbox.onFrame)
    typealias Depth = AVCaptureSynchronizedDepthData
    typealias Color = AVCaptureSynchronizedSampleBufferData
    let (depth, color) = (Wall.avDepth(), Wall.photograph())
    source.session.play(Color(color, seconds: 1), Depth(depth, seconds: 1))
    source.session.play(Color(color, seconds: 2))
    source.session.play(Color(color, seconds: 3), Depth(depth, seconds: 3, wasDropped: true))
    source.session.play(Color(color, seconds: 4, wasDropped: true), Depth(depth, seconds: 4))
    source.stop()
    source.session.play(Depth(depth, seconds: 5))
    XCTAssertEqual(inbox.frames.map(\.timeSeconds), [1, 4])
    XCTAssertEqual(inbox.frames.map { $0.color != nil }, [true, false])
    XCTAssertEqual(inbox.tracking, [.normal, .lost])
    let frame = try XCTUnwrap(inbox.frames.first)
    XCTAssertEqual(frame.depthMeters, Raster(width: 64, height: 48, repeating: 2))
    XCTAssertEqual(frame.worldFromCamera, pose)
    XCTAssertEqual(frame.intrinsics.fx, 55, accuracy: 1e-4)
  }

  @MainActor func testAViewfinderGetsEveryPhotographWithTheLastDepth() async throws {
    let (source, inbox) = (try DepthCameraSource.lidar(), Inbox())
    var options = DepthCameraSource.Options()
    options.repeatsDepth = true
    try source.start(options, onError: inbox.onError, onFrame: inbox.onFrame)
    for seconds in [1.0, 2, 3] {
      let color = AVCaptureSynchronizedSampleBufferData(Wall.photograph(), seconds: seconds)
      let depth = AVCaptureSynchronizedDepthData(Wall.avDepth(), seconds: seconds)
      seconds == 2 ? source.session.play(color, depth) : source.session.play(color)
    }
    XCTAssertEqual(inbox.frames.map(\.timeSeconds), [2, 3])
  }

  @MainActor func testInterruptionsErrorsAndStillPhotos() async throws {
    let (source, inbox) = (try DepthCameraSource.lidar(), Inbox())
    source.onCondition = inbox.onCondition
    try source.start(onError: inbox.onError, onFrame: inbox.onFrame)
    await eventually { source.session.isRunning }
    let photo = try await source.takePhoto()
    XCTAssertEqual([photo.width, photo.height], [512, 384])
    XCTAssertEqual([photo[255, 191], photo[256, 192]], [RGBA(200, 50, 50), RGBA(128, 128, 128)])
    source.session.post(AVCaptureSession.wasInterruptedNotification)
    let refused = try? await source.takePhoto()
    XCTAssertNil(refused)
    source.session.post(AVCaptureSession.interruptionEndedNotification)
    source.session.post(AVCaptureSession.runtimeErrorNotification, error: ScanloomError("too hot"))
    source.stop()
    source.session.post(AVCaptureSession.wasInterruptedNotification)
    XCTAssertEqual(inbox.conditions, [.interrupted, .normal])
    XCTAssertEqual(inbox.errors, ["too hot"])
  }

  func testDistortionTableRectifiesTheDepth() throws {
    var data = Wall.avDepth()
    data.depthDataMap = CVBuffer(
      "fdep",
      CVBuffer.Plane(width: 64, height: 48, padding: Float(9)) { x, _ in 2 + Float(x) / 200 })
    let table: [Float] = [0.2, 0.2, 0.2]
    data.cameraCalibrationData?.lensDistortionLookupTable = table.withUnsafeBytes { Data($0) }
    let frame = try data.withRawFrame(timeSeconds: 0, color: nil) { try $0.frame() }
    // The lens shows the ray through column 52 a fifth further from the centre, in column 56.1.
    XCTAssertEqual(frame.depthMeters[52, 24], 2.2805, accuracy: 0.003)
  }

  func testDepthMustBeMetricAndCalibrated() {
    var data = Wall.avDepth()
    data.cameraCalibrationData = nil
    assertError(mentions: "calibration") {
      try data.withRawFrame(timeSeconds: 0, color: nil) { _ in }
    }
    data.depthDataAccuracy = .relative
    assertError(mentions: "relative") { try data.withRawFrame(timeSeconds: 0, color: nil) { _ in } }
  }

  @MainActor func testMissingBusyAndForbiddenCamerasAreReported() async throws {
    (Phone.current.hasLiDAR, Phone.current.isCameraInUse) = (false, true)
    XCTAssertEqual(DepthCameraSource.Camera.allCases.map(\.isSupported), [false, true])
    assertError(mentions: "no LiDAR") { try DepthCameraSource(.lidar) }
    let inbox = Inbox()
    try DepthCameraSource(.trueDepth).start(onError: inbox.onError, onFrame: inbox.onFrame)
    await eventually { inbox.errors.first?.contains("did not start") == true }
    Phone.current.permission = .restricted
    assertError(mentions: "may not use") { try DepthCameraSource(.trueDepth) }
  }

  func testOptionsAreSavedAsJSON() throws {
    var changed = DepthCameraSource.Options(
      filtersDepth: true, depthFramesPerSecond: 5, focalScale: 2)
    changed.repeatsDepth = true
    try assertCodable(defaults: DepthCameraSource.Options(), changed: changed)
    try assertCodable(
      defaults: ARKitSource.Options(), changed: .init(smoothsDepth: true, buildsMeshAnchors: true))
  }
}
