/// Finds which way is up, and the turn that makes it +Y.
package enum Upright {
  private static let sampleFrames = 8
  /// An estimate this near to an axis is taken to be that axis, which keeps coordinates exact.
  private static let snapCosine: Float = cos(2 * .pi / 180)

  /// The least turn, but exactly (x, z, −y) for +Z up and (x, −y, −z) for −Y up.
  package static func turn(from up: Vector3) -> Matrix3 {
    let (x, y, z) = (Vector3(1, 0, 0), Vector3(0, 1, 0), Vector3(0, 0, 1))
    let coarse = [
      Matrix3.identity, Matrix3(rows: x, z, -y), Matrix3(rows: x, -y, -z), Matrix3(rows: x, -z, y),
    ]
    let first = coarse.max { ($0 * up).y < ($1 * up).y } ?? .identity
    let rest = (first * up).normalized
    guard rest.y < snapCosine else { return first }
    return Matrix3(rotationVector: rest.cross(y).normalized * acos(rest.y.clamped(to: -1...1)))
      * first
  }

  /// How oddly a phone was held if `up` is up: zero for one that turns and looks down but never
  /// rolls, tips over or looks at the sky. Its pictures may be upright or on their side.
  package static func gripMisfit(of rotations: [Matrix3], up: Vector3) -> Float {
    func cost(top: (Matrix3) -> Vector3) -> Float {
      let sum = rotations.reduce(Float(0)) { (sum, rotation) -> Float in
        let roll = top(rotation).cross(rotation.z).dot(up)
        let (tipping, rise) = (min(0, top(rotation).dot(up)), max(0, rotation.z.dot(up)))
        return sum + roll * roll + tipping * tipping + rise * rise / 4
      }
      return sum / Float(max(rotations.count, 1))
    }
    // Panning with upright pictures can look like tilting with sideways ones, and is commoner.
    return min(cost { -$0.y }, 0.01 + min(cost { $0.x }, cost { -$0.x }))
  }

  /// For a recorder that does not know, from a few of the frames at `positions`.
  package static func estimateUp(_ source: some FrameSource, positions: [Int]) throws -> Vector3 {
    var normals: [Vector3] = []
    try source.forEachFrame(
      at: positions.spread(sampleFrames), photographs: .omitted, reporter: .init()
    ) { normals += surfaceNormals(of: $1) }
    return up(of: normals, cameras: positions.map { source.headers[$0].worldFromCamera.rotation })
  }

  /// Floors and tables face up, walls face sideways, and a camera is held roughly upright and
  /// rarely rolled.
  package static func up(of normals: [Vector3], cameras rotations: [Matrix3]) -> Vector3 {
    let held = rotations.reduce(Vector3.zero) { $0 - $1.y }.normalized
    guard held != .zero else { return Vector3(0, 1, 0) }
    return up(of: normals, held: held, rights: rotations.spread(64).map(\.x))
  }

  /// The best direction within about 65° of `held`, to which the `rights` are nearly level.
  package static func up(of normals: [Vector3], held: Vector3, rights: [Vector3] = []) -> Vector3 {
    let few = normals.spread(120)
    let upward = few.map { $0.dot(held) < 0 ? -$0 : $0 }
    let alongWalls = zip(few, few[(few.count / 3)...] + few).map { $0.cross($1).normalized }
    let candidates = (upward + alongWalls.map { $0.dot(held) < 0 ? -$0 : $0 }).filter {
      $0.dot(held) > 0.4
    }
    let judges = normals.spread(1500)
    let scores = candidates.map { (up: Vector3) -> Float in
      let roll =
        rights.reduce(Float(0)) { $0 + $1.dot(up) * $1.dot(up) } / Float(max(rights.count, 1))
      return support(for: up, among: judges) * up.dot(held).squareRoot() * exp(-roll / 0.2)
    }
    guard let best = scores.indices.max(by: { scores[$0] < scores[$1] }), scores[best] > 0.1 else {
      return held
    }
    return up(of: normals, near: candidates[best])
  }

  /// The direction near `guess` that makes the most surface level or plumb.
  package static func up(of normals: [Vector3], near guess: Vector3) -> Vector3 {
    [0.25, 0.15, 0.1, 0.08, 0.08].reduce(guess) { refine($0, normals: normals, sine: $1) }
  }

  /// The share of the normals that are level or plumb. Level ones say more, and count double.
  private static func support(for up: Vector3, among normals: [Vector3]) -> Float {
    let total = normals.reduce(Float(0)) { (total, normal) -> Float in
      let cosine = abs(normal.dot(up))
      return total + (cosine > 0.985 ? 1 : cosine < 0.12 ? 0.5 : 0)
    }
    return total / Float(normals.count)
  }

  /// The least-squares direction for the normals within an angle of being level or plumb.
  private static func refine(_ up: Vector3, normals: [Vector3], sine: Float) -> Vector3 {
    var scatter = SymmetricMatrix3()
    // A lone wall leaves the direction free to spin, so the last estimate keeps a little weight.
    scatter.add(outerProductOf: up.widened, weight: -0.02 * Double(normals.count))
    for normal in normals {
      if abs(normal.dot(up)) < sine { scatter.add(outerProductOf: normal.widened) }
      if normal.cross(up).length < sine { scatter.add(outerProductOf: normal.widened, weight: -1) }
    }
    let least = scatter.eigen.vectors.x
    return least.dot(up) < 0 ? -least : least
  }

  /// On a coarse grid, whose long steps average the sensor's noise away.
  private static func surfaceNormals(of frame: Frame) -> [Vector3] {
    let depth = frame.depthMeters
    let step = max(1, depth.width / 48)
    func point(_ x: Int, _ y: Int) -> Vector3 {
      frame.intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depth[x, y])
    }
    var normals: [Vector3] = []
    for y in stride(from: step, to: depth.height - step, by: step) {
      for x in stride(from: step, to: depth.width - step, by: step) {
        let (left, right) = (point(x - step, y), point(x + step, y))
        let (above, below, z) = (point(x, y - step), point(x, y + step), depth[x, y])
        let bend: Float = abs(left.z + right.z - 2 * z) + abs(above.z + below.z - 2 * z)
        let normal = (right - left).cross(below - above).normalized
        if bend < 0.02 * z, normal != .zero {
          normals.append(frame.worldFromCamera.rotation * normal)
        }
      }
    }
    return normals
  }
}
