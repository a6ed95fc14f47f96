import ScanloomCodecs
import ScanloomCore

/// Small files in the formats that are read but not written.
package enum ForeignModels {
  /// The splats' centres and colours.
  package static let splats: [(Vector3, RGBA)] = [
    (Vector3(1, -2, 0.5), RGBA(200, 100, 50)), (Vector3(-1, 2, 3), RGBA(20, 140, 250)),
  ]

  private static func harmonics(_ color: RGBA) -> [Float] {
    (0..<3).map { (color.levels[$0] / 255 - 0.5) / 0.282_094_8 }
  }

  private static func header(_ elements: String...) -> [UInt8] {
    let lines = elements.flatMap { element -> [String] in
      let words = element.split(separator: " ")
      return ["element \(words[0]) \(words[1])"] + words[3...].map { "property \(words[2]) \($0)" }
    }
    return text(["ply", "format binary_little_endian 1.0"] + lines + ["end_header"])
  }

  package static var splatPLY: [UInt8] {
    header("vertex 2 float x y z f_dc_0 f_dc_1 f_dc_2 opacity")
      + splats.flatMap { raw([$0.x, $0.y, $0.z] + harmonics($1) + [4]) }
  }

  /// Each splat lies at an end of each of its chunk's ranges.
  package static var compressedSplatPLY: [UInt8] {
    let ranges: [Float] = [-1, -2, 0.5, 1, 2, 3] + [20, 100, 50, 200, 140, 250].map { $0 / 255 }
    let packed: [UInt32] = [2047 << 21, 0xFF00_00FF, 1023 << 11 | 2047, 0x00FF_FFFF]
    return header(
      "chunk 1 float min_x min_y min_z max_x max_y max_z min_r min_g min_b max_r max_g max_b",
      "vertex 2 uint packed_position packed_color") + raw(ranges) + raw(packed)
  }

  package static var splatRecords: [UInt8] {
    splats.flatMap { raw([$0.x, $0.y, $0.z, 1, 1, 1]) + [$1.r, $1.g, $1.b, 255, 0, 0, 0, 0] }
  }

  /// Positions, opacities, colours, sizes and turns.
  private static var spzStreams: [[UInt8]] {
    let positions = splats.flatMap { splat in
      (0..<3).flatMap { raw([Int32(splat.0[$0] * 4096)]).prefix(3) }
    }
    let colors = splats.flatMap { harmonics($1).map { UInt8((255 * (0.15 * $0 + 0.5)).rounded()) } }
    return [positions, [255, 255], colors, [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6, 7, 8]]
  }

  package static func spz3() throws -> [UInt8] {
    var content: [UInt8] = Array("NGSP".utf8) + raw([3, 2] as [UInt32])
    content += [0, 12, 0, 0] + spzStreams.joined()
    let start: [UInt8] = [0x1F, 0x8B, 8, 8, 0, 0, 0, 0, 0, 3] + "a.spz\0".utf8
    return try start + Deflate.pack(content, wrapper: .raw)
      + raw([Deflate.crc32(content[...]), UInt32(content.count)])
  }

  /// Each stream is a Zstandard frame of one plain block.
  package static var spz4: [UInt8] {
    let frames = spzStreams.map { stream -> [UInt8] in
      [0x28, 0xB5, 0x2F, 0xFD, 0x20, UInt8(stream.count), UInt8(stream.count << 3 | 1), 0, 0]
        + stream
    }
    var file: [UInt8] = Array("NGSP".utf8) + raw([4, 2] as [UInt32])
    file += [0, 12, 0, 5] + raw([32, 0, 0, 0] as [UInt32])
    for (frame, stream) in zip(frames, spzStreams) { file += raw([frame.count, stream.count]) }
    return file + frames.joined()
  }

  /// A red square of 2 m at z = 3, and a cube of 1 m around (10, 0, 0).
  package static let usda = """
    #usda 1.0
    ("A note" metersPerUnit = 0.5; upAxis = "Y"; subLayers = [])
    class "Square" (customData = {dictionary a = {int[] b = [1]}}) {
      def Mesh "Face" {
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points.timeSamples = {0: [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4e0, -0)],}
        texCoord2f[] primvars:st = [(0, 0), (1, 1)] (interpolation = "faceVarying")
        int[] primvars:st:indices = [0, 1, 1, 0]
        rel material:binding = <../Red>
      }
      def Material "Red" {
        token outputs:surface.connect = </Square/Red/S.outputs:surface>
        def Shader "S" {
          uniform token info:id = "UsdPreviewSurface"
          color3f inputs:diffuseColor = (1, 0, 0) # linear
        }
      }
    }
    def Xform "A" (prepend references = </Square> (offset = 1)) {
      double3 xformOp:translate = (0, 0, 6)
      uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def "B" (variants = {string kind = "box"}) {
      variantSet "kind" = {
        "none" {}
        "box" {
          def Cube "C" {
            float xformOp:rotateY = 90
            double3 xformOp:translate = (0, 0, 20)
            uniform token[] xformOpOrder = ["xformOp:rotateY", "xformOp:translate"]
          }
        }
      }
    }
    """

  /// Each with its name, whose suffix gives its format.
  package static func all() throws -> [(name: String, bytes: [UInt8])] {
    [
      ("splats.ply", splatPLY), ("compressed.ply", compressedSplatPLY), ("a.splat", splatRecords),
      ("3.spz", try spz3()), ("4.spz", spz4), ("a.usda", Array(usda.utf8)),
      ("a.zip", try zipped(["scan/a.ply": splatPLY, "readme.txt": [65]])),
    ]
  }
}
