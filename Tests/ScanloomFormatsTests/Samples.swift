import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

/// Small models whose every value differs, so that a mix-up shows.
enum Samples {
  static func cloud(count: Int = 20, origin: SIMD3<Double> = .zero) -> PointCloud {
    var random = SeededRandom(seed: 7)
    func vector(_ range: ClosedRange<Float>) -> Vector3 {
      Vector3(random.uniform(range), random.uniform(range), random.uniform(range))
    }
    return PointCloud(
      positions: (0..<count).map { _ in vector(-3...3) },
      normals: (0..<count).map { _ in vector(-1...1).normalized },
      colors: (0..<count).map { _ in RGBA(levels: vector(0...255)) }, origin: origin)
  }

  static func mesh(vertexCount: Int = 6, origin: SIMD3<Double> = .zero) -> Mesh {
    let cloud = cloud(count: vertexCount, origin: origin)
    return Mesh(
      positions: cloud.positions,
      triangles: (0..<UInt32(vertexCount - 2)).map { Triangle($0, $0 + 1, $0 + 2) },
      normals: cloud.normals, colors: cloud.colors, origin: origin)
  }

  /// A mesh on two pages, one of them see-through, with its last triangle on neither.
  static func texturedMesh() -> Mesh {
    var mesh = mesh()
    let pages = [UInt8(255), 128].map { alpha in
      Raster(width: 3, height: 2) { RGBA(UInt8(80 * $0), UInt8(200 * $1), alpha / 2, alpha) }
    }
    mesh.texture = MeshTexture(
      pages: pages, cornerUVs: (0..<12).map { SIMD2(Float($0) / 16, Float($0 % 5) / 8) },
      trianglePages: [1, 0, 1, -1])
    return mesh
  }

  /// Every format that can be read back, in each of its encodings.
  static let kinds: [(format: ModelFormat, encoding: WriteOptions.Encoding)] =
    ModelFormat.allCases.filter { $0 != .usdz }.map { ($0, .binary) } + [
      (.ply, .ascii), (.ply, .bigEndian), (.stl, .ascii), (.pcd, .ascii), (.pcd, .compressed),
    ]
}

extension XCTestCase {
  /// Reads `bytes` as a file called `name`.
  func read(_ name: String, _ bytes: some Sequence<UInt8>, reporter: Reporter = .init()) throws
    -> Model
  {
    let url = try temporaryFolder().appendingPathComponent(name)
    try OutputFile.write(Array(bytes), to: url)
    return try Model(contentsOf: url, reporter: reporter)
  }

  func read(_ name: String, _ text: String, reporter: Reporter = .init()) throws -> Model {
    try read(name, text.utf8, reporter: reporter)
  }

  /// Writes `model` into a folder of its own.
  func write(
    _ model: Model, as name: String, _ encoding: WriteOptions.Encoding = .binary,
    reporter: Reporter = .init()
  ) throws -> URL {
    let url = try temporaryFolder().appendingPathComponent(name)
    try model.write(to: url, options: .init(encoding: encoding), reporter: reporter)
    return url
  }
}

extension URL {
  var contents: [UInt8] { get throws { try InputFile(path: path).readAll() } }
}
