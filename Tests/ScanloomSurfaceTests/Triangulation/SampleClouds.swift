import ScanloomCore

func grid(_ columns: Int, _ rows: Int, _ layers: Int = 1) -> [Vector3] {
  (0..<columns * rows * layers).map {
    Vector3(Float($0 % columns), Float($0 / columns % rows), Float($0 / (columns * rows)))
  }
}

/// Evenly spread over the unit sphere.
func spherePoints(_ count: Int) -> [Vector3] {
  (0..<count).map { index in
    let height = 1 - (2 * Double(index) + 1) / Double(count)
    let (angle, ring) = (2.399963229728653 * Double(index), (1 - height * height).squareRoot())
    return SIMD3(ring * cos(angle), height, ring * sin(angle)).narrowed
  }
}

/// The whole-numbered points exactly on a sphere about zero.
func latticeSphere(radiusSquared: Float) -> [Vector3] {
  let reach = Int(radiusSquared.squareRoot())
  let side = 2 * reach + 1
  return grid(side, side, side).map { $0 - Float(reach) }
    .filter { $0.lengthSquared == radiusSquared }
}

/// Rings of points about a ring of radius 1, so that every four neighbours lie on a circle.
func torusPoints(around: Int, across: Int) -> [Vector3] {
  grid(around, across).map { step in
    let (u, v) = (2 * .pi * step.x / Float(around), 2 * .pi * step.y / Float(across))
    let distance: Float = 1 + 0.4 * cos(v)
    return Vector3(distance * cos(u), 0.4 * sin(v), distance * sin(u))
  }
}
