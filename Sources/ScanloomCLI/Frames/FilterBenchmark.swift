import ScanloomCore
import ScanloomImaging

/// `scanloom bench --filters`: times each filter on one frame, at an iPhone's sizes.
struct FilterBenchmark {
  static let option = Option("filters", help: "Time the depth and colour filters instead")

  private static let runs = 21

  private let console: Console
  private let pool = RasterPool()
  /// 256x192 depth, with a photograph of 1920x1440.
  private let frame: Frame
  private let photograph: Raster<RGBA>

  /// Records the median seconds of each filter as a stage.
  static func run(on source: any FrameSource, console: Console) throws {
    let photographed = source.headers.indices.filter { source.headers[$0].hasPhotograph }
    let middle = Array(photographed.dropFirst(photographed.count / 2).prefix(1))
    var found: Frame?
    try source.forEachFrame(at: middle, photographs: .full, reporter: console.reporter) {
      found = $1
    }
    guard let found, let color = found.color else {
      throw ScanloomError("the filters are timed on a frame with a photograph, and none was read")
    }
    let depth = try DepthUpsampling(width: 256, height: 192, photograph: nil).apply(
      to: found.depthMeters)
    let levels = try found.confidence.map {
      try ConfidenceScaling(width: 256, height: 192).apply(to: $0)
    }
    let photograph = try color.scaled(width: 1920, height: 1440)
    let frame = Frame(
      depthMeters: depth, confidence: levels ?? depth.map { _ in .high }, color: photograph,
      intrinsics: found.intrinsics)
    let benchmark = FilterBenchmark(console: console, frame: frame, photograph: photograph)
    try benchmark.timeConversions()
    try benchmark.timePictures()
    try benchmark.timeDepthFilters()
  }

  private func timeConversions() throws {
    // Speed does not depend on the colours, so any bytes of the photograph will do as planes.
    try photograph.pixels.withUnsafeBytes { bytes in
      let image = try YCbCrImage(
        luma: PixelRows(bytes, width: 1920, height: 1440, bytesPerRow: 1984),
        chroma: PixelRows(
          UnsafeRawBufferPointer(rebasing: bytes[(1984 * 1440)...]), width: 960, height: 720,
          bytesPerRow: 1984), encoding: .arKit)
      try time("ycbcr") { pool.recycle(image.photograph(pool: pool)) }
      try time("ycbcr-to-256") {
        pool.recycle(try image.photograph(width: 256, height: 192, pool: pool))
      }
    }
    try time("bgra", BGRAConversion(), on: photograph.map { BGRA(b: $0.b, g: $0.g, r: $0.r) })
    try time("scale-to-1024", BilinearScaling(width: 1024, height: 768), on: photograph)
  }

  private func timePictures() throws {
    let depth = try DepthUpsampling(width: 1920, height: 1440, photograph: nil).apply(
      to: frame.depthMeters)
    try time("jet", JetDepth(), on: depth)
    try time("gray", GrayDepth(), on: depth)
    try time("confidence", ConfidenceColors(), on: depth.map { $0 < 2 ? .high : .low })
    try time("rosy", ColorMatrix.rosy, on: photograph)
    try time("mix", Mix(overlay: JetDepth().apply(to: frame.depthMeters)), on: photograph)
  }

  private func timeDepthFilters() throws {
    try time("upsample") {
      let enlarged = try frame.upsampled(by: 4, pool: pool)
      pool.recycle(enlarged.depthMeters)
      enlarged.confidence.map { pool.recycle($0) }
    }
    let guide = try photograph.scaled(width: 1024, height: 768)
    let guided = DepthUpsampling(width: 1024, height: 768, photograph: guide, method: .guided())
    try time("guided-upsample", guided, on: frame.depthMeters)
    try time("guided-full-size", guided, on: guided.apply(to: frame.depthMeters))
    var smoother = DepthSmoother()
    try time("smooth") { _ = try smoother.smooth(frame) }
  }

  private func time<Filter: ImageFilter>(
    _ stage: String, _ filter: Filter, on input: Raster<Filter.Input>
  ) throws {
    try time(stage) { pool.recycle(try filter.apply(to: input, pool: pool)) }
  }

  private func time(_ stage: String, _ body: () throws -> Void) throws {
    let times = try (0..<Self.runs).map { _ in
      let stopwatch = Stopwatch()
      try body()
      return stopwatch.seconds
    }
    let median = times.sorted()[Self.runs / 2]
    console.reporter.spent(seconds: median, on: Stage(rawValue: stage))
    console.answer("\(stage): \((median * 1000).fixed(2)) ms")
  }
}
