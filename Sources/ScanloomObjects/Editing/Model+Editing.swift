import ScanloomCore
import ScanloomMeshEditing
import ScanloomSurface

extension Model {
  /// The model cropped, cut out, levelled, tidied or turned, with its colours and its texture.
  ///
  /// Throws an error of the kind `emptyResult`, `noGround` or `noObject` if a step leaves nothing.
  public func edited(_ options: EditOptions, reporter: Reporter = Reporter()) throws -> EditedModel
  {
    try options.validate()
    try validate()
    var result = EditedModel(model: mesh?.triangles.isEmpty == true ? .cloud(points) : self)
    try reporter.progress(.edit, 0, of: 3)
    try reporter.timing(.edit) {
      if let box = options.crop { result.model = try result.model.cropped(to: box) }
      if options.flips { result.model = try result.model.flipped(reporter: reporter) }
    }
    try reporter.progress(.edit, 1, of: 3)
    try reporter.timing(.find) { try result.orient(options) }
    try reporter.progress(.edit, 2, of: 3)
    if let least = options.minPieceSquareMeters {
      try reporter.timing(.edit) { try result.dropPieces(underSquareMeters: least) }
    }
    if let widest = options.maxHoleMeters { try result.fillHoles(upTo: widest, reporter: reporter) }
    try reporter.progress(.edit, 3, of: 3)
    return result
  }

  /// +Y or +Z, if the model's shape leaves no doubt that it is up.
  package var evidentUp: Vector3? { ModelSamples(of: self).evidentUp }

  private func cropped(to box: EditOptions.Box) throws -> Model {
    let kept: Model =
      try mesh.map { .mesh(try $0.cropped(from: box.from, to: box.to)) }
      ?? .cloud(points.cropped(from: box.from, to: box.to))
    guard kept.points.count == 0 else { return kept }
    let (bounds, origin) = (points.bounds, points.origin)
    let corners = [bounds.min, bounds.max].map { corner in
      (0..<3).map { (origin[$0] + Double(corner[$0])).fixed(2) }.joined(separator: ",")
    }
    throw ScanloomError(
      .emptyResult, "nothing of the model lies in the crop's box",
      remedy: "it reaches from \(corners[0]) to \(corners[1])")
  }

  private func flipped(reporter: Reporter) throws -> Model {
    if let mesh { return .mesh(try mesh.flipped()) }
    var cloud = points
    if cloud.normals.isEmpty { reporter.warn(.doubtfulModel, "the cloud has no normals to flip") }
    cloud.normals = cloud.normals.map { -$0 }
    return .cloud(cloud)
  }

  fileprivate var withoutOrigin: Model {
    var (cloud, mesh) = (points, mesh)
    cloud.origin = .zero
    mesh?.origin = .zero
    return mesh.map(Model.mesh) ?? .cloud(cloud)
  }
}

extension EditedModel {
  fileprivate mutating func orient(_ options: EditOptions) throws {
    let standsUp = options.cutsOutObject || options.levels
    guard standsUp || options.up != nil else { return }
    let sampled = standsUp || options.inputUp == nil ? ModelSamples(of: model) : nil
    let (y, z) = (Vector3(0, 1, 0), Vector3(0, 0, 1))
    let from =
      options.inputUp?.normalized ?? sampled?.evidentUp ?? options.likelyUp?.normalized
      ?? (!standsUp && options.up == y ? z : y)
    inputUp = from
    var uprightFromModel = Pose(rotation: Upright.turn(from: from))
    let resultFromUpright = Pose(rotation: Upright.turn(from: options.up ?? from).transposed)
    guard let sampled, standsUp else {
      rotation = (resultFromUpright * uprightFromModel).rotation
      model = model.transformed(by: Pose(rotation: rotation))
      return
    }
    let origin = model.points.origin
    if options.cutsOutObject {
      (model, uprightFromModel) = try model.withoutOrigin.cutOut(sampled, up: from)
      let bounds = model.points.bounds
      objectSizeMeters = Vector3(bounds.size.x, bounds.max.y, bounds.size.z)
    } else {
      uprightFromModel = try Self.levelling(sampled, up: from)
      model = model.withoutOrigin.transformed(by: uprightFromModel)
    }
    model = model.transformed(by: resultFromUpright)
    let whole = resultFromUpright * uprightFromModel
    rotation = whole.rotation
    translation = (0..<3).reduce(whole.translation.widened) {
      $0 - [rotation.x, rotation.y, rotation.z][$1].widened * origin[$1]
    }
  }

  /// The least turn that levels the floor and squares the walls, and the lift that puts it at 0.
  private static func levelling(_ sampled: ModelSamples, up: Vector3) throws -> Pose {
    let level = try sampled.ground(up: up).groundFromModel
    let upright = sampled.samples.map { $0.transformed(by: level) }.filter(\.isUpright)
    // Furniture at other angles pulls the mean, so each round hears only what is nearly square.
    let azimuth = [Float(0.2), 0.1, 0.05].reduce(upright.wallAzimuth) { azimuth, sine in
      let square = upright.filter {
        abs(sin(2 * (atan2($0.normal.x, $0.normal.z) - azimuth))) < 2 * sine
      }
      return square.isEmpty ? azimuth : square.wallAzimuth
    }
    return Pose(
      rotation: Matrix3(rotationVector: Vector3(0, -azimuth, 0)) * level.rotation,
      translation: level.translation * Vector3(0, 1, 0))
  }

  fileprivate mutating func dropPieces(underSquareMeters least: Double) throws {
    let areas: [Double]
    if var mesh = try model.mesh?.welded() {
      let pieces = mesh.pieces()
      areas = pieces.areasSquareMeters(in: mesh)
      mesh.remove(pieces) { areas[$0] < least }
      model = .mesh(mesh)
    } else {
      let (cloud, pieces) = (model.points, CloudPieces(of: model))
      areas = pieces.areasSquareMeters
      model = .cloud(
        cloud.selecting(cloud.positions.indices.filter { areas[pieces.ofPoint[$0]] >= least }))
    }
    droppedPieces = areas.count { $0 < least }
    guard model.points.count == 0 else { return }
    throw ScanloomError(
      .emptyResult,
      "every piece is smaller than \(least) m²; the largest has \((areas.max() ?? 0).fixed(4)) m²")
  }

  fileprivate mutating func fillHoles(upTo widestMeters: Float, reporter: Reporter) throws {
    guard let mesh = try model.mesh?.welded() else {
      reporter.warn(.doubtfulModel, "a point cloud has no holes to fill; make a mesh of it first")
      return
    }
    let filled = try mesh.fillingHoles(maxDiameterMeters: widestMeters, reporter: reporter)
    filledSquareMeters = filled.triangles.dropFirst(mesh.triangles.count).reduce(0) {
      $0 + Double(filled.areaNormal(of: $1).length) / 2
    }
    model = .mesh(filled)
  }
}

/// The parts of a cloud that hang together, with the area of the surface that each stands for.
private struct CloudPieces {
  /// A surface at a random slant crosses this many cells for each square of a cell's side.
  private static let cellsPerSquare = 1.3

  let ofPoint: [Int]
  let areasSquareMeters: [Double]

  init(of model: Model) {
    let cellMeters = max(ModelSamples(of: model).linkMeters, .leastNormalMagnitude)
    let cells = CellClusters(model.points.positions, cellMeters: cellMeters, leastPoints: 1)
    var areas = [Double](repeating: 0, count: cells.count)
    for piece in cells.ofCell {
      areas[Int(piece)] += pow(Double(cellMeters), 2) / Self.cellsPerSquare
    }
    (ofPoint, areasSquareMeters) = (cells.ofPoint.map { $0 ?? 0 }, areas)
  }
}
