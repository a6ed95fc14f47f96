import ScanloomCore

/// The surface under each texel of a chart, drawn a row of tiles at a time.
struct ChartRaster {
  /// Texels this far outside a face still belong to it, so even a sliver has some.
  private static let marginTexels: Float = 0.75
  /// The margin of a sharp corner would reach far, so it ends this far beyond the face's box.
  private static let tipTexels: Float = 1.25

  private struct Face {
    /// At the first texel of its box, and their changes from one texel to the next: how far inside
    /// each edge it is, and its height.
    let first, perColumn, perRow: SIMD4<Float>
    let low, high: Float
    let normal: Vector3
    let columns, rows: Range<Int>
  }

  /// A row of a tile: how far inside its face each texel lies, and its height.
  private struct Texels {
    var insets = Lanes(repeating: -marginTexels)
    var heights = Lanes.zero
  }

  /// Those with some surface, row by row and without their nodes.
  private(set) var tiles: [Tile] = []
  /// As `SurfaceGrid` has them.
  private(set) var heights: [SIMD8<UInt8>] = []
  /// For each tile, the sum of its texels' normals, and a bit for each texel that is surface.
  private(set) var normals: [Vector3] = []
  private(set) var masks: [UInt64] = []

  init(_ chart: Chart, number: Int32, of mesh: Mesh) {
    let (side, columns, rows) = (Chart.tileSide, chart.columns, chart.rows)
    var waiting = chart.faces.map { Self.face(mesh.triangles[Int($0)], of: mesh, on: chart) }
      .filter { !$0.rows.isEmpty && !$0.columns.isEmpty }
    waiting.sort { $0.rows.lowerBound / 8 > $1.rows.lowerBound / 8 }
    var (active, strip) = ([Face](), [Texels](repeating: Texels(), count: columns * side))
    var sums = [Vector3](repeating: .zero, count: columns)
    let ramp = Lanes.opaqueRamp()
    heights.reserveCapacity(columns * rows * side)
    for row in 0..<rows {
      active.removeAll { $0.rows.upperBound <= row * side }
      while let next = waiting.last, next.rows.lowerBound < (row + 1) * side {
        active.append(waiting.removeLast())
      }
      strip.withUnsafeMutableBufferPointer { strip in
        for face in active { Self.draw(face, row: row, on: strip, ramp: ramp, normals: &sums) }
        for column in 0..<columns where sums[column] != .zero {
          let texels = UnsafeMutableBufferPointer(
            rebasing: strip[column * side..<(column + 1) * side])
          add(Tile(chart: number, column: Int32(column), row: Int32(row)), from: texels)
          normals.append(sums[column])
          texels.update(repeating: Texels())
          sums[column] = .zero
        }
      }
    }
  }

  @inline(__always) private mutating func add(
    _ empty: Tile, from texels: UnsafeMutableBufferPointer<Texels>
  ) {
    var (lowest, highest) = (Lanes(repeating: .infinity), Lanes(repeating: -.infinity))
    var (mask, tile) = (UInt64.zero, empty)
    for row in 0..<Chart.tileSide {
      let (isSurface, own) = (texels[row].insets.isAbove(-Self.marginTexels), texels[row].heights)
      lowest.replace(with: own, where: isSurface .& (own .< lowest))
      highest.replace(with: own, where: isSurface .& (own .> highest))
      mask |= UInt64(isSurface.laneBits) &<< (8 &* row)
    }
    var (low, high) = (lowest[0], highest[0])
    for lane in 1..<8 { (low, high) = (min(low, lowest[lane]), max(high, highest[lane])) }
    let lastStep = Float(Tile.noSurface - 1)
    (tile.lowMeters, tile.stepMeters) = (low, max(high - low, 1e-9) / lastStep)
    for row in 0..<Chart.tileSide {
      let steps = ((texels[row].heights - low) * (1 / tile.stepMeters)).roundedWords(
        atMost: lastStep)
      let stored = LaneBits(repeating: UInt32(Tile.noSurface))
        .replacing(with: steps, where: texels[row].insets.isAbove(-Self.marginTexels))
      heights.append(SIMD8(truncatingIfNeeded: stored))
    }
    tiles.append(tile)
    masks.append(mask)
  }

  private static func face(_ corners: Triangle, of mesh: Mesh, on chart: Chart) -> Face {
    func rise(_ point: Vector3) -> Float { (point - chart.plane.origin).dot(chart.plane.normal) }
    func flat(_ point: Vector3) -> Vector3 { Vector3(chart.texel(of: point) - 0.5, 1) }
    let points = mesh.corners(of: corners)
    let (a, b, c) = (flat(points.0), flat(points.1), flat(points.2))
    let (triangle, heights) = (
      ScreenTriangle(a, b, c), Vector3(rise(points.0), rise(points.1), rise(points.2))
    )
    let lengths = Vector3((c - b).length, (a - c).length, (b - a).length)
      .greater(Vector3(repeating: 1e-9))
    let (columns, rows) = Bounds(min: a.lesser(b).lesser(c), max: a.greater(b).greater(c)).pixels(
      within: tipTexels, width: chart.columns * Chart.tileSide, height: chart.rows * Chart.tileSide)
    let risePerEdge = (heights - heights.x).widened / max(triangle.volume, 1e-9)
    func linear(_ edges: SIMD3<Double>, from base: Float) -> SIMD4<Float> {
      SIMD4(edges.narrowed / lengths, base + Float(edges.dot(risePerEdge)))
    }
    return Face(
      first: linear(triangle.edges(columns.lowerBound, rows.lowerBound), from: heights.x),
      perColumn: linear(triangle.perX, from: 0), perRow: linear(triangle.perY, from: 0),
      low: min(heights.x, heights.y, heights.z), high: max(heights.x, heights.y, heights.z),
      normal: mesh.areaNormal(of: corners).normalized, columns: columns, rows: rows)
  }

  @inline(never) private static func draw(
    _ face: Face, row: Int, on strip: UnsafeMutableBufferPointer<Texels>, ramp: Lanes,
    normals: inout [Vector3]
  ) {
    let side = Chart.tileSide
    let rows = face.rows.clamped(to: row * side..<(row + 1) * side)
    let top: SIMD4<Float> = face.first + face.perRow * Float(rows.lowerBound - face.rows.lowerBound)
    // Each edge cuts the strip short on one side.
    var (left, right) = (Float(0), Float(face.columns.count - 1))
    for edge in 0..<3 {
      let best = top[edge] + max(face.perRow[edge], 0) * Float(rows.count - 1) + marginTexels
      if face.perColumn[edge] > 0 { left = max(left, -best / face.perColumn[edge]) }
      if face.perColumn[edge] < 0 { right = min(right, -best / face.perColumn[edge]) }
    }
    guard left <= right else { return }
    let start = face.columns.lowerBound
    for column in (start + Int(left)) / side...(start + Int(right)) / side {
      let won = draw(
        face, x: ramp + Float(column * side - start), from: top,
        on: UnsafeMutableBufferPointer(
          rebasing: strip[(column * side + rows.lowerBound & 7)...].prefix(rows.count)))
      normals[column] += face.normal * won
    }
  }

  /// Returns how many of the texels it takes. `x` counts from the left of the face's box.
  @inline(never) private static func draw(
    _ face: Face, x: Lanes, from top: SIMD4<Float>, on texels: UnsafeMutableBufferPointer<Texels>
  ) -> Float {
    let isInBox = x.isAbove(-1) .& x.isBelow(Float(face.columns.count))
    var (first, second): (Lanes, Lanes) = (
      x * face.perColumn[0] + top[0], x * face.perColumn[1] + top[1]
    )
    var (third, heights): (Lanes, Lanes) = (
      x * face.perColumn[2] + top[2], x * face.perColumn[3] + top[3]
    )
    var won = Lanes.zero
    for row in texels.indices {
      let insets = first.lesser(second).lesser(third)
      let isWon = (insets .> texels[row].insets) .& isInBox
      texels[row].insets.replace(with: insets, where: isWon)
      texels[row].heights.replace(with: heights.atLeast(face.low).atMost(face.high), where: isWon)
      won += Lanes.one.zeroed(unless: isWon)
      (first, second) = (first + face.perRow[0], second + face.perRow[1])
      (third, heights) = (third + face.perRow[2], heights + face.perRow[3])
    }
    return won.total
  }
}
