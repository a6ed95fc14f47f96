import ScanloomCore
import ScanloomMeshEditing
import ScanloomSurface
import TestSupport
import XCTest

final class PoissonTests: XCTestCase {
  private let watertight = PoissonOptions(gaps: .watertight)

  private func worstError(onUnitSphere mesh: Mesh) -> Float {
    mesh.positions.map { abs($0.length - 1) }.max() ?? .infinity
  }

  func testASphereHasItsRadiusVolumeColoursAndDensity() throws {
    var cloud = Clouds.sphere(8000).withoutNormals
    cloud.colors = cloud.positions.map { RGBA(levels: $0 * 100 + 128) }
    cloud.origin = [500_000, 4_000_000, 30]
    let mesh = try cloud.poissonSurface().mesh
    XCTAssertLessThan(worstError(onUnitSphere: mesh), 0.01)
    XCTAssertEqual(try XCTUnwrap(mesh.measures().volumeCubicMeters), 4.1888, accuracy: 0.015)
    XCTAssertEqual(mesh.origin, cloud.origin)
    for vertex in mesh.positions.indices {
      assertNear(mesh.colors[vertex].levels, mesh.positions[vertex] * 100 + 128, within: 9)
      assertNear(mesh.normals[vertex], mesh.positions[vertex], within: 0.3)
    }
    XCTAssertEqual(
      mesh.densities.sorted()[mesh.densities.count / 2], 8000 / (4 * .pi), accuracy: 130)
  }

  func testScaleAndThreadCountChangeNothing() throws {
    let cloud = Clouds.torus(8000).withoutNormals
    let plain = try withThreads(1) { try cloud.poissonSurface() }
    XCTAssertEqual(plain.mesh, try withThreads(5) { try cloud.poissonSurface().mesh })
    for scale: Float in [1e-12, 0.01, 100, 1e12] {
      let scaled = try PointCloud(positions: cloud.positions.map { $0 * scale }).poissonSurface()
      XCTAssertEqual(scaled.cellMeters / scale, plain.cellMeters, accuracy: 1e-5)
      XCTAssertEqual(scaled.mesh.triangles.count, plain.mesh.triangles.count, accuracy: 40)
      // A closed torus has exactly twice as many faces as vertices.
      XCTAssertEqual(scaled.mesh.triangles.count, 2 * scaled.mesh.positions.count)
    }
  }

  func testClumpsUnevenDensityNoiseAndStraysLeaveASphere() throws {
    var random = SeededRandom(seed: 6)
    var littered = Clouds.sphere(10_000).withoutNormals
    littered.positions += (0..<100).map { _ in random.gaussianVector() * 2 }
    littered.positions += [[1e6, 0, 0], [.nan, 0, 0], [0, -.infinity, 0], [3e38, -3e38, 0]]
    let clouds = [
      "clumps": Clouds.sphere(3000).clumped(by: 20, jitter: Vector3(repeating: 1e-3)),
      "uneven": Clouds.sphere(60_000).keeping { random.uniform() < exp(2 * ($0.x - 1)) },
      "noise": Clouds.sphere(100_000, noise: 0.01), "strays": littered,
    ]
    for (name, cloud) in clouds {
      let mesh = try cloud.withoutNormals.poissonSurface().mesh
      XCTAssertLessThan(worstError(onUnitSphere: mesh), 0.06, name)
      XCTAssertEqual(try mesh.measures().areaSquareMeters, 4 * .pi, accuracy: 0.25, name)
    }
  }

  func testNoisierSpotsDoNotBecomeHoles() throws {
    var random = SeededRandom(seed: 8)
    var cloud = Clouds.sphere(250_000).withoutNormals
    cloud.positions = cloud.positions.map { point in
      let blotch: Float = sin(15 * point.x) * sin(15 * point.y) * sin(15 * point.z)
      let noise: Float = blotch > 0.3 ? 0.02 : 0.006
      return point * (1 + noise * random.gaussian())
    }
    XCTAssertEqual(EdgeAdjacency(try cloud.poissonSurface().mesh).borderEdgeCount, 0)
  }

  func testAnOpeningStaysOpenUnlessAskedOtherwise() throws {
    let hole = Vector3(0.5, 0, 0.5)
    let cloud = Clouds.square(20_000).keeping { ($0 - hole).length > 0.15 }
    let open = try cloud.poissonSurface().mesh
    XCTAssertGreaterThan(try XCTUnwrap(TriangleTree(open).nearest(to: hole)).distance, 0.13)
    XCTAssertEqual(try open.measures().areaSquareMeters, 1 - .pi * 0.15 * 0.15, accuracy: 0.04)
    let whole = try cloud.poissonSurface(PoissonOptions(gaps: .trimmed(quantile: 0))).mesh
    XCTAssertLessThan(try XCTUnwrap(TriangleTree(whole).nearest(to: hole)).distance, 0.01)
    let trimmed = try cloud.poissonSurface(PoissonOptions(gaps: .trimmed(quantile: 0.1))).mesh
    XCTAssertEqual(
      Float(trimmed.positions.count) / Float(whole.positions.count), 0.9, accuracy: 0.005)
    XCTAssertGreaterThanOrEqual(
      trimmed.densities.min() ?? 0, whole.densities.sorted()[whole.densities.count / 10 - 1])
  }

  func testASheetEndsAtItsCorners() throws {
    for side in [50, 75, 100, 140] {
      let lattice = Clouds.box([side, 1, side]).keeping { $0.y == 1 }
      var scattered = Clouds.square(side * side)
      scattered.positions = scattered.positions.map { $0 * Float(side) }
      for cloud in [lattice, scattered] {
        let (bounds, inner) = (try cloud.poissonSurface().mesh.bounds, cloud.bounds)
        XCTAssertLessThan(
          (bounds.max - inner.max).greater(inner.min - bounds.min).max(), 2.5, "\(side)")
      }
    }
  }

  func testADoorwayStaysOpenAmongSparsePoints() throws {
    for (spacing, isOnLattice): (Float, Bool) in [(0.1, true), (0.1, false), (0.125, true)] {
      let mesh = try Clouds.room(spacing: spacing, isOnLattice: isOnLattice).poissonSurface().mesh
      XCTAssertGreaterThan(try XCTUnwrap(TriangleTree(mesh).nearest(to: Clouds.door)).distance, 0.3)
      XCTAssertEqual(try mesh.measures().areaSquareMeters, 85 - 0.9 * 2.05, accuracy: 3)
    }
  }

  func testASuddenChangeOfDensityLeavesNoCrack() throws {
    var random = SeededRandom(seed: 10)
    let cloud = Clouds.sphere(100_000).keeping { $0.y > 0.3 || random.uniform() < 0.04 }
    XCTAssertEqual(EdgeAdjacency(try cloud.poissonSurface().mesh).borderEdgeCount, 0)
  }

  func testASmallObjectFarFromTheRestIsKept() throws {
    var cloud = Clouds.sphere(40_000)
    let small = Clouds.sphere(380)
    cloud.positions += small.positions.map { $0 * 0.1 + [12, 0, 0] } + [[-30, 0, 0]]
    cloud.normals += small.normals + [[1, 0, 0]]
    let log = WarningLog()
    let mesh = try cloud.poissonSurface(reporter: log.reporter).mesh
    XCTAssertEqual(mesh.bounds.max.x, 12.1, accuracy: 0.01)
    XCTAssertEqual(log.warnings, ["ignored 1 point far from the rest"])
  }

  func testAskingForMoreDepthNeverGivesLessDetail() throws {
    for count in [3000, 5000, 7000, 10_000] {
      let cloud = Clouds.sphere(count)
      let (plain, deep) = (try cloud.poissonSurface(), try cloud.poissonSurface(.init(depth: 9)))
      XCTAssertLessThanOrEqual(deep.cellMeters, plain.cellMeters)
      XCTAssertGreaterThanOrEqual(deep.mesh.triangles.count, plain.mesh.triangles.count)
      XCTAssertTrue(deep.isLimitedByPoints && !plain.isLimitedByPoints)
    }
  }

  func testADepthThatCannotFitIsRefusedWithOneThatCan() throws {
    let cloud = Clouds.sphere(60_000)
    var options = PoissonOptions(depth: 9, maxMemoryBytes: 64 << 20)
    assertError(mentions: "a depth of 6 or a voxel size of") { try cloud.poissonSurface(options) }
    options.depth = 6
    XCTAssertEqual(try cloud.poissonSurface(options).depth, 6)
    options.maxMemoryBytes = 1 << 20
    assertError(mentions: "points alone") { try cloud.poissonSurface(options) }
  }

  func testWatertightClosesOpenAndSparseCloudsFacingOutward() throws {
    var room = Clouds.box([30, 20, 40]).keeping { $0.y < 20 }
    room.normals = room.normals.map { -$0 }
    let clouds = [
      "dome": Clouds.sphere(4000).keeping { $0.y > 0 }, "sparse": Clouds.sphere(60), "room": room,
      "sheet": Clouds.square(2000).withoutNormals,
    ]
    for (name, cloud) in clouds {
      let mesh = try cloud.poissonSurface(watertight).mesh
      let measures = try mesh.measures()
      XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound, name)
      XCTAssertEqual(measures.pieceCount, 1, name)
      let flux = mesh.triangles.map { mesh.areaNormal(of: $0).dot(mesh.positions[Int($0.x)]) }
      XCTAssertGreaterThan(flux.reduce(0, +), 0, name)
      let fit = try ModelComparison(.cloud(cloud), reference: .mesh(mesh), samples: 10)
      XCTAssertLessThan(fit.toReference.median, 0.01 * cloud.bounds.size.length, name)
    }
  }

  func testDepthSetsTheCellUntilThePointsSupportNoMore() throws {
    let cloud = Clouds.sphere(20_000)
    for depth in 3...6 {
      let surface = try cloud.poissonSurface(PoissonOptions(depth: depth))
      XCTAssertEqual(surface.depth, depth)
      XCTAssertEqual(surface.cellMeters, 2.2 / Float(1 << depth), accuracy: 1e-3)
      XCTAssertLessThan(worstError(onUnitSphere: surface.mesh), 0.25 * surface.cellMeters)
    }
    XCTAssertEqual(try cloud.poissonSurface(PoissonOptions(depth: 11)).depth, 7)
  }

  func testDepthElevenCostsOnlyTheSurface() throws {
    var cloud = Clouds.sphere(4000)
    cloud.positions = cloud.positions.map { $0 * 0.01 }
    cloud.positions += cloud.positions.map { $0 + 1 }
    cloud.normals += cloud.normals
    let surface = try cloud.poissonSurface(PoissonOptions(depth: 11))
    XCTAssertEqual(surface.depth, 11)
    let volume = try XCTUnwrap(surface.mesh.measures().volumeCubicMeters)
    XCTAssertEqual(volume * 1e6, 2 * 4.1888, accuracy: 0.1)
  }

  func testUnsoundNormalsAreEstimatedWithANotice() throws {
    let sphere = Clouds.sphere(2000)
    let faults: KeyValuePairs<String, [Vector3]> = [
      "no normals": [], "zero": sphere.normals.map { $0 * 0 },
      "not numbers": sphere.normals.map { $0 * .nan },
      "do not agree": sphere.normals.enumerated().map { $0 % 2 == 0 ? $1 : -$1 },
    ]
    for (notice, normals) in faults {
      let log = WarningLog()
      let surface = try PointCloud(positions: sphere.positions, normals: normals)
        .poissonSurface(reporter: log.reporter)
      XCTAssertEqual(log.warnings.map { $0.contains(notice) }, [true], notice)
      XCTAssertEqual(surface.facing, .outward)
    }
    let inward = PointCloud(positions: sphere.positions, normals: sphere.normals.map { $0 * -7 })
    let surface = try inward.poissonSurface()
    XCTAssertNil(surface.facing)
    XCTAssertLessThan(surface.mesh.normals[0].dot(surface.mesh.positions[0]), -0.9)
  }

  func testCloudsWithoutASurfaceAreRefused() {
    func mesh(_ points: [Vector3]) throws -> Mesh {
      try PointCloud(positions: points).poissonSurface().mesh
    }
    assertError(mentions: "0 usable points") { try mesh([]) }
    assertError(mentions: "1 usable point") {
      try mesh([.zero, [.nan, 0, 0], [0, .infinity, 0]])
    }
    assertError(mentions: "one place") { try mesh(Array(repeating: [1, 2, 3], count: 900)) }
    assertError(mentions: "one line") { try mesh((0..<900).map { Vector3(1, 2, 3) * Float($0) }) }
    assertError(mentions: "depth") {
      try Clouds.sphere(99).poissonSurface(PoissonOptions(depth: 12))
    }
  }

  func testOddCloudsGiveAnErrorOrAValidMesh() throws {
    var random = SeededRandom(seed: 7)
    let scales: [Float] = [0, .leastNonzeroMagnitude, 1e-6, 1, 1, 1, 1e6, 1e38]
    var meshCount = 0
    for trial in 0..<90 {
      let shape = Vector3((0..<3).map { _ in scales[Int(random.next() % 8)] })
      var points = (0..<[3, 4, 9, 40, 200][trial % 5]).map { _ in random.gaussianVector() }
      if trial % 3 == 0 { points = points.map { $0.rounded(.down) } }
      if trial % 7 == 0 { points += Array(repeating: .zero, count: 3000) }
      let options = PoissonOptions(
        depth: [nil, 3, 11][trial / 5 % 3], gaps: trial % 2 == 0 ? .open : .watertight)
      do {
        let mesh = try PointCloud(positions: points.map { $0 * shape }).poissonSurface(options).mesh
        try mesh.validate()
        XCTAssertTrue((mesh.positions + mesh.normals).allSatisfy(\.isFinite))
        XCTAssertTrue(mesh.densities.allSatisfy(\.isFinite))
        XCTAssertTrue(options.gaps == .open || EdgeAdjacency(mesh).borderEdgeCount == 0)
        meshCount += 1
      } catch is ScanloomError {}
    }
    XCTAssertGreaterThan(meshCount, 15)
  }

  func testEveryStageCanBeCancelled() {
    for stage in ["normals", "solve", "extract", "trim"] {
      let reporter = Reporter(onProgress: { if $0.stage == stage { throw CancellationError() } })
      XCTAssertThrowsError(try Clouds.sphere(300).poissonSurface(reporter: reporter), stage)
    }
  }

  func testOptionsAreSavedAsJSON() throws {
    let options = PoissonOptions(
      depth: 5, gaps: .trimmed(quantile: 0.5), facing: .toward([1, 2, 3]), maxMemoryBytes: 9)
    try assertCodable(defaults: PoissonOptions(), changed: options)
    try assertCodable(
      defaults: NormalOptions(),
      changed: NormalOptions(neighbors: 4, radiusMeters: 1, facing: .inward))
  }
}
