import ScanloomCore
import ScanloomImaging
import ScanloomSimulation
import ScanloomVulkan
import TestSupport
import XCTest

/// The GPU against the CPU's filters, which the other tests hold against references and truth.
final class GPUTests: XCTestCase {
  private static let started = Result { try GPUImaging(allowsSoftware: true) }

  private func gpu() throws -> GPUImaging {
    if case .failure(let error) = Self.started, "\(error)".hasPrefix("no GPU can be used") {
      throw XCTSkip("\(error)")
    }
    return try Self.started.get()
  }

  func testConversionIsExactAtFullSizeAndCloseWhenScaled() throws {
    let gpu = try gpu()
    let (luma, chroma): (Raster<UInt8>, Raster<CbCr>) = (noise(301, 251), noise(151, 126, seed: 2))
    let bgra: Raster<BGRA> = noise(301, 251)
    for (width, height, tolerance) in [(301, 251, 0.0), (40, 33, 4)] {
      for encoding in [YCbCrEncoding.arKit, YCbCrEncoding(matrix: .bt709, range: .video)] {
        try withPaddedRows(luma) { luma in
          try withPaddedRows(chroma) { chroma in
            let image = try YCbCrImage(luma: luma, chroma: chroma, encoding: encoding)
            let expected = try image.photograph(width: width, height: height)
            let actual = try gpu.photograph(of: image, width: width, height: height)
            assertColors(actual, within: tolerance) { expected[$0, $1].channels }
          }
        }
      }
      let expected = try BGRAConversion(width: width, height: height).apply(to: bgra)
      let actual = try withPaddedRows(bgra) {
        try gpu.photograph(of: $0, width: width, height: height)
      }
      assertColors(actual, within: min(tolerance, 1)) { expected[$0, $1].channels }
    }
  }

  func testEachUpsamplingMethodAgrees() throws {
    let gpu = try gpu()
    let scan = SimulatedScan(
      .redBoxBeforeWall(), poses: CameraPath.sweep(), realism: .phone, depthWidth: 96)
    var frame = scan.frame(at: 2)
    for index in stride(from: 0, to: 96 * 72, by: 17) {
      frame.depthMeters.pixels[index] = [0, .nan, -1, .infinity][index % 4]
    }
    for photograph in [frame.color, noise(200, 150), nil] {
      frame.color = photograph
      for method in [UpsamplingMethod.edgeAware, .guided(), .bilinear] {
        for factor in [1, 3, 4] {
          let expected = try frame.upsampled(by: factor, method: method).depthMeters.pixels
          let actual = try frame.upsampled(by: factor, method: method, backend: gpu).depthMeters
            .pixels
          let differing = zip(actual, expected).filter { !(abs($0 - $1) < 2e-4) }.count
          // Rounding may settle a tie between two readings either way.
          let allowed = method == .edgeAware ? expected.count / 5000 : 0
          XCTAssertLessThanOrEqual(differing, allowed, "\(method) by \(factor)")
        }
      }
    }
  }

  func testUnprojectionAgrees() throws {
    let gpu = try gpu()
    let filter = Unprojection(
      intrinsics: Intrinsics(fx: 150, fy: 140, cx: 70, cy: 55, width: 150, height: 120),
      worldFromCamera: Pose(eye: Vector3(1, 2, 3), target: .zero))
    let depth = Raster<Float>(width: 75, height: 60) { x, y in [0, 1, .nan, 2.5, -1][(x + y) % 5] }
    let actual = try withPaddedRows(depth) { try gpu.apply(filter, to: $0) }
    for (point, expected) in zip(actual.pixels, try filter.apply(to: depth).pixels) {
      XCTAssertEqual(point.isFinite, expected.isFinite)
      if expected.isFinite { assertNear(point, expected, within: 1e-5) }
    }
  }

  func testPictureFiltersAgree() throws {
    let gpu = try gpu()
    let picture: Raster<RGBA> = noise(131, 77)
    let depth = Raster<Float>(width: 33, height: 20) { x, y in
      y < 4 ? [0, .nan, -1, .infinity][y] : Float(x * y) / 90
    }
    func compare(_ actual: Raster<RGBA>, _ expected: Raster<RGBA>, within levels: Double) {
      assertColors(actual, within: levels) { expected[$0, $1].channels }
    }
    let (gray, jet) = (GrayDepth(offsetMeters: 0.5, rangeMeters: 3), JetDepth(maxDepthMeters: 4))
    try withPaddedRows(depth) { rows in
      compare(try gpu.apply(gray, to: rows), try gray.apply(to: depth), within: 1)
      compare(try gpu.apply(jet, to: rows), try jet.apply(to: depth), within: 1)
      assertError(mentions: "span") { try gpu.apply(JetDepth(maxDepthMeters: 0), to: rows) }
    }
    let tint = ColorMatrix(
      Matrix3(rows: Vector3(0.2, 1.1, 0), Vector3(-0.4, 0, 1), Vector3(0.3, 0.3, 0.3)),
      offset: Vector3(0, 0.1, -0.2))
    try withPaddedRows(picture) { rows in
      XCTAssertEqual(try gpu.apply(.rosy, to: rows), try ColorMatrix.rosy.apply(to: picture))
      compare(try gpu.apply(tint, to: rows), try tint.apply(to: picture), within: 1)
      for overlay: Raster<RGBA> in [noise(131, 77, seed: 5), noise(33, 20, seed: 6)] {
        let mix = Mix(overlay: overlay, factor: 0.7)
        compare(try gpu.apply(mix, to: rows), try mix.apply(to: picture), within: 2)
      }
    }
  }

  func testAnImpossibleSizeIsRefused() throws {
    let (gpu, image): (_, Raster<BGRA>) = (try gpu(), noise(2, 2))
    assertError(mentions: "0x5") {
      try image.withRows { try gpu.photograph(of: $0, width: 0, height: 5) }
    }
  }
}
