import ScanloomCore

/// The guided filter with a colour guide (He, Sun and Tang, 2013), in its fast form (He and Sun,
/// 2015): in each window of the small image, depth is fitted as a linear function of colour. The
/// fits are averaged, enlarged, and applied to the large photograph. Holes take no part.
struct GuidedFilter {
  let radius: Int
  let epsilon: Float

  /// A fit's planes: the gains of red, green and blue, the offset, and 1 where there is a fit.
  private static let fitPlanes = 5
  /// The count, three colours, their six products, the depth, and its products with the colours.
  private static let momentPlanes = 14

  func upsample(
    _ depth: PixelRows<Float>, guide: UpsamplingGuide, pool: RasterPool?
  ) -> Raster<Float> {
    let fits = fit(depth, to: guide.small, pool: pool)
    let means = average(fits, pool: pool)
    pool?.recycle(fits)
    let width = guide.large.width
    let scaling = PlanarScaling(
      planes: Self.fitPlanes, sizeOf: depth, width: width, height: guide.large.height)
    let result: Raster<Float> = scaling.image(pool: pool) { y, planes in
      means.copyValues(from: y * means.width, count: means.width, to: planes)
    } finish: { y, fits, pixels in
      Self.apply(fits, to: guide.large.row(y), into: pixels, width: width)
    }
    pool?.recycle(means)
    return result
  }

  private func fit(
    _ depth: PixelRows<Float>, to guide: PixelRows<RGBA>, pool: RasterPool?
  ) -> Raster<Float> {
    let width = depth.width
    let box = BoxSums(planes: Self.momentPlanes, width: width, height: depth.height, radius: radius)
    let rowLength = Self.fitPlanes * width
    return Raster.filledInBands(width: rowLength, height: depth.height, pool: pool) { rows, fits in
      box.run(rows) { y, moments in
        Self.writeMoments(depth.row(y), guide.row(y), width, to: moments, stride: box.planeStride)
      } finish: { y, sums in
        solve(sums, stride: box.planeStride, depth.row(y), width, into: fits + y * rowLength)
      }
    }
  }

  /// Gives each pixel that has a fit the mean of the fits whose windows hold it.
  private func average(_ fits: Raster<Float>, pool: RasterPool?) -> Raster<Float> {
    let width = fits.width / Self.fitPlanes
    let box = BoxSums(planes: Self.fitPlanes, width: width, height: fits.height, radius: radius)
    let (stride, last) = (box.planeStride, Self.fitPlanes - 1)
    return Raster.filledInBands(width: fits.width, height: fits.height, pool: pool) { rows, means in
      box.run(rows) { y, planes in
        for plane in 0...last {
          fits.copyValues(
            from: y * fits.width + plane * width, count: width, to: planes + plane * stride)
        }
      } finish: { y, sums in
        let (row, counts) = (means + y * fits.width, sums + last * stride)
        let hasFit = row + last * width
        fits.copyValues(from: y * fits.width + last * width, count: width, to: hasFit)
        for plane in 0..<last {
          let (target, sums) = (row + plane * width, sums + plane * stride)
          for x in 0..<width { target[x] = sums[x] * hasFit[x] / greater(counts[x], 1) }
        }
      }
    }
  }

  /// A colour channel from −½ to ½. Centring it keeps the variances precise.
  @inline(__always) private static func centred(_ channel: UInt32, of word: UInt32) -> Float {
    ColorWord.channel(channel, of: word) * (1 / 255) - 0.5
  }

  /// Writes few planes in each loop: with many, the compiler gives up on proving them apart.
  @inline(never)
  private static func writeMoments(
    _ depth: UnsafeRawPointer, _ guide: UnsafeRawPointer, _ width: Int,
    to moments: UnsafeMutablePointer<Float>, stride: Int
  ) {
    func plane(_ index: Int) -> UnsafeMutablePointer<Float> { moments + index &* stride }
    func multiply(_ first: Int, _ second: Int, into product: Int) {
      let (first, second, product) = (plane(first), plane(second), plane(product))
      for x in 0..<width { product[x] = first[x] * second[x] }
    }
    let (counts, meters) = (plane(0), plane(10))
    for x in 0..<width { meters[x] = reading(depth.element(x)) }
    for x in 0..<width { counts[x] = choose(meters[x] > 0, 1, else: 0) }
    var product = 4
    for channel in 1...3 {
      let (levels, index) = (plane(channel), UInt32(channel - 1))
      for x in 0..<width { levels[x] = centred(index, of: guide.element(x)) * counts[x] }
      for other in 1...channel {
        multiply(other, channel, into: product)
        product += 1
      }
      multiply(10, channel, into: 10 + channel)
    }
  }

  /// Solves each window's regularised least squares, eight windows at a time.
  @inline(never)
  private func solve(
    _ sums: UnsafeMutablePointer<Float>, stride: Int, _ depth: UnsafeRawPointer, _ width: Int,
    into fits: UnsafeMutablePointer<Float>
  ) {
    // The results replace the first four planes, which are padded to whole vectors.
    for block in 0..<(width + 7) / 8 {
      let at = sums + 8 &* block
      let share: Lanes = 1 / at[eight: 0]
      @inline(__always) func mean(_ plane: Int) -> Lanes { at[eight: plane &* stride] * share }
      @inline(__always) func spread(_ plane: Int, _ a: Lanes, _ b: Lanes) -> Lanes {
        mean(plane) - a * b
      }
      let (r, g, b, z) = (mean(1), mean(2), mean(3), mean(10))
      let (rg, rb, gb) = (spread(5, r, g), spread(7, r, b), spread(8, g, b))
      let rr: Lanes = spread(4, r, r) + epsilon
      let gg: Lanes = spread(6, g, g) + epsilon
      let bb: Lanes = spread(9, b, b) + epsilon
      let (rz, gz, bz) = (spread(11, r, z), spread(12, g, z), spread(13, b, z))
      // Elimination needs no pivots here, and loses far fewer digits than Cramer's rule.
      let (greenByRed, blueByRed): (Lanes, Lanes) = (rg / rr, rb / rr)
      let (gg2, gb2): (Lanes, Lanes) = (gg - greenByRed * rg, gb - greenByRed * rb)
      let gz2: Lanes = gz - greenByRed * rz
      let blueByGreen: Lanes = gb2 / gg2
      let bb3: Lanes = bb - blueByRed * rb - blueByGreen * gb2
      let bz3: Lanes = bz - blueByRed * rz - blueByGreen * gz2
      let blue: Lanes = bz3 / bb3
      let green: Lanes = gz2 / gg2 - blueByGreen * blue
      let red: Lanes = rz / rr - greenByRed * green - blueByRed * blue
      let offset: Lanes = z - red * r - green * g
      (at[eight: 0], at[eight: stride], at[eight: 2 &* stride]) = (red, green, blue)
      at[eight: 3 &* stride] = offset - blue * b
    }
    let hasFit = fits + (Self.fitPlanes - 1) * width
    for x in 0..<width { hasFit[x] = choose(reading(depth.element(x)) > 0, 1, else: 0) }
    for plane in 0..<Self.fitPlanes - 1 {
      let (target, solved) = (fits + plane * width, sums + plane * stride)
      for x in 0..<width { target[x] = choose(hasFit[x] > 0, solved[x], else: 0) }
    }
  }

  @inline(never)
  private static func apply(
    _ fits: UnsafePointer<Float>, to guide: UnsafeRawPointer,
    into depth: UnsafeMutablePointer<Float>, width: Int
  ) {
    let (red, green, blue) = (fits, fits + width, fits + 2 * width)
    let (offset, coverage) = (fits + 3 * width, fits + 4 * width)
    for x in 0..<width {
      let word: UInt32 = guide.element(x)
      let partial: Float = red[x] * centred(0, of: word) + green[x] * centred(1, of: word)
      let sum: Float = partial + blue[x] * centred(2, of: word) + offset[x]
      depth[x] = meanReading(sum: sum, coverage: coverage[x])
    }
  }
}

extension Raster<Float> {
  fileprivate func copyValues(from start: Int, count: Int, to target: UnsafeMutablePointer<Float>) {
    _ = UnsafeMutableBufferPointer(start: target, count: count)
      .update(fromContentsOf: pixels[start..<start + count])
  }
}
