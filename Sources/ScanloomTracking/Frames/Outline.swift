import ScanloomCore

/// The edges where a near surface hides a farther one.
///
/// They show a box sliding along its own face, which planes cannot. An edge against missing depth
/// does not count: the end of the sensor's range moves with the camera.
struct Outline: Sendable {
  /// Cells on the near side, with a normal that points off the edge at right angles to the view.
  private(set) var patches: [NormalMap.Patch] = []
  private let camera: Intrinsics
  /// For each cell, its place in `patches`, or -1.
  private var places: Raster<Int16>

  /// How many cells away a match, or the far side of an edge, is looked for.
  private static let reach = 3

  init(_ surface: NormalMap) {
    camera = surface.camera
    places = Raster(width: camera.width, height: camera.height, repeating: -1)
    for y in stride(from: Self.reach, to: camera.height - Self.reach, by: 1) {
      for x in stride(from: Self.reach, to: camera.width - Self.reach, by: 1) {
        guard let near = surface.patch(x: x, y: y), near.normal == .zero,
          let outward = Self.outward(x: x, y: y, depth: near.point.z, on: surface)
        else { continue }
        let along = Vector3(-outward.y, outward.x, 0)
        places[x, y] = Int16(patches.count)
        patches.append(.init(point: near.point, normal: along.cross(near.point).normalized))
      }
    }
  }

  /// The direction in the image towards what lies well behind a cell, if the cell is the last
  /// before it.
  private static func outward(x: Int, y: Int, depth: Float, on surface: NormalMap) -> SIMD2<
    Float
  >? {
    func reading(_ right: Int, _ down: Int) -> Float {
      surface.cells[(y + down) * surface.camera.width + x + right].w
    }
    func isEdge(_ right: Int, _ down: Int) -> Bool {
      let beyond = (1...reach).lazy.map { reading($0 * right, $0 * down) }.first { $0 > 0 } ?? 0
      return beyond > 1.15 * depth && abs(reading(-right, -down) - depth) < 0.04 * depth
    }
    guard isEdge(1, 0) || isEdge(-1, 0) || isEdge(0, 1) || isEdge(0, -1) else { return nil }
    var sum = SIMD2<Float>.zero
    for down in -reach...reach {
      for right in -reach...reach where right * right + down * down <= reach * reach + 1 {
        let other = reading(right, down)
        if other == 0 || other > 1.15 * depth { sum += SIMD2(Float(right), Float(down)) }
      }
    }
    return (sum * sum).sum() > 100 ? sum : nil
  }

  /// The nearest piece of edge to `point` that faces about the way of `normal`.
  func patch(near point: Vector3, facing normal: Vector3) -> NormalMap.Patch? {
    let pixel = camera.project(point)
    let margin = Float(Self.reach)
    guard point.z > 0, pixel.x >= margin, pixel.y >= margin,
      pixel.x < Float(camera.width - 1) - margin, pixel.y < Float(camera.height - 1) - margin
    else { return nil }
    let (column, row) = (Int(pixel.x + 0.5), Int(pixel.y + 0.5))
    var best: (patch: NormalMap.Patch?, distanceSquared: Float) = (nil, pow(0.08 * point.z, 2))
    for y in row - Self.reach...row + Self.reach {
      for x in column - Self.reach...column + Self.reach where places[x, y] >= 0 {
        let patch = patches[Int(places[x, y])]
        let distanceSquared = (patch.point - point).lengthSquared
        guard distanceSquared < best.distanceSquared, patch.normal.dot(normal) > 0.8 else {
          continue
        }
        best = (patch, distanceSquared)
      }
    }
    return best.patch
  }
}
