import ScanloomCore
import ScanloomInteriors
import ScanloomRooms

/// A room's shell and pieces for a page. If they are over the budget, each gives up the same share.
struct PageInterior {
  /// The budget of a piece that is never thinned, since its description alone may take this.
  private static let leastBytes = 3000
  /// What is added to a piece's description after it has been fitted.
  private static let boxBytes = 300

  private let models: [PageModel]

  /// `meshes` are upright, and the shell is the first.
  init(_ meshes: [Model], bounds: Bounds, maxBytes: Int, reporter: Reporter) throws {
    func fitted(to budgets: [Int]) throws -> [PageModel] {
      try zip(meshes, budgets).enumerated().map { index, pair in
        try PageModel(
          pair.0, bounds: bounds, as: index == 0 ? .scene : .piece, maxBytes: pair.1,
          reporter: reporter)
      }
    }
    let whole = try fitted(to: meshes.map { _ in .max / 8 })
    let sizes = whole.map(\.block.pageBytes)
    let (total, room) = (sizes.reduce(0, +), maxBytes - meshes.count * Self.boxBytes)
    let shared = max(room - meshes.count * Self.leastBytes, 0)
    models =
      total <= room ? whole : try fitted(to: sizes.map { Self.leastBytes + $0 * shared / total })
  }

  var shell: PageBlock { models[0].block }

  /// What was left out, in words.
  var losses: [String] {
    let thinned = models.dropFirst().count { !$0.losses.isEmpty }
    return models[0].losses + (thinned > 0 ? ["less detail in \(thinned.counting("piece"))"] : [])
  }

  /// Each piece with the box in which it stands, relative to the upright scene's origin.
  func pieces(of interior: Interior, origin: SIMD3<Double>) -> [PageBlock] {
    zip(models.dropFirst(), interior.pieces).map { model, piece in
      let (box, size) = (piece.box, piece.box.sizeMeters)
      let height = interior.plan.storeys[box.storey].floorLevelMeters + box.baseMeters
      let place = SIMD3(box.center.x, height, box.center.y) - origin
      var block = model.block
      block.description["name"] = JSON(box.name)
      block.description["home"] = [
        "place": JSON(place.narrowed), "turn": JSON(-box.angleRadians),
        "size": JSON(SIMD3(size.x, size.z, size.y).narrowed),
      ]
      return block
    }
  }
}
