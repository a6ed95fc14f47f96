import ScanloomCore

/// One least-squares step for a warp, in pixels of a band. Each grid point takes the evidence
/// around it and is tied to its neighbours, which carry it where the photograph is plain.
package enum WarpFit {
  /// For each grid point: the weighted slopes' xx, xy and yy, and their x and y times the error.
  package static let sumsPerPoint = 5

  private static let stiffness: Float = 60
  /// A faint pull towards no shift at all.
  private static let anchoring: Float = 0.3
  private static let sweeps = 30

  /// The equations of eight grid points.
  private struct Points {
    /// The inverse of each one's symmetric matrix.
    var (xx, xy, yy) = (Lanes.zero, Lanes.zero, Lanes.zero)
    var (forceX, forceY, startX, startY) = (Lanes.zero, Lanes.zero, Lanes.zero, Lanes.zero)
  }

  /// A view's new shifts. `scale` is the band's pixels to one unit of spot.
  static func solved(view: Int, of warps: Warps, sums: [Float], scale: Vector2) -> [Vector2] {
    // With an odd gap between rows, every other value is a black square of a chessboard.
    let (side, stride) = (warps.side, warps.side + 2)
    var points = [Points](repeating: Points(), count: (side * stride + 7) / 8)
    for point in 0..<side * side {
      let (row, column) = point.quotientAndRemainder(dividingBy: side)
      let neighbors = 4 - (row % (side - 1) == 0 ? 1 : 0) - (column % (side - 1) == 0 ? 1 : 0)
      let ties = anchoring + stiffness * Float(neighbors)
      let first = (view * side * side + point) * sumsPerPoint
      let (xx, xy, yy) = (sums[first] + ties, sums[first + 1], sums[first + 2] + ties)
      let (start, inverse) = (
        warps.shifts[view * side * side + point] * scale, 1 / (xx * yy - xy * xy)
      )
      let (group, lane) = (row * stride + column).quotientAndRemainder(dividingBy: 8)
      (points[group].xx[lane], points[group].yy[lane]) = (yy * inverse, xx * inverse)
      points[group].xy[lane] = -xy * inverse
      (points[group].startX[lane], points[group].startY[lane]) = (start.x, start.y)
      points[group].forceX[lane] = sums[first + 3] - start.x * ties
      points[group].forceY[lane] = sums[first + 4] - start.y * ties
    }
    let plane = 8 * points.count + 2 * stride
    var values = [Float](repeating: 0, count: 4 * plane)
    values.withUnsafeMutableBufferPointer { values in
      guard let first = values.baseAddress?.advanced(by: stride) else { return }
      for (group, own) in points.enumerated() {
        (first[eight: 8 * group], first[eight: plane + 8 * group]) = (own.startX, own.startY)
      }
      let (second, isBlack) = (first + 2 * plane, Lanes(1, 0, 1, 0, 1, 0, 1, 0).isPositive)
      for _ in 0..<sweeps {
        relax(points, where: isBlack, from: first, to: second, stride: stride, plane: plane)
        relax(points, where: .!isBlack, from: second, to: first, stride: stride, plane: plane)
      }
    }
    return (0..<side * side).map {
      let place = ($0 / side + 1) * stride + $0 % side
      return Vector2(values[place], values[plane + place]) / scale
    }
  }

  /// Half a sweep of red-black Gauss-Seidel. Each side has a plane of x and then one of y.
  @inline(__always) private static func relax(
    _ points: [Points], where isMoved: LaneMask, from old: UnsafeMutablePointer<Float>,
    to new: UnsafeMutablePointer<Float>, stride: Int, plane: Int
  ) {
    for group in points.indices {
      @inline(__always) func pull(_ place: Int) -> Lanes {
        let across: Lanes = old[eight: place &- 1] + old[eight: place &+ 1]
        return (across + old[eight: place &- stride] + old[eight: place &+ stride]) * stiffness
      }
      let (own, x, y) = (points[group], 8 &* group, plane &+ 8 &* group)
      let (forceX, forceY) = (own.forceX + pull(x), own.forceY + pull(y))
      let stepX: Lanes = own.xx * forceX + own.xy * forceY
      let stepY: Lanes = own.xy * forceX + own.yy * forceY
      // The slopes hold for about a pixel.
      new[eight: x] = old[eight: x].replacing(
        with: own.startX + stepX.atLeast(-1).atMost(1), where: isMoved)
      new[eight: y] = old[eight: y].replacing(
        with: own.startY + stepY.atLeast(-1).atMost(1), where: isMoved)
    }
  }
}
