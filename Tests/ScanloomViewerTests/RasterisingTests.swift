import ScanloomCore
import ScanloomViewer
import TestSupport
import XCTest

let (red, green, blue, black) = (RGBA(255, 0, 0), RGBA(0, 255, 0), RGBA(0, 0, 255), RGBA(0, 0, 0))

func smallPicture(_ change: (inout PictureOptions) -> Void = { _ in }) -> PictureOptions {
  var options = PictureOptions()
  (options.width, options.height, options.background) = (120, 90, black)
  change(&options)
  return options
}

final class RasterisingTests: XCTestCase {
  /// From the origin along −z, with a focal length of 60 pixels.
  private let ahead = smallPicture {
    $0.viewpoint = .eye(.zero, target: [0, 0, -1])
    $0.fieldOfViewDegrees = 90
  }

  private func quad(_ corners: [Vector3], page: Raster<RGBA>? = nil) -> Model {
    let uvs: [SIMD2<Float>] = [[0, 1], [1, 1], [1, 0], [0, 1], [1, 0], [0, 0]]
    let texture = page.map { MeshTexture(pages: [$0], cornerUVs: uvs, trianglePages: [0, 0]) }
    return .mesh(
      Mesh(
        positions: corners, triangles: [[0, 1, 2], [0, 2, 3]], colors: [red, red, red, red],
        texture: texture))
  }

  private let square: [Vector3] = [[-1, -1, -2], [1, -1, -2], [1, 1, -2], [-1, 1, -2]]

  func testRandomTrianglesMatchRayCastingEvenWhenTheyPassBehindTheEye() throws {
    var random = SeededRandom(seed: 1)
    var mesh = Mesh()
    for face: UInt32 in 0..<40 {
      for _ in 0..<3 {
        mesh.positions.append([
          random.uniform(-4...4), random.uniform(-4...4), random.uniform(-6...1),
        ])
        mesh.colors.append(RGBA(levels: Vector3(random.uniform(), random.uniform(), 1) * 255))
      }
      mesh.triangles.append(Triangle(0, 1, 2) &+ 3 * face)
    }
    let image = try withThreads(3) { try Model.mesh(mesh).picture(ahead).image }
    XCTAssertEqual(image, try withThreads(1) { try Model.mesh(mesh).picture(ahead).image })
    let tree = TriangleTree(mesh)
    let expected = Raster<Vector3>(width: 120, height: 90) { x, y in
      var sum = Vector3.zero
      for sample in 0..<9 {
        let right = Float(x) - 59.5 + Float(sample % 3 - 1) / 3
        let down = Float(y) - 44.5 + Float(sample / 3 - 1) / 3
        guard let hit = tree.firstHit(from: .zero, along: [right, -down, -60]) else { continue }
        for corner in 0..<3 {
          sum += mesh.colors[3 * hit.triangle + corner].levels * hit.weights[corner]
        }
      }
      return sum / 9
    }
    // The ray caster widens triangles a little, so a rare sample on an edge may go the other way.
    let errors = zip(image.pixels, expected.pixels).map { ($0.levels - $1).length }
    XCTAssertLessThan(errors.filter { $0 > 1 }.count, errors.count / 500)
    XCTAssertLessThan(errors.max() ?? 0, 50)
    XCTAssertGreaterThan(Set(image.pixels).count, 2000)
  }

  func testASquareCoversExactlyItsPixelsWithNoCrack() throws {
    let expected = Raster(width: 120, height: 90) { x, y in
      (30..<90).contains(x) && (15..<75).contains(y) ? red : black
    }
    XCTAssertEqual(try quad(square).picture(ahead).image, expected)
  }

  func testTextureIsUprightAndCorrectInPerspective() throws {
    let page = Raster(width: 64, height: 64) { x, y in y >= 32 ? blue : x < 32 ? red : green }
    // A floor from 2 to 10 m away: the page's middle row is 6 m away, 10 pixels under the horizon.
    let floor: [Vector3] = [[-1, -1, -2], [1, -1, -2], [1, -1, -10], [-1, -1, -10]]
    let image = try quad(floor, page: page).picture(ahead).image
    XCTAssertEqual([image[56, 53], image[63, 53], image[56, 56]], [red, green, blue])
  }

  func testFineTextureAveragesInsteadOfShimmering() throws {
    let page = Raster(width: 700, height: 700) { x, y in (x + y) % 2 == 0 ? black : red }
    let image = try quad(square, page: page).picture(ahead).image
    for x in 32..<88 { XCTAssertEqual(Float(image[x, 40].r), 127.5, accuracy: 4) }
  }

  func testPointsCloseTheirGapsAndHideThoseBehind() throws {
    var cloud = PointCloud()
    for (depth, color) in [(Float(2.2), green), (2, red)] {
      for index in 0..<441 {
        cloud.positions.append([Float(index % 21) / 10 - 1, Float(index / 21) / 10 - 1, -depth])
        cloud.colors.append(color)
      }
    }
    let image = try Model.cloud(cloud).picture(ahead).image
    XCTAssertEqual(Set((31..<89).flatMap { x in (16..<74).map { image[x, $0] } }), [red])
    XCTAssertEqual(image[24, 45], black)
  }

  func testTransparentEdgesKeepTheirColour() throws {
    let options = smallPicture { $0.background = RGBA(0, 0, 0, 0) }
    let pixels = try quad(square).picture(options).image.pixels
    XCTAssertEqual(pixels[0].a, 0)
    XCTAssertEqual(Set(pixels.filter { $0.a > 0 && $0.a < 255 }.map(\.r)), [255])
  }

  func testWildCoordinatesNeverTrapAndEmptyModelsAreRefused() throws {
    var random = SeededRandom(seed: 2)
    let values: [Float] = [0, 0, 1, -1, 2, 1e-30, 1e12, 3e38, -3e38, .nan, .infinity]
    func wild() -> Float { values[Int(random.next() % UInt64(values.count))] }
    for round in 0..<150 {
      let corners = [Vector3(1, 2, 3)] + (0..<3).map { _ in Vector3(wild(), wild(), wild()) }
      let model = quad(corners, page: Raster(width: 2, height: 2, repeating: blue))
      let options = smallPicture {
        ($0.width, $0.height, $0.style, $0.cutsAway) = (16, 12, .lit, round % 2 == 0)
      }
      for drawn in round % 5 == 0 ? [model, .cloud(model.points)] : [.cloud(model.points)] {
        XCTAssertEqual(try drawn.picture(options).image.pixels.count, 192)
      }
    }
    assertError(.emptyResult, mentions: "no points") { try Model.cloud(PointCloud()).picture() }
    for (phrase, options) in [
      "sides": smallPicture { $0.width = 0 }, "wide": smallPicture { $0.pointPixels = .nan },
      "azimuth": smallPicture { $0.viewpoint = .orbit(azimuthDegrees: .infinity) },
    ] {
      assertError(.invalidOption, mentions: phrase) { try quad(square).picture(options) }
    }
  }

  func testOptionsAreSavedAsJSON() throws {
    var options = ahead
    (options.style, options.cutsAway, options.up, options.pointPixels) = (.lit, true, [0, 0, 1], 2)
    (options.isOrthographic, options.pixelMeters) = (true, 0.01)
    options.section = .init(normal: [0, 1, 0], offsetMeters: 1.2)
    try assertCodable(defaults: PictureOptions(), changed: options)
  }

  func testAPageIsTheSameInMemoryAsInItsFile() throws {
    var page = ViewerPage(title: "A square", maxBytes: .max)
    assertError(.invalidOption) { try page.show(quad(square), up: .zero) }
    try page.show(quad(square))
    let url = try temporaryFolder().appendingPathComponent("page.html")
    XCTAssertEqual(try page.write(to: url), page.html.utf8.count)
    XCTAssertEqual(try String(contentsOf: url, encoding: .utf8), page.html)
    XCTAssertTrue(page.html.contains("class=\"scene\""))
  }
}
