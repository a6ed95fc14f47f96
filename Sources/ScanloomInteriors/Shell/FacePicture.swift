import ScanloomCore
import ScanloomMeshEditing
import ScanloomRooms
import ScanloomTexturing

/// A face of the room seen square on.
struct FacePicture {
  /// Texels to a cell's side.
  let scale: Int
  var texels: Raster<RGBA>
  /// The cells whose texels a photograph showed.
  private(set) var isSeen: Mask

  init(on grid: FaceGrid, scale: Int, of scan: Mesh, unseen: [UnseenSpot]) {
    let (width, height) = (grid.width * scale, grid.height * scale)
    var nearest = Raster(width: width, height: height, repeating: -Float.infinity)
    var texels = Raster(width: width, height: height, repeating: RGBA.neutral)
    nearest.pixels.withUnsafeMutableBufferPointer { nearest in
      texels.pixels.withUnsafeMutableBufferPointer {
        Self.draw(scan, on: grid, scale: scale, nearest: nearest, texels: $0)
      }
    }
    var isSeen = grid.raster(of: true)
    for y in 0..<height {
      for x in 0..<width where !nearest[x, y].isFinite { isSeen[x / scale, y / scale] = false }
    }
    let normal = grid.faceFromPlan.rotation.transposed.z
    for spot in unseen where spot.normal.dot(normal) > 0.5 {
      let pixel = grid.pixel(of: spot.position)
      guard Relief.flattenedDepths.contains(pixel.z) else { continue }
      let cell = SIMD2<Int>(Vector2(pixel.x, pixel.y), rounding: .toNearestOrEven)
      // A spot on a surface behind the one that shows says nothing of it.
      guard abs(nearest[nearest: cell.x * scale, cell.y * scale] - pixel.z) < 0.02 else { continue }
      let reach = Int(FaceGrid.cells(spot.radiusMeters).rounded(.up))
      isSeen.set(CellBox(low: cell, high: cell &+ 1).widened(by: reach), to: false)
    }
    (self.scale, self.texels, self.isSeen) = (scale, texels, isSeen)
  }

  private static func draw(
    _ scan: Mesh, on grid: FaceGrid, scale: Int, nearest: UnsafeMutableBufferPointer<Float>,
    texels: UnsafeMutableBufferPointer<RGBA>
  ) {
    let (texture, depths, width) = (scan.texture, Relief.flattenedDepths, grid.width * scale)
    let pages = texture?.pages.map { Pyramid($0, lastLevel: 0) } ?? []
    grid.forEachCovering(of: scan, depths: depths, scale: scale) { covering in
      let (index, triangle) = (covering.index, covering.triangle)
      /// `colors` gives those of eight pixels from (x, y) on.
      @inline(__always) func draw(_ colors: (_ x: Int, _ y: Int) -> LaneBits) {
        let step = (triangle.perX / triangle.volume).narrowed.dot(covering.depths)
        for y in covering.rows {
          let span = triangle.span(of: covering.columns, y: y)
          for first in stride(from: span.lowerBound, to: span.upperBound, by: 8) {
            let (words, start) = (colors(first, y), triangle.weights(first, y).dot(covering.depths))
            for lane in 0..<min(8, span.upperBound - first) {
              let (depth, pixel) = (start + step * Float(lane), y * width + first + lane)
              guard depths.contains(depth), depth > nearest[pixel] else { continue }
              (nearest[pixel], texels[pixel]) = (depth, unsafeBitCast(words[lane], to: RGBA.self))
            }
          }
        }
      }
      guard let texture, texture.trianglePages[index] >= 0 else {
        return draw { x, y in
          LaneBits(
            (x..<x + 8).map {
              unsafeBitCast(
                scan.color(ofTriangle: index, at: triangle.weights($0, y)), to: UInt32.self)
            })
        }
      }
      let page = pages[Int(texture.trianglePages[index])]
      let patch = TexturePatch(
        of: triangle, uvs: texture.cornerUVs[(3 * index)...], pageSize: page.scale(ofLevel: 0))
      page.withSampler(level: 0) { sampler in
        draw { patch.colors(from: triangle.weights($0, $1), in: sampler) }
      }
    }
  }
}

/// How a picture's pixels lie on one triangle's texture.
private struct TexturePatch {
  private static let maxTaps: Float = 6

  private let a, b, c: Vector2
  /// From one pixel to the next.
  private let right, down: Vector2
  /// Taps spread over a pixel take the place of mipmaps.
  private let columns, rows: Int

  init(of triangle: ScreenTriangle, uvs: ArraySlice<Vector2>, pageSize: Vector2) {
    let (a, b, c) = (uvs[uvs.startIndex], uvs[uvs.startIndex + 1], uvs[uvs.startIndex + 2])
    func step(_ edges: SIMD3<Double>) -> Vector2 {
      (b - a) * Float(edges.y / triangle.volume) + (c - a) * Float(edges.z / triangle.volume)
    }
    func taps(_ step: Vector2) -> Int {
      Int(
        (max(abs(step.x) * pageSize.x, abs(step.y) * pageSize.y) + 0.5).clamped(
          to: 1...Self.maxTaps))
    }
    (self.a, self.b, self.c, right, down) = (a, b, c, step(triangle.perX), step(triangle.perY))
    (columns, rows) = (taps(right), taps(down))
  }

  /// Eight opaque pixels along a row, of which the first has these weights.
  func colors(from weights: Vector3, in sampler: Sampler) -> LaneBits {
    let first: Vector2 = a + (b - a) * weights.y + (c - a) * weights.z
    var sum = LaneVector.zero
    for tap in 0..<columns * rows {
      let start: Vector2 = first + down * ((Float(tap / columns) + 0.5) / Float(rows) - 0.5)
      let across: Lanes = .ramp + ((Float(tap % columns) + 0.5) / Float(columns) - 0.5)
      let color = sampler.colors(
        x: Self.wrapped(across * right.x + start.x), y: Self.wrapped(across * right.y + start.y))
      sum = LaneVector(x: sum.x + color.red, y: sum.y + color.green, z: sum.z + color.blue)
    }
    let mean = sum.scaled(by: Lanes(repeating: 1 / Float(columns * rows)))
    let outer: LaneBits = mean.x.nearestIntegers | mean.z.nearestIntegers &<< 16
    return outer | mean.y.nearestIntegers &<< 8 | 0xFF00_0000
  }

  /// Coordinates clearly outside 0 to 1 repeat the image.
  @inline(__always) private static func wrapped(_ shares: Lanes) -> Lanes {
    shares - (shares - 0.5).nearest.zeroed(unless: (shares - 0.5).magnitudes.isAbove(0.505))
  }
}
