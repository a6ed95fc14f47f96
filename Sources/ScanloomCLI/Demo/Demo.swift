import Scanloom
import ScanloomSimulation

/// The demo's steps. Those of the pipeline read only the files that earlier steps wrote; the truth
/// serves only to score them.
struct Demo {
  /// Makes one file or folder.
  struct Step: Sendable {
    let output: String
    /// Writes to the URL, and returns a few words on what it holds.
    let write: @Sendable (Demo, URL) throws -> String
  }

  static let scanSteps = [
    Step(output: "recording") { try $0.writeRecording(to: $1) },
    Step(output: "truth") { try $0.writeTruth(to: $1) },
  ]

  static let pipelineSteps = [
    Step(output: "cloud.ply") { try $0.writeCloud(to: $1) },
    Step(output: "room.glb") { try $0.writeMesh(to: $1) },
    Step(output: "room.png") { try $0.writePicture(to: $1) },
    Step(output: "parts.glb") { try $0.writeParts(to: $1) },
    Step(output: "emptied.png") { try $0.writeEmptied(to: $1) },
    Step(output: "plan.svg") { try $0.writePlan(to: $1) },
    Step(output: "room.html") { try $0.writePage(to: $1) },
    Step(output: "drift.png") { try $0.writeDrift(to: $1) },
  ]

  private let scan: SimulatedScan
  private let seen: PointCloud
  private let console: Console
  private var folder: DemoFolder
  private let split = Locked<Interior?>(nil)

  private var reporter: Reporter { console.reporter }

  init(scan: SimulatedScan, folder: DemoFolder, console: Console) {
    (self.scan, self.folder, self.console) = (scan, folder, console)
    seen = console.reporter.timing(.truth) { scan.seenSurface() }
  }

  mutating func run(_ steps: [Step]) throws {
    let nameWidth = steps.map(\.output.count).max() ?? 0
    for step in steps {
      let demo = self
      var summary = ""
      try folder.add(step.output) { summary = try step.write(demo, $0) }
      let gap = String(repeating: " ", count: nameWidth - step.output.count)
      console.say("Wrote \(folder[step.output].relativePath): \(gap)\(summary)")
    }
    console.record("outputs", .array(steps.map { JSON(folder[$0.output].path) }))
  }

  private func writeRecording(to url: URL) throws -> String {
    let writer = try ScannerAppWriter(folder: url)
    let (count, batch) = (scan.headers.count, 24)
    try reporter.timing(.simulate) {
      for start in stride(from: 0, to: count, by: batch) {
        try reporter.progress(.simulate, start, of: count)
        let results = Parallel.map(min(batch, count - start)) { offset in
          Result { try writer.append(scan.frame(at: start + offset)) }
        }
        for result in results { try result.get() }
      }
    }
    let photographs = scan.headers.filter(\.hasPhotograph).count
    console.record("recording", ["frames": JSON(count), "photographs": JSON(photographs)])
    return
      "a simulated LiDAR scan, \(count.counting("frame")), \(photographs.counting("photograph"))"
  }

  private func writeTruth(to url: URL) throws -> String {
    try url.createFolder()
    try reporter.timing(.truth) {
      try scan.scene.surfaceMesh().write(to: url.appendingPathComponent("surface.ply"))
      try seen.write(to: url.appendingPathComponent("seen.ply"))
      guard let plan = scan.scene.layout?.json else { return }
      try OutputFile.write(Array(plan.text.utf8), to: url.appendingPathComponent("plan.json"))
    }
    return "the true surface and plan, and the part that the camera saw"
  }

  private func recording() throws -> Recording {
    try reporter.timing(.open) {
      try Recording(contentsOf: folder["recording"], reporter: reporter)
    }
  }

  private func writeCloud(to url: URL) throws -> String {
    let cloud = try recording().pointCloud(reporter: reporter)
    let score = try writeAndScore(.cloud(cloud), to: url, recordedAs: "cloud")
    return "\(cloud.count.counting("point")); \(score)"
  }

  private func writeMesh(to url: URL) throws -> String {
    let mesh = try recording().reconstruct(reporter: reporter)
    console.record(.mesh(mesh))
    let score = try writeAndScore(.mesh(mesh), to: url, recordedAs: "mesh")
    return "\(mesh.triangles.count.counting("textured triangle")); \(score)"
  }

  private func writePicture(to url: URL) throws -> String {
    let picture = try Model(contentsOf: folder["room.glb"]).picture(reporter: reporter)
    try reporter.timing(.write) { try picture.image.write(to: url) }
    return "a picture of that mesh"
  }

  /// `room.glb` taken apart, once for all the steps that show it.
  private func interior() throws -> Interior {
    try split.withLock { split in
      let mesh = { try Model(contentsOf: folder["room.glb"]).mesh ?? Mesh() }
      let interior = try split ?? mesh().interior(up: Vector3(0, 1, 0), reporter: reporter)
      split = interior
      return interior
    }
  }

  private func writeParts(to url: URL) throws -> String {
    let interior = try interior()
    try reporter.timing(.write) { try interior.write(to: url, reporter: reporter) }
    return "its shell and \(interior.pieces.count.counting("piece")) of furniture, as named nodes"
  }

  private func writeEmptied(to url: URL) throws -> String {
    var options = PictureOptions()
    (options.width, options.height) = (900, 760)
    options.viewpoint = .orbit(azimuthDegrees: 45, elevationDegrees: 38)
    let halves = try [Model(contentsOf: folder["room.glb"]), .mesh(interior().shell)].map {
      try $0.picture(options, reporter: reporter).image
    }
    let both = Raster(width: 2 * options.width, height: options.height) {
      halves[$0 / options.width][$0 % options.width, $1]
    }
    try reporter.timing(.write) { try both.write(to: url) }
    return "the room as scanned, and emptied"
  }

  private func writePlan(to url: URL) throws -> String {
    let plan = try interior().plan
    try reporter.timing(.write) { try plan.write(to: url) }
    console.record("plan", plan.json)
    return "its floor plan: \(plan.summary())"
  }

  private func writePage(to url: URL) throws -> String {
    let interior = try interior()
    try reporter.timing(.page) {
      var page = ViewerPage(title: "The demo room", reporter: reporter)
      try page.show(interior)
      try page.write(to: url)
    }
    return "a web page in which to walk through it, measure it and move its furniture"
  }

  /// Gives the saved frames the poses of a tracker that drifts, and corrects them.
  private func writeDrift(to url: URL) throws -> String {
    let tracker = SimulatedScan(scan.scene, poses: scan.truePoses, realism: Realism(drift: 0.01))
    let drifting = try DriftingFrames(recording(), poses: tracker.headers.map(\.worldFromCamera))
    let corrected = try Reconstructor(reporter: reporter).prepare(drifting)
    try reporter.timing(.slice) {
      let picture = try WallSlices(before: drifting, after: corrected.frames, reporter: reporter)
        .picture
      try picture.write(to: url)
    }
    console.record("drift", ScanReport.json(corrected.poses))
    let (before, after) = (
      corrected.poses.disagreementBeforeMeters ?? 0, corrected.poses.disagreementAfterMeters ?? 0
    )
    return "the walls with 1% drift (\((1000 * before).fixed(1)) mm of disagreement), "
      + "and corrected (\((1000 * after).fixed(1)) mm)"
  }

  private func writeAndScore(_ model: Model, to url: URL, recordedAs key: String) throws -> String {
    try reporter.timing(.write) { try model.write(to: url, reporter: reporter) }
    let accuracy = reporter.timing(.score) { Accuracy(of: model, in: scan.scene, seen: seen) }
    let millimeters = 1000 * accuracy.meanErrorMeters
    let report: JSON = [
      "vertices": JSON(model.points.count), "mean_error_mm": JSON(millimeters, decimals: 2),
      "precision": JSON(accuracy.precision, decimals: 4),
      "recall": JSON(accuracy.recall, decimals: 4), "f_score": JSON(accuracy.fScore, decimals: 4),
    ]
    console.record(key, report)
    return "mean error \(millimeters.fixed(1)) mm, F-score at 1 cm \(accuracy.fScore.fixed(3))"
  }
}

extension FlatLayout {
  /// With the names that `plan` uses. A room's size is along its first wall, and across it.
  fileprivate var json: JSON {
    func number(_ value: Float) -> JSON { JSON(Double(value), decimals: 4) }
    func sizes(_ openings: [Opening]) -> JSON {
      .array(openings.map { ["width": number($0.width), "height": number($0.height)] })
    }
    let described = rooms.map { room -> JSON in
      let corners = room.outline.map { Vector3($0.x, 0, $0.y) }
      let along = (corners[1] - corners[0]).normalized
      let size = Bounds(of: corners.map { Vector3($0.dot(along), $0.cross(along).y, 0) }).size
      return [
        "area": number(room.area), "size": [number(size.x), number(size.y)],
        "outline": .array(corners.map { [number($0.x), number($0.z)] }),
      ]
    }
    return [
      "rooms": .array(described), "ceiling_height": number(ceilingHeight), "doors": sizes(doors),
      "windows": sizes(windows),
    ]
  }
}
