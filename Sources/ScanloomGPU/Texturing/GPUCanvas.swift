import ScanloomCore
import ScanloomTexturing

/// Keeps the pages on the device, and sends each photograph to them with its strokes.
final class GPUCanvas: Canvas {
  /// `Constants` in Shaders/paintTiles.comp.
  private struct Constants: BitwiseCopyable {
    let projection: Projection
    let gain: Vector3
    let scale: SIMD2<Float>
    let width, height, firstPixel, firstStroke, strokeCount, pageWidth: UInt32
  }

  /// Fewer than a list of commands can hold.
  private static let dispatchesPerList = 512

  private let gpu: GPUTexturing
  private let pageSizes: [PixelSize]
  private let surface, pages: [any GPUBuffer]
  private let strokes, pixels: Inbox

  init(_ layout: CanvasLayout, on gpu: GPUTexturing) throws {
    (self.gpu, pageSizes) = (gpu, layout.pageSizes)
    surface = [
      try gpu.transfer.upload(layout.tiles), try gpu.transfer.upload(layout.charts),
      try gpu.transfer.upload(layout.heights),
    ]
    pages = try pageSizes.map { try gpu.zeroedBuffer(byteCount: 4 * $0.width * $0.height) }
    (strokes, pixels) = (Inbox(gpu.device), Inbox(gpu.device))
  }

  func paint(_ runs: [StrokeRun], from photograph: Pyramid, camera: Camera, gain: Vector3) throws {
    let groups = Array(Dictionary(grouping: runs) { SIMD2($0.page, $0.level) }.values)
    for first in stride(from: 0, to: groups.count, by: Self.dispatchesPerList) {
      let some = groups[first...].prefix(Self.dispatchesPerList)
      let levels = photograph.levels.indices.map { level in
        some.contains { $0[0].level == level } ? photograph.levels[level].pixels : []
      }
      try gpu.commands.start { commands in
        let sent = [
          try strokes.send(some.joined().map(\.strokes), with: commands),
          try pixels.send(levels, with: commands),
        ]
        var firstStroke = 0
        for group in some {
          let (page, level) = (group[0].page, group[0].level)
          let (image, count) = (photograph.levels[level], group.reduce(0) { $0 + $1.strokes.count })
          let constants = Constants(
            projection: camera.projection, gain: gain, scale: photograph.scale(ofLevel: level),
            width: UInt32(image.width), height: UInt32(image.height),
            firstPixel: UInt32(levels[..<level].reduce(0) { $0 + $1.count }),
            firstStroke: UInt32(firstStroke), strokeCount: UInt32(count),
            pageWidth: UInt32(pageSizes[page].width))
          try commands.dispatch(
            gpu.paintTiles, buffers: sent + surface + [pages[page]], constants: constants,
            groups: GPUTexturing.folded(groupCount: count))
          firstStroke += count
        }
      }
    }
  }

  func finish() throws -> [[RGBA]] {
    try zip(pages, pageSizes).map {
      try gpu.transfer.download(RGBA.self, count: $1.width * $1.height, from: $0)
    }
  }
}
