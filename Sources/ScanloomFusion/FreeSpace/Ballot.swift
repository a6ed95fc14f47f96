import ScanloomCore

/// Takes a batch of frames' votes on the lattice, a row of eight points at a time.
struct Ballot {
  /// A surface this near to a point, and this share of its depth more, may be the point's own.
  private static let (marginBands, marginShare): (Float, Float) = (0.4, 0.02)
  /// A reading this many margins farther is another surface, and not the same one mismeasured.
  private static let clearMargins: Float = 2.5

  private struct Voter {
    /// From a count of cells to bins times depth, and depth.
    let binsFromCells: Pose
    /// Along a row of the lattice.
    let steps: LaneVector
    let width, height: Float
    /// Nearer than this, half a cell covers more than one bin.
    let oneBinMeters: Float
    /// Its order, or -1 for a frame that came late, and so says nothing about what has left.
    let time: Int32
    let firstLine: Int
  }

  /// The evidence of a row. Counts are floats, which are capped when they are stored.
  private struct Row {
    var distanceSum = Lanes.zero, weight = Lanes.zero, balance = Lanes.zero
    var hits = Lanes.zero, misses = Lanes.zero, blanks = Lanes.zero, returns = Lanes.zero
    var recentMisses: Lanes
    /// The order of the last frame in this batch that found a surface, or -1.
    var lastHitFrame = SIMD8<Int32>(repeating: -1)
  }

  private let voters: [Voter]
  private let lines: [SightLines.Line]
  private let bandMeters, maxDepthMeters, reachMeters: Float

  init(
    _ views: [SightLines], times: [Int32], cellMeters: Float, maxDepthMeters: Float,
    reachMeters: Float
  ) {
    var firstLine = 0
    voters = zip(views, times).map { view, time in
      let (camera, turn) = (view.camera, view.cameraFromWorld.rotation)
      let lens = Matrix3(
        columns: Vector3(camera.fx, 0, 0), Vector3(0, camera.fy, 0),
        Vector3(camera.cx + 0.5, camera.cy + 0.5, 1))
      let axes =
        lens * Matrix3(columns: turn.x * cellMeters, turn.y * cellMeters, turn.z * cellMeters)
      defer { firstLine += view.lines.pixels.count }
      return Voter(
        binsFromCells: Pose(rotation: axes, translation: lens * view.cameraFromWorld.translation),
        steps: LaneVector(axes.x, times: .ramp), width: Float(camera.width),
        height: Float(camera.height),
        oneBinMeters: cellMeters / 2 * max(camera.fx, camera.fy), time: time, firstLine: firstLine)
    }
    lines = Array(joining: views.map(\.lines.pixels))
    (bandMeters, self.maxDepthMeters, self.reachMeters) = (
      2 * cellMeters, maxDepthMeters, reachMeters
    )
  }

  /// `block` holds 512 points, of which `first` is the least.
  func vote(on block: UnsafeMutablePointer<FreeSpace.Evidence>, from first: GridCell, frames: [Int])
  {
    withUnsafeTemporaryAllocation(of: Row.self, capacity: 64) { rows in
      var touched: UInt64 = 0
      lines.withUnsafeBytes { lines in
        guard let lines = lines.baseAddress else { return }
        for frame in frames {
          let voter = voters[frame]
          let (axes, corner) = (voter.binsFromCells.rotation, voter.binsFromCells * first.asVector)
          for z in 0..<8 {
            var points = voter.steps.shifted(by: corner + axes.z * Float(z))
            for row in 8 &* z..<8 &* z &+ 8 {
              take(voter, at: points, lines: lines + 16 &* voter.firstLine) { change in
                if touched &>> row & 1 == 0 {
                  rows.initializeElement(at: row, to: Self.row(of: block + 8 &* row))
                }
                touched |= 1 &<< row
                change(&rows[row])
              }
              points = points.shifted(by: axes.y)
            }
          }
        }
      }
      for row in 0..<64 where touched &>> row & 1 == 1 {
        Self.store(rows[row], in: block + 8 &* row)
      }
    }
  }

  /// Only a whole neighbourhood of rays that pass a point makes a miss, so that outlines and thin
  /// things are not worn away.
  @_transparent private func take(
    _ voter: Voter, at points: LaneVector, lines: UnsafeRawPointer,
    _ edit: ((inout Row) -> Void) -> Void
  ) {
    let z = points.z
    let isAcross = points.x.isPositive .& (points.x .< z * voter.width)
    let isDown = points.y.isPositive .& (points.y .< z * voter.height)
    let isInView = isAcross .& isDown .& z.isBelow(reachMeters)
    guard isInView.isAny else { return }
    let inverse = 1 / z
    let column = (points.x * inverse - 0.5).atLeast(0).atMost(voter.width - 1).nearest
    let line = (points.y * inverse - 0.5).atLeast(0).atMost(voter.height - 1).nearest
    let words: Lanes = (line * voter.width + column) * 4
    let window = Lanes(repeating: 3).replacing(with: 2, where: (z + z).isAbove(voter.oneBinMeters))
      .replacing(with: 1, where: z.isAbove(voter.oneBinMeters))
    let depth = Lanes(bits: LaneBits(gathering: lines, at: words.nearestIntegers))
    let nearest = Lanes(bits: LaneBits(gathering: lines, at: (words + window).nearestIntegers))

    let margin: Lanes = z * Self.marginShare + Self.marginBands * bandMeters
    let isSure = z.isBelow(FreeSpace.sureRangeMeters)
    let isUntrusted = (depth .== Lanes.zero) .| (depth + z + margin).isBelow(0)
    let isBlank = isInView .& isSure .& isUntrusted .& (nearest .> z - margin)
    let ahead: Lanes = (depth - z) * (1 / bandMeters)
    let least = Lanes.one.replacing(with: -1, where: depth.isBelow(maxDepthMeters))
    let counts = isInView .& depth.isPositive .& (ahead .> least)
    guard (counts .| isBlank).isAny else { return }

    // Near readings overrule far ones.
    let trust = (1 / (z.atLeast(1) * depth.atLeast(1))).zeroed(unless: counts)
    let share: Lanes = trust * (ahead + ahead + 2).atLeast(0).atMost(1)
    let isMiss = counts .& (nearest .> z + margin)
    let isHit =
      counts .& .!isMiss .& ((depth - z).magnitudes.lesser((nearest - z).magnitudes) .< margin)
    edit { row in
      row.distanceSum += share * ahead.atLeast(-1).atMost(1)
      row.weight += share
      row.balance += trust.zeroed(unless: isHit) - trust.zeroed(unless: isMiss)
      row.hits += Lanes.one.zeroed(unless: isHit)
      row.misses += Lanes.one.zeroed(unless: isMiss)
      row.blanks += Lanes.one.zeroed(unless: isBlank)
      guard voter.time >= 0 else { return }
      let isClear = isMiss .& isSure .& (nearest .> z + margin * Self.clearMargins)
      row.returns += Lanes.one.zeroed(unless: isHit .& row.recentMisses.isPositive)
      row.recentMisses = (row.recentMisses + Lanes.one.zeroed(unless: isClear)).zeroed(
        unless: .!isHit)
      row.lastHitFrame.replace(with: SIMD8(repeating: voter.time), where: isHit)
    }
  }

  /// All but the recent misses are summed from zero, and added to what is stored.
  @inline(__always) private static func row(of points: UnsafePointer<FreeSpace.Evidence>) -> Row {
    var recent = LaneBits.zero
    for lane in 0..<8 { recent[lane] = UInt32(points[lane].recentMisses) }
    return Row(recentMisses: Lanes(integers: recent))
  }

  @inline(__always) private static func store(
    _ row: Row, in points: UnsafeMutablePointer<FreeSpace.Evidence>
  ) {
    @inline(__always) func byte(_ counts: Lanes) -> LaneBits { counts.roundedWords(atMost: 255) }
    let (hits, misses, recent) = (byte(row.hits), byte(row.misses), byte(row.recentMisses))
    let (blanks, returns) = (byte(row.blanks), byte(row.returns))
    for lane in 0..<8 {
      @inline(__always) func add(_ counts: LaneBits, to count: inout UInt8) {
        count = UInt8(truncatingIfNeeded: min(UInt32(count) &+ counts[lane], 255))
      }
      var point = points[lane]
      point.distanceSum += row.distanceSum[lane]
      point.weight += row.weight[lane]
      point.balance += row.balance[lane]
      add(hits, to: &point.hits)
      add(misses, to: &point.misses)
      add(blanks, to: &point.blanks)
      add(returns, to: &point.returns)
      point.recentMisses = UInt8(truncatingIfNeeded: recent[lane])
      let isFound = row.lastHitFrame[lane] >= 0
      point.lastHitFrame = isFound ? row.lastHitFrame[lane] : point.lastHitFrame
      point.isVacated = point.isVacated && !isFound
      points[lane] = point
    }
  }
}
