import ScanloomCore

/// Draws a mesh's depth. Most faces cover a few pixels, and those are set up eight at a time.
struct DepthRenderer {
  private typealias Faces = (a: LaneVector, b: LaneVector, c: LaneVector)

  /// Neighbouring faces, which are skipped together when out of the picture.
  private static let groupsPerCluster = 4
  private static let nearestMeters: Float = 1e-3
  /// A face within these limits is drawn in single precision, whose rounding the slack covers.
  private static let (smallPixels, smallNearestMeters, slack): (Float, Float, Float) = (
    32, 0.1, 1e-3
  )

  /// The last lanes repeat the last face.
  private let groups: [Faces]
  private let clusters: [Ball]

  init(_ mesh: Mesh, charts: [Chart]) {
    let faces = [Int32](joining: charts.map(\.faces))
    let clusterCount = (faces.count + 8 * Self.groupsPerCluster - 1) / (8 * Self.groupsPerCluster)
    groups = Parallel.map(clusterCount * Self.groupsPerCluster, size: 1024) { group in
      var lanes: Faces = (.zero, .zero, .zero)
      for lane in 0..<8 {
        let face = mesh.triangles[Int(faces[min(8 * group + lane, faces.count - 1)])]
        (lanes.a[lane], lanes.b[lane], lanes.c[lane]) = mesh.corners(of: face)
      }
      return lanes
    }
    clusters = Parallel.map(clusterCount, size: 256) { [groups] cluster in
      var bounds = Bounds.empty
      for group in cluster * Self.groupsPerCluster..<(cluster + 1) * Self.groupsPerCluster {
        for lane in 0..<8 {
          bounds.include(groups[group].a[lane])
          bounds.include(groups[group].b[lane])
          bounds.include(groups[group].c[lane])
        }
      }
      return Ball(around: bounds)
    }
  }

  /// One over the depth of the nearest face at each pixel, whichever way it faces; else zero.
  func inverseDepth(from camera: Camera, width: Int, height: Int) -> Raster<Float> {
    let size = Vector2(Float(width), Float(height))
    let focal: Vector2 = camera.focal * size
    let center: Vector2 = camera.center * size - 0.5
    let lens = Pose(
      rotation: Matrix3(columns: Vector3(focal.x, 0, 0), Vector3(0, focal.y, 0), Vector3(center, 1))
    )
    let (projection, frustum) = (lens * camera.cameraFromMesh, Frustum(camera))
    // The last row may be written eight pixels at a time too.
    var pixels = [Float](repeating: 0, count: width * height + 8)
    pixels.withUnsafeMutableBufferPointer { buffer in
      guard let image = buffer.baseAddress else { return }
      for cluster in clusters.indices where frustum.mayHold(clusters[cluster]) {
        for group in cluster * Self.groupsPerCluster..<(cluster + 1) * Self.groupsPerCluster {
          let (a, b, c) = groups[group]
          Self.draw(
            (a.moved(by: projection), b.moved(by: projection), c.moved(by: projection)), on: image,
            width: width, height: height)
        }
      }
    }
    pixels.removeLast(8)
    return Raster(width: width, height: height, pixels: pixels)
  }

  /// The corners are pixels times depth, and depth.
  @inline(__always)
  private static func draw(
    _ faces: Faces, on image: UnsafeMutablePointer<Float>, width: Int, height: Int
  ) {
    @inline(__always) func flat(_ corner: LaneVector) -> LaneVector {
      let inverse = 1 / corner.z
      return LaneVector(x: corner.x * inverse, y: corner.y * inverse, z: inverse)
    }
    let (a, b, c) = (flat(faces.a), flat(faces.b), flat(faces.c))
    let (left, right) = (a.x.lesser(b.x).lesser(c.x), a.x.greater(b.x).greater(c.x))
    let (top, bottom) = (a.y.lesser(b.y).lesser(c.y), a.y.greater(b.y).greater(c.y))
    let isAhead = faces.a.z.lesser(faces.b.z).lesser(faces.c.z).isAbove(smallNearestMeters)
    let isBehind = faces.a.z.greater(faces.b.z).greater(faces.c.z).isBelow(nearestMeters)
    let first = LaneVector(
      x: (left + 0.499).atLeast(0).atMost(1e6).nearest,
      y: (top + 0.499).atLeast(0).atMost(1e6).nearest, z: .zero)
    let lastX = (right - 0.499).atLeast(-1).atMost(Float(width - 1)).nearest
    let lastY = (bottom - 0.499).atLeast(-1).atMost(Float(height - 1)).nearest
    let hasPixels = (first.x .<= lastX) .& (first.y .<= lastY)
    let isSmall = (right - left).greater(bottom - top).isBelow(smallPixels)
    ((.!isAhead .& .!isBehind) .| (isAhead .& hasPixels .& .!isSmall)).forEachLane {
      drawLarge(faces.a[$0], faces.b[$0], faces.c[$0], on: image, width: width, height: height)
    }

    // Each edge function is a vector of its change along x, its change along y, and its first value.
    let (p, q, r) = (a.seen(from: first), b.seen(from: first), c.seen(from: first))
    let area: Lanes = (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x)
    let sign = Lanes.one.replacing(with: -1, where: area.isBelow(0))
    @inline(__always) func edge(_ from: LaneVector, _ to: LaneVector) -> LaneVector {
      LaneVector(x: from.y - to.y, y: to.x - from.x, z: from.x * to.y - from.y * to.x).scaled(
        by: sign)
    }
    let (facingA, facingB, facingC) = (edge(q, r), edge(r, p), edge(p, q))
    let (towardB, towardC) = ((b.z - a.z) / area.magnitudes, (c.z - a.z) / area.magnitudes)
    let nearest = a.z.greater(b.z).greater(c.z)
    let starts: LaneBits = (first.y * Float(width) + first.x).nearestIntegers
    let (columns, rows) = ((lastX - first.x).nearestIntegers, (lastY - first.y).nearestIntegers)
    (isAhead .& hasPixels .& isSmall .& area.magnitudes.isAbove(1e-6)).forEachLane { lane in
      for chunk in 0...Int(columns[lane] >> 3) {
        let x: Lanes = .ramp + Float(8 &* chunk)
        let isInRow = x.isBelow(Float(columns[lane]) + 0.5)
        var first: Lanes = x * facingA.x[lane] + facingA.z[lane]
        var second: Lanes = x * facingB.x[lane] + facingB.z[lane]
        var third: Lanes = x * facingC.x[lane] + facingC.z[lane]
        var pixel = Int(starts[lane]) &+ 8 &* chunk
        for _ in 0...Int(rows[lane]) {
          let isInside = first.lesser(second).lesser(third).isAbove(-slack) .& isInRow
          let rise: Lanes = second * towardB[lane] + third * towardC[lane]
          let value = (rise + a.z[lane]).atMost(nearest[lane]).zeroed(unless: isInside)
          image[eight: pixel] = image[eight: pixel].greater(value)
          first += facingA.y[lane]
          second += facingB.y[lane]
          third += facingC.y[lane]
          pixel &+= width
        }
      }
    }
  }

  @inline(never) private static func drawLarge(
    _ a: Vector3, _ b: Vector3, _ c: Vector3, on image: UnsafeMutablePointer<Float>, width: Int,
    height: Int
  ) {
    let (columns, rows) = ScreenTriangle.extent(a, b, c, nearestDepth: nearestMeters)
      .pixels(width: width, height: height)
    guard !columns.isEmpty, !rows.isEmpty else { return }
    let triangle = ScreenTriangle(a, b, c)
    guard triangle.volume > 1e-12 else { return }
    // Inverse depth is linear across the image of a plane.
    let scale = 1 / triangle.volume
    let perColumn = Float(triangle.perX.dot(.one) * scale)
    for row in rows {
      let span = triangle.span(of: columns, y: row)
      let first = Float(triangle.edges(span.lowerBound, row).dot(.one) * scale)
      for step in stride(from: 0, to: span.count, by: 8) {
        let (x, pixel) = (Lanes.ramp + Float(step), row * width + span.lowerBound + step)
        let value = (x * perColumn + first).zeroed(unless: x.isBelow(Float(span.count)))
        image[eight: pixel] = image[eight: pixel].greater(value)
      }
    }
  }
}
