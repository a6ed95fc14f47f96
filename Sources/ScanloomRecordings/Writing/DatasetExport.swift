import ScanloomCodecs
import ScanloomCore
import ScanloomFormats

/// A layout that Gaussian splat and NeRF tools train from.
public enum DatasetLayout: String, Sendable, CaseIterable {
  /// `transforms.json` and `points.ply`.
  case nerfstudio
  /// `sparse/0`, in binary and as text.
  case colmap
}

/// One exported photograph and where it was taken from.
struct ExportedView {
  let imageName, depthName: String
  /// At the photograph's size, with pixel centres on halves, as both layouts have them.
  let camera: Intrinsics
  let worldFromCamera: Pose
  /// Points of the starting cloud that it sees, and where.
  var sightings: [(point: Int32, pixel: SIMD2<Float>)] = []
}

extension FrameSource {
  /// Writes photographs to `images`, 16-bit depth in millimetres to `depth`, the cameras, and
  /// `cloud` as the points to start from. Returns how many frames were written: those at
  /// `positions` (by default, all) that have a photograph.
  ///
  /// COLMAP gets the frames' own world. For nerfstudio, that is turned so that +Z is up.
  ///
  /// `folder` must be new, empty or an earlier export. Photographs are encoded afresh, so they hold
  /// no location or orientation tag.
  @discardableResult
  public func exportDataset(
    to folder: URL, as layout: DatasetLayout, cloud: PointCloud, positions: [Int]? = nil,
    limits: DepthLimits = .init(), reporter: Reporter = .init()
  ) throws -> Int {
    try exportDataset(
      to: folder, as: layout, cloud: cloud, positions: positions, limits: limits, keepsAxes: false,
      reporter: reporter)
  }

  /// The same, but with `keepsAxes` nothing is turned.
  @discardableResult
  public func exportDataset(
    to folder: URL, as layout: DatasetLayout, cloud: PointCloud, positions: [Int]? = nil,
    limits: DepthLimits = .init(), keepsAxes: Bool, reporter: Reporter = .init()
  ) throws -> Int {
    try cloud.validate()
    let positions = (positions ?? Array(headers.indices)).filter {
      !headers.indices.contains($0) || headers[$0].hasPhotograph
    }
    guard !positions.isEmpty else { throw DatasetExport.noPhotographs }
    var export = try DatasetExport(folder: folder, layout: layout, cloud: cloud, limits: limits)
    if !keepsAxes {
      let upright = Upright.turn(from: metadata.upDirection ?? Vector3(0, 1, 0))
      export.zUpFromWorld = Pose(
        rotation: Upright.turn(from: Vector3(0, 0, 1)).transposed * upright)
    }
    try forEachFrame(at: positions, photographs: .full, reporter: reporter) { _, frame in
      try reporter.progress(.export, export.frameCount, of: positions.count)
      if frame.color != nil { try reporter.timing(.export) { try export.add(frame) } }
    }
    try reporter.timing(.export) { try export.finish() }
    return export.frameCount
  }
}

package struct DatasetExport {
  /// Shows that a folder is ours to write over.
  private static let markerName = ".scanloom-export"
  private static let jpegQuality = 95
  /// How many of the cloud's points are looked for in one photograph.
  private static let maxCandidates = 20_000
  /// A point is seen if the frame's own depth there is this near to it.
  private static let sightingMeters: Float = 0.03

  package static var noPhotographs: ScanloomError {
    ScanloomError(
      .emptyResult, "there is no photograph to export", remedy: "use a recording that has colour")
  }

  private let folder: URL
  private let layout: DatasetLayout
  private let cloud: PointCloud
  private let limits: DepthLimits
  /// For nerfstudio, which otherwise guesses up from how the cameras were held.
  fileprivate var zUpFromWorld: Pose?
  private var views: [ExportedView] = []
  /// Frames wait here until there is one for each thread.
  private var batch: [Frame] = []

  /// Throws now what an export to `folder` would throw after long work.
  package static func checkWritable(_ folder: URL) throws {
    try folder.createFolder()
    let names = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
    guard names.contains(markerName) || names.allSatisfy({ $0.hasPrefix(".") }) else {
      throw ScanloomError(
        .fileAccess, "it holds other files, which could be overwritten", file: folder.path,
        remedy: "choose a new or empty folder")
    }
    try OutputFile.checkWritable(folder.appendingPathComponent(markerName))
  }

  fileprivate init(folder: URL, layout: DatasetLayout, cloud: PointCloud, limits: DepthLimits)
    throws
  {
    try Self.checkWritable(folder)
    try OutputFile.write([], to: folder.appendingPathComponent(Self.markerName))
    for name in ["images", "depth"] { try folder.appendingPathComponent(name).createFolder() }
    (self.folder, self.layout, self.cloud, self.limits) = (folder, layout, cloud, limits)
  }

  fileprivate var frameCount: Int { views.count + batch.count }

  fileprivate mutating func add(_ frame: Frame) throws {
    batch.append(frame)
    if batch.count >= min(Parallel.threadCount, 8) { try writeBatch() }
  }

  /// The cameras come last, so that an unfinished export lists nothing that is missing.
  fileprivate mutating func finish() throws {
    try writeBatch()
    guard !views.isEmpty else { throw Self.noPhotographs }
    switch layout {
    case .nerfstudio:
      try (zUpFromWorld.map(cloud.transformed) ?? cloud).write(
        to: folder.appendingPathComponent("points.ply"))
      let text = Array(transforms.text.utf8)
      try OutputFile.write(text, to: folder.appendingPathComponent("transforms.json"))
    case .colmap:
      try ColmapModel(views: views, cloud: cloud).write(
        to: folder.appendingPathComponent("sparse/0"))
    }
    try removeEarlierExport()
  }

  /// Tools train on every picture in `images`, and prefer whichever cameras they find first. Only
  /// names that an export writes, or that those tools derive from one, are touched.
  private func removeEarlierExport() throws {
    var stale = ["transforms.json", "points.ply"]
    if layout == .nerfstudio { stale = ColmapModel.fileNames.map { "sparse/0/" + $0 } }
    stale += ColmapModel.derivedNames.map { "sparse/0/" + $0 }
    let current = Set(views.flatMap { [$0.imageName, $0.depthName] })
    // nerfstudio keeps reduced copies, and uses them whenever they are there.
    let reduced = ["images_2", "images_4", "images_8", "depths_2", "depths_4", "depths_8"]
    for subfolder in ["images", "depth"] + reduced {
      let suffix = subfolder.hasPrefix("images") ? "jpg" : "png"
      let names = try? FileManager.default.contentsOfDirectory(
        atPath: folder.path + "/" + subfolder)
      for name in names ?? [] where !current.contains(name) || reduced.contains(subfolder) {
        let parts = FileName(name)
        guard parts.suffix == suffix, parts.number(after: "frame_") != nil else { continue }
        stale.append(subfolder + "/" + name)
      }
    }
    for path in stale.map({ folder.path + "/" + $0 }) where unlink(path) != 0 && errno != ENOENT {
      throw ScanloomError.system("cannot remove this part of an earlier export", file: path)
    }
    // These go only if they are empty.
    for name in ["sparse/0", "sparse"] + reduced { rmdir(folder.path + "/" + name) }
  }

  private mutating func writeBatch() throws {
    let written = Parallel.map(batch.count) { index in
      Result { try write(batch[index], ordinal: views.count + index) }
    }
    views += try written.compactMap { try $0.get() }
    batch = []
  }

  private func write(_ frame: Frame, ordinal: Int) throws -> ExportedView? {
    guard let color = frame.color else { return nil }
    var camera = frame.intrinsics.resized(width: color.width, height: color.height)
    (camera.cx, camera.cy) = (camera.cx + 0.5, camera.cy + 0.5)
    let (stem, depth) = ("frame_" + frame.number.padded(to: 6), frame.trustedDepth(limits))
    var view = ExportedView(
      imageName: stem + ".jpg", depthName: stem + ".png", camera: camera,
      worldFromCamera: frame.worldFromCamera)
    try OutputFile.write(
      ImageCodec.encodeJPEG(color, quality: Self.jpegQuality),
      to: folder.appendingPathComponent("images/" + view.imageName))
    try OutputFile.write(
      ImageCodec.encodePNG(depth.wholeMillimeters),
      to: folder.appendingPathComponent("depth/" + view.depthName))
    if layout == .colmap { view.sightings = sightings(in: view, depth: depth, ordinal: ordinal) }
    return view
  }

  /// Of a large cloud, each few photographs look for a different share.
  private func sightings(in view: ExportedView, depth: Raster<Float>, ordinal: Int) -> [(
    point: Int32, pixel: SIMD2<Float>
  )] {
    let cameraFromWorld = view.worldFromCamera.inverse
    let step = cloud.count / Self.maxCandidates + 1
    let scale = SIMD2(
      Float(depth.width) / Float(view.camera.width), Float(depth.height) / Float(view.camera.height)
    )
    return stride(from: ordinal / 3 % step, to: cloud.count, by: step).compactMap { index in
      let point = cameraFromWorld * cloud.positions[index]
      let pixel = view.camera.project(point)
      let cell = pixel * scale
      guard point.z > 0, cell.min() >= 0, cell.x < Float(depth.width), cell.y < Float(depth.height),
        abs(depth[Int(cell.x), Int(cell.y)] - point.z) < Self.sightingMeters
      else { return nil }
      return (Int32(index), pixel)
    }
  }

  /// `keep_axes` and `pixel_center` are ours; they let the export be read back exactly.
  private var transforms: JSON {
    let frames = views.map { view -> JSON in
      let (camera, pose) = (
        view.camera, ((zUpFromWorld ?? .identity) * view.worldFromCamera).flippingCameraAxes
      )
      return [
        "file_path": JSON("images/" + view.imageName),
        "depth_file_path": JSON("depth/" + view.depthName), "w": JSON(camera.width),
        "h": JSON(camera.height), "fl_x": JSON(camera.fx), "fl_y": JSON(camera.fy),
        "cx": JSON(camera.cx), "cy": JSON(camera.cy),
        "transform_matrix": .array(pose.rows.map(JSON.init(numbers:))),
      ]
    }
    var json: JSON = ["camera_model": "OPENCV", "ply_file_path": "points.ply", "pixel_center": 0.5]
    if zUpFromWorld == nil {
      json["keep_axes"] = true
    } else {
      json["orientation_override"] = "none"
    }
    json["frames"] = .array(frames)
    return json
  }
}
