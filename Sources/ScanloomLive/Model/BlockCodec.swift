import ScanloomCore

/// The codec that needs no system library: six bits a pixel, in the manner of BC1. Each block of
/// 4×4 pixels holds two of its colours, and for each pixel one of eight steps between them.
struct BlockCodec: PhotographCodec {
  private static let headerBytes = 8
  private static let blockBytes = 12
  private static let lastStep: Float = 7

  func encode(_ photograph: Raster<RGBA>) -> [UInt8] {
    let (width, height) = (photograph.width, photograph.height)
    var bytes: [UInt8] = []
    bytes.reserveCapacity(Self.headerBytes + (width + 3) * (height + 3) / 16 * Self.blockBytes)
    func append(_ value: Int, byteCount: Int) {
      for byte in 0..<byteCount { bytes.append(UInt8(truncatingIfNeeded: value >> (8 * byte))) }
    }
    append(width | height << 32, byteCount: Self.headerBytes)
    var block = [Vector3](repeating: .zero, count: 16)
    for top in stride(from: 0, to: height, by: 4) {
      for left in stride(from: 0, to: width, by: 4) {
        for place in 0..<16 {
          let (x, y) = (min(left + place % 4, width - 1), min(top + place / 4, height - 1))
          block[place] = photograph[x, y].levels
        }
        let first = block.farthest(from: block.reduce(.zero, +) / 16)
        let last = block.farthest(from: first)
        let stepsPerLevel = (last - first) * (Self.lastStep / max((last - first).lengthSquared, 1))
        var steps = 0
        for place in 0..<16 {
          let step = (block[place] - first).dot(stepsPerLevel).clamped(to: 0...Self.lastStep)
          steps |= Int(step.nearestInteger) << (3 * place)
        }
        for channel in 0..<6 { bytes.append(UInt8((channel < 3 ? first : last)[channel % 3])) }
        append(steps, byteCount: 6)
      }
    }
    return bytes
  }

  func decode(_ bytes: [UInt8], longSideAtLeast: Int?) -> Raster<RGBA> {
    func integer(at start: Int, byteCount: Int) -> Int {
      (0..<byteCount).reduce(0) { $0 | Int(bytes[start + $1]) << (8 * $1) }
    }
    let (width, height) = (integer(at: 0, byteCount: 4), integer(at: 4, byteCount: 4))
    var photograph = Raster(width: width, height: height, repeating: RGBA.neutral)
    var start = Self.headerBytes
    for top in stride(from: 0, to: height, by: 4) {
      for left in stride(from: 0, to: width, by: 4) {
        let first = RGBA(bytes[start], bytes[start + 1], bytes[start + 2]).levels
        let last = RGBA(bytes[start + 3], bytes[start + 4], bytes[start + 5]).levels
        let (perStep, steps) = (
          (last - first) / Self.lastStep, integer(at: start + 6, byteCount: 6)
        )
        for place in 0..<16 where left + place % 4 < width && top + place / 4 < height {
          photograph[left + place % 4, top + place / 4] =
            RGBA(levels: first + perStep * Float(steps >> (3 * place) & 7))
        }
        start += Self.blockBytes
      }
    }
    return photograph
  }
}

extension [Vector3] {
  fileprivate func farthest(from color: Vector3) -> Vector3 {
    reduce(color) { ($1 - color).lengthSquared > ($0 - color).lengthSquared ? $1 : $0 }
  }
}
