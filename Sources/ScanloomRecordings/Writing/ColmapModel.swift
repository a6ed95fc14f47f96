import ScanloomCore

/// COLMAP's sparse model. Some tools read only its binary form and people read the text, so both
/// are written. Each photograph has a camera of its own, with the same number.
struct ColmapModel {
  /// Builds a file in both forms at once.
  private struct Table {
    private(set) var binary: [UInt8] = []
    private(set) var text: [UInt8] = []

    init(count: Int, columns: String) {
      store(UInt64(count))
      text += "# \(columns)\n".utf8
    }

    /// In the binary form only.
    mutating func store<Value: BitwiseCopyable>(_ value: Value) {
      withUnsafeBytes(of: value) { binary += $0 }
    }

    /// In the text only.
    mutating func spell(_ word: String) {
      if text.last != UInt8(ascii: "\n") { text.append(UInt8(ascii: " ")) }
      text += word.utf8
    }

    mutating func add<Value: FixedWidthInteger & BitwiseCopyable>(_ values: Value...) {
      for value in values {
        store(value)
        spell(value.description)
      }
    }

    /// Stored as doubles.
    mutating func add(reals values: Float...) {
      for value in values {
        store(Double(value))
        spell(value.description)
      }
    }

    mutating func endLine() { text.append(UInt8(ascii: "\n")) }
  }

  private static let tableNames = ["points3D", "cameras", "images"]
  static let fileNames = tableNames.flatMap { [$0 + ".txt", $0 + ".bin"] }
  /// What COLMAP and 3DGS derive from a model, and then prefer to it.
  static let derivedNames = ["rigs.txt", "rigs.bin", "frames.txt", "frames.bin", "points3D.ply"]

  private var views: [ExportedView]
  private let cloud: PointCloud

  /// Bundle adjustment aborts on a point that is seen once, so such a point gets no sighting.
  init(views: [ExportedView], cloud: PointCloud) {
    (self.views, self.cloud) = (views, cloud)
    var counts = [Int32](repeating: 0, count: cloud.count)
    for sighting in views.lazy.flatMap(\.sightings) { counts[Int(sighting.point)] += 1 }
    for index in views.indices {
      self.views[index].sightings.removeAll { counts[Int($0.point)] < 2 }
    }
  }

  func write(to folder: URL) throws {
    try folder.createFolder()
    for (name, table) in zip(Self.tableNames, [points, cameras, images]) {
      try OutputFile.write(table.text, to: folder.appendingPathComponent(name + ".txt"))
      try OutputFile.write(table.binary, to: folder.appendingPathComponent(name + ".bin"))
    }
  }

  private var cameras: Table {
    var table = Table(
      count: views.count, columns: "CAMERA_ID, MODEL, WIDTH, HEIGHT, fx, fy, cx, cy")
    for (number, camera) in zip(1..., views.map(\.camera)) {
      table.add(UInt32(number))
      table.store(Int32(1))
      table.spell("PINHOLE")
      table.add(UInt64(camera.width), UInt64(camera.height))
      table.add(reals: camera.fx, camera.fy, camera.cx, camera.cy)
      table.endLine()
    }
    return table
  }

  private var images: Table {
    var table = Table(
      count: views.count,
      columns:
        "IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME; then a line of X, Y, POINT3D_ID")
    for (number, view) in zip(1..., views) {
      let pose = view.worldFromCamera.inverse
      let (turn, shift) = (pose.rotation.quaternion, pose.translation)
      table.add(UInt32(number))
      table.add(reals: turn.w, turn.x, turn.y, turn.z, shift.x, shift.y, shift.z)
      table.add(UInt32(number))
      table.spell(view.imageName)
      for byte in view.imageName.utf8CString { table.store(byte) }
      table.endLine()
      table.store(UInt64(view.sightings.count))
      for (point, pixel) in view.sightings {
        table.add(reals: pixel.x, pixel.y)
        table.add(UInt64(point) + 1)
      }
      table.endLine()
    }
    return table
  }

  private var points: Table {
    var tracks = [[SIMD2<UInt32>]](repeating: [], count: cloud.count)
    for (number, view) in zip(1..., views) {
      for (place, sighting) in view.sightings.enumerated() {
        tracks[Int(sighting.point)].append(SIMD2(UInt32(number), UInt32(place)))
      }
    }
    var table = Table(
      count: cloud.count,
      columns: "POINT3D_ID, X, Y, Z, R, G, B, ERROR, then pairs of IMAGE_ID, POINT2D_IDX")
    for (index, position) in cloud.positions.enumerated() {
      let color = cloud.colors.isEmpty ? .neutral : cloud.colors[index]
      table.add(UInt64(index + 1))
      table.add(reals: position.x, position.y, position.z)
      table.add(color.r, color.g, color.b)
      table.add(reals: 0)
      table.store(UInt64(tracks[index].count))
      for step in tracks[index] { table.add(step.x, step.y) }
      table.endLine()
    }
    return table
  }
}
