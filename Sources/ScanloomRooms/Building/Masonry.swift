import ScanloomCore

/// The solid walls of a storey. A plan knows only their faces, so each face is given a slab behind
/// it, and the slabs are joined. Every drawing and model is cut from this.
struct Masonry {
  /// An opening, and the rectangle that it takes out of its wall.
  struct Gap {
    let kind: OpeningKind
    let opening: FloorPlan.Opening
    /// Where the wall's two faces lie beside the opening's line.
    let depths: ClosedRange<Double>
    /// As far as either face gets from that line.
    let reach: ClosedRange<Double>
    let heights: ClosedRange<Double>

    /// A little deeper than the wall, so that no film is left on either face.
    var cut: [Point] { box(reach.widened(by: 0.04)) }
    /// The door or the pane, in the middle of the wall.
    var leaf: [Point] { box((depths.middle...depths.middle).widened(by: leafThickness / 2)) }

    func box(_ depths: ClosedRange<Double>) -> [Point] {
      opening.segment.line.box(along: 0...opening.widthMeters, aside: depths)
    }
  }

  private struct Slab {
    let outline: [Point]
    /// A partition with no room of its own, which takes a little from the rooms on either side.
    let isThin: Bool
    /// The two faces of a partition share one number.
    let wall: Int
  }

  /// How thick a wall is drawn where only one face was scanned, and the least that any is drawn.
  static let nominalThickness = 0.15, leastThickness = 0.06
  /// How high walls are built where no ceiling was scanned.
  static let nominalHeight = 2.4
  private static let leafThickness = 0.04

  let storey: Int
  let heightMeters: Double
  let gaps: [Gap]
  /// Its polygons are the slabs, then the gaps, then the rooms.
  private(set) var overlay: Overlay
  /// The joined walls as a drawing shows them, broken at each opening.
  private(set) var section: [[Point]] = []
  private var slabs: [Slab]

  init(_ plan: FloorPlan, storey: Int) {
    self.storey = storey
    let rooms = plan.rooms(on: storey)
    let height =
      rooms.compactMap(\.ceilingHeightMeters).max() ?? plan.storeys[storey].ceilingHeightMeters
    heightMeters = (height ?? Self.nominalHeight).clamped(to: 0.1...100)
    let faces = rooms.flatMap(\.allWalls).filter(\.isSeen).map(\.segment)
    var ranked: [(slab: Slab, rank: Double)] = []
    for room in rooms {
      ranked += Self.slabs(behind: room.walls, among: faces)
      for island in room.islands {
        guard
          !rooms.contains(where: {
            $0.outline.firstSide(through: island.map(\.start).encloses) != nil
          })
        else {
          ranked += Self.slabs(behind: island, among: faces)
          continue
        }
        let number = faces.count + ranked.count
        ranked.append((Slab(outline: island.map(\.start), isThin: true, wall: number), 0))
      }
    }
    for partition in plan.storeys[storey].partitions {
      let box = partition.segment.line.box(
        along: (0...partition.lengthMeters).widened(by: 0.02), aside: Self.depths(of: partition))
      ranked.append((Slab(outline: box, isThin: true, wall: faces.count + ranked.count), 0))
    }
    slabs = ranked.sorted { $0.rank > $1.rank }.map(\.slab)
    gaps = OpeningKind.allCases.flatMap { [heightMeters] kind in
      plan[kind].filter { $0.storey == storey }.map { opening in
        let host = rooms.flatMap(\.walls).first {
          $0.segment.direction.dot(opening.segment.direction) > 0
            && $0.segment.span(piercedBy: opening) != nil
        }
        let outer = max(host?.thicknessMeters ?? 0, Self.nominalThickness)
        let depths =
          plan.storeys[storey].partition(holding: opening).map(Self.depths(of:))
          ?? Self.depths(thickness: Self.backing(of: opening.segment, among: faces) ?? outer)
        // The wall's far face need not be parallel to this one.
        let farSide = faces.filter { $0.span(piercedBy: opening) != nil }.flatMap { face in
          [opening.start, opening.end].map { end in
            opening.segment.line.local(face.line.point(at: face.line.local(end).x)).y
          }
        }
        let reach = [depths.lowerBound, depths.upperBound] + farSide
        return Gap(
          kind: kind, opening: opening, depths: depths,
          reach: ClosedRange(between: reach.min() ?? 0, reach.max() ?? 0),
          heights: opening.heights(as: kind, below: heightMeters))
      }
    }
    let others = gaps.map(\.cut) + rooms.map(\.outline)
    overlay = Overlay(polygons: slabs.map(\.outline) + others)
    let welds = welds()
    if !welds.isEmpty {
      slabs += welds
      overlay = Overlay(polygons: slabs.map(\.outline) + others)
    }
    section = loops { wall(covering: $0) != nil && gaps(covering: $0).isEmpty }
  }

  /// A small block wherever two walls touch at only a corner, where a solid would have no inside.
  private func welds() -> [Slab] {
    let wholes = overlay.loops { wall(covering: $0) != nil }
    let broken = overlay.loops { wall(covering: $0) != nil && gaps(covering: $0).isEmpty }
    return [wholes, broken].flatMap { loops in
      var seen = Set<Point>()
      return loops.joined().filter { !seen.insert($0).inserted }
    }.compactMap { corner in
      let touching = slabs.first { $0.outline.outset(by: 0.005).encloses(corner) }
      let block = Rectangle(around: [corner], margin: 0.02).corners
      return touching.map { Slab(outline: block, isThin: true, wall: $0.wall) }
    }
  }

  /// The wall that a cell of the overlay lies in, doors and windows included.
  func wall(covering cover: [Int]) -> Int? {
    cover.first { $0 < slabs.count && (slabs[$0].isThin || !isInRoom(cover)) }.map {
      slabs[$0].wall
    }
  }

  func isInRoom(_ cover: [Int]) -> Bool { cover.last ?? -1 >= slabs.count + gaps.count }

  /// The indices in `gaps` of the openings that a cell lies in, such as a door and its fanlight.
  func gaps(covering cover: [Int]) -> [Int] {
    cover.map { $0 - slabs.count }.filter(gaps.indices.contains)
  }

  /// Each wall alone and unbroken, with the indices of the gaps in it. They do not overlap.
  var walls: [(footprint: [[Point]], gaps: Set<Int>)] {
    let covers = overlay.borders.map(\.inner)
    return Set(slabs.map(\.wall)).sorted().map { number in
      let own = covers.filter { wall(covering: $0) == number }.flatMap(gaps(covering:))
      return (footprint: loops { wall(covering: $0) == number }, gaps: Set(own))
    }.filter { !$0.footprint.isEmpty }
  }

  private func loops(where isChosen: ([Int]) -> Bool) -> [[Point]] {
    overlay.loops(where: isChosen).map { $0.withoutIdleCorners(tolerance: 0.001) }
      .filter { abs($0.signedArea) > 1e-3 }
  }

  /// The greatest distance to a face that lies back to back with this one.
  private static func backing(of face: Segment, among faces: [Segment]) -> Double? {
    faces.compactMap { face.gap(toBackOf: $0) }.filter { $0 <= Segment.thickestWall }.max()
  }

  private static func depths(of partition: FloorPlan.Wall) -> ClosedRange<Double> {
    (0.0...0).widened(by: max(partition.thicknessMeters ?? 0.1, leastThickness) / 2)
  }

  private static func depths(thickness: Double) -> ClosedRange<Double> {
    let lack = max(0, leastThickness - thickness) / 2
    return (-thickness - lack)...lack
  }

  /// Outer walls rank before partitions, and long before short, in claiming the corners.
  private static func slabs(behind walls: [FloorPlan.Wall], among faces: [Segment])
    -> [(slab: Slab, rank: Double)]
  {
    func backs(of face: Segment) -> [Int] {
      faces.indices.filter { face.gap(toBackOf: faces[$0]) ?? .infinity <= Segment.thickestWall }
    }
    let backed = walls.map { wall in
      (0...wall.lengthMeters).subtracting(
        backs(of: wall.segment).map { wall.segment.line.span(of: faces[$0]) }
      )
      .allSatisfy { $0.length < Segment.thickestWall }
    }
    let thicknesses = zip(walls, backed).map { wall, isBacked -> Double in
      let measured = backing(of: wall.segment, among: faces) ?? wall.thicknessMeters
      return max(measured ?? nominalThickness, isBacked ? leastThickness / 2 : nominalThickness)
    }
    func back(_ index: Int) -> Line {
      let line = walls[index].segment.line
      return Line(origin: line.point(at: 0, aside: -thicknesses[index]), direction: line.direction)
    }
    var result: [(Slab, Double)] = []
    for (index, wall) in walls.enumerated() where wall.isSeen {
      let (face, length) = (wall.segment, wall.lengthMeters)
      func mitre(at along: Double, with step: Int) -> Point {
        let (other, square) = ((index + step) % walls.count, back(index).point(at: along))
        guard walls[other].isSeen, let corner = back(index).crossing(back(other)),
          corner.distance(to: square) < 1.8 * max(thicknesses[index], thicknesses[other]),
          !(0...length).contains(face.line.local(corner).x)
        else { return square }
        return corner
      }
      let own = faces.firstIndex { $0.start == face.start && $0.end == face.end } ?? 0
      let longest = ([own] + (backed[index] ? backs(of: face) : [])).sorted()
        .max { faces[$0].length + 0.001 < faces[$1].length }
      let rank = length + (backed[index] ? 0 : 1e4)
      for span in (0...length).subtracting(wall.unknownSpans) where span.length > 0.01 {
        let (inner, outer) = (face.line.segment(span), back(index).segment(span))
        let outline = [
          inner.end, inner.start,
          span.lowerBound < 0.01 ? mitre(at: 0, with: walls.count - 1) : outer.start,
          span.upperBound > length - 0.01 ? mitre(at: length, with: 1) : outer.end,
        ]
        result.append((Slab(outline: outline, isThin: false, wall: longest ?? own), rank))
        for other in backs(of: face) {
          guard let gap = face.gap(toBackOf: faces[other]), gap < leastThickness else { continue }
          let shared = face.line.span(of: faces[other]).clamped(to: span)
          let box = face.line.box(along: shared, aside: depths(thickness: gap))
          result.append((Slab(outline: box, isThin: true, wall: longest ?? own), rank))
        }
      }
    }
    return result
  }
}
