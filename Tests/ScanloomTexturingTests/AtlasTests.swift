import ScanloomCore
import ScanloomSimulation
import ScanloomTexturing
import TestSupport
import XCTest

final class AtlasTests: XCTestCase {
  func testPackedRectanglesNeverOverlapAndWasteLittle() {
    var random = SeededRandom(seed: 3)
    let sizes: [PageLayout.Size] = (0..<1500).map { _ in
      let columns = 2 + Int(60 * pow(random.uniform(), 6))
      return (columns, Int.random(in: 2...columns, using: &random))
    }
    let layout = PageLayout(sizes: sizes, pageSide: 128)
    var pages = layout.pageSizes.map {
      Raster<UInt8>(width: $0.columns, height: $0.rows, repeating: 0)
    }
    for (size, place) in zip(sizes, layout.places) {
      XCTAssertLessThanOrEqual(place.column + size.columns, pages[place.page].width)
      for row in place.row..<place.row + size.rows {
        for column in place.column..<place.column + size.columns {
          pages[place.page][column, row] += 1
        }
      }
    }
    let cells = pages.flatMap(\.pixels)
    XCTAssertEqual(cells.max(), 1)
    XCTAssertGreaterThan(Float(cells.count { $0 == 1 }) / Float(cells.count), 0.9)
  }

  func testNoOtherChartShowsDownToTheThirdMipmapLevel() throws {
    // Separate patches in the middles of a checker's cells, so each is of one colour.
    let scene = SimulatedScene.wall(
      paint: .checker(RGBA(0, 0, 0), RGBA(255, 255, 255), cellMeters: 0.25))
    let patches = (0..<24).map { cell -> Mesh in
      let corner = Vector3(Float(cell % 6 - 3), Float(cell / 6 - 2), 0) * 0.25
      return .quad(corner + [0.08, 0.08, 0], [0.09, 0, 0], [0, 0.09, 0])
    }
    let mesh = try Mesh.joining(patches).textured(from: FrameArray(sweep(scene)))
    let corners = mesh.triangles.indices.flatMap { face in
      [(0, 0), (1, 0), (0, 1)].map { mesh.probe(face: face, $0, $1) }
    }
    XCTAssertEqual(Set(corners.map { scene.color(at: $0.point) }).count, 2)
    for level in 0...3 {
      let errors = corners.map {
        mesh.color(at: $0, level: level) - scene.color(at: $0.point).levels
      }
      XCTAssertLessThan(errors.map(\.length).max()!, 6, "level \(level)")
    }
  }

  func testARampThatWindsOverItselfSharesNoTexels() throws {
    var ramp = Mesh()
    for step in 0...72 {
      let angle = Float(step) * .pi / 12
      for radius: Float in [0.2, 0.4] {
        ramp.positions.append(Vector3(radius * cos(angle), radius * sin(angle), 0.004 * angle))
      }
      let first = UInt32(2 * step)
      if step < 72 { ramp.triangles += [[0, 1, 3] &+ first, [0, 3, 2] &+ first] }
    }
    let mesh = try ramp.textured(from: FrameArray(sweep(.wall())))
    var owners: [SIMD3<Int>: Vector3] = [:]
    var clashes = 0
    for probe in mesh.probes(count: 20_000) {
      let page = mesh.texture!.pages[probe.page]
      let texel = SIMD3(
        Int(probe.uv.x * Float(page.width)), Int(probe.uv.y * Float(page.height)), probe.page)
      let owner = owners.updateValue(probe.point, forKey: texel) ?? probe.point
      if (owner - probe.point).length > 0.02 { clashes += 1 }
    }
    // A chart's two ends may touch along a line.
    XCTAssertLessThan(clashes, 100)
  }

  func testTheVectorSamplerMatchesPlainInterpolation() {
    var random = SeededRandom(seed: 5)
    let image = Raster(width: 37, height: 22) { _, _ in
      RGBA(levels: Vector3(random.uniform(), random.uniform(), random.uniform()) * 255)
    }
    func plain(_ spotX: Float, _ spotY: Float) -> Vector3 {
      let (x, y) = (
        (spotX * 37 - 0.5).clamped(to: 0...35.999), (spotY * 22 - 0.5).clamped(to: 0...20.999)
      )
      var sum = Vector3.zero
      for row in Int(y)...Int(y) + 1 {
        for column in Int(x)...Int(x) + 1 {
          let weight: Float = (1 - abs(x - Float(column))) * (1 - abs(y - Float(row)))
          sum += image[column, row].levels * weight
        }
      }
      return sum
    }
    for _ in 0..<200 {
      var (x, y) = (
        Lanes.random(in: -0.2...1.2, using: &random), Lanes.random(in: -0.2...1.2, using: &random)
      )
      (x[0], y[1], x[2]) = (.nan, .infinity, -1e30)
      let (red, green, blue) = Pyramid(image).withSampler(level: 0) { $0.colors(x: x, y: y) }
      for lane in 0..<8 {
        assertNear([red[lane], green[lane], blue[lane]], plain(x[lane], y[lane]), within: 2.5)
      }
    }
  }

  func testTexelsFollowThePhotographsUntilTheBudgetIsReached() throws {
    func texels(photographWidth: Int, options: TextureOptions = .init()) throws -> Float {
      var frames = sweep(.wall(), frameCount: 1)
      frames[0].color = Raster(
        width: photographWidth, height: photographWidth * 3 / 4, repeating: .neutral)
      let source = FrameArray(frames)
      let mesh = try Mesh.wall.textured(from: source, options: options)
      return Float(mesh.texture!.pages.reduce(0) { $0 + $1.pixels.count })
    }
    XCTAssertEqual(
      try texels(photographWidth: 1600) / texels(photographWidth: 1000), 2.56, accuracy: 0.2)
    let limited = try texels(photographWidth: 640, options: TextureOptions(maxTexels: 30_000))
    XCTAssertEqual(limited, 25_000, accuracy: 5000)
  }
}
