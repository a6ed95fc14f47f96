import ScanloomCore

/// The surface that keyframes agree on: a small plane for each cube of space and each direction
/// that is faced there. Near readings count for far more than distant ones.
struct Consensus: Sendable {
  /// Weighted sums over the readings in one cube.
  private struct Plane {
    /// From the cube's corner, with the weight in `w`.
    var offset = SIMD4<Float>.zero
    var normal = Vector3.zero
  }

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
    for (frame, (pose, scale)) in zip(frames, zip(poses, scales)) {
      frame.surface.forEachPlane(step: 1) { patch, place in
        let error = patch.point.z * Self.deviation(atDepth: patch.point.z)
        add(
          pose * (patch.point * (1 + scale.share(at: place))), normal: pose.rotation * patch.normal,
          weight: 1 / (error * error))
      }
    }
  }

  @inline(__always) private mutating func add(_ point: Vector3, normal: Vector3, weight: Float) {
    let (x, y, z) = (abs(normal.x), abs(normal.y), abs(normal.z))
    let axis = x > max(y, z) ? 0 : y > z ? 1 : 2
    let cube = cube(around: point)
    let index = cubes.insert(Self.key(of: cube, axis: axis, normal: normal))
    if index == planes.count { planes.append(Plane()) }
    planes[index].offset += SIMD4(point - cube.asVector * cubeMeters, 1) * weight
    planes[index].normal += normal * weight
  }

  /// The share by which `ray`, from `eye` to a reading, must grow to meet the planes near its end
  /// that face like `normal`; nil if there are none.
  func growth(of ray: Vector3, from eye: Vector3, normal: Vector3, deviation: Float) -> Float? {
    let reach = Self.reachDeviations * deviation
    let length = ray.length
    let stride = 0.7 * cubeMeters / length
    let steps = Int(min(reach / stride, 8).rounded(.up))
    var (sum, total): (Float, Float) = (0, 0)
    var last: GridCell?
    for step in -steps...steps {
      let cube = cube(around: eye + ray * (1 + Float(step) * stride))
      guard cube != last else { continue }
      last = cube
      for axis in 0..<3 where abs(normal[axis]) > 0.4 {
        guard let index = cubes[Self.key(of: cube, axis: axis, normal: normal)] else { continue }
        let (offset, facing) = (planes[index].offset, planes[index].normal.normalized)
        guard facing.dot(normal) > Self.leastCosine else { continue }
        let center = cube.asVector * cubeMeters + Vector3(offset.x, offset.y, offset.z) / offset.w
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
    GridCell(containing: point / cubeMeters)
  }

  /// The six directions are folded into y.
  @inline(__always) private static func key(of cube: GridCell, axis: Int, normal: Vector3) -> UInt64
  {
    let direction = Int32(2 * axis + (normal[axis] > 0 ? 1 : 0))
    return GridCell(cube.x, 6 * cube.y + direction, cube.z).gridKey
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
