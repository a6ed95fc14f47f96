import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomFormats

extension FuzzTarget {
  static let models = [
    model(.ply, foreign: [plyPolygons, plyStrips]),
    model(.off, foreign: ["OFF # a\n4 1 0\n0 0 0\n2 0 0\n1 .5 0\n1 2 0\n4 0 1 2 3 255 0 0\n"]),
    model(.stl), model(.glb), model(.gltf, foreign: [gltfScene]), model(.las), model(.pts),
    model(.pcd, foreign: [pcdText]), model(.csv, foreign: lists), obj, usdc,
    foreign("splat-ply", suffix: "ply"), foreign("spz", suffix: "spz"),
    foreign("usda", suffix: "usda"),
    foreign("zipped-model", suffix: "zip"), model(.usdz),
  ]

  private static func foreign(_ name: String, suffix: String) -> FuzzTarget {
    FuzzTarget(name: name) { _ in
      try ForeignModels.all().filter { $0.name.hasSuffix(suffix) }.map(\.bytes)
    } parse: { input, scratch in
      try convert(input, suffix: suffix, in: scratch)
    }
  }

  /// A package's checksums would stop every mutation of its layer.
  private static let usdc = FuzzTarget(name: "usdc") { scratch in
    let url = scratch.appendingPathComponent("model.usdz")
    try ModelSamples.mesh(origin: SIMD3(1e5, 0, 0)).write(to: url)
    let archive = try ZipArchive(InputFile(path: url.path))
    return [try archive.open(archive.entries[0]).readAll()]
  } parse: { input, scratch in
    try convert(input, suffix: "usdc", in: scratch)
  }

  private static let kinds = ModelSamples.kinds + [(.usdz, .binary)]

  /// Seeded with what our writers make, and with `foreign` text that uses what they never write.
  private static func model(_ format: ModelFormat, foreign: [String] = []) -> FuzzTarget {
    FuzzTarget(name: format.rawValue) { scratch in
      let url = scratch.appendingPathComponent("model.\(format)")
      // Written as glTF, a model would lie mostly in other files.
      let kinds = Self.kinds.filter { $0.format == format && format != .gltf }
      return try foreign.map { Array($0.utf8) }
        + kinds.map {
          try ModelSamples.texturedMesh().write(to: url, options: .init(encoding: $0.encoding))
          return try InputFile(path: url.path).readAll()
        }
    } parse: { input, scratch in
      try convert(input, suffix: format.rawValue, in: scratch)
    }
  }

  private static let obj = FuzzTarget(name: "obj") { _ in
    [FileBundle.pack(["obj": Array(objText.utf8), "mtl": Array(mtlText.utf8)])]
  } parse: { input, scratch in
    let files = FileBundle.unpack(input)
    _ = try scratch.file("model.mtl", holding: files["mtl"] ?? [])
    try convert(files["obj"] ?? [], suffix: "obj", in: scratch)
  }

  /// Reads a model and writes it again, so that the writers meet odd values too.
  private static func convert(_ input: [UInt8], suffix: String, in scratch: URL) throws {
    _ = try scratch.file("page.png", holding: texture.get())
    let model = try Model(contentsOf: scratch.file("model.\(suffix)", holding: input))
    try require("a model's arrays fit together, and its points are finite") {
      try model.validate()
      return model.points.positions.allSatisfy(\.isFinite)
    }
    let (output, encoding) = kinds[input.count % kinds.count]
    try model.write(
      to: scratch.appendingPathComponent("written.\(output)"), options: .init(encoding: encoding))
  }

  private static let texture = Result {
    try ImageCodec.encodePNG(Raster(width: 2, height: 2, repeating: RGBA(9, 99, 199)))
  }
}

private let plyPolygons = """
  ply
  format ascii 1.0
  comment TextureFile page.png
  element vertex 5
  property double x
  property float y
  property int z
  property ushort red
  property ushort green
  property ushort blue
  element face 1
  property list uchar uint vertex_indices
  property list uchar float texcoord
  property int texnumber
  property uchar red
  property uchar green
  property uchar blue
  end_header
  0 0 0 1 2 3
  2 0 0 400 5 6
  2 2 0 7 8 9
  1 .5 0 0 0 0
  0 2e0 0 1 1 1
  5 0 1 2 3 4 10 0 0 1 0 1 1 .5 .5 0 1 0 9 9 9

  """

private let plyStrips =
  "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty char x\nproperty char y\n"
  + "property char z\nproperty list uchar char other\nelement tristrips 1\n"
  + "property list short char vertex_indices\nend_header\n"
  + "abc\0def\u{1}xghk\0\u{3}\0\0\u{1}\u{2}"

private let pcdText = """
  FIELDS x y z _ rgb
  SIZE 4 4 8 1 4
  TYPE F F F U F
  COUNT 1 1 1 2 1
  WIDTH 1
  HEIGHT 2
  DATA ascii
  665171.001 2 3 0 0 1.48e-39
  nan nan nan 0 0 0

  """

private let lists = [
  "Survey of 12 May;;\n;;\nName;X (m);Y [m];Z\n\"a;b\";1,5;\u{2212}2;1.200,25\nTotal;4;n/a;6\n",
  "# columns: x y z\n1 7.5 8 9 0 0.6 -0.8 51 102 153\n2 6.5 8 9 1 0 0 1 2 3\n3 5 8 9 0 1 0 4 5 6\n",
  "1\t7.5\t8\t9\r\n2\t6.5\t1'000\t9\r\n3\t5\t8\t9\r\n",
]

private let objText = """
  mtllib model.mtl
  v 0 0 0 1 0 0
  v 2 0 0 1
  v 2 2 \\
   0
  v 1 .5 0
  vt 0 0
  vt 1 1
  vn 0 0 1
  usemtl a
  f 1/1/1 2/2/1 -2/1/1 -1/2/-1
  usemtl b
  f 1//1 2//1 3//1

  """

private let mtlText = "newmtl a\nmap_Kd -s 1 1 -clamp on sub\\Page.png\nnewmtl b\nKd 1 .5 0\n"

private let gltfScene = """
  {"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
  "nodes":[{"translation":[0,0,5],"rotation":[0,0,0.7,0.7],"scale":[-2,1,1],"children":[1],"mesh":0},
  {"mesh":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}],
  "meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":0},"mode":6,"material":0},
  {"attributes":{"POSITION":0,"NORMAL":1,"COLOR_0":0},"mode":5,"indices":2,"material":1}]}],
  "materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0,"extensions":
  {"KHR_texture_transform":{"rotation":1,"scale":[2,2]}}}}},
  {"alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorFactor":[1,0,0,1]}}],
  "textures":[{"source":0}],"images":[{"uri":"p%61ge.png"}],
  "accessors":[{"bufferView":0,"componentType":5121,"normalized":true,"count":4,"type":"VEC3"},
  {"componentType":5120,"count":4,"type":"VEC3","sparse":{"count":1,
  "indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0,"byteOffset":4}}},
  {"bufferView":1,"componentType":5121,"count":4,"type":"SCALAR"}],
  "bufferViews":[{"buffer":0,"byteLength":16,"byteStride":4},
  {"buffer":0,"byteOffset":16,"byteLength":4}],
  "buffers":[{"uri":"data:;base64,AAAACf8AAAn//wAJAP8ACQABAgM="}]}
  """
