import ScanloomCore

/// For each sample of a picture, the nearest triangle or point and its depth.
struct VisibilityBuffer {
  let shot: Shot
  /// Negative where nothing is seen.
  private(set) var primitives: Raster<Int32>
  private(set) var depths: Raster<Float>

  private static let bandHeight = 32

  init(shot: Shot) {
    self.shot = shot
    let (width, height) = (shot.intrinsics.width, shot.intrinsics.height)
    primitives = Raster(width: width, height: height, repeating: -1)
    depths = Raster(width: width, height: height, repeating: .infinity)
  }

  mutating func draw(_ mesh: Mesh) {
    let shot = shot
    let screen = Parallel.map(mesh.positions.count, size: 16384) {
      shot.homogeneous(mesh.positions[$0])
    }
    @inline(__always) func corners(_ index: Int) -> (Vector3, Vector3, Vector3) {
      let triangle = mesh.triangles[index]
      return (screen[Int(triangle.x)], screen[Int(triangle.y)], screen[Int(triangle.z)])
    }
    drawInBands(count: mesh.triangles.count) { index in
      let (a, b, c) = corners(index)
      return ScreenTriangle.extent(a, b, c, nearestDepth: shot.nearestDepth)
    } paint: { index, columns, rows, canvas in
      let (a, b, c) = corners(index)
      let triangle = ScreenTriangle(a, b, c)
      guard triangle.facesCamera || !shot.hidesBackFaces else { return }
      for y in rows {
        for x in triangle.span(of: columns, y: y) {
          let depth = triangle.depth(x, y)
          guard depth >= shot.nearestDepth, canvas.isNearer(depth, x, y),
            !shot.removes(shot.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depth))
          else { continue }
          canvas.set(index, depth: depth, x, y)
        }
      }
    }
  }

  /// Draws each point as a shallow dome, so that where discs overlap the nearest centre wins.
  mutating func draw(_ cloud: PointCloud, spacing: Float, options: PictureOptions) {
    let shot = shot
    let samplesPerPixel = Float(shot.oversampling)
    let fixedRadius = options.pointPixels.map { max($0 * samplesPerPixel / 2, 0.71) }
    let radii: ClosedRange<Float> = 0.9 * samplesPerPixel...12 * samplesPerPixel
    @inline(__always) func disc(_ point: Vector3) -> (center: SIMD2<Float>, radius: Float) {
      let fitting = (0.95 * spacing * shot.intrinsics.fx / point.z).clamped(to: radii)
      return (shot.intrinsics.project(point), fixedRadius ?? fitting)
    }
    drawInBands(count: cloud.count) { index in
      let point = shot.cameraPoint(cloud.positions[index])
      let (center, radius) = disc(point)
      guard point.z >= shot.nearestDepth else { return .empty }
      return Bounds(min: Vector3(center - radius, 0), max: Vector3(center + radius, 0))
    } paint: { index, columns, rows, canvas in
      let point = shot.cameraPoint(cloud.positions[index])
      guard !shot.removes(point) else { return }
      if shot.hidesBackFaces {
        let normal = shot.cameraFromModel.rotation * cloud.normals[index]
        guard normal.dot(point) < 0.1 * point.z else { return }
      }
      let (center, radius) = disc(point)
      let curvature = 2 * point.z / (shot.intrinsics.fx * radius)
      for y in rows {
        for x in columns {
          let offset = SIMD2(Float(x), Float(y)) - center
          let squared: Float = offset.x * offset.x + offset.y * offset.y
          let depth = point.z + curvature * squared
          if squared <= radius * radius && canvas.isNearer(depth, x, y) {
            canvas.set(index, depth: depth, x, y)
          }
        }
      }
    }
  }

  /// The buffer's memory, lent to the threads that each paint one band of it.
  private struct Bands {
    let primitives: UnsafeMutableBufferPointer<Int32>
    let depths: UnsafeMutableBufferPointer<Float>
    let width: Int

    @inline(__always) func isNearer(_ depth: Float, _ x: Int, _ y: Int) -> Bool {
      depth < depths[y &* width &+ x]
    }

    @inline(__always) func set(_ primitive: Int, depth: Float, _ x: Int, _ y: Int) {
      depths[y &* width &+ x] = depth
      primitives[y &* width &+ x] = Int32(truncatingIfNeeded: primitive)
    }
  }

  /// Sorts primitives into bands of rows by their `extent` in pixels, then paints each band's in
  /// their own order. `paint` gets only columns and rows that are inside the picture.
  @inline(__always) private mutating func drawInBands(
    count: Int, extent: (Int) -> Bounds,
    paint: (_ index: Int, _ columns: Range<Int>, _ rows: Range<Int>, Bands) -> Void
  ) {
    let (width, height, bandHeight) = (depths.width, depths.height, Self.bandHeight)
    @inline(__always) func window(_ index: Int) -> (columns: Range<Int>, rows: Range<Int>) {
      extent(index).pixels(within: 0.01, width: width, height: height)
    }
    let bandCount = (height + bandHeight - 1) / bandHeight
    let batches = Parallel.mapRanges(count, size: 65536) { range in
      var bands = [[Int32]](repeating: [], count: bandCount)
      for index in range {
        let (columns, rows) = window(index)
        guard !rows.isEmpty, !columns.isEmpty else { continue }
        for band in rows.lowerBound / bandHeight...(rows.upperBound - 1) / bandHeight {
          bands[band].append(Int32(truncatingIfNeeded: index))
        }
      }
      return bands
    }
    primitives.pixels.withUnsafeMutableBufferPointer { primitives in
      depths.pixels.withUnsafeMutableBufferPointer { depths in
        let canvas = Bands(primitives: primitives, depths: depths, width: width)
        Parallel.forEachRange(height, size: bandHeight) { band in
          for batch in batches {
            for index in batch[band.lowerBound / bandHeight] {
              let (columns, rows) = window(Int(index))
              paint(Int(index), columns, rows.clamped(to: band), canvas)
            }
          }
        }
      }
    }
  }
}
