import ScanloomCore

extension Intrinsics {
  /// The camera of an image whose pixels are squares of `factor` × `factor` of this one's.
  func binned(by factor: Int) -> Intrinsics {
    var whole = self
    (whole.width, whole.height) = (width / factor * factor, height / factor * factor)
    return whole.resized(width: width / factor, height: height / factor)
  }

  /// The bin size that leaves at least `longSide` pixels, and at least one on the short side.
  func binSize(leaving longSide: Int) -> Int {
    (max(width, height) / longSide).clamped(to: 1...min(width, height))
  }
}

/// A depth image reduced to about 64 × 48 small planes.
struct NormalMap: Sendable {
  let camera: Intrinsics
  /// A unit normal that faces the camera, and the depth in `w`. Without a plane, the normal is zero;
  /// without a reading, so is the depth.
  let cells: [SIMD4<Float>]

  /// A plane and where it was seen.
  struct Patch: Sendable {
    var point, normal: Vector3
  }

  init(_ frame: Frame, limits: DepthLimits) {
    let factor = frame.intrinsics.binSize(leaving: 64)
    let camera = frame.intrinsics.binned(by: factor)
    let nearness = Self.inverseDepth(frame.trustedDepth(limits), binSize: factor)
    let slopes = Self.slopeSums(of: nearness)
    self.camera = camera
    cells =
      Raster(width: camera.width, height: camera.height) { x, y in
        Self.cell(x: x, y: y, nearness: nearness[x, y], slopes: slopes, camera: camera)
      }.pixels
  }

  /// The same planes at scaled depths. The scale is too smooth to turn them much.
  init(_ other: NormalMap, scaledBy scale: DepthScale) {
    var depths = Raster(
      width: other.camera.width, height: other.camera.height, pixels: other.cells.map { $0.w })
    scale.apply(to: &depths)
    camera = other.camera
    cells = zip(other.cells, depths.pixels).map { SIMD4($0.x, $0.y, $0.z, $1) }
  }

  /// The patch seen in the direction of `point`, whose normal is zero at an edge.
  @inline(__always)
  func patch(toward point: Vector3) -> Patch? {
    let inverse = 1 / point.z
    let x: Float = point.x * inverse * camera.fx + (camera.cx + 0.5)
    let y: Float = point.y * inverse * camera.fy + (camera.cy + 0.5)
    guard point.z > 0, x >= 0, y >= 0, x < Float(camera.width), y < Float(camera.height)
    else { return nil }
    return patch(x: Int(x), y: Int(y))
  }

  /// `patch(toward:)` of eight points. The normal is zero where there is none.
  @_transparent
  func patches(toward points: LaneVector) -> (point: LaneVector, normal: LaneVector) {
    let inverse = 1 / points.z
    let x: Lanes = points.x * inverse * camera.fx + camera.cx
    let y: Lanes = points.y * inverse * camera.fy + camera.cy
    let (lastX, lastY) = (Float(camera.width - 1), Float(camera.height - 1))
    let (column, row) = (x.atLeast(0).atMost(lastX).nearest, y.atLeast(0).atMost(lastY).nearest)
    let isInside =
      (x - column).magnitudes.greater((y - row).magnitudes).isBelow(0.5001) .& points.z.isPositive
    let firsts: LaneBits = (row * (lastX + 1) + column).nearestIntegers &<< 2
    return cells.withUnsafeBytes { cells in
      guard let words = cells.baseAddress else { return (.zero, .zero) }
      @inline(__always) func word(_ index: Int) -> Lanes {
        Lanes(bits: LaneBits(gathering: words + 4 &* index, at: firsts)).zeroed(unless: isInside)
      }
      let ray = LaneVector(
        x: (column - camera.cx) / camera.fx, y: (row - camera.cy) / camera.fy, z: .one)
      return (ray.scaled(by: word(3)), LaneVector(x: word(0), y: word(1), z: word(2)))
    }
  }

  @inline(__always)
  func patch(x: Int, y: Int) -> Patch? {
    let cell = cells[y &* camera.width &+ x]
    guard cell.w > 0 else { return nil }
    return Patch(
      point: camera.unproject(x: Float(x), y: Float(y), depthMeters: cell.w),
      normal: Vector3(cell.x, cell.y, cell.z))
  }

  /// Up to about `count` planes in random order, so that any prefix covers the view.
  ///
  /// Rare directions get more than their share: a strip of floor may be all that fixes the height.
  func sample(count: Int) -> [Patch] {
    func bin(_ cell: SIMD4<Float>) -> Int {
      Int((cell.x * 1.5 + 1.5).clamped(to: 0...2)) + 3
        * Int((cell.y * 1.5 + 1.5).clamped(to: 0...2))
    }
    var planes = cells.indices.filter { cells[$0].z != 0 }
    var sizes = [Float](repeating: 0, count: 9)
    for index in planes { sizes[bin(cells[index])] += 1 }
    let scale = Float(count) / sizes.reduce(0) { $0 + $1.squareRoot() }
    let rates = sizes.map { scale / $0.squareRoot() }
    var random = SeededRandom(seed: 1)
    planes.removeAll { random.uniform() >= rates[bin(cells[$0])] }
    return planes.shuffled(by: &random).compactMap {
      patch(x: $0 % camera.width, y: $0 / camera.width)
    }
  }

  /// One over each bin's mean depth, which is linear across a plane. Zero where the bin is mostly
  /// empty or straddles an edge.
  private static func inverseDepth(_ depth: Raster<Float>, binSize: Int) -> Raster<Float> {
    let leastCount = Float(binSize * binSize) * 0.6
    return depth.pixels.withUnsafeBufferPointer { pixels in
      Raster(width: depth.width / binSize, height: depth.height / binSize) { x, y in
        var (sum, squares, count): (Float, Float, Float) = (0, 0, 0)
        for row in y * binSize..<(y + 1) * binSize {
          let start = row * depth.width + x * binSize
          for index in start..<start + binSize {
            let reading = pixels[index]
            sum += reading
            squares += reading * reading
            count += reading > 0 ? 1 : 0
          }
        }
        let isSmooth = squares * count < sum * sum * 1.002
        return count >= leastCount && isSmooth ? count / sum : 0
      }
    }
  }

  /// For each cell, the numerator and denominator of a least-squares slope along x, then along y,
  /// from the pairs of opposite neighbours that lie on a straight line through it.
  private static func slopeSums(of nearness: Raster<Float>) -> Raster<SIMD4<Float>> {
    func sums(at index: Int, stride: Int, room: Int) -> SIMD2<Float> {
      let middle = nearness.pixels[index]
      var sums = SIMD2<Float>.zero
      for distance in 1..<min(room, 2) + 1 {
        let before = nearness.pixels[index - distance * stride]
        let after = nearness.pixels[index + distance * stride]
        guard before > 0, after > 0, abs(before + after - 2 * middle) < 0.025 * middle
        else { break }
        sums += SIMD2((after - before) * Float(distance), Float(2 * distance * distance))
      }
      return sums
    }
    let (width, height) = (nearness.width, nearness.height)
    return Raster(width: width, height: height) { x, y in
      SIMD4(
        lowHalf: sums(at: y * width + x, stride: 1, room: min(x, width - 1 - x)),
        highHalf: sums(at: y * width + x, stride: width, room: min(y, height - 1 - y)))
    }
  }

  private static func cell(
    x: Int, y: Int, nearness: Float, slopes: Raster<SIMD4<Float>>, camera: Intrinsics
  ) -> SIMD4<Float> {
    var sums = slopes[x, y]
    guard sums.y > 0, sums.w > 0 else { return SIMD4(0, 0, 0, nearness > 0 ? 1 / nearness : 0) }
    // Each slope is pooled across its own direction, as far as the surface stays straight.
    for distance in 1...(sums.w > 2 ? 2 : 1) {
      sums.lowHalf += slopes[x, y - distance].lowHalf + slopes[x, y + distance].lowHalf
    }
    for distance in 1...(slopes[x, y].y > 2 ? 2 : 1) {
      sums.highHalf += slopes[x - distance, y].highHalf + slopes[x + distance, y].highHalf
    }
    let (alongX, alongY) = (sums.x / sums.y, sums.z / sums.w)
    let offset: Float = alongX * (Float(x) - camera.cx) + alongY * (Float(y) - camera.cy)
    let away = Vector3(alongX * camera.fx, alongY * camera.fy, nearness - offset)
    return SIMD4(-away.normalized, 1 / nearness)
  }
}
