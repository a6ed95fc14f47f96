import ScanloomCore

extension Model {
  /// Measures the rooms of a scan in metres. Throws if it shows no floor, or no walls around it, or
  /// is plainly in another unit.
  ///
  /// - Parameter up: Roughly the direction that is up. By default, +Y or +Z as the data suggest.
  public func floorPlan(up: Vector3? = nil, reporter: Reporter = Reporter()) throws -> FloorPlan {
    try survey(up: up, isFused: false, sight: nil, reporter: reporter).plan
  }

  /// The normals of a cloud that `isFused` are trusted to face the cameras.
  package func survey(up: Vector3?, isFused: Bool, sight: Sight?, reporter: Reporter) throws
    -> RoomSurvey
  {
    try validate()
    guard up?.normalized != .zero else {
      throw ScanloomError(.invalidOption, "up must be a direction")
    }
    return try reporter.timing(.plan) {
      try reporter.progress(.plan, 0, of: 2)
      let unit = UnitGuess(of: self, up: up?.normalized)
      try unit.checkSize()
      let surface = try RoomSamples(of: self, trustsNormals: isFused, sight: sight)
      let plan: FloorPlan
      do {
        let directions = up.map { [$0.normalized] } ?? surface.likelyUps
        plan = try FloorPlan(of: surface, upAmong: directions, reporter: reporter)
      } catch let error as ScanloomError {
        throw unit.explaining(error)
      }
      try unit.check(plan, reporter: reporter)
      if !plan.rooms.allSatisfy(\.isComplete) {
        reporter.warn(
          .incompleteScan,
          "some walls were not scanned; they are marked as unknown, and areas cover what was seen")
      }
      try reporter.progress(.plan, 2, of: 2)
      return StoreyScan.survey(plan, of: surface)
    }
  }
}

extension FloorPlan {
  /// A narrow room is much the same box on its side, but only upright does it have doors.
  fileprivate init(of surface: RoomSamples, upAmong directions: [Vector3], reporter: Reporter)
    throws
  {
    let doorHeights = 1.8...2.5
    var plans: [FloorPlan] = []
    for up in directions {
      try reporter.progress(.plan, 1, of: 2)
      do {
        plans.append(try FloorPlan(of: surface, up: up, reporter: reporter))
      } catch let error as ScanloomError where error.kind == .emptyResult {
        // The second direction is only there to be preferred, and must not make a room of a chair.
        if plans.isEmpty { throw error }
      }
    }
    let doors = plans.map { $0.doors.count { doorHeights.contains($0.heightMeters ?? 0) } }
    self = plans[doors.firstIndex { $0 == doors.max() } ?? 0]
    guard plans.count > 1, doors[0] == doors[1] else { return }
    let (taken, other) = up.y > 0 ? ("Y", "Z") : ("Z", "Y")
    reporter.warn(
      .doubtfulModel, "+\(taken) was taken as up, but +\(other) fits too; if so, give the up axis")
  }

  private init(of surface: RoomSamples, up: Vector3, reporter: Reporter) throws {
    self.init(storeys: [], up: up)
    let scans = try StoreyScan.all(in: surface, up: up)
    var below: StoreyScan?
    for scan in scans {
      try reporter.progress(.plan, 1, of: 2)
      addStorey(RoomRegion.all(in: scan), in: scan)
      guard rooms.last?.storey == storeys.count - 1 else {
        storeys.removeLast()
        if scans.count > 1 {
          reporter.warn(
            .incompleteScan,
            "left out a floor at \(scan.floorLevel.fixed(2)) m, whose walls bound no room")
        }
        continue
      }
      for room in rooms(on: storeys.count - 1) {
        let step = scan.floorHeight(within: room.outline)
        guard step > 2 * ClosedRange.floorHeights.upperBound else { continue }
        reporter.warn(
          .doubtfulModel,
          "the floor of \(room.name) is \(step.fixed(2)) m above its storey's, so its doors may be listed as windows"
        )
      }
      if let below,
        let stair = Stair(
          in: below, riseMeters: scan.floorLevel - below.floorLevel, storey: storeys.count - 2)
      {
        stairs.append(stair)
      }
      below = scan
    }
    guard !rooms.isEmpty else {
      throw ScanloomError(
        .emptyResult, "no floor plan: there is a floor, but no walls that bound a room",
        remedy: "scan the walls too, up to the ceiling, and check which axis is up")
    }
    self = mapping { $0 + scans[0].planOrigin }
    settle()
  }
}
