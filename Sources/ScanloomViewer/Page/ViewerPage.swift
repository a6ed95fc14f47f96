import ScanloomCore
import ScanloomFormats
import ScanloomInteriors
import ScanloomRooms

/// A self-contained web page that shows an interior, a model or a recording, within a budget of bytes.
///
/// Add any furniture, frames and drawing first, then call one of the `show` methods, which spends what is left.
public struct ViewerPage: Sendable {
  /// 20 MB.
  public static let defaultMaxBytes = 20_000_000
  private static let largestBytes = 400_000_000

  /// What was left out to fit the budget, in words.
  public private(set) var losses: [String] = []

  private let title: String
  private var still: PageStill
  private let maxBytes: Int
  private let reporter: Reporter
  private var blocks: [PageBlock] = []
  private var player: JSON?
  private var plan: JSON?

  /// Makes an empty page. `maxBytes` counts up to 400 MB.
  public init(title: String, maxBytes: Int = defaultMaxBytes, reporter: Reporter = .init()) {
    (self.title, self.reporter, still) = (title, reporter, PageStill(title: title))
    self.maxBytes = maxBytes.clamped(to: 0...Self.largestBytes)
  }

  /// The sentence with which the page owns up to thinning, if there was any.
  package var thinningNote: String? {
    losses.isEmpty
      ? nil
      : "Thinned to fit \(JSON(Double(maxBytes) / 1e6).text) MB: \(losses.joined(separator: "; "))."
  }

  /// Adds a piece that stands on the floor when the page opens. It may take a quarter of the room.
  public mutating func place(_ model: Model, named name: String) throws {
    var piece = try PageModel(
      model, bounds: subject(of: model).bounds, as: .furniture, maxBytes: freeBytes / 4,
      reporter: reporter)
    losses += piece.losses.map { "\(name): \($0)" }
    piece.block.description["name"] = JSON(name)
    blocks.append(piece.block)
  }

  /// Adds the drawing that `FloorPlan.svg` gives, as the plan of a model that is shown without one.
  public mutating func addPlan(svg: String) { still.planSVG = svg }

  /// Adds a tab that plays a recording's frames. They may take a quarter of the room, and the tab's
  /// controls start at `limits`.
  public mutating func addFrames(of source: some FrameSource, limits: DepthLimits = .init()) throws
  {
    try addFrames(of: source, limits: limits, maxBytes: freeBytes / 4)
  }

  /// Shows a cloud or mesh, turned so that its direction `up` is +y.
  public mutating func show(_ model: Model, up: Vector3 = Vector3(0, 1, 0)) throws {
    var options = PictureOptions()
    options.up = up
    try options.validate()
    try show(upright: model.turned(by: options.uprightFromModel))
  }

  /// Shows a cloud of rooms with their plan, whose walls stop furniture. Throws as
  /// `Model.floorPlan` does if there is none, and then leaves the page as it was.
  public mutating func showRooms(of cloud: PointCloud, up: Vector3? = nil) throws {
    let survey = try Model.cloud(cloud).survey(
      up: up, isFused: false, sight: nil, reporter: reporter)
    add(survey.plan)
    try show(upright: Model.cloud(cloud).onPlan(of: survey))
  }

  /// Shows a room whose pieces can be moved and taken away.
  public mutating func show(_ interior: Interior) throws {
    let (whole, shell) = (Model.mesh(interior.furnished), Model.mesh(interior.shell))
    let meshes = [shell] + interior.pieces.map { Model.mesh($0.mesh) }
    add(interior.plan)
    let upright = whole.onPlan(of: interior.survey)
    let subject = try subject(of: upright)
    try still.draw(upright, maxBytes: freeBytes, reporter: reporter)
    let packed = try PageInterior(
      meshes.map { $0.onPlan(of: interior.survey) }, bounds: subject.bounds, maxBytes: freeBytes,
      reporter: reporter)
    var scene = packed.shell
    try scene.addLayout(of: subject, origin: upright.points.origin, pointCount: nil)
    blocks += [scene] + packed.pieces(of: interior, origin: upright.points.origin)
    losses += packed.losses
  }

  /// Shows a recording's frames, and beside them the cloud that they add up to, if there is one.
  /// The page's controls start at `limits`.
  public mutating func show(
    _ source: some FrameSource, cloud: PointCloud? = nil, limits: DepthLimits = .init()
  ) throws {
    let share = cloud == nil ? freeBytes : freeBytes * 3 / 5
    try addFrames(of: source, limits: limits, maxBytes: share)
    if let cloud { try show(.cloud(cloud)) }
  }

  /// The whole page, as a web view takes it.
  public var html: String { parts.joined() }

  /// Writes the page, and returns its size in bytes.
  @discardableResult public func write(to url: URL) throws -> Int {
    let file = try OutputFile(url)
    var byteCount = 0
    for part in parts {
      try file.append(part)
      byteCount += part.utf8.count
    }
    try file.commit()
    return byteCount
  }

  private mutating func add(_ plan: FloorPlan) {
    (self.plan, still.planSVG) = (plan.json, plan.svg())
  }

  private mutating func addFrames(of source: some FrameSource, limits: DepthLimits, maxBytes: Int)
    throws
  {
    let frames = try PageFrames(of: source, maxBytes: maxBytes, reporter: reporter).blocks
    blocks += frames
    if frames.count < source.headers.count {
      losses.append("\(frames.count.grouped) of \(source.headers.count.counting("frame"))")
    }
    player = [
      "minConfidence": JSON(Int(limits.minConfidence.rawValue)),
      "maxDepthMeters": JSON(limits.maxDepthMeters),
    ]
  }

  private mutating func show(upright model: Model) throws {
    let subject = try subject(of: model)
    try still.draw(model, maxBytes: freeBytes, reporter: reporter)
    var scene = try PageModel(
      model, bounds: subject.bounds, as: .scene, maxBytes: freeBytes, reporter: reporter)
    try scene.block.addLayout(
      of: subject, origin: model.points.origin, pointCount: scene.pointCount)
    losses += scene.losses
    blocks.append(scene.block)
  }

  /// All that comes before the blocks. The still picture is early, so that it shows while they load.
  private var opening: String {
    var header = PageBlock(.page)
    header.description["title"] = JSON(title)
    header.description["note"] = thinningNote.map(JSON.string)
    header.description["player"] = player
    header.description["plan"] = plan
    return PageTemplate.beforeTitle + still.titleHTML + PageTemplate.beforeData + still.html
      + header.html
  }

  /// Lazy, so that only one block at a time is in memory as text.
  private var parts: some Sequence<String> {
    (-1...blocks.count).lazy.map {
      $0 < 0 ? opening : $0 < blocks.count ? blocks[$0].html : PageTemplate.afterData
    }
  }

  private var usedBytes: Int {
    blocks.reduce(opening.utf8.count + PageTemplate.afterData.utf8.count) { $0 + $1.pageBytes }
  }

  /// What is left after setting room aside for the layout and the note on thinning.
  private var freeBytes: Int { max(maxBytes - maxBytes / 100 - 30_000 - usedBytes, 20_000) }

  private func subject(of model: Model) throws -> Subject {
    try model.validate()
    let mesh = model.mesh.flatMap { $0.triangles.isEmpty ? nil : $0 }
    return try Subject(points: model.points, mesh: mesh, options: PictureOptions())
  }
}

extension Model {
  /// Levelled as the plan is, so that its walls and floors lie on the plan's.
  fileprivate func onPlan(of survey: RoomSurvey) -> Model {
    var placed = turned(by: survey.planFromScan).mesh ?? Mesh(points)
    placed.origin = survey.onPlan(points.origin)
    return .mesh(placed)
  }

  fileprivate func turned(by turn: Matrix3) -> Model {
    guard turn != .identity else { return self }
    var turned = mesh ?? Mesh(points)
    turned.positions = turned.positions.map { turn * $0 }
    turned.normals = turned.normals.map { turn * $0 }
    // Rounding makes a quarter turn exact, which the large numbers of an origin need.
    let origin = turned.origin
    turned.origin = .zero
    for (axis, column) in [turn.x, turn.y, turn.z].enumerated() {
      let whole = column.rounded(.toNearestOrEven)
      turned.origin += ((whole - column).length < 1e-6 ? whole : column).widened * origin[axis]
    }
    return .mesh(turned)
  }
}
