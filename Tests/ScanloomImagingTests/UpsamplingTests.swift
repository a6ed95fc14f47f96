import ScanloomCore
import ScanloomImaging
import ScanloomSimulation
import TestSupport
import XCTest

final class UpsamplingTests: XCTestCase {
  private let methods: [UpsamplingMethod] = [.edgeAware, .guided(), .bilinear]

  /// Slanted steps with noise and holes.
  private func roughDepth(_ width: Int, _ height: Int) -> Raster<Float> {
    var random = SeededRandom(seed: 5)
    return Raster(width: width, height: height) { x, y in
      let meters = 1 + Float((2 * x + y) / 19 % 3) + 0.01 * Float(x) + random.uniform(0...0.01)
      return random.uniform() < 0.1 ? 0 : meters
    }
  }

  private func upsample(
    _ depth: Raster<Float>, _ photograph: Raster<RGBA>, _ method: UpsamplingMethod = .edgeAware
  ) throws -> Raster<Float> {
    let (width, height) = (photograph.width, photograph.height)
    return try DepthUpsampling(width: width, height: height, photograph: photograph, method: method)
      .applyPadded(depth)
  }

  private func differing(_ a: Raster<Float>, _ b: Raster<Float>, by meters: Float) -> Int {
    zip(a.pixels, b.pixels).filter { !(abs($0 - $1) <= meters) }.count
  }

  func testEachMethodMatchesItsReferenceAtAnySize() throws {
    for (w, h, width, height) in [
      (37, 53, 148, 212), (30, 50, 30, 50), (21, 9, 50, 31), (1, 1, 3, 3),
    ] {
      let (depth, large): (_, Raster<RGBA>) = (roughDepth(w, h), noise(width, height))
      let small = try large.scaled(width: w, height: h)
      let plain = referenceBilinear(depth, width: width, height: height)
      XCTAssertEqual(differing(try upsample(depth, large, .bilinear), plain, by: 1e-5), 0)
      for (diameter, epsilon) in [(5, 0.004), (9, 0.0005)] {
        let actual = try upsample(
          depth, large, .guided(diameter: diameter, epsilon: Float(epsilon)))
        let expected = referenceGuided(
          depth, small: small, large: large, radius: diameter / 2, epsilon: epsilon)
        XCTAssertEqual(differing(actual, expected, by: 5e-4), 0)
      }
      // Rounding may settle a tie between two readings either way.
      var sharp = referenceEdgeAware(depth, small: small, large: large)
      if width > w { sharp = referenceDespeckled(sharp) }
      XCTAssertLessThanOrEqual(
        differing(try upsample(depth, large), sharp, by: 1e-5), width * height / 2000)
    }
  }

  func testThreadsPoolsAndKindsOfHoleChangeNothing() throws {
    let (depth, photograph): (_, Raster<RGBA>) = (roughDepth(40, 110), noise(200, 500))
    let pool = RasterPool()
    for method in methods {
      let filter = DepthUpsampling(width: 120, height: 330, photograph: photograph, method: method)
      let expected = try withThreads(1) { try filter.apply(to: depth) }
      for hole: Float in [.nan, .infinity, -3] {
        pool.recycle(Raster(width: 120, height: 330, repeating: Float.nan))
        let holed = depth.map { $0 > 0 ? $0 : hole }
        XCTAssertEqual(try withThreads(3) { try filter.apply(to: holed, pool: pool) }, expected)
      }
    }
  }

  func testAHoleKeepsItsOutlineAndPullsNothing() throws {
    let depth = Raster<Float>(width: 12, height: 8) { x, _ in x < 5 ? 0 : 2 }
    let expected = Raster<Float>(width: 48, height: 32) { x, _ in x < 20 ? 0 : 2 }
    for method in methods {
      XCTAssertEqual(differing(try upsample(depth, noise(48, 32), method), expected, by: 1e-3), 0)
    }
  }

  func testAPatternOnAWallDoesNotBecomeRelief() throws {
    let wall = Raster<Float>(width: 40, height: 30) { x, y in 1 + Float(3 * x + y) * 0.01 }
    let pattern: Raster<RGBA> = noise(160, 120)
    XCTAssertEqual(try upsample(wall, pattern), try upsample(wall, pattern, .bilinear))
  }

  func testAnEdgeGoesWhereThePhotographHasIt() throws {
    // The depth is the same each time: only the photograph can tell where the edge is.
    let depth = Raster<Float>(width: 10, height: 4) { x, _ in x < 5 ? 1 : 3 }
    for edge in 19...21 {
      let photograph = Raster(width: 40, height: 16) { x, _ in
        x < edge ? RGBA(220, 40, 40) : RGBA(30, 200, 200)
      }
      let expected = Raster<Float>(width: 40, height: 16) { x, _ in x < edge ? 1 : 3 }
      XCTAssertEqual(try upsample(depth, photograph), expected)
    }
  }

  func testTheDefaultBeatsBilinearInSimulatedRooms() throws {
    for scene in [SimulatedScene.demoRoom(), .generatedFlat(seed: 7, roomCount: 2)] {
      let scan = SimulatedScan(
        scene, frameCount: 6, realism: .phone, depthWidth: 128, photographWidth: 512)
      var (errors, outliers) = ([0.0, 0, 0], [0, 0, 0])
      for frame in scan.frames() {
        let camera = frame.intrinsics.resized(width: 512, height: 384)
        let truth = scene.depth(from: frame.worldFromCamera, intrinsics: camera)
        for (index, method) in methods.enumerated() {
          let depth = try frame.upsampled(by: 4, method: method).depthMeters
          for (actual, wanted) in zip(depth.pixels, truth.pixels) where actual > 0 && wanted > 0 {
            errors[index] += Double(abs(actual - wanted))
            if abs(actual - wanted) > 0.05 { outliers[index] += 1 }
          }
        }
      }
      XCTAssertLessThan(errors[0], min(errors[1], errors[2]))
      XCTAssertLessThan(outliers[0], min(outliers[1], outliers[2]) * 2 / 3)
    }
  }

  func testConfidenceIsInterpolatedAndRounded() throws {
    let levels = Raster<Confidence>(width: 3, height: 1, pixels: [.low, .high, .medium])
    let enlarged = try ConfidenceScaling(width: 12, height: 2).applyPadded(levels)
    let row: [UInt8] = [0, 0, 0, 1, 1, 2, 2, 2, 1, 1, 1, 1]
    XCTAssertEqual(enlarged.pixels.map(\.rawValue), row + row)
  }

  func testAnUpsampledSourceGivesPointsOnTheSameSurfaces() throws {
    let scan = SimulatedScan(
      .redBoxBeforeWall(), poses: CameraPath.sweep(frameCount: 3), depthWidth: 64,
      photographInterval: 2)
    let source = scan.upsampled(by: 3)
    XCTAssertEqual(source.headers, scan.headers)
    var frameCount = 0
    for (size, width) in [(PhotographSize.depth, 192), (.full, 640), (.omitted, nil)] {
      try source.forEachFrame(at: [1, 2], photographs: size, reporter: Reporter()) {
        position, frame in
        try frame.validate()
        XCTAssertEqual(frame.depthMeters.width, 192)
        XCTAssertEqual(frame.color?.width, position == 2 ? width : nil)
        let points = frame.depthMeters.pixels.enumerated().filter { $1 > 0 }.map { index, meters in
          frame.worldFromCamera
            * frame.intrinsics.unproject(
              x: Float(index % 192), y: Float(index / 192), depthMeters: meters)
        }
        XCTAssertLessThan(scan.scene.meanDistance(to: points), 0.001)
        frameCount += 1
      }
    }
    XCTAssertEqual(frameCount, 6)
  }

  func testSettingsWithoutMeaningAreRefused() {
    let camera = Intrinsics(fx: 9, fy: 9, cx: 4, cy: 4, width: 8, height: 8)
    let frame = Frame(depthMeters: roughDepth(8, 8), intrinsics: camera)
    for factor in [0, -1, 2049, Int.max] {
      assertError(mentions: "by \(factor)", "1 to 2048") { try frame.upsampled(by: factor) }
    }
    for method in [
      UpsamplingMethod.guided(diameter: 4), .guided(diameter: -3), .guided(epsilon: .nan),
    ] {
      assertError(mentions: "odd diameter") { try frame.upsampled(by: 2, method: method) }
    }
  }
}
