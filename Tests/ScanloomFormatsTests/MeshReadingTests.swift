import SampleFiles
import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

/// What other programs write and Scanloom itself does not.
final class MeshReadingTests: XCTestCase {
  private let square: [Vector3] = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]

  func testOBJTakesRelativeIndicesContinuedLinesAndWeights() throws {
    let text =
      "v 0 0 0 1\nv 1 0 0\nv 1 1 \\\r\n 0\nf -3/9 -2/9 -1/9 # a\nl 1 2\nv 0 1 0\nf 1 \\\n-2 -1\n"
    XCTAssertEqual(
      try read("a.obj", text).mesh, Mesh(positions: square, triangles: [[0, 1, 2], [0, 2, 3]]))
    assertError(mentions: "line 2", "vertex 5") { try read("a.obj", "v 0 0 0\nf 1 1 5\n") }
  }

  func testRelativeIndicesCountAcrossPieces() throws {
    let text = (0..<20_000).map { "v \($0) 0 0\nv \($0) 1 0\nv \($0) 0 1\nf -3 -2 -1\n" }.joined()
    let expected = (0..<UInt32(20_000)).map { Triangle(3 * $0, 3 * $0 + 1, 3 * $0 + 2) }
    XCTAssertTrue(try read("a.obj", text).mesh?.triangles == expected)
  }

  func testOFFTakesItsVariants() throws {
    let body = "0 0 0\n1 0 0\n1 1 0 # b\n0 1 0\n4 0 1 2 3 255 0 0\n"
    for header in ["OFF\n# a\n4 1 0\n", "OFF4 1 0\n", "4 1\n"] {
      XCTAssertEqual(
        try read("a.off", header + body).mesh,
        Mesh(
          positions: square, triangles: [[0, 1, 2], [0, 2, 3]],
          colors: square.map { _ in RGBA(255, 0, 0) }))
    }
  }

  func testAGLTFMaterialMultipliesVertexColoursOrStandsInForThem() throws {
    let material = #""materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 1, 1]}}],"#
    let primitives =
      #"{"POSITION": 0, "COLOR_0": 0}, "material": 0}, {"material": 0, "attributes": {"POSITION": 0}"#
    let text = gltf(nodes: #"[{"mesh": 0}]"#, more: material)
      .split(separator: #"{"POSITION": 0}"#).joined(separator: primitives)
    let colors = try read("a.gltf", text).points.colors
    XCTAssertEqual([colors[2], colors[6]], [RGBA(0, 255, 0), RGBA(0, 255, 255)])
  }

  func testBinarySTLMayStartWithSolid() throws {
    var bytes = try write(.mesh(ModelSamples.mesh()), as: "a.stl").contents
    bytes.replaceSubrange(0..<6, with: "solid ".utf8)
    XCTAssertEqual(try read("a.stl", bytes).mesh?.triangles, ModelSamples.mesh().triangles)
  }

  func testPCDColoursMayBePrintedAsFloats() throws {
    let header = "FIELDS x y z _ rgb\nSIZE 4 4 4 1 4\nTYPE F F F U F\nCOUNT 1 1 1 2 1\nWIDTH 2\n"
    let rows = "1 2 3 0 0 \(Float(bitPattern: 0x10_2030))\nnan nan nan 0 0 0\n"
    XCTAssertEqual(
      try read("a.pcd", header + "DATA ascii\n" + rows).points,
      PointCloud(positions: [[1, 2, 3]], colors: [RGBA(0x10, 0x20, 0x30)]))
  }

  /// A unit square as normalised bytes with a stride of four, under the given nodes.
  private func gltf(nodes: String, mode: Int = 6, more: String = "") -> String {
    let data = Data([0, 0, 0, 9, 255, 0, 0, 9, 255, 255, 0, 9, 0, 255, 0, 9]).base64EncodedString()
    return """
      {"asset": {"version": "2.0"}, \(more) "nodes": \(nodes), "scenes": [{"nodes": [0]}],
      "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": \(mode)}]}],
      "accessors": [
        {"bufferView": 0, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC3"}],
      "bufferViews": [{"buffer": 0, "byteLength": 16, "byteStride": 4}],
      "buffers": [{"uri": "data:application/octet-stream;base64,\(data)"}]}
      """
  }

  func testGLTFAppliesNestedTransformsAndKeepsMirroredFacesOutwards() throws {
    let nodes = """
      [{"translation": [0, 0, 5], "rotation": [0, 0, 0.70710678, 0.70710678], "children": [1]},
      {"mesh": 0, "scale": [-2, 1, 1]}]
      """
    let mesh = try XCTUnwrap(read("a.gltf", gltf(nodes: nodes)).mesh)
    assertNear(mesh.positions[2], [-1, -2, 5], within: 1e-6)
    XCTAssertEqual(mesh.triangles.count, 2)
    for triangle in mesh.triangles {
      assertNear(mesh.areaNormal(of: triangle), [0, 0, 2], within: 1e-5)
    }
  }

  func testGLTFStripsAlternateTheirWinding() throws {
    let mesh = try read("a.gltf", gltf(nodes: #"[{"mesh": 0}]"#, mode: 5)).mesh
    XCTAssertEqual(mesh, Mesh(positions: square, triangles: [[0, 1, 2], [2, 1, 3]]))
  }

  func testGLTFRefusesCyclesAndUnknownExtensions() {
    assertError(mentions: "nodes[0]", "ancestor") {
      try read("a.gltf", gltf(nodes: #"[{"mesh": 0, "children": [0]}]"#))
    }
    let unknown = #""extensionsRequired": ["ACME_voxels"],"#
    assertError(mentions: "ACME_voxels") { try read("a.gltf", gltf(nodes: "[]", more: unknown)) }
  }
}
