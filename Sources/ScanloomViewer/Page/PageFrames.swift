import ScanloomCodecs
import ScanloomCore
import ScanloomImaging

/// The frames for a page's player: as many as fit a budget, evenly spread over the recording.
struct PageFrames {
  private static let maxDepthSide = 320
  private static let maxPhotographSide = 512

  private(set) var blocks: [PageBlock]

  init(of source: some FrameSource, maxBytes: Int, reporter: Reporter) throws {
    let all = Array(source.headers.indices)
    let photographed = all.filter { source.headers[$0].hasPhotograph }
    let probes = (photographed.isEmpty ? all : photographed).evenlyThinned(to: 3)
    let sample = try Self.blocks(of: source, at: probes, reporter: Reporter())
    let count = sample.isEmpty ? all.count : Self.count(like: sample, within: maxBytes)
    let positions = (photographed.count >= count ? photographed : all).evenlyThinned(to: count)
    blocks = try Self.blocks(of: source, at: positions, reporter: reporter)
    while blocks.count > 1, blocks.reduce(0, { $0 + $1.pageBytes }) > maxBytes {
      let fitting = Self.count(like: blocks, within: maxBytes)
      blocks = blocks.evenlyThinned(to: min(fitting, blocks.count - 1))
    }
    guard !blocks.isEmpty else {
      throw ScanloomError(.emptyResult, "none of the frames can be read")
    }
  }

  private static func count(like sample: [PageBlock], within maxBytes: Int) -> Int {
    max(maxBytes * sample.count / sample.reduce(0) { $0 + $1.pageBytes }, 1)
  }

  private static func blocks(of source: some FrameSource, at positions: [Int], reporter: Reporter)
    throws -> [PageBlock]
  {
    var (blocks, waiting) = ([PageBlock](), [Frame]())
    func encodeWaiting() throws {
      let frames = waiting
      blocks += try reporter.timing(.frames) {
        try Parallel.map(frames.count) { index in Result { try block(of: frames[index]) } }
          .map { try $0.get() }
      }
      waiting = []
      try reporter.progress(.frames, blocks.count, of: positions.count)
    }
    try source.forEachFrame(
      at: positions, photographs: .longSideAtLeast(maxPhotographSide), reporter: reporter
    ) { _, frame in
      waiting.append(frame)
      if waiting.count == 8 { try encodeWaiting() }
    }
    try encodeWaiting()
    return blocks
  }

  private static func block(of frame: Frame) throws -> PageBlock {
    // Taking every nth reading, where scaling would average, keeps edges sharp.
    let (depth, camera) = (frame.depthMeters, frame.intrinsics)
    let step = (max(depth.width, depth.height) - 1) / maxDepthSide + 1
    let (width, height) = ((depth.width - 1) / step + 1, (depth.height - 1) / step + 1)
    func original(_ index: Int) -> Int { (index / width * depth.width + index % width) * step }
    let lens: [Float] = [camera.fx, camera.fy, camera.cx, camera.cy]

    var block = PageBlock(.frame)
    var json: JSON = [
      "number": JSON(frame.number), "seconds": JSON(frame.timeSeconds, decimals: 4),
      "width": JSON(width), "height": JSON(height), "pose": frame.worldFromCamera.columnsJSON,
    ]
    json["lens"] = .array(lens.map { JSON($0 / Float(step)) })
    json["depth"] = try block.addTable(rows: width * height, step: 0.001) { index, _ in
      let meters = depth.pixels[original(index)]
      return meters > 0 && meters.isFinite ? Double(meters) : 0
    }
    if let levels = frame.confidence?.pixels {
      json["confidence"] = try block.addTable(rows: width * height) { index, _ in
        Double(levels[original(index)].rawValue)
      }
    }
    if let photograph = try frame.color?.shrunk(toSide: maxPhotographSide) {
      json["photograph"] = block.add(try ImageCodec.encodeJPEG(photograph, quality: 72))
    }
    block.description = json
    return block
  }
}

extension Raster<RGBA> {
  /// The picture with no side longer than `side`.
  func shrunk(toSide side: Int) throws -> Raster<RGBA> {
    let longest = max(width, height)
    guard longest > side else { return self }
    return try AreaScaling(
      width: max(width * side / longest, 1), height: max(height * side / longest, 1)
    ).apply(to: self)
  }
}
