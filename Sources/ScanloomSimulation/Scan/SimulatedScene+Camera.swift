import ScanloomCore

extension SimulatedScene {
  /// What a photograph shows where no solid is in view.
  package static let skyColor = RGBA(214, 230, 246)

  /// The exact depth that a camera sees, and zero where it sees nothing.
  package func depth(from worldFromCamera: Pose, intrinsics: Intrinsics) -> Raster<Float> {
    picture(from: worldFromCamera, intrinsics: intrinsics, background: 0) { depth, _, _ in depth }
  }

  /// The true colour at each pixel's centre, with the light multiplied by `exposure`.
  package func photograph(from worldFromCamera: Pose, intrinsics: Intrinsics, exposure: Float = 1)
    -> Raster<RGBA>
  {
    let gain = pow(exposure, 1 / 2.2)
    let sky = RGBA(levels: Self.skyColor.levels * gain)
    return picture(from: worldFromCamera, intrinsics: intrinsics, background: sky) {
      RGBA(levels: levels(of: $1, atLocal: $2) * gain)
    }
  }

  /// A camera's rays in the axes of one solid.
  private struct View {
    let index: Int
    let solid: Solid
    let origin, firstRay, stepX, stepY: Vector3

    @inline(__always) func ray(_ x: Float, _ y: Float) -> Vector3 {
      let row: Vector3 = firstRay + stepY * y
      return row + stepX * x
    }
  }

  /// Works in tiles, each of which tests only the few solids that reach into its pyramid of rays.
  @inline(__always) private func picture<Pixel>(
    from pose: Pose, intrinsics: Intrinsics, background: Pixel,
    pixel: (_ depth: Float, _ solid: Int, _ localPoint: Vector3) -> Pixel
  ) -> Raster<Pixel> {
    let (width, height, tile) = (intrinsics.width, intrinsics.height, 16)
    var image = Raster(width: width, height: height, repeating: background)
    image.pixels.withUnsafeMutableBufferPointer { buffer in
      let pixels = buffer
      Parallel.forEachRange(height, size: tile) { rows in
        var views: [View] = []
        for left in stride(from: 0, to: width, by: tile) {
          let columns = left..<min(left + tile, width)
          collect(&views, columns: columns, rows: rows, pose: pose, intrinsics: intrinsics)
          for y in rows {
            for x in columns {
              let (nearest, depth) = Self.firstEntry(among: views, Float(x), Float(y))
              guard nearest >= 0 else { continue }
              if !mirrors.isEmpty,
                let seen = reflection(
                  from: pose.translation,
                  along: pose.rotation
                    * intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: 1), before: depth)
              {
                if let solid = seen.solid {
                  pixels[y * width + x] = pixel(
                    seen.distance, solid, solids[solid].localPoint(seen.point))
                }
                continue
              }
              let view = views[nearest]
              let point: Vector3 = view.origin + view.ray(Float(x), Float(y)) * depth
              pixels[y * width + x] = pixel(depth, view.index, point)
            }
          }
        }
      }
    }
    return image
  }

  @inline(__always)
  private static func firstEntry(among views: [View], _ x: Float, _ y: Float) -> (Int, Float) {
    var (nearest, depth) = (-1, Float.infinity)
    for index in views.indices {
      let entry = views[index].solid.entry(
        origin: views[index].origin, direction: views[index].ray(x, y), before: depth)
      if entry < depth { (nearest, depth) = (index, entry) }
    }
    return (nearest, depth)
  }

  private func collect(
    _ views: inout [View], columns: Range<Int>, rows: Range<Int>, pose: Pose, intrinsics: Intrinsics
  ) {
    func ray(_ x: Int, _ y: Int) -> Vector3 {
      intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: 1)
    }
    let low = ray(columns.lowerBound - 1, rows.lowerBound - 1)
    let high = ray(columns.upperBound, rows.upperBound)
    let inward = [
      Vector3(1, 0, -low.x), Vector3(-1, 0, high.x), Vector3(0, 1, -low.y), Vector3(0, -1, high.y),
    ].map { pose.rotation * $0 }
    views.removeAll(keepingCapacity: true)
    let middle = pose.rotation * ((low + high) / 2)
    let spread = (high - low).length / 2
    tree.search { bounds in
      let (center, half) = (bounds.center - pose.translation, bounds.size / 2)
      return inward.allSatisfy { $0.dot(center) + $0.magnitudes.dot(half) >= 0 }
    } _: { index in
      let solid = solids[index]
      let origin = solid.localPoint(pose.translation)
      // No ray of the tile strays farther than this from the middle one before it passes the solid.
      let stray = spread * (origin.length + solid.halfSize.length)
      let grown = solid.halfSize + stray
      let (near, far) = slabs(
        low: -grown - origin, high: grown - origin, 1 / solid.localDirection(middle))
      guard near <= far, far > 0 else { return }
      views.append(
        View(
          index: index, solid: solid, origin: origin,
          firstRay: solid.localDirection(pose.rotation * ray(0, 0)),
          stepX: solid.localDirection(pose.rotation.x / intrinsics.fx),
          stepY: solid.localDirection(pose.rotation.y / intrinsics.fy)))
    }
  }
}
