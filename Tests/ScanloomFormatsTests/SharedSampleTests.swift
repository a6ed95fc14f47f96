import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class SharedSampleTests: XCTestCase {
  private static let withPlainColors: Set<String> = [
    "obj/rabbit.obj", "obj/concave_polygon.obj", "glb/Box.glb",
  ]

  func testEveryFileReadsAsExpected() throws {
    let file = try sharedSample("files/expected.json")
    let cases = try XCTUnwrap(JSON(parsing: file.contents).members)
    XCTAssertGreaterThan(cases.count, 40)
    for entry in cases {
      let (name, expected, log) = (entry.key, entry.value, WarningLog())
      let model = try Model(contentsOf: sharedSample("files/" + name), reporter: log.reporter)
      let points = model.points
      let isInFeet = name == "las/test1_4.las"
      XCTAssertEqual(log.warnings.map { $0.contains("in feet") }, isInFeet ? [true] : [], name)
      XCTAssertEqual(
        points.count, expected["vertex_count"]?.int ?? expected["unique_positions"]?.int, name)
      XCTAssertEqual(model.mesh?.triangles.count ?? 0, expected["triangle_count"]?.int, name)
      // The other readers do not count the colours of materials and faces.
      let hasPlainColors = Self.withPlainColors.contains(name)
      XCTAssertEqual(
        model.mesh?.texture != nil, name == "off/comments.off" || expected["has_texture"] == true,
        name)
      XCTAssertEqual(!points.colors.isEmpty, hasPlainColors || expected["has_color"] == true, name)
      let tolerance = 1e-5 + 1e-7 * Double(points.bounds.size.length)
      for (key, corner) in [("bbox_min", points.bounds.min), ("bbox_max", points.bounds.max)] {
        let truth = SIMD3(try XCTUnwrap(expected[key]?.flattenedNumbers))
        XCTAssertLessThan((points.origin + corner.widened - truth).length, tolerance, name)
      }
      guard let mean = expected["mean_color"]?.flattenedNumbers else { continue }
      // The expected means are of the stored values, which in glTF are linear.
      let stored =
        name.hasPrefix("gl") ? SRGB.linearByLevel.map { $0 * 255 } : (0...255).map(Float.init)
      var sum = SIMD3<Double>.zero
      for color in points.colors {
        sum += Vector3(stored[Int(color.r)], stored[Int(color.g)], stored[Int(color.b)]).widened
      }
      // Half an sRGB level is up to 1.1 linear ones.
      let rounding = name.hasPrefix("gl") ? 1.1 : 0.01
      let factor = name == "glb/BoxVertexColors.glb" ? 0.8 : 1
      let expectedMean = SIMD3<Double>(mean) * factor
      XCTAssertLessThan((sum / Double(points.count) - expectedMean).length, rounding, name)
    }
  }

  func testTheCloudsOpen() throws {
    for (name, count) in [
      ("pcl_room_scan1.pcd", 112_586), ("scenex_iphone_corner.ply", 217_253),
      ("stanford_bunny_zipper.ply", 35_947),
    ] {
      let file = try sharedSample("clouds/" + name)
      XCTAssertEqual(try Model(contentsOf: file).points.count, count)
    }
  }

  func testARingCutByASlitKeepsItsHole() throws {
    let file = try sharedSample("files/obj/concave_polygon.obj")
    let mesh = try XCTUnwrap(Model(contentsOf: file).mesh)
    let normals = mesh.triangles.map(mesh.areaNormal)
    let outlineArea = normals.reduce(.zero, +).length
    XCTAssertEqual(normals.map(\.length).reduce(0, +), outlineArea, accuracy: outlineArea * 1e-5)
  }
}
