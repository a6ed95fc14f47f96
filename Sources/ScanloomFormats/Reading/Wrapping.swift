import ScanloomCodecs
import ScanloomCore

/// What an image shows beyond its edges.
enum Wrapping {
  case repeated, clamped, mirrored
}

extension MeshTexture {
  /// A clamped image grows by at most this many of its own size on each side.
  private static let maxMargin: Float = 1.5

  /// A mesh's pages always repeat. Each that should not, and is used beyond its edges, is extended
  /// with what would be shown there. `wrappings` has the two axes of each page.
  mutating func unwrap(_ wrappings: [[Wrapping]]) {
    guard wrappings.joined().contains(where: { $0 != .repeated }) else { return }
    for case (let page?, let faces) in facesByPage {
      let corners = faces.flatMap { 3 * $0..<3 * $0 + 3 }
      for axis in 0..<2 where wrappings[page][axis] != .repeated {
        let values = corners.map { cornerUVs[$0][axis] }
        guard let low = values.min(), let high = values.max(), low < -0.001 || high > 1.001
        else { continue }
        let move = extend(page, along: axis, as: wrappings[page][axis], over: low...high)
        for corner in corners { cornerUVs[corner][axis] = move(cornerUVs[corner][axis]) }
      }
    }
  }

  /// Returns how coordinates change.
  private mutating func extend(
    _ page: Int, along axis: Int, as wrapping: Wrapping, over used: ClosedRange<Float>
  ) -> (Float) -> Float {
    let image = pages[page]
    let side = axis == 0 ? image.width : image.height
    func redraw(count: Int, source: (Int) -> Int) {
      pages[page] =
        axis == 0
        ? Raster(width: count, height: image.height) { image[source($0), $1] }
        : Raster(width: image.width, height: count) { image[$0, source($1)] }
    }
    if wrapping == .mirrored {
      // A page too large to double loses half its resolution instead.
      let step = 2 * side > ImageCodec.maxSide ? 2 : 1
      redraw(count: 2 * side / step) { min($0 * step, 2 * side - 1 - $0 * step) }
      return { $0 / 2 }
    }
    let margins = [-used.lowerBound, used.upperBound - 1].map {
      let pixels = ($0.clamped(to: 0...Self.maxMargin) * Float(side)).rounded(.up)
      return min(Int(pixels) + 1, (ImageCodec.maxSide - side) / 2)
    }
    let count = margins[0] + side + margins[1]
    redraw(count: count) { min(max($0 - margins[0], 0), side - 1) }
    return {
      ($0 * Float(side) + Float(margins[0])).clamped(to: 0.5...Float(count) - 0.5) / Float(count)
    }
  }
}
