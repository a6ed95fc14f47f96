import ScanloomCore
import ScanloomMeshEditing
import ScanloomRooms

/// A scanned home taken apart: its empty rooms, and the things that stood or hung in them.
///
/// Every mesh is in the scan's own coordinates.
public struct Interior: Sendable {
  /// One thing, such as a sofa or a picture.
  public struct Piece: Sendable {
    /// `object-1`, `object-2` and so on, from the largest.
    public let name: String
    /// Its surface, closed where it met the floor or a wall, with a texture of its own.
    public let mesh: Mesh
    /// Its place and its size.
    public let box: FloorPlan.Object
  }

  /// The rooms. Its `objects` are the boxes of `pieces`.
  public let plan: FloorPlan
  /// The empty rooms: whole, flat floors, walls and ceilings, with stairs and the like as scanned.
  public let shell: Mesh
  /// The things that were taken out.
  public let pieces: [Piece]

  /// The shell with every piece in its place.
  public var furnished: Mesh { Mesh(joining: [shell] + pieces.map(\.mesh)) }
}

extension Mesh {
  /// Takes a scan of one or more rooms apart. Throws, as `floorPlan` does, if it shows no floor or
  /// no walls around it.
  ///
  /// - Parameter up: Roughly the direction that is up. By default, +Y or +Z as the data suggest.
  public func interior(up: Vector3? = nil, reporter: Reporter = Reporter()) throws -> Interior {
    let survey = try Model.mesh(self).survey(up: up, isFused: false, sight: nil, reporter: reporter)
    return try Splitting(self, as: survey, reporter: reporter).interior(painted: self)
  }
}

extension Stage {
  /// Parting the furniture from the rooms.
  public static let split = Stage(rawValue: "split")
  /// Completing the floors and walls behind it.
  public static let empty = Stage(rawValue: "empty")
}
