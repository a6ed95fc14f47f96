import ScanloomEngine
import ScanloomSimulation
import TestSupport
import XCTest

/// Ghosts, glimpses and holes in a bare room of 4 × 3.5 m, scanned with a real sensor's faults.
final class CleaningTests: XCTestCase {
  private static let layout = FlatLayout(
    rooms: [.init(from: [0, 0], to: [4, 3.5])],
    openings: [.window(at: [0, 1.7], width: 1.1, height: 1.1, sill: 1)])
  private static let room = SimulatedScene(layout: layout, furnished: false)

  /// Turning on the spot, tilting up and down as it goes.
  private static func turns(_ count: Int, at eye: Vector3 = [2, 1.4, 1.9]) -> [Pose] {
    (0..<60 * count).map { step in
      let (angle, tilt) = (Float(step) * .pi / 30, 0.55 * sin(Float(step) * 1.3) - 0.1)
      let ahead = Vector3(sin(angle), 0, cos(angle))
      return Pose(eye: eye + ahead * 0.25, target: eye + ahead * 1.25 + Vector3(0, tilt, 0))
    }
  }

  private func frames(
    of scene: SimulatedScene = room, poses: [Pose] = turns(2), realism: Realism = .rawPhone,
    visitors: [Visitor] = []
  ) -> [Frame] {
    SimulatedScan(
      scene, poses: poses, realism: realism, visitors: visitors, depthWidth: 128,
      photographWidth: 128
    ).frames()
  }

  private func scan(
    _ frames: [Frame], _ change: (inout ReconstructionOptions) -> Void = { _ in }
  ) throws -> PreparedScan {
    var options = ReconstructionOptions()
    options.refinement = .never
    change(&options)
    return try Reconstructor(options, gpu: nil).prepare(FrameArray(frames))
  }

  private func strays(_ points: [Vector3], in scene: SimulatedScene = room, beyond meters: Float)
    -> Int
  {
    points.count { scene.distance(to: $0) > meters }
  }

  func testSomeoneWhoStayedLongAndLeftLeavesNoGhost() throws {
    let person = Visitor.person(at: [2, 0, 0.7], frames: 0..<180)
    var frames = frames(poses: Self.turns(4), realism: .phone, visitors: [person])
    // The stand-in for an unreadable frame is read last, but shows an earlier time.
    frames.insert(frames[30], at: 30)
    frames[30].confidence = Raster(width: 1, height: 1, repeating: .high)
    let raw = try scan(frames) { $0.keepsEverything = true }
    XCTAssertGreaterThan(strays(try raw.mesh().positions, beyond: 0.1), 1000)
    XCTAssertEqual(raw.counts.cleanup, Cleanup())
    let clean = try scan(frames)
    XCTAssertLessThan(strays(try clean.mesh().positions, beyond: 0.1), 20)
    XCTAssertGreaterThan(clean.counts.cleanup.departedReadings, 10_000)
    XCTAssertLessThan(strays(try clean.cloud().positions, beyond: 0.1), 200)
  }

  func testALiveScanForgetsSomeoneWhoLeft() async throws {
    let person = Visitor.person(at: [2, 0, 0.7], frames: 0..<120)
    let session = try ScanSession()
    try session.start()
    for frame in frames(poses: Self.turns(4), realism: .phone, visitors: [person]) {
      try session.submit(frame)
      await session.catchUp()
    }
    let scan = try await session.finish()
    XCTAssertGreaterThan(scan.mesh.positions.count, 100_000)
    XCTAssertLessThan(strays(scan.mesh.positions, beyond: 0.1), 100)
  }

  func testADoorThatWasOpenedLeavesItsDoorwayOpen() throws {
    let door = FlatLayout.Opening.door(at: [2, 3.5])
    let layout = FlatLayout(
      rooms: [.init(from: [0, 0], to: [4, 3.5]), .init(from: [0, 3.62], to: [4, 5])],
      openings: [door])
    let closed = Visitor.leaf(of: door, in: layout, opensAt: 120).prefix(1)
    let scene = SimulatedScene(layout: layout, furnished: false)
    let mesh = try scan(
      frames(of: scene, poses: Self.turns(3), realism: .phone, visitors: Array(closed))
    ).mesh()
    let doorway = Bounds(min: [1.7, 0.3, 3.4], max: [2.3, 1.8, 3.7])
    XCTAssertEqual(mesh.positions.count(where: doorway.contains), 0)
    XCTAssertGreaterThan(mesh.positions.count { abs($0.z - 3.5) < 0.02 }, 10_000)
  }

  func testWhatAMirrorAndAWindowShowIsLeftOutAndCounted() throws {
    let scene = Self.room.adding(Mirror(center: [3.99, 1.3, 1.7], facing: [-1, 0, 0]))
    let frames = frames(of: scene, poses: Self.turns(2, at: [2.4, 1.4, 1.9]))
    func outside(_ points: [Vector3]) -> Double {
      Double(points.count { $0.x > 4.5 || $0.x < -0.8 }) / Double(points.count)
    }
    XCTAssertGreaterThan(
      outside(try scan(frames) { $0.keepsEverything = true }.mesh().positions), 0.02)
    let clean = try scan(frames)
    XCTAssertLessThan(outside(try clean.mesh().positions), 0.001)
    XCTAssertGreaterThan(clean.counts.cleanup.glimpsedSquareMeters, 1)
    XCTAssertLessThan(outside(try clean.cloud().positions), 0.002)
  }

  func testCoarseVoxelsInventNothingOutsideTheRoom() throws {
    let frames = frames(poses: Self.turns(1), realism: .phone)
    for voxelMeters: Float in [0.1, 0.2, 0.4] {
      let mesh = try scan(frames) { $0.fusion.voxelMeters = voxelMeters }.mesh()
      XCTAssertEqual(strays(mesh.positions, beyond: 0.2 + voxelMeters), 0, "\(voxelMeters)")
    }
  }

  func testPointsFromFramesWithoutPhotographsTakeTheirNeighboursColor() throws {
    let red = RGBA(200, 30, 30)
    let frames = SimulatedScan(
      .sphere(paint: .plain(red)), poses: CameraPath.orbit(), realism: .phone, depthWidth: 128,
      photographWidth: 128, photographInterval: 2
    ).frames()
    let raw = try scan(frames) { $0.keepsEverything = true }.cloud()
    XCTAssertGreaterThan(raw.colors.count { $0 == .neutral }, raw.count / 10)
    let clean = try scan(frames).cloud()
    XCTAssertLessThan(clean.colors.count { $0.r < $0.g + 50 }, clean.count / 50)
  }

  func testAThinPoleStays() throws {
    let pole = Solid.cylinder(
      from: [2, 0, 0.8], to: [2, 1.6, 0.8], radius: 0.02, paint: .plain(.neutral))
    let mesh = try scan(frames(of: Self.room.adding([pole]), realism: .phone)).mesh()
    let onPole = mesh.positions.filter { pow($0.x - 2, 2) + pow($0.z - 0.8, 2) < 0.0025 }
    for height in stride(from: Float(0.4), to: 1.5, by: 0.1) {
      XCTAssertTrue(onPole.contains { abs($0.y - height) < 0.03 }, "\(height)")
    }
  }

  func testUnseenFloorIsFilledAlongItsPlaneAndTheWindowStaysOpen() throws {
    let frames = frames(realism: .phone)
    let underfoot = Vector3(2, 0, 1.9)
    let raw = try scan(frames) { $0.keepsEverything = true }.mesh()
    XCTAssertNil(TriangleTree(raw).nearest(to: underfoot, within: 0.3))
    let clean = try scan(frames)
    let mesh = try clean.mesh()
    let tree = TriangleTree(mesh)
    XCTAssertNotNil(tree.nearest(to: underfoot, within: 0.003))
    XCTAssertNil(tree.nearest(to: [0, 1.55, 1.7], within: 0.45))
    XCTAssertNotNil(tree.nearest(to: [4, 1.2, 3.5], within: 0.006), "the corner is sharp")
    let measures = try mesh.measures()
    XCTAssertEqual(measures.pieceCount, 1)
    XCTAssertTrue(measures.isManifold && measures.isConsistentlyWound)
    XCTAssertGreaterThan(clean.counts.cleanup.filledSquareMeters, 3)
    XCTAssertTrue(try mesh == withThreads(1) { try scan(frames).mesh() })
  }

  func testAClosedRoomIsWatertightAndMakesACollisionMesh() throws {
    let top = Solid.box(from: [2.8, 0.7, 0.4], to: [3.6, 0.74, 1.1], paint: .plain(.neutral))
    let frames = frames(of: Self.room.adding([top]))
    for limit in [nil, 2000] {
      let mesh = try scan(frames) { ($0.isClosed, $0.maxTriangles) = (true, limit) }.mesh()
      let (measures, tree) = (try mesh.measures(), TriangleTree(mesh))
      XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound && measures.pieceCount == 1)
      XCTAssertLessThanOrEqual(mesh.triangles.count, limit ?? .max)
      let volume = 14 * Double(Self.layout.ceilingHeight)
      XCTAssertEqual(try XCTUnwrap(measures.volumeCubicMeters), volume, accuracy: 0.06 * volume)
      let floor = try XCTUnwrap(tree.nearest(to: [2, 0, 1.9], within: 0.03))
      XCTAssertGreaterThan(mesh.areaNormal(of: mesh.triangles[floor.triangle]).normalized.y, 0.95)
      XCTAssertNotNil(tree.nearest(to: [3.1, 0.74, 0.8], within: 0.05), "the legless table stays")
    }
  }

  func testFlyingPixelsAndTheirColoursAreMendedWithoutConfidence() throws {
    var frame = flatFrame(depthMeters: 2, width: 256)
    let blur: [Float] = [1.02, 1.2, 1.5, 1.8, 1.98]
    frame.depthMeters = Raster(width: 256, height: 192) { x, _ in
      x < 126 ? 1 : x > 130 ? 2 : blur[x - 126]
    }
    frame.color = Raster(width: 256, height: 192) { x, _ in x < 131 ? RGBA(255, 0, 0) : .neutral }
    let scan = try scan([frame])
    let cloud = try scan.cloud()
    XCTAssertLessThanOrEqual(cloud.positions.count { $0.z > 1.05 && $0.z < 1.95 }, 12)
    XCTAssertEqual(scan.counts.cleanup.flyingReadings, 3 * 188)
    let tinged = zip(cloud.positions, cloud.colors).count { $0.z > 1.95 && $1 != .neutral }
    XCTAssertLessThanOrEqual(tinged, 4)
  }

  func testASmallThingSeenCloselyStaysAndOneSeenFromAfarIsACrumb() throws {
    for (meters, stays) in [(Float(0.3), true), (1.5, false)] {
      var frame = flatFrame(depthMeters: 3, width: 256)
      let half = Int(0.045 * 256 / meters)
      frame.depthMeters = Raster(width: 256, height: 192) { x, y in
        abs(x - 128) < half && abs(y - 96) < half ? meters : 3
      }
      let scan = try scan([frame])
      XCTAssertEqual(try scan.mesh().positions.contains { $0.z < 2 }, stays)
      XCTAssertEqual(scan.counts.cleanup.crumbs, stays ? 0 : 1)
    }
  }
}
