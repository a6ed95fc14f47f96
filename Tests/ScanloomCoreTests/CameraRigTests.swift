import ScanloomCore
import TestSupport
import XCTest

/// A red card 0.6 m before the origin, and a blue, slanted wall behind it.
private func cast(_ ray: Vector3, from pose: Pose) -> (depth: Float, isCard: Bool) {
  let (origin, direction) = (pose.translation, pose.rotation * ray)
  let toCard = (0.6 - origin.z) / direction.z
  let onCard = origin + direction * toCard
  if abs(onCard.x) < 0.1, abs(onCard.y) < 0.1 { return (toCard, true) }
  let normal = Vector3(0.3, 0.1, 1)
  return ((2 - origin.dot(normal)) / direction.dot(normal), false)
}

final class CameraRigTests: XCTestCase {
  private let depthLens = Lens(
    Intrinsics(fx: 285, fy: 286, cx: 158, cy: 121, width: 320, height: 240),
    distortion: LensDistortion(openCV: [-0.08, 0.05, 0.002, -0.003]))
  private let colorLens = Lens(
    Intrinsics(fx: 610, fy: 611, cx: 322, cy: 236, width: 640, height: 480),
    distortion: LensDistortion(openCV: [0.12, -0.1, -0.002, 0.001, 0.02]))
  private let depthFromColor = Pose(
    rotation: Matrix3(rotationVector: Vector3(0.01, -0.02, 0.015)),
    translation: Vector3(0.065, 0, 0))

  private func shoot<Pixel>(
    _ lens: Lens, from pose: Pose, _ pixel: ((depth: Float, isCard: Bool)) -> Pixel
  ) -> Raster<Pixel> {
    Raster(width: lens.intrinsics.width, height: lens.intrinsics.height) { x, y in
      pixel(cast(lens.ray(x: Float(x), y: Float(y)) ?? .zero, from: pose))
    }
  }

  private func rawFrame(colorPose: Pose) -> Frame {
    Frame(
      depthMeters: shoot(depthLens, from: .identity) { $0.depth },
      confidence: shoot(depthLens, from: .identity) { $0.isCard ? Confidence.medium : .high },
      color: shoot(colorLens, from: colorPose) { $0.isCard ? RGBA(255, 0, 0) : RGBA(0, 0, 255) },
      intrinsics: depthLens.intrinsics)
  }

  /// Of the pixels with a reading: how many there are, and how many have the wrong depth or colour.
  private func score(_ frame: Frame) throws -> (readings: Int, wrong: Int) {
    let (color, confidence) = (try XCTUnwrap(frame.color), try XCTUnwrap(frame.confidence))
    var (readings, wrong) = (0, 0)
    for (index, depth) in frame.depthMeters.pixels.enumerated() where depth > 0 {
      let (y, x) = index.quotientAndRemainder(dividingBy: 320)
      let ray = frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: 1)
      let truth = cast(ray, from: frame.worldFromCamera)
      let isRed = color[2 * x, 2 * y].r > 127
      readings += 1
      if abs(depth - truth.depth) > 0.002 || isRed != truth.isCard { wrong += 1 }
      XCTAssertEqual(confidence[x, y], depth < 1 ? .medium : .high)
    }
    return (readings, wrong)
  }

  func testABaselineOf65MillimetresIsRegisteredToWithinAPixel() throws {
    let raw = rawFrame(colorPose: depthFromColor)
    let rig = try CameraRig(
      depth: depthLens, color: colorLens, colorFromDepth: depthFromColor.inverse)
    let frame = try rig.register(raw)
    assertNear(frame.worldFromCamera.translation, Vector3(0.065, 0, 0), within: 1e-6)
    let (readings, wrong) = try score(frame)
    XCTAssertGreaterThan(readings, 70_000)
    // The card's outline is 400 pixels long.
    XCTAssertLessThan(wrong, 250)
    XCTAssertGreaterThan(try score(raw).wrong, 5000)
  }

  func testWhatOnlyTheColourCameraSeesStaysEmpty() throws {
    let rig = try CameraRig(
      depth: depthLens, color: colorLens, colorFromDepth: depthFromColor.inverse)
    let frame = try rig.register(rawFrame(colorPose: depthFromColor))
    let row = (0..<320).map { frame.depthMeters[$0, 120] }
    let cardEnd = try XCTUnwrap(row.lastIndex { $0 > 0 && $0 < 1 })
    let gap = row[(cardEnd + 1)...].prefix { $0 == 0 }.count
    XCTAssertEqual(Float(gap), 305 * 0.065 * (1 / 0.6 - 1 / 1.92), accuracy: 2)
  }

  func testCamerasAtOnePlaceKeepTheDepthCamerasView() throws {
    let rig = try CameraRig(depth: depthLens, color: colorLens)
    let frame = try rig.register(rawFrame(colorPose: .identity))
    XCTAssertEqual(frame.intrinsics, depthLens.intrinsics)
    XCTAssertLessThan(try score(frame).wrong, 250)
    assertError(mentions: "320x240") {
      try rig.register(rawFrame(colorPose: .identity).withTinyDepth)
    }
  }

  func testRaysFollowThePublishedModels() throws {
    let pinhole = Intrinsics(fx: 100, fy: 100, cx: 0, cy: 0, width: 200, height: 200)
    // (0.4, 0.3) has r² = 0.25: it is scaled by 1.025 and shifted by (0.0138, 0.0091).
    let plain = Lens(pinhole, distortion: LensDistortion(openCV: [0.1, 0, 0.01, 0.02]))
    assertNear(try XCTUnwrap(plain.ray(x: 42.38, y: 31.66)), Vector3(0.4, 0.3, 1), within: 1e-4)
    let fisheye = Lens(pinhole, distortion: LensDistortion(isFisheye: true))
    assertNear(try XCTUnwrap(fisheye.ray(x: 25 * .pi, y: 0)), Vector3(1, 0, 1), within: 1e-4)
    XCTAssertNil(Lens(pinhole, distortion: LensDistortion(openCV: [-1])).ray(x: 90, y: 0))
  }

  func testEveryKindOfDepthBecomesMetres() {
    let stored = Raster<Float>(width: 6, height: 1, pixels: [500, .nan, 0, -3, .infinity, 4000])
    XCTAssertEqual(DepthUnits.perMeter(1000).meters(from: stored).pixels, [0.5, 0, 0, 0, 0, 4])
    XCTAssertEqual(
      DepthUnits.disparity(atOneMeter: 1000).meters(from: stored).pixels, [2, 0, 0, 0, 0, 0.25])
    let halves: [UInt16] = [0x3C00, 0xC100, 0x0001, 0x7BFF, 0x7C00]
    XCTAssertEqual(halves.map(Float.init(halfBits:)), [1, -2.5, 0x1p-24, 65504, .infinity])
    XCTAssertTrue(Float(halfBits: 0x7E00).isNaN)
  }
}

extension Frame {
  fileprivate var withTinyDepth: Frame {
    Frame(depthMeters: Raster(width: 4, height: 3, repeating: 1), intrinsics: intrinsics)
  }
}
