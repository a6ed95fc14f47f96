import ScanloomCore

/// A room's borders, before they are fitted to their samples.
struct RoomRegion {
  /// A cupboard that one can step into.
  static let minArea = 0.7
  /// Any narrower, by twice its area over its perimeter, and a space is the inside of a wall.
  private static let leastWidth = 0.4
  /// A space that nobody entered was properly seen if this much of its floor and of its walls was.
  private static let (leastSeenShare, leastWallShare) = (0.6, 0.6)
  /// A smaller one needs nearly all its walls, as a glimpse through a door shows the two nearest.
  private static let (smallArea, leastSmallWallShare) = (4.0, 0.85)
  /// Even the space that was scanned from needs some walls, or it is the ground around an object.
  private static let leastEnteredWallShare = 0.25
  /// A pillar is this large, and walled on this much of its border.
  private static let (leastIslandArea, leastIslandWallShare) = (0.04, 0.75)
  /// A side is a wall if this length, or this share of it, was seen. A shorter one between two
  /// walls is a step or the end of a wall, too narrow to be found as a face.
  private static let (wallLength, wallShare, narrowestFace) = (0.5, 0.3, 0.3)

  /// The outer border, then the border of each island.
  let loops: [[Side]]

  /// Cells that no wall parts.
  private struct Space {
    var (area, seenArea) = (0.0, 0.0)
    /// The length of its border, how much of that is wall that faces it, and how much is a lintel.
    var (perimeter, walled, lintels) = (0.0, 0.0, 0.0)
    var borders: [[Point]] = []
    var isEntered = false

    var isSeen: Bool { seenArea > leastSeenShare * area }
    var isRoom: Bool {
      let least = area > smallArea ? leastWallShare : leastSmallWallShare
      return area > minArea && 2 * area > leastWidth * perimeter
        && (isEntered
          ? walled > leastEnteredWallShare * perimeter : isSeen && walled > least * perimeter)
    }
    /// Whether it belongs to the room on the other side of a beam.
    var isAlcove: Bool { isSeen && walled - lintels > leastWallShare * (perimeter - lintels) }
  }

  static func all(in storey: StoreyScan) -> [RoomRegion] {
    let (faces, units) = WallFace.all(in: storey)
    guard faces.contains(where: \.isHigh) else { return [] }
    let evidence = FloorEvidence(storey, faces: faces, units: units)
    let layout = CellLayout(faces: faces, evidence: evidence)
    // A lintel may be a beam across a room, or the head of a glazed wall with a glimpse beyond it.
    let bays = layout.spaces(of: layout.insideCells(), partedBy: \.isHigh)
    let seen = spaces(labelled: bays, in: layout, of: storey)
    let isKept = bays.map { seen[$0].map { $0.isEntered || $0.isAlcove } ?? false }
    let labels = layout.spaces(of: isKept, partedBy: \.isBarrier)
    let rooms = spaces(labelled: labels, in: layout, of: storey).filter(\.value.isRoom)
      .sorted { $0.key < $1.key }.map(\.value.borders)
    return Parallel.map(rooms.count) { index in
      RoomRegion(
        rooms[index], besides: rooms.indices.filter { $0 != index }.map { rooms[$0] },
        in: evidence, faces: faces, of: storey)
    }.compactMap { $0 }
  }

  private static func spaces(labelled labels: [Int], in layout: CellLayout, of storey: StoreyScan)
    -> [Int: Space]
  {
    var spaces: [Int: Space] = [:]
    for (cell, label) in labels.enumerated() where label >= 0 {
      spaces[label, default: Space()].area += layout.areas[cell]
      spaces[label]?.seenArea += layout.areas[cell] * max(0, layout.gains[cell])
    }
    let largest = spaces.values.map(\.seenArea).max()
    for (label, borders) in layout.cells.borders(of: labels) {
      guard var space = spaces[label] else { continue }
      for edge in borders.joined() {
        space.perimeter += edge.segment.length
        guard let face = layout.face(of: edge) else { continue }
        let isLintel = face.isHigh && !face.isBarrier && edge.outer.map { labels[$0] >= 0 } == true
        if isLintel { space.lintels += layout.seenLength(of: edge) }
        if isLintel || face.faces(like: edge.segment.line) {
          space.walled += layout.seenLength(of: edge)
        }
      }
      space.borders = borders.map(corners)
      // A model does not say where it was scanned from, but that was surely its best seen space.
      space.isEntered =
        space.seenArea == largest
        || space.area > minArea && storey.standpoints.contains(where: space.borders.enclose)
      spaces[label] = space
    }
    return spaces
  }

  /// A border's corners: where it turns from one line onto another.
  private static func corners(of loop: [Arrangement.Edge]) -> [Point] {
    zip(loop, loop.suffix(1) + loop).filter { $0.line != $1.line }.map(\.0.segment.start)
      .withoutIdleCorners()
  }

  private init?(
    _ borders: [[Point]], besides others: [[[Point]]], in evidence: FloorEvidence,
    faces: [WallFace], of storey: StoreyScan
  ) {
    guard let outer = borders.max(by: { $0.signedArea < $1.signedArea }), outer.count > 2 else {
      return nil
    }
    let shadows = faces.flatMap { $0.shadows(in: outer, among: faces, of: storey) }
    let search = OutlineSearch(around: borders, in: evidence, faces: faces) { place, gain in
      if !outer.encloses(place), others.contains(where: { $0.enclose(place) }) {
        return FloorEvidence.solidGain
      }
      return shadows.reduce(gain) { $1.gain < $0 && $1.outline.encloses(place) ? $1.gain : $0 }
    }
    func sides(of border: [Point]) -> [Side] {
      search.simplified(border).sides.map { side in
        let seen = search.faces(under: side).reduce(0) {
          $0 + $1.seenLength(within: $1.line.span(of: side))
        }
        let least = min(Self.wallLength, Self.wallShare * side.length)
        return Side(segment: side, isWall: seen > least || side.length < Self.narrowestFace)
      }
    }
    let islands = borders.filter { $0.signedArea < -Self.leastIslandArea }.map(sides).filter {
      let lengths = $0.map { (all: $0.segment.length, wall: $0.isWall ? $0.segment.length : 0) }
      return lengths.reduce(0) { $0 + $1.wall - Self.leastIslandWallShare * $1.all } > 0
    }
    loops = [sides(of: outer)] + islands
  }
}
