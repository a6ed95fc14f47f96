import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

let identityColumns: RawFrame.Columns4 = (
  [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]
)

final class RawFrameTests: XCTestCase {
  private let camera = Intrinsics(fx: 600, fy: 600, cx: 319.5, cy: 239.5, width: 640, height: 480)
  private var buffers: [UnsafeMutableRawBufferPointer] = []

  override func tearDown() { for buffer in buffers { buffer.deallocate() } }

  /// The image in rows with 13 bytes of padding, so that none is aligned.
  private func plane<Pixel>(_ image: Raster<Pixel>) -> RawImage.Plane {
    let size = MemoryLayout<Pixel>.stride
    let rowBytes = image.width * size + 13
    let buffer = UnsafeMutableRawBufferPointer.allocate(
      byteCount: rowBytes * image.height, alignment: 1)
    buffer.initializeMemory(as: UInt8.self, repeating: 0x41)
    for (index, pixel) in image.pixels.enumerated() {
      let offset = index / image.width * rowBytes + index % image.width * size
      buffer.storeBytes(of: pixel, toByteOffset: offset, as: Pixel.self)
    }
    buffers.append(buffer)
    return RawImage.Plane(
      UnsafeRawBufferPointer(buffer), width: image.width, height: image.height,
      bytesPerRow: rowBytes)
  }

  private func image<Pixel>(_ format: PixelFormat, _ pixels: Raster<Pixel>) -> RawImage {
    RawImage(format: format, planes: [plane(pixels)])
  }

  func testARKitsConventions() throws {
    let luma = Raster<UInt8>(width: 64, height: 48, repeating: 76)
    let chroma = Raster(width: 32, height: 24, repeating: SIMD2<UInt8>(85, 255))
    let matrix: RawFrame.Columns3 = ([1500, 0, 0], [0, 1500, 0], [959.5, 719.5, 1])
    var transform = identityColumns
    transform.3 = [1, 2, 3, 1]
    let frame = try RawFrame.arKit(
      timeSeconds: 5,
      depth: image(.depthFloat32, Raster<Float>(width: 16, height: 12, repeating: 2)),
      confidence: image(.oneComponent8, Raster(width: 16, height: 12) { x, _ in UInt8(x % 3) }),
      color: RawImage(format: .yCbCrFullRange, planes: [plane(luma), plane(chroma)]),
      intrinsics: Intrinsics(columns: matrix, width: 1920, height: 1440), transform: transform
    ).frame()
    // The top-left pixel looks left, up and along −z.
    let corner = frame.intrinsics.unproject(x: 0, y: 0, depthMeters: frame.depthMeters[0, 0])
    assertNear(frame.worldFromCamera * corner, Vector3(1 - 1.2, 2 + 0.88, 3 - 2), within: 1e-5)
    XCTAssertEqual((3..<6).map { frame.confidence?[$0, 11] }, [.low, .medium, .high])
    assertNear(try XCTUnwrap(frame.color)[63, 47].levels, Vector3(255, 0, 0), within: 2)
  }

  func testAnyWayOfHoldingThePhoneGivesTheCloudOfARecording() async throws {
    let poses = CameraPath.sweep(frameCount: 4).enumerated().map { turns, pose in
      pose * Pose(rotation: Matrix3(rotationVector: Vector3(0, 0, Float(turns) * .pi / 2)))
    }
    // Off the voxels' borders, where rounding would choose the side.
    let scene = SimulatedScene.sphere(radius: 0.83)
    let frames = SimulatedScan(scene, poses: poses, depthWidth: 64, photographWidth: 480).frames()
    let session = try runningSession { $0.maxPhotographs = 0 }
    for frame in frames { _ = try frame.withARKitBuffers { try session.submit($0) } }
    let (cloud, expected) = (try await session.finish().cloud, try FrameArray(frames).pointCloud())
    XCTAssertGreaterThan(expected.count, 3000)
    XCTAssertEqual(cloud.count, expected.count)
    XCTAssertLessThan(
      zip(cloud.positions, expected.positions).map { ($0 - $1).length }.max() ?? 1, 1e-5)
    let gaps = zip(cloud.colors, expected.colors).map { ($0.levels - $1.levels).length }
    XCTAssertLessThan(gaps.reduce(0, +) / Float(gaps.count), 2.5)
  }

  func testTheFourFormatsOfAVDepthData() throws {
    func row<Value>(_ values: [Value]) -> Raster<Value> {
      Raster(width: 4, height: 3) { x, _ in values[x] }
    }
    // 2, 0.25, NaN and 0, or their inverses.
    let images = [
      image(.depthFloat32, row([2, 0.25, Float.nan, 0])),
      image(.disparityFloat32, row([0.5, 4, Float.nan, 0])),
      image(.depthFloat16, row([0x4000, 0x3400, 0x7E00, UInt16(0)])),
      image(.disparityFloat16, row([0x3800, 0x4400, 0x7E00, UInt16(0)])),
    ]
    for depth in images {
      let frame = try RawFrame.avDepth(
        timeSeconds: 0, depth: depth, color: nil,
        calibration: DepthCalibration(intrinsics: camera, focalScale: 1.02)
      ).frame()
      XCTAssertEqual(frame.depthMeters, row([2, 0.25, 0, 0]))
      XCTAssertEqual(frame.intrinsics.fx, 600 * 1.02 / 160, accuracy: 1e-5)
    }
  }

  func testADistortionTableIsUndone() throws {
    // The lens magnifies by up to 8%, with the square of the distance from an offset centre.
    let center = SIMD2<Float>(330, 230)
    let farthest: Float = Vector3(330, 250, 0).length
    let table = (0..<42).map { (step: Int) -> Float in 0.08 * Float(step * step) / 1681 }
    func truth(_ pixel: SIMD2<Float>) -> Float { 1 + pixel.x / 1000 + pixel.y / 500 }
    let seen = Raster(width: 640, height: 480) { (x: Int, y: Int) -> Float in
      let offset = SIMD2(Float(x), Float(y)) - center
      var ideal = offset
      for _ in 0..<8 {
        let radius = Vector3(ideal, 0).length / farthest
        ideal = offset / (1 + 0.08 * radius * radius)
      }
      return truth(center + ideal)
    }
    let frame = try RawFrame.avDepth(
      timeSeconds: 0, depth: image(.depthFloat32, seen), color: nil,
      calibration: DepthCalibration(
        intrinsics: camera, distortionTable: table, distortionCenter: center)
    ).frame()
    XCTAssertGreaterThan(abs(seen[40, 40] - truth([40, 40])), 0.02)
    for (x, y) in [(40, 40), (600, 440), (330, 230), (590, 30), (100, 400)] {
      XCTAssertEqual(frame.depthMeters[x, y], truth([Float(x), Float(y)]), accuracy: 0.002)
    }
    XCTAssertEqual(frame.depthMeters[0, 0], 0)
  }

  func testAStructureSensorIsRegisteredToItsColourCamera() throws {
    let (scene, lens) = (boxScan.scene, boxScan.intrinsics)
    let worldFromDepth = Pose(eye: [0.1, 0, 1.6], target: .zero)
    let colorFromDepth = Pose(translation: [0.08, 0.03, 0])
    let photograph = scene.photograph(
      from: worldFromDepth * colorFromDepth.inverse, intrinsics: lens, exposure: 1)
    var millimeters = scene.depth(from: worldFromDepth, intrinsics: lens).map { $0 * 1000 }
    millimeters[5, 5] = .nan
    let frame = try RawFrame.structure(
      timeSeconds: 0, depthMillimeters: image(.depthFloat32, millimeters),
      color: image(.bgra, photograph.map { SIMD4($0.b, $0.g, $0.r, 0) }),
      rig: CameraRig(depth: Lens(lens), color: Lens(lens), colorFromDepth: colorFromDepth),
      worldFromDepthCamera: worldFromDepth
    ).frame()
    let cloud = try FrameArray([frame]).pointCloud()
    XCTAssertLessThan(scene.meanDistance(to: cloud.positions), 0.001)
    let onBox = zip(cloud.positions, cloud.colors).filter { $0.0.z > 0.25 }.map(\.1)
    XCTAssertGreaterThan(onBox.count, 500)
    XCTAssertGreaterThan(onBox.count { $0.r / 2 > $0.b }, onBox.count * 95 / 100)
  }
}
