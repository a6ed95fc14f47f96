import ScanloomCore

/// What is done to a cloud or a mesh. The steps are taken in the order in which they are listed.
public struct EditOptions: Sendable, Equatable, Codable {
  /// A box between two opposite corners, in a model's coordinates with its origin added.
  public struct Box: Sendable, Equatable, Codable {
    /// The corners, in either order.
    public var from, to: SIMD3<Double>

    /// Makes a box from its corners.
    public init(from: SIMD3<Double>, to: SIMD3<Double>) { (self.from, self.to) = (from, to) }
  }

  /// Keeps what is inside the box, and cuts faces at its sides.
  public var crop: Box?
  /// Turns faces and normals to the other side.
  public var flips = false
  /// Keeps the largest thing that stands free on the ground, and stands it on the origin.
  public var cutsOutObject = false
  /// Puts the floor at height 0, and turns the walls square to the axes.
  public var levels = false
  /// Drops each piece with less area than this.
  public var minPieceSquareMeters: Double?
  /// Fills each of a mesh's holes that is no wider than this.
  public var maxHoleMeters: Float?
  /// The direction that is up in the result. By default, the same as in the model.
  public var up: Vector3?
  /// The direction that is up in the model. By default it is +Y or +Z, by the model's shape.
  public var inputUp: Vector3?
  /// Which way is up if `inputUp` is nil and the shape does not tell. By default it is +Y, or +Z
  /// when all that is asked is to make +Y up.
  public var likelyUp: Vector3?

  /// Options that change nothing.
  public init() {}

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&crop, .crop)
    try saved.update(&flips, .flips)
    try saved.update(&cutsOutObject, .cutsOutObject)
    try saved.update(&levels, .levels)
    try saved.update(&minPieceSquareMeters, .minPieceSquareMeters)
    try saved.update(&maxHoleMeters, .maxHoleMeters)
    try saved.update(&up, .up)
    try saved.update(&inputUp, .inputUp)
    try saved.update(&likelyUp, .likelyUp)
  }

  func validate() throws {
    guard [up, inputUp, likelyUp].allSatisfy({ $0?.normalized != .zero }) else {
      throw ScanloomError(.invalidOption, "up must be a direction")
    }
    guard minPieceSquareMeters ?? 0 >= 0, maxHoleMeters ?? 0 >= 0 else {
      throw ScanloomError(.invalidOption, "the sizes of pieces and holes must be zero or more")
    }
  }
}

/// An edited model, and what was found and done on the way.
public struct EditedModel: Sendable {
  /// The result.
  public internal(set) var model: Model
  /// The direction that was taken to be up in the given model, if that mattered.
  public internal(set) var inputUp: Vector3?
  /// The turn from the given model's axes to the result's.
  public internal(set) var rotation = Matrix3.identity
  /// The shift that follows the turn.
  public internal(set) var translation = SIMD3<Double>.zero
  /// The width, height and depth of an object that was cut out.
  public internal(set) var objectSizeMeters: Vector3?
  /// How many small pieces were dropped.
  public internal(set) var droppedPieces = 0
  /// The area of the faces that fill holes.
  public internal(set) var filledSquareMeters = 0.0
}
