import ScanloomCore

/// One frame's trusted pixels as points in the world, in pixel order.
final class FramePoints {
  /// The position, and the colour's bits; those are zero where there was no photograph.
  let positions: Scratch<LaneRecords.Record>
  /// The unit normal that faces the camera, and the depth; that is zero where there is no point.
  let normals: Scratch<LaneRecords.Record>
  /// Room for each shard to note where its own points go.
  let places: Scratch<Int32>
  /// The number of records, which includes those without a point.
  private(set) var count = 0

  init(capacity: Int) {
    positions = Scratch(count: capacity)
    normals = Scratch(count: capacity)
    places = Scratch(count: capacity)
  }

  static func capacity(for frame: Frame) -> Int {
    (frame.depthMeters.width + 7) * frame.depthMeters.height
  }

  func load(_ frame: Frame, limits: DepthLimits, surface: DepthSurface) {
    precondition(Self.capacity(for: frame) <= positions.count)
    let pose = frame.worldFromCamera
    let opaque: UInt32 = frame.color == nil ? 0 : 0xFF00_0000
    let (positions, normals) = (positions.base, normals.base)
    var count = 0
    surface.forEachPatch(of: frame, limits: limits) { _, _, patch in
      guard any(patch.depthMeters.isPositive) else { return }
      let point = patch.ray.scaled(by: patch.depthMeters).transformed(by: pose.rotation)
        .shifted(by: pose.translation)
      let normal = patch.normal.scaled(by: 1 / patch.normal.lengthSquared.squareRoot())
        .transformed(by: pose.rotation)
      LaneRecords(point.x, point.y, point.z, Lanes(bits: patch.color | opaque))
        .store(to: positions + count)
      LaneRecords(normal.x, normal.y, normal.z, patch.depthMeters).store(to: normals + count)
      count &+= 8
    }
    self.count = count
  }

  /// Calls `body` with each point among the records in `range`.
  @inline(__always)
  func forEach(in range: Range<Int>, _ body: (_ index: Int, _ point: SeenPoint) -> Void) {
    let (positions, normals) = (positions.base, normals.base)
    for index in range where normals[index].w > 0 {
      let (position, normal) = (positions[index], normals[index])
      body(
        index,
        SeenPoint(
          position: Vector3(position.x, position.y, position.z),
          normal: Vector3(normal.x, normal.y, normal.z),
          color: unsafeBitCast(position.w, to: RGBA.self)))
    }
  }
}

/// What one pixel saw.
struct SeenPoint {
  var position, normal: Vector3
  /// Transparent black where there was no photograph.
  var color: RGBA
}
