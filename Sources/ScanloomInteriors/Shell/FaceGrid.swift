import ScanloomCore
import ScanloomRooms

typealias Vector2 = SIMD2<Float>

// The standard library's conversions between kinds of vector are generic, and many times slower.
extension SIMD2<Int> {
  @inline(__always) init(_ place: Vector2, rounding rule: FloatingPointRoundingRule = .towardZero) {
    self.init(Int(place.x.rounded(rule)), Int(place.y.rounded(rule)))
  }
}

extension SIMD2<Float> {
  @inline(__always) init(_ cell: SIMD2<Int>) { self.init(Float(cell.x), Float(cell.y)) }
}

/// Square cells laid over a face, in which its relief, its masks and its picture are kept.
struct FaceGrid {
  static let cellMeters: Float = 0.02
  /// A floor's picture reaches under the doors.
  static let floorMarginMeters: Float = 0.26

  let faceFromPlan: Pose
  /// The outer corner of the first cell, in the face's axes.
  let start: Vector2
  let width, height: Int

  init(over face: RoomFace) {
    let margin = face.kind == .floor ? Self.floorMarginMeters : 0
    let size = SIMD2<Int>((face.high - face.low + 2 * margin) / Self.cellMeters, rounding: .up)
    (faceFromPlan, start) = (face.faceFromPlan, face.low - margin)
    (width, height) = (max(size.x, 1), max(size.y, 1))
  }

  static func cells(_ meters: Float) -> Float { meters / cellMeters }

  func raster<Pixel>(of value: Pixel) -> Raster<Pixel> {
    Raster(width: width, height: height, repeating: value)
  }

  /// A place as (column, row, metres in front of the face), with `scale` pixels to a cell's side.
  @inline(__always) func pixel(of place: Vector3, scale: Int = 1) -> Vector3 {
    let local = faceFromPlan * place
    let perMeter = Float(scale) / Self.cellMeters
    return Vector3(
      (local.x - start.x) * perMeter - 0.5, (local.y - start.y) * perMeter - 0.5, local.z)
  }

  func center(_ x: Int, _ y: Int) -> Vector2 {
    start + (Vector2(Float(x), Float(y)) + 0.5) * Self.cellMeters
  }

  /// The cells whose centres lie in a rectangle of the face.
  func cells(from low: Vector2, to high: Vector2) -> CellBox {
    let whole = SIMD2(width, height)
    func cell(_ point: Vector2) -> SIMD2<Int> {
      SIMD2<Int>((point - start) / Self.cellMeters, rounding: .toNearestOrEven)
        .clamped(lowerBound: .zero, upperBound: whole)
    }
    return CellBox(low: cell(low), high: pointwiseMax(cell(low), cell(high)))
  }

  /// The cells that `loops` enclose.
  func mask(of loops: [[Vector2]]) -> Mask {
    var mask = raster(of: false)
    for y in 0..<height {
      let level = center(0, y).y
      var crossings: [Float] = []
      for loop in loops {
        for (index, a) in loop.enumerated() {
          let b = loop[(index + 1) % loop.count]
          guard (a.y > level) != (b.y > level) else { continue }
          let run: Float = (b.x - a.x) * (level - a.y)
          crossings.append(a.x + run / (b.y - a.y))
        }
      }
      crossings.sort()
      for pair in stride(from: 1, to: crossings.count, by: 2) {
        let run = cells(
          from: Vector2(crossings[pair - 1], level), to: Vector2(crossings[pair], level))
        for x in run.columns { mask[x, y] = true }
      }
    }
    return mask
  }

  /// A triangle as the face's picture shows it, and its corners' depths in front of the face.
  typealias Covering = (
    index: Int, triangle: ScreenTriangle, depths: Vector3, columns: Range<Int>, rows: Range<Int>
  )

  /// Calls `body` for each pixel of each triangle that faces the room, where it lies at one of
  /// `depths` in front of the face.
  @inline(__always) func rasterize(
    _ mesh: Mesh, depths: ClosedRange<Float>, _ body: (_ x: Int, _ y: Int, _ depth: Float) -> Void
  ) {
    forEachCovering(of: mesh, depths: depths, scale: 1) { _, triangle, own, columns, rows in
      for y in rows {
        for x in triangle.span(of: columns, y: y) {
          let depth = triangle.weights(x, y).dot(own)
          if depths.contains(depth) { body(x, y, depth) }
        }
      }
    }
  }

  /// Those that face the room, and lie at least in part at one of `depths`.
  @inline(__always) func forEachCovering(
    of mesh: Mesh, depths: ClosedRange<Float>, scale: Int, _ body: (Covering) -> Void
  ) {
    let leastFacingCosine: Float = 0.3
    let normal = faceFromPlan.rotation.transposed.z
    let levels = mesh.positions.map { $0.dot(normal) + faceFromPlan.translation.z }
    for (index, face) in mesh.triangles.enumerated() {
      let own = Vector3(levels[Int(face.x)], levels[Int(face.y)], levels[Int(face.z)])
      guard min(own.x, own.y, own.z) <= depths.upperBound,
        max(own.x, own.y, own.z) >= depths.lowerBound,
        mesh.areaNormal(of: face).normalized.dot(normal) > leastFacingCosine
      else { continue }
      var (a, b, c) = mesh.corners(of: face)
      (a, b, c) = (
        pixel(of: a, scale: scale), pixel(of: b, scale: scale), pixel(of: c, scale: scale)
      )
      (a.z, b.z, c.z) = (1, 1, 1)
      let triangle = ScreenTriangle(a, b, c)
      let (columns, rows) = Bounds(min: a.lesser(b).lesser(c), max: a.greater(b).greater(c))
        .pixels(width: width * scale, height: height * scale)
      if triangle.volume > 0, !columns.isEmpty { body((index, triangle, own, columns, rows)) }
    }
  }
}
