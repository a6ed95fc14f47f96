import ScanloomCore
import ScanloomRooms
import ScanloomSimulation
import XCTest

private func gap(_ point: FloorPlan.Point, _ other: FlatLayout.Point) -> Double {
  hypot(point.x - Double(other.x), point.y - Double(other.y))
}

/// Every length within 2 cm and within its own uncertainty; and the rest as the manual promises.
func assertMatches(
  _ plan: FloorPlan, _ truth: FlatLayout, storey: Int = 0, cornerMeters: Double = 0.01,
  windowNarrowingMeters: Double = 0, file: StaticString = #filePath, line: UInt = #line
) {
  func check(_ found: Double?, _ real: Float, within accuracy: Double?, _ what: String) {
    XCTAssertEqual(
      found ?? -1, Double(real), accuracy: accuracy ?? -1, what, file: file, line: line)
  }
  let rooms = plan.rooms.filter { $0.storey == storey }
  XCTAssertEqual(rooms.count, truth.rooms.count, "rooms", file: file, line: line)
  for (room, real) in zip(rooms, truth.rooms.sorted { $0.area > $1.area }) {
    check(room.areaSquareMeters, real.area, within: 0.01 * Double(real.area), "area")
    XCTAssertEqual(room.outline.count, real.outline.count, "corners", file: file, line: line)
    XCTAssertTrue(room.isComplete, "complete", file: file, line: line)
    for wall in room.walls {
      let ends = [wall.start, wall.end].map { end in
        real.outline.min { gap(end, $0) < gap(end, $1) } ?? .zero
      }
      check(gap(wall.start, ends[0]), 0, within: cornerMeters, "corner")
      let length = hypot(ends[0].x - ends[1].x, ends[0].y - ends[1].y)
      check(
        wall.lengthMeters, length, within: wall.uncertaintyMeters.map { min($0, 0.02) }, "length")
    }
  }
  check(
    plan.storeys[storey].ceilingHeightMeters, truth.ceilingHeight, within: cornerMeters, "ceiling")
  for (all, real, narrowing) in [
    (plan.doors, truth.doors, 0), (plan.windows, truth.windows, windowNarrowingMeters),
  ] {
    let found = all.filter { $0.storey == storey }
    XCTAssertEqual(found.count, real.count, "openings", file: file, line: line)
    for opening in real {
      let match = found.first { gap(($0.start + $0.end) / 2, opening.center) < 0.15 }
      let width = match.map {
        max($0.widthMeters, min($0.widthMeters + narrowing, Double(opening.width)))
      }
      check(width, opening.width, within: match?.uncertaintyMeters, "width")
      check(width, opening.width, within: 5 * cornerMeters, "width")
      check(match?.heightMeters, opening.height, within: 5 * cornerMeters, "height")
      check(match?.sillMeters, opening.sill, within: 5 * cornerMeters, "sill")
    }
  }
}
