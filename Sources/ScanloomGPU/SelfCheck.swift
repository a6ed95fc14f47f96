import ScanloomCore
import ScanloomFusion
import ScanloomImaging
import ScanloomTexturing

/// Runs every kernel on one tiny frame, and holds the results against the CPU's.
struct SelfCheck {
  /// Neither is a multiple of a workgroup's size, and the width is odd.
  private static let (width, height) = (37, 28)
  private static let toleranceLevels: Float = 3.5
  private static let toleranceMeters: Float = 0.001
  /// Rounding may settle a tie between two surfaces either way.
  private static let maxDifferingShare = 0.02

  private let device: any GPUDevice
  private let frame: Frame
  private let photograph: Raster<RGBA>

  /// The frame shows a slanting wall with a hole in it, and a slab in front.
  init(_ device: any GPUDevice) {
    let (width, height) = (Self.width, Self.height)
    let depth = Raster(width: width, height: height) { (x: Int, y: Int) -> Float in
      if x == 5 && y == 7 { return .nan }
      return (x > 24 ? 0.7 : 1.013) + Float(x) * 0.0031 + Float(y) * 0.0017
    }
    photograph = Raster(width: width, height: height) { (x: Int, y: Int) -> RGBA in
      RGBA(UInt8(6 * x), UInt8(8 * y), x > 24 ? 40 : 200)
    }
    let camera = Intrinsics(fx: 61, fy: 59, cx: 18.2, cy: 13.4, width: width, height: height)
    frame = Frame(
      depthMeters: depth, color: photograph, intrinsics: camera,
      worldFromCamera: Pose(eye: Vector3(0.11, 0.23, -0.37), target: Vector3(0.3, 0.1, 1)))
    self.device = device
  }

  func run() throws {
    let imaging = try GPUImaging(on: device)
    try checkConversion(imaging)
    try checkPictures(imaging)
    try checkDepth(imaging)
    try checkFusion()
    try checkTexturing()
  }

  private func checkConversion(_ gpu: GPUImaging) throws {
    let chroma = Raster(width: (Self.width + 1) / 2, height: Self.height / 2) { (x: Int, y: Int) in
      CbCr(cb: UInt8(60 + 7 * x), cr: UInt8(190 - 9 * y))
    }
    try photograph.map(\.r).withRows { luma in
      try chroma.withRows { chroma in
        let image = try YCbCrImage(luma: luma, chroma: chroma, encoding: .arKit)
        try compare(
          gpu.photograph(of: image, width: Self.width, height: Self.height), image.photograph(),
          "colour conversion")
      }
    }
  }

  private func checkPictures(_ gpu: GPUImaging) throws {
    let gray = try frame.depthMeters.withRows { depth in
      let expected = try GrayDepth(rangeMeters: 2).apply(to: depth, pool: nil)
      try compare(gpu.apply(GrayDepth(rangeMeters: 2), to: depth), expected, "the grey filter")
      return expected
    }
    try photograph.withRows { colors in
      let (rosy, mix) = (ColorMatrix.rosy, Mix(overlay: gray, factor: 0.3))
      try compare(gpu.apply(rosy, to: colors), rosy.apply(to: colors, pool: nil), "the rosy filter")
      try compare(gpu.apply(mix, to: colors), mix.apply(to: colors, pool: nil), "mixing")
    }
  }

  private func checkDepth(_ gpu: GPUImaging) throws {
    for method in [UpsamplingMethod.guided(), .edgeAware] {
      let actual = try frame.upsampled(by: 2, method: method, backend: gpu).depthMeters
      let expected = try frame.upsampled(by: 2, method: method).depthMeters
      try compare(actual.pixels, expected.pixels, "upsampling") {
        abs($0 - $1) < Self.toleranceMeters
      }
    }
    let filter = Unprojection(intrinsics: frame.intrinsics, worldFromCamera: frame.worldFromCamera)
    let actual = try frame.depthMeters.withRows { try gpu.apply(filter, to: $0) }
    try compare(actual.pixels, filter.apply(to: frame.depthMeters).pixels, "unprojection") {
      $1.isFinite ? ($0 - $1).length < Self.toleranceMeters : !$0.isFinite
    }
  }

  private func checkFusion() throws {
    var sizes = GPUFusionSizes.shared
    (sizes.blocksPerPage, sizes.tableBits, sizes.batchPixels) = (256, 10, photograph.pixels.count)
    let model = try FusionModel(voxelMeters: 0.02, limits: DepthLimits())
    func vertices(on backend: any FusionBackend) throws -> Mesh {
      let volume = TSDFVolume(model: model, backend: backend)
      try volume.integrate(frame)
      try volume.finishIntegrating()
      return try backend.mesh(of: volume.blocks, voxelMeters: 0.02) ?? volume.field().mesh()
    }
    let actual = try vertices(on: GPUBackend(device, sizes: sizes))
    let expected = try vertices(on: CPUBackend())
    let slack = Int(Double(expected.triangles.count) * Self.maxDifferingShare)
    guard abs(actual.triangles.count - expected.triangles.count) <= slack,
      actual.colors.count == actual.positions.count,
      actual.triangles.allSatisfy({ Int($0.max()) < actual.positions.count })
    else { throw failure("fusion") }
    // A few hundred vertices need no tree.
    let missed = zip(expected.positions, expected.colors).count { position, color in
      !zip(actual.positions, actual.colors).contains {
        ($0 - position).length < Self.toleranceMeters && Self.areAlike($1, color)
      }
    }
    guard missed <= slack / 2 else { throw failure("fusion") }
  }

  /// Two photographs of a wall, of which one is a pixel and a half out.
  private func checkTexturing() throws {
    let camera = Intrinsics(
      fx: 61, fy: 61, cx: 18, cy: 13.5, width: Self.width, height: Self.height)
    let source = FrameArray(
      [Float(0), 1.5].map { shift in
        let picture = Raster(width: Self.width, height: Self.height) { (x: Int, y: Int) -> RGBA in
          let wave: Float = sin(0.7 * (Float(x) + shift)) + sin(0.6 * Float(y))
          return RGBA(levels: Vector3(50, 60, 40) * wave + 128)
        }
        return Frame(depthMeters: picture.map { _ in 1 }, color: picture, intrinsics: camera)
      })
    let wall = Mesh(
      positions: [[-0.15, -0.1, 1], [-0.15, 0.1, 1], [0.15, 0.1, 1], [0.15, -0.1, 1]],
      triangles: [[0, 1, 2], [0, 2, 3]])
    func texels(on backend: any TextureBackend) throws -> [RGBA] {
      let album = try Album(of: source, at: [0, 1], reporter: Reporter())
      return try wall.textured(
        from: source, album: album, options: TextureOptions(), backend: backend,
        reporter: Reporter()
      ).texture?.pages.flatMap(\.pixels) ?? []
    }
    let backend = try GPUTexturing(device)
    guard let actual = try? texels(on: backend) else { throw failure("texturing") }
    try compare(actual, texels(on: CPUTexturing()), "texturing", by: Self.areAlike)
  }

  private static func areAlike(_ one: RGBA, _ other: RGBA) -> Bool {
    (one.levels - other.levels).length < toleranceLevels
  }

  private func compare(_ actual: Raster<RGBA>, _ expected: Raster<RGBA>, _ job: String) throws {
    try compare(actual.pixels, expected.pixels, job, by: Self.areAlike)
  }

  private func compare<Value>(
    _ actual: [Value], _ expected: [Value], _ job: String, by agree: (Value, Value) -> Bool
  ) throws {
    let differing = zip(actual, expected).count { !agree($0, $1) }
    guard Double(differing) <= Double(expected.count) * Self.maxDifferingShare else {
      throw failure(job)
    }
  }

  private func failure(_ job: String) -> ScanloomError {
    .gpu("\(device.name) and the CPU give different results in \(job)")
  }
}
