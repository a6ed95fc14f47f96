import ScanloomCore

/// A scan of a known scene. Frames are rendered when asked for, and are the same every time.
///
///     let scan = SimulatedScan(.demoRoom(), realism: .phone, photographInterval: 3)
///     let quick = SimulatedScan(.redBoxBeforeWall(), poses: CameraPath.sweep())
///     scan.scene.distance(to: vertex)
package struct SimulatedScan: FrameSource {
  /// What is there throughout, without the visitors.
  package let scene: SimulatedScene
  /// Where the camera really was. `headers` and frames hold the poses that the tracker reported.
  package let truePoses: [Pose]
  /// The camera at the depth's size.
  package let intrinsics: Intrinsics
  package let headers: [FrameHeader]
  private let realism: Realism
  private let visitors: [Visitor]
  private let photographWidth: Int
  private let seed: UInt64

  /// - Parameters:
  ///   - poses: By default, `CameraPath.handHeld` with `frameCount` frames.
  ///   - visitors: What is there for only part of the scan. The path does not avoid them.
  ///   - depthWidth: Images are 4:3, and see 62° across as an iPhone does.
  ///   - photographInterval: Every this many frames have a photograph; none do at zero.
  package init(
    _ scene: SimulatedScene, poses: [Pose]? = nil, frameCount: Int? = nil,
    realism: Realism = .exact, visitors: [Visitor] = [], depthWidth: Int = 256,
    photographWidth: Int = 640, photographInterval: Int = 1, framesPerSecond: Double = 10,
    seed: UInt64 = 0
  ) {
    self.scene = scene
    self.realism = realism
    self.visitors = visitors
    self.photographWidth = photographWidth
    self.seed = seed
    truePoses = poses ?? CameraPath.handHeld(through: scene, frameCount: frameCount)
    intrinsics = Intrinsics(fx: 212, fy: 212, cx: 127.5, cy: 95.5, width: 256, height: 192)
      .resized(width: depthWidth, height: depthWidth * 3 / 4)
    var random = SeededRandom(seed: seed)
    headers = realism.reported(truePoses, random: &random).enumerated().map { number, pose in
      FrameHeader(
        number: number, timeSeconds: Double(number) / framesPerSecond, worldFromCamera: pose,
        hasPhotograph: photographInterval > 0 && number % photographInterval == 0)
    }
  }

  /// The scene with the visitors that are there in one frame.
  package func scene(at position: Int) -> SimulatedScene {
    scene.adding(visitors.filter { $0.frames.contains(position) }.flatMap(\.solids))
  }

  package func frame(at position: Int, photographs: PhotographSize = .full) -> Frame {
    let (header, pose, scene) = (headers[position], truePoses[position], scene(at: position))
    var scrambler = SeededRandom(seed: seed &* 1_000_003 &+ UInt64(position))
    var random = SeededRandom(seed: scrambler.next())
    let exposure = 1 + realism.exposureVariation * random.uniform(-1...1)
    let (depth, confidence) = realism.measured(
      scene.depth(from: pose, intrinsics: intrinsics), random: &random)
    var color: Raster<RGBA>?
    if header.hasPhotograph, let width = width(of: photographs) {
      let camera = intrinsics.resized(width: width, height: width * 3 / 4)
      let sound = scene.photograph(from: pose, intrinsics: camera, exposure: exposure)
      color = realism.photographFaults[position]?.spoiling(sound, intrinsics: camera) ?? sound
    }
    return Frame(
      number: header.number, timeSeconds: header.timeSeconds, depthMeters: depth,
      confidence: confidence, color: color, intrinsics: intrinsics,
      worldFromCamera: header.worldFromCamera)
  }

  /// Every frame, rendered once, for code that reads them many times.
  package func frames(photographs: PhotographSize = .full) -> [Frame] {
    Parallel.map(headers.count) { frame(at: $0, photographs: photographs) }
  }

  package func forEachFrame(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (_ position: Int, _ frame: Frame) throws -> Void
  ) throws {
    let batchSize = 8
    for start in stride(from: 0, to: positions.count, by: batchSize) {
      let batch = Array(positions[start...].prefix(batchSize))
      let frames = Parallel.map(batch.count) { frame(at: batch[$0], photographs: photographs) }
      for (position, frame) in zip(batch, frames) { try body(position, frame) }
    }
  }

  /// Points of the true surface that the camera saw within 5 m, in their true colours: one for each
  /// cube of `spacingMeters`. A complete model passes near them all.
  package func seenSurface(spacingMeters: Float = 0.03) -> PointCloud {
    let camera = intrinsics.resized(width: 64, height: 48)
    let depths = Parallel.map(truePoses.count) {
      scene.depth(from: truePoses[$0], intrinsics: camera)
    }
    let farthest = DepthLimits().maxDepthMeters
    var cells = KeyIndex()
    var points: [Vector3] = []
    for (pose, depth) in zip(truePoses, depths) {
      for (pixel, meters) in depth.pixels.enumerated() where meters > 0 && meters < farthest {
        let (y, x) = pixel.quotientAndRemainder(dividingBy: camera.width)
        let point = pose * camera.unproject(x: Float(x), y: Float(y), depthMeters: meters)
        let place = (point / spacingMeters + 0.37).rounded(.down)
        let cell = GridCell(Int32(place.x), Int32(place.y), Int32(place.z))
        if cells.insert(cell.gridKey) == points.count { points.append(point) }
      }
    }
    let hits = Parallel.map(points.count, size: 1024) { scene.nearest(to: points[$0]) }
    return PointCloud(
      positions: points, normals: hits.compactMap { $0?.normal },
      colors: hits.compactMap { $0?.color })
  }

  private func width(of size: PhotographSize) -> Int? {
    switch size {
    case .omitted: nil
    case .depth: min(intrinsics.width, photographWidth)
    case .longSideAtLeast(let pixels): min((max(pixels, 1) - 1) / 4 + 1, photographWidth / 4) * 4
    case .full: photographWidth
    }
  }
}
