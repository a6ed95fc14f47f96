import ScanloomCore

/// The surface that keyframes agree on: a small plane for each cube of space and each direction
/// that is faced there. Near readings count for far more than distant ones.
struct Consensus: Sendable {
  /// Weighted sums over the readings in one cube, and in the end their means.
  private struct Plane {
    /// From the cube's corner, with the weight in `w`.
    var offset = SIMD4<Float>.zero
    var normal = Vector3.zero
  }

  private static let framesPerTask = 12
  /// A cube is this share of the usual range, or about three cells of a `NormalMap`.
  private static let cubeShare: Float = 0.05
  /// Surfaces whose normals have a smaller cosine are not the same.
  private static let leastCosine: Float = 0.75
  /// A plane this many deviations along the ray from a reading has no pull on it.
  private static let reachDeviations: Float = 5

  private let cubeMeters: Float
  private var cubes = KeyIndex()
  private var planes: [Plane] = []

  /// How far a phone's depth is off over whole parts of the picture, as a share of the range. It
  /// grows quickly where the LiDAR runs out: 0.9% at 2 m, 3% at 4 m.
  @inline(__always) static func deviation(atDepth meters: Float) -> Float {
    0.006 + 0.0004 * min(meters * meters * meters, 125)
  }

  init(_ frames: [CoarseFrame], poses: [Pose], scales: [DepthScale]) {
    cubeMeters = max(Self.cubeShare * (frames.map(\.center.z).median ?? 0), 0.01)
    let parts = Parallel.mapRanges(frames.count, size: Self.framesPerTask) { [self] range in
      var part = self
      part.cubes = KeyIndex(capacity: 4096)
      for index in range {
        let (pose, scale) = (poses[index], scales[index])
        frames[index].surface.forEachPlane(step: 1) { patch, place in
          let error = patch.point.z * Self.deviation(atDepth: patch.point.z)
          part.add(
            pose * (patch.point * (1 + scale.share(at: place))),
            normal: pose.rotation * patch.normal,
            weight: 1 / (error * error))
        }
      }
      return part
    }
    for part in parts {
      for (key, plane) in zip(part.cubes.keys, part.planes) { add(plane, at: key) }
    }
    planes = planes.map {
      let offset: SIMD4<Float> = $0.offset / $0.offset.w
      return Plane(
        offset: SIMD4(offset.x, offset.y, offset.z, $0.offset.w), normal: $0.normal.normalized)
    }
  }

  @inline(__always) private mutating func add(_ plane: Plane, at key: UInt64) {
    let index = cubes.insert(key)
    if index == planes.count { planes.append(Plane()) }
    planes[index] = Plane(
      offset: planes[index].offset + plane.offset, normal: planes[index].normal + plane.normal)
  }

  @inline(__always) private mutating func add(_ point: Vector3, normal: Vector3, weight: Float) {
    let (x, y, z) = (abs(normal.x), abs(normal.y), abs(normal.z))
    let axis = x > max(y, z) ? 0 : y > z ? 1 : 2
    let cube = cube(around: point)
    add(
      Plane(offset: SIMD4(point - cube.asVector * cubeMeters, 1) * weight, normal: normal * weight),
      at: Self.key(of: cube, axis: axis, normal: normal))
  }

  /// The share by which `ray`, from `eye` to a reading, must grow to meet the planes near its end
  /// that face like `normal`; nil if there are none.
  func growth(of ray: Vector3, from eye: Vector3, normal: Vector3, deviation: Float) -> Float? {
    let reach = Self.reachDeviations * deviation
    let length = ray.length
    let stride = 0.7 * cubeMeters / length
    let steps = Int(min(reach / stride, 8).rounded(.up))
    var (sum, total): (Float, Float) = (0, 0)
    let (start, along) = ((eye + ray) / cubeMeters, ray * (stride / cubeMeters))
    var last = UInt64.max
    for step in -steps...steps {
      let cube = (start + along * Float(step)).voxelAndOffset.voxel
      guard cube.gridKey != last else { continue }
      last = cube.gridKey
      for axis in 0..<3 where abs(normal[axis]) > 0.4 {
        guard let index = cubes[Self.key(of: cube, axis: axis, normal: normal)] else { continue }
        let (offset, facing) = (planes[index].offset, planes[index].normal)
        guard facing.dot(normal) > Self.leastCosine else { continue }
        let center = cube.asVector * cubeMeters + Vector3(offset.x, offset.y, offset.z)
        let growth = facing.dot(center - eye) / facing.dot(ray) - 1
        let closeness = 1 - growth * growth / (reach * reach)
        guard closeness > 0 else { continue }
        let weight = offset.w * closeness * closeness
        sum += weight * growth
        total += weight
      }
    }
    return total > 0 ? sum / total : nil
  }

  @inline(__always) private func cube(around point: Vector3) -> GridCell {
    (point / cubeMeters).voxelAndOffset.voxel
  }

  /// The six directions are folded into y.
  @inline(__always) private static func key(of cube: GridCell, axis: Int, normal: Vector3) -> UInt64
  {
    let direction = Int32(2 * axis + (normal[axis] > 0 ? 1 : 0))
    return GridCell(cube.x, 6 &* cube.y &+ direction, cube.z).gridKey
  }
}

extension NormalMap {
  /// Calls `body` with each cell that has a plane, in every `step`th row and column.
  @inline(__always) func forEachPlane(step: Int, _ body: (Patch, DepthScale.Place) -> Void) {
    for y in stride(from: step / 2, to: camera.height, by: step) {
      for x in stride(from: step / 2, to: camera.width, by: step) {
        guard let patch = patch(x: x, y: y), patch.normal.z != 0 else { continue }
        body(patch, DepthScale.Place(x: x, y: y, depthMeters: patch.point.z, in: camera))
      }
    }
  }
}
