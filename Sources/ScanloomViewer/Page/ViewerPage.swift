import ScanloomCore
import ScanloomFormats

/// A self-contained web page that shows a model or a recording, within a budget of bytes.
///
/// Add any furniture and plan first, then call one of the `show` methods, which spends what is left.
public struct ViewerPage: Sendable {
  /// 20 MB.
  public static let defaultMaxBytes = 20_000_000
  private static let largestBytes = 400_000_000

  /// What was left out to fit the budget, in words.
  public private(set) var losses: [String] = []

  private let title: String
  private let maxBytes: Int
  private let reporter: Reporter
  private var blocks: [PageBlock] = []
  private var player: JSON?

  /// Makes an empty page. `maxBytes` counts up to 400 MB.
  public init(title: String, maxBytes: Int = defaultMaxBytes, reporter: Reporter = .init()) {
    (self.title, self.reporter) = (title, reporter)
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
      model, of: subject(of: model), as: .furniture, maxBytes: freeBytes / 4, reporter: reporter)
    losses += piece.losses.map { "\(name): \($0)" }
    piece.block.description["name"] = JSON(name)
    blocks.append(piece.block)
  }

  /// Adds the drawing that `FloorPlan.svg` gives, which a button lays over the model.
  public mutating func addPlan(svg: String) {
    var block = PageBlock(.plan)
    block.description["range"] = block.add(Array(svg.utf8))
    blocks.append(block)
  }

  /// Shows a cloud or mesh, turned so that its direction `up` is +y.
  public mutating func show(_ model: Model, up: Vector3 = Vector3(0, 1, 0)) throws {
    let model = up == Vector3(0, 1, 0) ? model : try model.turned(up: up)
    let subject = try subject(of: model)
    var scene = try PageModel(
      model, of: subject, as: .scene, maxBytes: freeBytes, reporter: reporter)
    try scene.block.addLayout(
      of: subject, origin: model.points.origin, pointCount: scene.pointCount)
    losses += scene.losses
    blocks.append(scene.block)
  }

  /// Shows a recording's frames, and beside them the cloud that they add up to, if there is one.
  /// The page's controls start at `limits`.
  public mutating func show(
    _ source: some FrameSource, cloud: PointCloud? = nil, limits: DepthLimits = .init()
  ) throws {
    let share = cloud == nil ? freeBytes : freeBytes * 3 / 5
    let frames = try PageFrames(of: source, maxBytes: share, reporter: reporter).blocks
    blocks += frames
    if frames.count < source.headers.count {
      losses.append("\(frames.count.grouped) of \(source.headers.count.counting("frame"))")
    }
    player = [
      "minConfidence": JSON(Int(limits.minConfidence.rawValue)),
      "maxDepthMeters": JSON(limits.maxDepthMeters),
    ]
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

  /// Lazy, so that only one block at a time is in memory as text.
  private var parts: some Sequence<String> {
    var header = PageBlock(.page)
    header.description["title"] = JSON(title)
    header.description["note"] = thinningNote.map(JSON.string)
    header.description["player"] = player
    let all = [header] + blocks
    return (-1...all.count).lazy.map {
      $0 < 0 ? PageTemplate.beforeData : $0 < all.count ? all[$0].html : PageTemplate.afterData
    }
  }

  private var usedBytes: Int {
    blocks.reduce(PageTemplate.beforeData.utf8.count + PageTemplate.afterData.utf8.count) {
      $0 + $1.pageBytes
    }
  }

  /// What is left after setting room aside for the header and the layout.
  private var freeBytes: Int { max(maxBytes - maxBytes / 100 - 30_000 - usedBytes, 20_000) }

  private func subject(of model: Model) throws -> Subject {
    try model.validate()
    let mesh = model.mesh.flatMap { $0.triangles.isEmpty ? nil : $0 }
    return try Subject(points: model.points, mesh: mesh, options: PictureOptions())
  }
}

extension Model {
  fileprivate func turned(up: Vector3) throws -> Model {
    var options = PictureOptions()
    options.up = up
    try options.validate()
    let turn = options.uprightFromModel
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
