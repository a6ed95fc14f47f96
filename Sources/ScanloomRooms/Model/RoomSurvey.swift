import ScanloomCore

/// A plan, with where it lies in the scan that it was measured in.
package struct RoomSurvey: Sendable {
  package var plan: FloorPlan
  /// Takes a direction of the scan to (x, height, y). It levels a scan that leans a little.
  package let planFromScan: Matrix3
  /// One place, in the scan and on the plan.
  let scanPivot, planPivot: SIMD3<Double>

  /// A place of the scan as (x, height, y).
  package func onPlan(_ place: SIMD3<Double>) -> SIMD3<Double> {
    planPivot + (planFromScan * (place - scanPivot).narrowed).widened
  }

  /// The plan measured from a place of the scan, such as a mesh's origin.
  package func plan(from origin: SIMD3<Double>) -> FloorPlan {
    let start = onPlan(origin)
    var local = plan.mapping { $0 - Point(start.x, start.z) }
    for index in local.storeys.indices { local.storeys[index].floorLevelMeters -= start.y }
    return local
  }
}
