import ScanloomCore
import ScanloomSimulation
import ScanloomViewer
import TestSupport
import XCTest

final class FramingTests: XCTestCase {
  /// A room with green far walls; its ceiling, its near walls and a picture on one are blue. A red
  /// ball lies under a hanging lamp.
  private func room() -> Mesh {
    let layout = FlatLayout(rooms: [.init(from: [0, 0], to: [4, 3.6])])
    var solids = layout.shell { _, wall in .plain(wall == 0 || wall == 3 ? green : blue) }
    solids[1] = .box(from: [-0.1, 2.6, -0.1], to: [4.1, 2.8, 3.7], paint: .plain(blue))
    solids.append(.box(from: [1, 1, 3.54], to: [2, 1.7, 3.7], paint: .plain(blue)))
    solids.append(.sphere(center: [3, 0.3, 2.8], radius: 0.3, paint: .plain(red)))
    solids.append(.sphere(center: [3, 2.1, 2.8], radius: 0.2, paint: .plain(green)))
    return SimulatedScene(solids: solids, layout: layout).surfaceMesh(spacingMeters: 0.04)
  }

  private func share(of color: RGBA, in picture: Picture) -> Float {
    let near = picture.image.pixels.filter { ($0.levels - color.levels).length < 100 }
    return Float(near.count) / Float(picture.image.pixels.count)
  }

  func testARoomLosesItsCeilingAndNearWallsAsMeshOrCloud() throws {
    let mesh = room()
    let bare = PointCloud(positions: mesh.positions, colors: mesh.colors)
    for model in [Model.mesh(mesh), .cloud(mesh.vertices), .cloud(bare)] {
      let picture = try model.picture(smallPicture { $0.viewpoint = .orbit(azimuthDegrees: 40) })
      XCTAssertTrue(picture.isCutAway)
      // Points are wider than the ends and feet of the near walls, which remain as lines.
      XCTAssertLessThan(share(of: blue, in: picture), model.mesh == nil ? 0.02 : 0.004)
      XCTAssertGreaterThan(share(of: green, in: picture), 0.15)
      XCTAssertGreaterThan(share(of: red, in: picture), 0.006)
    }
    let whole = try Model.mesh(mesh).picture(smallPicture { $0.cutsAway = false })
    XCTAssertEqual(share(of: red, in: whole), 0)
  }

  func testAnObjectOfARoomsSizeIsNotCut() throws {
    let box = Solid.box(center: .zero, size: [4, 2.5, 3], paint: .plain(red))
    let ball = SimulatedScene.sphere(radius: 1.3).surfaceMesh()
    let models: [Model] = [
      .mesh(SimulatedScene(solids: [box]).surfaceMesh()), .mesh(ball), .cloud(ball.vertices),
      .cloud(PointCloud(positions: ball.positions)),
    ]
    for model in models { XCTAssertFalse(try model.picture(smallPicture()).isCutAway) }
  }

  func testATallThingInARoomIsNotCut() throws {
    let layout = FlatLayout(rooms: [.init(from: [0, 0], to: [4, 3.6])])
    let statue = Solid.cylinder(
      from: [2, 0, 1.8], to: [2, 1.8, 1.8], radius: 0.3, paint: .plain(red))
    var mesh = SimulatedScene(
      solids: layout.shell { _, _ in .plain(blue) } + [statue], layout: layout
    ).surfaceMesh()
    let seen = mesh.triangles.map {
      mesh.positions[Int($0.x)].y < 0.8 || mesh.colors[Int($0.x)].b < 100
    }
    mesh.keepTriangles { seen[$0] }
    XCTAssertEqual(mesh.bounds.max.y, 1.8, accuracy: 0.01)
    XCTAssertFalse(try Model.mesh(mesh).picture(smallPicture()).isCutAway)
  }

  func testStraysDoNotShrinkTheSubject() throws {
    var ball = SimulatedScene.sphere(paint: .plain(red)).surfaceMesh(spacingMeters: 0.02)
    var (cloud, random) = (ball.vertices, SeededRandom(seed: 3))
    for reach: Float in [1.5, 30, 1e6] {
      for _ in 0..<60 {
        cloud.positions.append(Vector3(random.gaussian(), random.gaussian(), 0.7) * reach)
        cloud.normals.append([0, 1, 0])
        cloud.colors.append(black)
      }
    }
    ball.positions[0] = [0, -5000, 0]
    for model in [Model.cloud(cloud), .mesh(ball)] {
      // A disc 92% of the picture's height covers half of it.
      XCTAssertEqual(share(of: red, in: try model.picture(smallPicture())), 0.5, accuracy: 0.07)
    }
  }

  func testAzimuthElevationAndUpChooseTheSide() throws {
    func side(_ from: Vector3, _ change: (inout PictureOptions) -> Void) throws {
      let picture = try Model.mesh(SimulatedScene.sphere().surfaceMesh()).picture(
        smallPicture(change))
      assertNear(picture.modelFromCamera.translation.normalized, from, within: 0.01)
    }
    try side([1, 0, 0]) { $0.viewpoint = .orbit(azimuthDegrees: 90, elevationDegrees: 0) }
    try side([0, 0.5, 0.866]) { $0.viewpoint = .orbit(azimuthDegrees: 0, elevationDegrees: 30) }
    for up: Vector3 in [[0, 1, 0], [0, 0, 1], [0, -1, 0]] {
      try side(up) { ($0.viewpoint, $0.up) = (.orbit(elevationDegrees: 90), up) }
    }
  }

  func testEyeIsInSurveyCoordinatesAndAnEmptyViewIsReported() throws {
    var ball = SimulatedScene.sphere(paint: .plain(red)).surfaceMesh()
    ball.origin = [500_000, 0, 4_000_000]
    let eye: SIMD3<Double> = ball.origin + [0, 0, 2]
    let log = WarningLog()
    for (target, color) in [(ball.origin, red), (eye + [0, 0, 1], black)] {
      let options = smallPicture { $0.viewpoint = .eye(eye, target: target) }
      XCTAssertEqual(
        try Model.mesh(ball).picture(options, reporter: log.reporter).image[60, 45], color)
    }
    XCTAssertEqual(log.warnings, ["no part of the model is in view"])
  }

  func testShadingIsBrightestTowardsTheLamp() throws {
    let ball = Model.mesh(SimulatedScene.sphere(paint: .plain(red)).surfaceMesh())
    let image = try ball.picture(smallPicture { $0.style = .shaded }).image
    XCTAssertGreaterThan(Int(image[45, 28].g), Int(image[80, 68].g) + 80)
  }
}
