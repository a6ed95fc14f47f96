import ScanloomCore

/// How far one frame could see in each of about 64 × 48 directions.
struct SightLines {
  /// One direction. First comes the reading in the middle of the bin: negated if it is not trusted,
  /// and zero if missing. Then the nearest of any confidence within one, two and four bins, or infinity.
  typealias Line = SIMD4<Float>

  private static let binsAcross = 64
  private static let binsPerTile = 4

  let cameraFromWorld: Pose
  let camera: Intrinsics
  let lines: Raster<Line>
  /// For each tile of bins, the depth beyond which the frame says nothing.
  private let farthestMeters: Raster<Float>

  /// Where there is no reading, the frame counts as having looked `blankMeters` far.
  init(_ frame: Frame, limits: DepthLimits, blankMeters: Float) {
    let depth = frame.depthMeters
    let size = (depth.size.longSide / Self.binsAcross).clamped(
      to: 1...min(depth.width, depth.height))
    let (width, height) = (depth.width / size, depth.height / size)
    var whole = frame.intrinsics
    (whole.width, whole.height) = (width * size, height * size)
    camera = whole.resized(width: width, height: height)
    cameraFromWorld = frame.worldFromCamera.inverse
    let one = Self.eroded(Self.nearest(of: depth, inBinsOf: size), reach: 1)
    let two = Self.eroded(one, reach: 1)
    let four = Self.eroded(two, reach: 2)
    let lines = Raster(width: width, height: height) { x, y in
      let (column, row) = (x * size + size / 2, y * size + size / 2)
      let reading = depth[column, row]
      let isReading =
        reading > DepthLimits.minDepthMeters && reading < FusionModel.absurdDepthMeters
      let isTrusted = frame.confidence?[column, row] ?? .high >= limits.minConfidence
      return Line(
        isReading ? (isTrusted ? reading : -reading) : 0, one[x, y], two[x, y], four[x, y])
    }
    self.lines = lines
    let tile = Self.binsPerTile
    farthestMeters = Raster(width: (width + tile - 1) / tile, height: (height + tile - 1) / tile) {
      var farthest: Float = 0
      for y in $1 * tile..<min(height, ($1 + 1) * tile) {
        for x in $0 * tile..<min(width, ($0 + 1) * tile) {
          let line = lines[x, y]
          let reach =
            line[0] > 0 ? line[0] : min(blankMeters, line[1])
          farthest = max(farthest, reach)
        }
      }
      return farthest
    }
  }

  /// The box around everything in view, up to `reachMeters` deep and `slackMeters` behind a surface.
  func bounds(reachMeters: Float, slackMeters: Float) -> Bounds {
    let depth = min(reachMeters, (farthestMeters.pixels.max() ?? 0) + slackMeters)
    let pose = cameraFromWorld.inverse
    return Bounds(
      of: [pose.translation]
        + (0..<4).map {
          let (x, y) = (Float($0 % 2 * camera.width) - 0.5, Float($0 / 2 * camera.height) - 0.5)
          return pose * camera.unproject(x: x, y: y, depthMeters: depth)
        })
  }

  /// False only if all of a ball is out of view, or over `slackMeters` behind what was seen.
  func mayReach(center: Vector3, radius: Float, slackMeters: Float) -> Bool {
    let local = cameraFromWorld * center
    let (near, far) = (max(local.z - radius, 0.01), local.z + radius)
    guard far > near else { return false }
    func tiles(_ offset: Float, focal: Float, middle: Float, count: Int) -> Range<Int> {
      let (low, high) = (offset - radius, offset + radius)
      func tile(_ slope: Float) -> Float {
        (slope * focal + middle + 0.5) / Float(Self.binsPerTile)
      }
      let first = tile(low / (low < 0 ? near : far)).clamped(to: 0...Float(count))
      let end = tile(high / (high < 0 ? far : near)).clamped(to: 0...Float(count)).rounded(.up)
      return Int(first)..<max(Int(first), Int(end))
    }
    let columns = tiles(local.x, focal: camera.fx, middle: camera.cx, count: farthestMeters.width)
    let rows = tiles(local.y, focal: camera.fy, middle: camera.cy, count: farthestMeters.height)
    return rows.contains { y in columns.contains { farthestMeters[$0, y] + slackMeters > near } }
  }

  private static func nearest(of depth: Raster<Float>, inBinsOf size: Int) -> Raster<Float> {
    var bins = Raster(
      width: depth.width / size, height: depth.height / size, repeating: Float.infinity)
    var columns = [Float](repeating: .infinity, count: depth.width)
    columns.withUnsafeMutableBufferPointer { columns in
      depth.pixels.withUnsafeBufferPointer { pixels in
        for y in 0..<bins.height {
          columns.update(repeating: .infinity)
          for row in y * size..<(y + 1) * size {
            for x in 0..<columns.count {
              let reading = pixels[row &* columns.count &+ x]
              let value = reading > DepthLimits.minDepthMeters ? reading : .infinity
              columns[x] = value < columns[x] ? value : columns[x]
            }
          }
          for x in 0..<bins.width {
            bins[x, y] = columns[x * size..<(x + 1) * size].reduce(.infinity, min)
          }
        }
      }
    }
    return bins
  }

  /// The least of each value and those `reach` away, along each axis in turn.
  private static func eroded(_ image: Raster<Float>, reach: Int) -> Raster<Float> {
    let (lastX, lastY) = (image.width - 1, image.height - 1)
    let across = Raster(width: image.width, height: image.height) { x, y in
      min(image[max(x - reach, 0), y], image[x, y], image[min(x + reach, lastX), y])
    }
    return Raster(width: image.width, height: image.height) { x, y in
      min(across[x, max(y - reach, 0)], across[x, y], across[x, min(y + reach, lastY)])
    }
  }
}
