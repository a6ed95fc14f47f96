import ScanloomCore
import ScanloomSurface

/// The rigid motion that lays one model on another of the same place or thing.
///
///     let alignment = try ModelAlignment(moving: today, fixed: lastYear)
///     try alignment.apply(to: today).write(to: url)
public struct ModelAlignment: Sendable, Equatable {
  /// The turn, applied first.
  public let rotation: Matrix3
  /// The shift, between coordinates that include each model's `origin`.
  public let translation: SIMD3<Double>
  /// The share of the moving model's surface that then lies on the fixed one, and the reverse.
  public let overlap, fixedOverlap: Float
  /// The median distance between the two surfaces where they overlap.
  public let residualMeters: Float
  /// How near two surfaces must lie to count as overlapping. It grows with the models' size.
  public let toleranceMeters: Float
  private let fixedOrigin: SIMD3<Double>

  /// Points taken from a mesh's faces.
  private static let meshSamples = 250_000

  /// The motion as a 4×4 matrix, row by row.
  public var transform: [Double] { rotation.rowMajor(with: translation) }

  /// Finds the motion, with no first guess. If up is given in both models, the motion keeps it.
  ///
  /// It refuses rather than guesses, with an error of the kind `noOverlap`, `ambiguousOverlap` or
  /// `differentUnits`.
  public init(
    moving: Model, fixed: Model, movingUp: Vector3? = nil, fixedUp: Vector3? = nil,
    reporter: Reporter = .init()
  ) throws {
    guard movingUp?.normalized != .zero, fixedUp?.normalized != .zero else {
      throw ScanloomError(.invalidOption, "up must be a direction")
    }
    self = try reporter.timing(.register) {
      try Self.found(
        Registration.Side(points: Self.points(of: moving, role: "moving", seed: 1), up: movingUp),
        onto: Registration.Side(
          points: Self.points(of: fixed, role: "fixed", seed: 2), up: fixedUp),
        reporter: reporter)
    }
  }

  /// The model moved, with its colours and texture. It takes the fixed model's `origin`.
  public func apply(to model: Model) -> Model {
    var points = model.points
    let shift = rotation.turning(points.origin) + translation - fixedOrigin
    points.positions = points.positions.map { (rotation.turning($0.widened) + shift).narrowed }
    (points.normals, points.origin) = (points.normals.map { rotation * $0 }, fixedOrigin)
    guard var mesh = model.mesh else { return .cloud(points) }
    (mesh.positions, mesh.normals, mesh.origin) = (points.positions, points.normals, fixedOrigin)
    return .mesh(mesh)
  }

  /// With one seed, copies of a symmetric mesh would be told apart by the noise of their samples.
  private static func points(of model: Model, role: String, seed: UInt64) throws -> OutlinedCloud {
    do {
      try model.validate()
      return try OutlinedCloud(model.evenPoints(meshSamples, seed: seed))
    } catch var error as ScanloomError {
      error.cause = "the \(role) model cannot be aligned: \(error.cause)"
      throw error
    }
  }

  private static func found(
    _ moving: Registration.Side, onto fixed: Registration.Side, reporter: Reporter
  ) throws -> ModelAlignment {
    let units = UnitCheck(moving, onto: fixed)
    try units.refuseIfUnlikeInSize(reporter: reporter)
    let registration = try Registration(moving, onto: fixed)
    do {
      return ModelAlignment(
        try registration.fixedFromMoving(reporter: reporter), in: registration,
        origins: (moving.points.cloud.origin, fixed.points.cloud.origin))
    } catch let refusal as ScanloomError {
      try units.refuseIfOtherUnitsFit(reporter: reporter)
      throw refusal
    }
  }

  private init(
    _ pose: Pose, in registration: Registration,
    origins: (moving: SIMD3<Double>, fixed: SIMD3<Double>)
  ) {
    let (pair, voxel) = (registration.pair, Float(registration.voxel))
    let forth = pair.overlap(of: pair.moving, on: pair.fixed, by: pose)
    (rotation, fixedOrigin) = (pose.rotation, origins.fixed)
    translation =
      registration.translation(of: pose) + origins.fixed - pose.rotation.turning(origins.moving)
    (overlap, residualMeters) = (forth.share, forth.residualVoxels * voxel)
    fixedOverlap = pair.overlap(of: pair.fixed, on: pair.moving, by: pose.inverse).share
    toleranceMeters = ShapePair.matchVoxels * voxel
  }
}
