import ScanloomCore

/// A ball of light.
package struct Lamp: Sendable {
  var center: Vector3
  /// A larger lamp casts softer shadows.
  let radius: Float
  /// Red, green and blue light close to the lamp, where 1 shows paint as it is.
  let power: Vector3
  /// The distance at which the light has halved.
  let reachMeters: Float
}

/// Soft light, baked on a grid over each of the six sides of every solid's box.
struct LightMaps: Sendable {
  private struct Side {
    let start, columns, rows: Int
  }

  private static let spacingMeters: Float = 0.06
  /// Nodes float this far off the surface, so that rugs and pictures leave no jagged shadow.
  private static let liftMeters: Float = 0.035
  private static let occlusionReachMeters: Float = 0.6
  private static let ambient = Vector3(0.6, 0.6, 0.61)

  /// Evenly spread directions. Each node of a 3×3 patch traces a ninth of them, so the mean over
  /// any such patch uses them all and has no noise.
  private static let spread: [Vector3] = (0..<54).map { index in
    let height: Float = 1 - (Float(index) + 0.5) / 27
    let (angle, ring) = (Float(index) * 2.399963, (1 - height * height).squareRoot())
    return Vector3(ring * cos(angle), height, ring * sin(angle))
  }

  private var sides: [Side] = []
  /// Factors for sRGB levels.
  private var nodes: [Vector3] = []

  init(scene: SimulatedScene, lamps: [Lamp]) {
    let maps = Parallel.map(6 * scene.solids.count) { index in
      Self.bake(side: index % 6, of: scene.solids[index / 6], in: scene, lamps: lamps)
    }
    for map in maps {
      sides.append(Side(start: nodes.count, columns: map.width, rows: map.height))
      nodes += map.pixels
    }
  }

  /// Nil for a solid that was added after the baking.
  @inline(__always) func light(on solid: Solid, index: Int, atLocal point: Vector3) -> Vector3? {
    guard 6 * index < sides.count else { return nil }
    let normal = solid.nearestSurface(toLocal: point).normal
    let unit: Vector3 = point / solid.halfSize * 0.5 + 0.5
    @inline(__always) func share(_ axis: Int, _ facing: Float, _ u: Float, _ v: Float) -> Vector3 {
      guard abs(facing) > 0.01 else { return .zero }
      let side: Int = 6 * index + 2 * axis + (facing > 0 ? 1 : 0)
      let weight: Float = facing * facing
      return sample(sides[side], u, v) * weight
    }
    let upright: Vector3 = share(0, normal.x, unit.y, unit.z) + share(2, normal.z, unit.x, unit.y)
    return upright + share(1, normal.y, unit.z, unit.x)
  }

  @inline(__always) private func sample(_ side: Side, _ u: Float, _ v: Float) -> Vector3 {
    let x = u.clamped(to: 0...0.9999) * Float(side.columns - 1)
    let y = v.clamped(to: 0...0.9999) * Float(side.rows - 1)
    let (column, row) = (Int(x), Int(y))
    let top = side.start + row * side.columns + column
    let bottom = top + side.columns
    let right = x - Float(column)
    return blend(
      blend(nodes[top], nodes[top + 1], right), blend(nodes[bottom], nodes[bottom + 1], right),
      y - Float(row))
  }

  private static func bake(side: Int, of solid: Solid, in scene: SimulatedScene, lamps: [Lamp])
    -> Raster<Vector3>
  {
    let (axis, across, down) = (side / 2, (side / 2 + 1) % 3, (side / 2 + 2) % 3)
    let columns = 3 + Int(2 * solid.halfSize[across] / spacingMeters)
    let rows = 3 + Int(2 * solid.halfSize[down] / spacingMeters)
    var facing = Vector3.zero
    facing[axis] = side % 2 == 0 ? -1 : 1
    let normal = solid.worldFromSolid.rotation * facing
    let traced = Raster<Vector3>(width: columns, height: rows) { column, row in
      var unit = facing
      unit[across] = 2 * Float(column) / Float(columns - 1) - 1
      unit[down] = 2 * Float(row) / Float(rows - 1) - 1
      let point: Vector3 = solid.worldFromSolid * (unit * solid.halfSize) + normal * liftMeters
      guard scene.layout?.contains(point, margin: 0.25) ?? true else { return ambient }
      let phase = column % 3 + 3 * (row % 3)
      return trace(point, normal: normal, phase: phase, in: scene, lamps: lamps)
    }
    return Raster(width: columns, height: rows) { column, row in
      let (x, y) = (column.clamped(to: 1...columns - 2), row.clamped(to: 1...rows - 2))
      var sum = Vector3.zero
      for phase in 0..<9 { sum += traced[x + phase % 3 - 1, y + phase / 3 - 1] }
      // The square root stands for the sRGB curve.
      return (sum / 9).squareRoot()
    }
  }

  private static func trace(
    _ point: Vector3, normal: Vector3, phase: Int, in scene: SimulatedScene, lamps: [Lamp]
  ) -> Vector3 {
    func clearShare(_ ray: Vector3) -> Float {
      scene.firstEntry(from: point, along: ray, before: 1, skipsGlowing: true).distance
    }
    var openness: Float = 0
    for index in stride(from: phase, to: spread.count, by: 9) {
      openness += clearShare((normal + spread[index] * 0.99).normalized * occlusionReachMeters) / 6
    }
    var light = ambient * (0.15 + 0.85 * openness * openness)
    for lamp in lamps {
      let falloff = 1 + (lamp.center - point).lengthSquared / (lamp.reachMeters * lamp.reachMeters)
      guard falloff < 25 else { continue }
      for index in stride(from: phase, to: spread.count, by: 18) {
        let ray: Vector3 = lamp.center + spread[index] * lamp.radius - point
        let slant = ray.normalized.dot(normal)
        if slant > 0 && clearShare(ray) == 1 { light += lamp.power * (slant / falloff / 3) }
      }
    }
    return light
  }
}
