import ScanloomCore

/// A photograph as a small, smooth grey image.
struct Brightness: Sendable {
  let camera: Intrinsics
  private let image: Raster<UInt8>

  /// The grey level that a point is seen with.
  struct Reading {
    var level: Float
    /// The change in level for each metre that the point moves.
    var slope: Vector3
    /// The squared change in level for each pixel.
    var contrastSquared: Float
  }

  /// Three sizes, from about 128 pixels across down to 32; none for a tiny photograph.
  static func pyramid(of photograph: Raster<RGBA>, seenBy camera: Intrinsics) -> [Brightness] {
    let camera = camera.resized(width: photograph.width, height: photograph.height)
    let factor = camera.binSize(leaving: 128)
    guard min(photograph.width, photograph.height) >= 16 * factor else { return [] }
    let fine = Brightness(photograph, camera: camera, binSize: factor) {
      (77 &* Int32($0.r) &+ 150 &* Int32($0.g) &+ 29 &* Int32($0.b))
    }
    let middle = fine.halved
    return [fine, middle, middle.halved]
  }

  private var halved: Brightness {
    Brightness(image, camera: camera, binSize: 2) { Int32($0) << 8 }
  }

  /// Averages bins of `level`, which is in 256ths, and blurs them so that slopes are smooth.
  @inline(__always)
  private init<Pixel>(
    _ source: Raster<Pixel>, camera: Intrinsics, binSize: Int, level: (Pixel) -> Int32
  ) {
    self.camera = camera.binned(by: binSize)
    let scale = 1 / Float(256 * binSize * binSize)
    let means: Raster<Float> = source.pixels.withUnsafeBufferPointer { pixels in
      Raster(width: source.width / binSize, height: source.height / binSize) { x, y in
        var sum = 0
        for row in y * binSize..<(y + 1) * binSize {
          let start = row * source.width + x * binSize
          for index in start..<start + binSize { sum &+= Int(level(pixels[index])) }
        }
        return Float(sum) * scale
      }
    }
    image = Self.blurred(means)
  }

  private static func blurred(_ image: Raster<Float>) -> Raster<UInt8> {
    let (width, height) = (image.width, image.height)
    let across = Raster<Float>(width: width, height: height) { x, y in
      image[max(x - 1, 0), y] + image[min(x + 1, width - 1), y] + 2 * image[x, y]
    }
    return Raster(width: width, height: height) { x, y in
      let sides: Float = across[x, max(y - 1, 0)] + across[x, min(y + 1, height - 1)]
      return UInt8((sides + 2 * across[x, y]) / 16 + 0.5)
    }
  }

  @inline(__always)
  func reading(of point: Vector3) -> Reading? {
    let inverse = 1 / point.z
    let (tanX, tanY) = (point.x * inverse, point.y * inverse)
    let (x, y) = (tanX * camera.fx + camera.cx, tanY * camera.fy + camera.cy)
    guard point.z > 0, x >= 0.5, y >= 0.5, x < Float(image.width) - 1.5,
      y < Float(image.height) - 1.5
    else { return nil }
    let (column, row) = (Int(x), Int(y))
    let (right, down) = (x - Float(column), y - Float(row))
    let (topLeft, bottomLeft) = (Float(image[column, row]), Float(image[column, row &+ 1]))
    let topRise = Float(image[column &+ 1, row]) - topLeft
    let bottomRise = Float(image[column &+ 1, row &+ 1]) - bottomLeft
    let top: Float = topLeft + topRise * right
    let alongY: Float = bottomLeft + bottomRise * right - top
    let alongX: Float = topRise + (bottomRise - topRise) * down
    let (slopeX, slopeY) = (alongX * camera.fx * inverse, alongY * camera.fy * inverse)
    return Reading(
      level: top + alongY * down, slope: Vector3(slopeX, slopeY, -slopeX * tanX - slopeY * tanY),
      contrastSquared: alongX * alongX + alongY * alongY)
  }

  /// The pixel of most contrast in each tile. Shading and vignetting, which move with the camera
  /// and would hold it still, are too gentle to count.
  var edgePixels: [SIMD2<Float>] {
    let tile = max(image.width, image.height) / 20 + 1
    var found: [SIMD2<Float>] = []
    for top in stride(from: 4, to: image.height - 4, by: tile) {
      for left in stride(from: 4, to: image.width - 4, by: tile) {
        var best = (contrast: 36, x: 0, y: 0)
        for y in top..<min(top + tile, image.height - 4) {
          for x in left..<min(left + tile, image.width - 4) {
            let alongX = Int(image[x + 1, y]) &- Int(image[x - 1, y])
            let alongY = Int(image[x, y + 1]) &- Int(image[x, y - 1])
            let contrast = alongX &* alongX &+ alongY &* alongY
            if contrast > best.contrast { best = (contrast, x, y) }
          }
        }
        if best.x > 0 { found.append(SIMD2(Float(best.x), Float(best.y))) }
      }
    }
    return found
  }
}
