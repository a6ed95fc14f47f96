import ScanloomCore

/// One least-squares step for a warp, in pixels of a band. Each grid point takes the evidence
/// around it and is tied to its neighbours, which carry it where the photograph is plain.
struct WarpFit {
  private static let stiffness: Float = 60
  /// A faint pull towards no shift at all.
  private static let anchoring: Float = 0.3

  private var warp: Warp
  private let scale: Vector2
  /// For each grid point, the sums of the slopes' xx, xy and yy.
  private var curvatures: [Vector3]
  private var pulls: [Vector2]

  init(_ warp: Warp, scale: Vector2) {
    (self.warp, self.scale) = (warp, scale)
    curvatures = Array(repeating: .zero, count: warp.shifts.count)
    pulls = Array(repeating: .zero, count: warp.shifts.count)
  }

  @inline(__always)
  mutating func add(at spot: Vector2, slope: Vector2, error: Float, weight: Float) {
    let curvature = Vector3(slope.x * slope.x, slope.x * slope.y, slope.y * slope.y) * weight
    let pull = slope * (error * weight)
    let (first, shares) = warp.cell(at: spot)
    for corner in 0..<4 {
      let index = first + corner % 2 + corner / 2 * warp.side
      curvatures[index] += curvature * shares[corner]
      pulls[index] += pull * shares[corner]
    }
  }

  mutating func solved() -> Warp {
    let start = warp.shifts.map { $0 * scale }
    var shifts = start
    let side = warp.side
    for _ in 0..<30 {
      for index in shifts.indices {
        var (around, ties) = (Vector2.zero, Self.anchoring)
        func tie(to other: Int) {
          around += shifts[other] * Self.stiffness
          ties += Self.stiffness
        }
        if index % side > 0 { tie(to: index - 1) }
        if index % side < side - 1 { tie(to: index + 1) }
        if index >= side { tie(to: index - side) }
        if index + side < shifts.count { tie(to: index + side) }
        let force: Vector2 = pulls[index] + around - start[index] * ties
        let (xx, xy, yy) = (
          curvatures[index].x + ties, curvatures[index].y, curvatures[index].z + ties
        )
        let step =
          Vector2(yy * force.x - xy * force.y, xx * force.y - xy * force.x) / (xx * yy - xy * xy)
        // The slopes hold for about a pixel.
        shifts[index] =
          start[index] + Vector2(step.x.clamped(to: -1...1), step.y.clamped(to: -1...1))
      }
    }
    warp.shifts = shifts.map { $0 / scale }
    return warp
  }
}
