import ScanloomCore

extension WallFace {
  /// How far behind a wall the floor is taken to have been only glimpsed.
  private static let shadowDepth = 1.2

  /// Floor is also seen through glass, doors and gaps. These are the places where that may have
  /// happened: behind a face that looks into the room, as far as its other side if that was seen.
  /// A face that leaves a gap under the ceiling or over the floor, and another behind it, is no wall.
  func shadows(in room: [Point], among faces: [WallFace], of storey: StoreyScan)
    -> [(outline: [Point], gain: Double)]
  {
    guard isHigh else { return [] }
    let side: Double = isTwoSided && line.local(room.middle).y < 0 ? -1 : 1
    let isWhole = isWhole(in: storey)
    // One face may run through several rooms.
    var open = pieces.filter {
      room.encloses(line.point(at: $0.middle, aside: side * Self.raggedness))
    }.merged
    var shadows: [(span: ClosedRange<Double>, depth: Double)] = []
    for other in faces where !other.isTwoSided && other.isParallel(to: line) {
      let isBack = side * other.line.direction.dot(line.direction) < 0
      for run in other.runs.map(other.line.segment) where isBack || !isWhole {
        let (depth, span) = (-side * line.local(run.middle).y, line.span(of: run))
        guard (-Self.tolerance...Self.shadowDepth).contains(depth), isBack || depth > Self.tolerance
        else { continue }
        if isBack {
          // Only a partition has the same room on its other side.
          guard room.encloses(run.line.point(at: run.length / 2, aside: Self.raggedness)) else {
            continue
          }
          shadows += open.filter(span.overlaps).map { ($0.clamped(to: span), depth) }
        }
        open = open.flatMap { $0.subtracting([span]) }
      }
    }
    return (shadows + open.map { ($0, Self.shadowDepth) }).map {
      (
        line.box(along: $0.span, aside: ClosedRange(between: 0, -side * $0.depth)),
        isWhole ? FloorEvidence.solidGain : FloorEvidence.unseenGain
      )
    }
  }
}
