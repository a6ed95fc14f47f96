import ScanloomCore

extension CoarseFrame {
  /// The cost of the distance between this frame's outline and `target`'s, both ways round.
  ///
  /// Outlines are known only to a cell, and a round thing's outline changes with the view, so this
  /// is weak, and nothing at all between views from different sides.
  func outlineCost(against target: CoarseFrame, by pose: Pose) -> Quadratic {
    guard pose.rotation.z.z > 0.9 else { return Quadratic() }
    let forward = outlineErrors(against: target, by: pose)
    let backward = target.outlineErrors(against: self, by: pose.inverse)
    let count = forward.count + backward.count
    guard count >= 16 else { return Quadratic() }
    return forward.cost.adding(reversed: backward.cost, sourceFromTarget: pose.inverse)
      .scaled(by: 1 / 20)
      .droppingWeakDirections(share: 0.04, center: target.center, radiusMeters: target.radiusMeters)
  }

  private func outlineErrors(against target: CoarseFrame, by pose: Pose) -> (
    cost: Quadratic, count: Int
  ) {
    var (sum, count) = (ResidualSum(), 0)
    for patch in outline.patches {
      let (point, normal) = (pose * patch.point, pose.rotation * patch.normal)
      guard let seen = target.outline.patch(near: point, facing: normal) else { continue }
      let slope: Vector3 = (normal + seen.normal) * 0.5
      let error = slope.dot(point - seen.point)
      let cellMeters = point.z / target.surface.camera.fx
      sum.add(error, at: point, slope: slope, weight: 1 / (cellMeters * cellMeters + error * error))
      count += 1
    }
    return (sum.quadratic, count)
  }
}
