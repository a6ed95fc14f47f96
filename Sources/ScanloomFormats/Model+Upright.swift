import ScanloomCore

extension Model {
  /// A model that has +Y up, turned as the readers of `format` expect. LAS has +Z up, so a point
  /// becomes (x, −z, y), where a plan's DXF has it. For the other formats nothing is turned.
  public func upright(for format: ModelFormat) -> Model {
    guard format == .las else { return self }
    return transformed(by: Pose(rotation: Upright.turn(from: Vector3(0, 0, 1)).transposed))
  }
}
