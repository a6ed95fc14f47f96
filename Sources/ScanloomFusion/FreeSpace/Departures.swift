import ScanloomCore

/// Things that were there for a while and then left, such as a person or a door that was opened.
///
/// However long they stayed, the frames since have all looked through them. A thin thing that
/// distant frames miss looks the same point by point, so only what has some bulk counts.
package struct Departures: Sendable {
  private static let leastHits: UInt8 = 3
  private static let leastRecentMisses: UInt8 = 4
  /// Of the 27 points around one in a thing's bulk, this many are stale too.
  private static let bulkPoints = 18
  /// A thing with fewer such points is the fringe of something that is still there.
  private static let leastBulk = 12
  /// A thing goes on for this many cells through parts that fewer frames have seen through.
  private static let limbCells = 5
  /// Beside other surfaces nothing is seen through, so a thing reaches this many cells farther.
  private static let fringeCells: Int32 = 2

  /// The lattice points of the things themselves.
  private(set) var cells: [GridCell] = []
  /// In and around them, the last frame that saw one; otherwise -1.
  private var lastFrames = SparseLattice<Int32>(background: -1)
  /// The box around those places, in cells, and the last of those frames.
  private var (reach, lastFrame) = (Bounds.empty, Int32(-1))
  private let cellMeters: Float

  package var isEmpty: Bool { cells.isEmpty }

  package init(in space: FreeSpace) {
    cellMeters = space.cellMeters
    let lattice = space.lattice
    func isStale(_ point: FreeSpace.Evidence) -> Bool {
      point.hits >= Self.leastHits && point.recentMisses >= Self.leastRecentMisses
        && point.returns <= 1
    }
    var stale = KeyIndex()
    var vacated: [(point: GridCell, last: Int32)] = []
    let changed = Parallel.filter(lattice.values.count) {
      lattice.values[$0].isVacated || isStale(lattice.values[$0])
    }
    for index in changed {
      if lattice.values[index].isVacated {
        vacated.append((lattice.point(at: index), lattice.values[index].lastHitFrame))
      } else {
        stale.insert(lattice.point(at: index).gridKey)
      }
    }
    let (points, around) = (stale.keys.map(GridCell.init(gridKey:)), GridCell.steps(within: 1))
    let bulk = points.indices.filter { index in
      around.count { stale[(points[index] &+ $0).gridKey] != nil } >= Self.bulkPoints
    }
    var sets = DisjointSets(count: points.count)
    for index in bulk {
      for step in around {
        if let other = stale[(points[index] &+ step).gridKey] { sets.join(index, other) }
      }
    }
    let (things, count) = sets.numbered()
    var (bulks, lastSeen) = (
      [Int](repeating: 0, count: count), [Int32](repeating: -1, count: count)
    )
    for index in bulk {
      let thing = Int(things[index])
      bulks[thing] += 1
      lastSeen[thing] = max(lastSeen[thing], lattice[points[index]].lastHitFrame)
    }
    let fringe = GridCell.steps(within: Self.fringeCells)
    var reached = KeyIndex()
    var ring = zip(points, things).filter { bulks[Int($1)] >= Self.leastBulk }
      .map { (point: $0, last: lastSeen[Int($1)]) }
    // A live scan forgets a body before its legs have been seen through, so it goes on from there.
    ring += vacated
    for (point, _) in ring { reached.insert(point.gridKey) }
    for _ in 0...Self.limbCells {
      var next: [(point: GridCell, last: Int32)] = []
      for (point, thingsLast) in ring {
        if !lattice[point].isVacated {
          cells.append(point)
          let last = max(thingsLast, lattice[point].lastHitFrame)
          lastFrame = max(lastFrame, last)
          for side in [-Self.fringeCells, Self.fringeCells] {
            reach.include((point &+ side).asVector)
          }
          for step in fringe { lastFrames[point &+ step] = max(lastFrames[point &+ step], last) }
        }
        for step in around where reached[(point &+ step).gridKey] == nil {
          let other = lattice[point &+ step]
          guard other.hits >= Self.leastHits, other.recentMisses > 0, other.returns == 0 else {
            continue
          }
          reached.insert((point &+ step).gridKey)
          next.append((point &+ step, thingsLast))
        }
      }
      ring = next
    }
  }

  /// Whether a place is in or beside one of them.
  func covers(_ position: Vector3) -> Bool {
    lastFrames[GridCell(nearest: position / cellMeters)] >= 0
  }

  /// Takes their readings out of the frame that voted with this `order`, and returns how many there were.
  package func erase(from frame: inout Frame, order: Int) -> Int {
    guard order <= lastFrame else { return 0 }
    let (camera, pose, width) = (frame.intrinsics, frame.worldFromCamera, frame.depthMeters.width)
    let (ramp, turn) = (Lanes.opaqueRamp(), pose.rotation)
    let (perColumn, eye) = (turn.x / (camera.fx * cellMeters), pose.translation / cellMeters)
    let (center, half) = (reach.center, reach.size / 2)
    var (erased, lastKey, isGone) = (0, UInt64.max, false)
    frame.depthMeters.pixels.withUnsafeMutableBufferPointer { pixels in
      for y in 0..<camera.height {
        let firstRay = turn * camera.unproject(x: 0, y: Float(y), depthMeters: 1 / cellMeters)
        for x in stride(from: 0, to: width, by: 8) {
          var depth = Lanes.zero
          for lane in 0..<8 {
            depth[lane] = x &+ lane < width ? pixels[y &* width &+ x &+ lane] : 0
          }
          let place = LaneVector(perColumn, times: ramp + Float(x)).shifted(by: firstRay).scaled(
            by: depth
          )
          .shifted(by: eye)
          let offset = place.seen(from: center)
          let excess = (offset.x.magnitudes - half.x).greater(offset.y.magnitudes - half.y)
            .greater(offset.z.magnitudes - half.z)
          let (cellX, cellY, cellZ) = (
            place.x.nearestIntegers, place.y.nearestIntegers, place.z.nearestIntegers
          )
          (depth.isPositive .& depth.isBelow(FusionModel.absurdDepthMeters) .& excess.isBelow(1))
            .forEachLane {
              let cell = GridCell(
                Int32(bitPattern: cellX[$0]), Int32(bitPattern: cellY[$0]),
                Int32(bitPattern: cellZ[$0]))
              if cell.gridKey != lastKey {
                (lastKey, isGone) = (cell.gridKey, lastFrames[cell] >= order)
              }
              guard isGone else { return }
              pixels[y &* width &+ x &+ $0] = 0
              erased &+= 1
            }
        }
      }
    }
    return erased
  }
}
