import ScanloomCore

/// The Delaunay tetrahedra of some points and of four far corners that enclose them.
///
/// Points are snapped to a fine lattice, where every test is exact, and inserted one by one (Bowyer
/// and Watson). A point exactly on a sphere counts as outside it, as if each later point were
/// lifted infinitely more than the earlier ones. So grids, planes and spheres need no special case,
/// and no tetrahedron is flat.
package struct Tetrahedralization {
  /// Side `4 * cell + k` is the face of a cell opposite its corner `k`.
  package struct Cell {
    /// Positively oriented.
    package var corners: SIMD4<Int32>
    /// For each side, the neighbour's side that it touches, or −1 at the far hull.
    package var facing: SIMD4<Int32>
  }

  /// Any ball of up to this many times the points' extent that touches them misses the far corners.
  package static let reach = 256.0
  /// Sides are numbered in 31 bits.
  private static let maxCells = 1 << 29

  /// The given points, then the four far corners. Of coinciding points, cells use only one.
  package let points: [LatticePoint]
  /// Lattice steps for each unit of the given points: a power of two, so exact grids stay exact.
  package let stepsPerUnit: Double
  package private(set) var cells: [Cell]

  /// A face of the cavity, as the cell that will join it to the new point.
  private struct Wall {
    var corners: SIMD4<Int32>
    /// Which corner is the new point.
    var apex: Int
    var outside: Int32
  }

  private var freeCells: [Int32] = []
  private var cavity: [Int32] = []
  private var walls: [Wall] = []
  /// For each cell, the last point tested against it, doubled, plus one if it was inside.
  private var verdicts: [Int32] = [-1]
  /// New sides that wait for their neighbours, by the edge that they share with the cavity's wall.
  private var waiting = [(edge: UInt64, side: Int32, point: Int32)](
    repeating: (0, 0, -1), count: 512)
  private var lastCell = 0

  /// `positions` must be finite. It is fastest where near numbers are near in space.
  package init(_ positions: [Vector3], reporter: Reporter = Reporter()) throws {
    let bounds = Bounds(of: positions)
    let extent = (bounds.max.widened - bounds.min.widened).max()
    let steps = extent > 0 ? 0x1p32 / extent.binade : 1
    let far: [LatticePoint] = [[1, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1]]
    stepsPerUnit = steps
    points =
      positions.map { (($0.widened - bounds.min.widened) * steps).rounded(.toNearestOrEven) }
      + far.map { $0 * 0x1p44 }
    let corners = SIMD4<Int32>(0, 1, 2, 3) &+ Int32(positions.count)
    cells = [Cell(corners: corners, facing: SIMD4(repeating: -1))]
    cells.reserveCapacity(7 * positions.count)
    for (done, point) in Self.insertionOrder(count: positions.count).enumerated() {
      if done % 8192 == 0 { try reporter.progress(.delaunay, done, of: positions.count) }
      insert(point)
      guard cells.count < Self.maxCells else {
        throw ScanloomError(
          .outOfMemory, "the cloud has too many points", remedy: "downsample it first")
      }
    }
    removeFreeCells()
  }

  /// The corners of a side, anticlockwise when seen from inside its cell.
  @inline(__always)
  package func face(of side: Int) -> SIMD3<Int32> {
    let corners = cells[side >> 2].corners
    switch side & 3 {
    case 0: return SIMD3(corners.y, corners.w, corners.z)
    case 1: return SIMD3(corners.x, corners.z, corners.w)
    case 2: return SIMD3(corners.x, corners.w, corners.y)
    default: return SIMD3(corners.x, corners.y, corners.z)
    }
  }

  /// Random rounds, each eight times the last, in the given order within each (Amenta et al., 2003).
  private static func insertionOrder(count: Int) -> [Int32] {
    var random = SeededRandom(seed: 1)
    var rounds = [[Int32]](repeating: [], count: 22)
    for point in 0..<count { rounds[random.next().trailingZeroBitCount / 3].append(Int32(point)) }
    return rounds.reversed().flatMap { $0 }
  }

  @inline(__always) private func point(_ index: Int32) -> LatticePoint { points[Int(index)] }

  private mutating func insert(_ index: Int32) {
    let start = cell(containing: point(index))
    let corners = cells[start].corners
    guard (0..<4).allSatisfy({ point(corners[$0]) != point(index) }) else { return }
    dig(from: start, around: index)
    freeCells += cavity
    if waiting.count < 8 * walls.count {
      waiting = Array(repeating: (0, 0, -1), count: Int(Double(16 * walls.count).binade))
    }
    for place in walls.indices { build(on: walls[place], around: index) }
  }

  /// Walks towards the point. In a Delaunay tetrahedralisation such a walk cannot circle.
  private func cell(containing target: LatticePoint) -> Int {
    var (cell, entry) = (lastCell, -1)
    walk: while true {
      for side in 4 * cell..<4 * cell + 4 where side != entry {
        let face = face(of: side)
        if Predicates.orientation(point(face.x), point(face.y), point(face.z), target) < 0 {
          entry = Int(cells[cell].facing[side & 3])
          cell = entry >> 2
          continue walk
        }
      }
      return cell
    }
  }

  /// Finds the cells whose spheres hold the point, and the walls around them.
  private mutating func dig(from start: Int, around index: Int32) {
    let (target, outside, inside) = (point(index), 2 * index, 2 * index + 1)
    cavity.removeAll(keepingCapacity: true)
    walls.removeAll(keepingCapacity: true)
    cavity.append(Int32(truncatingIfNeeded: start))
    verdicts[start] = inside
    var visited = 0
    while visited < cavity.count {
      let cell = cells[Int(cavity[visited])]
      visited &+= 1
      for corner in 0..<4 {
        let next = Int(cell.facing[corner] >> 2)
        if next >= 0 && verdicts[next] | 1 != inside {
          let other = cells[next].corners
          let side = Predicates.sphereSide(
            point(other.x), point(other.y), point(other.z), point(other.w), of: target)
          verdicts[next] = side > 0 ? inside : outside
          if side > 0 { cavity.append(Int32(truncatingIfNeeded: next)) }
        }
        guard next < 0 || verdicts[next] == outside else { continue }
        let corners = cell.corners.replacing(
          with: index, where: SIMD4(0, 1, 2, 3) .== Int32(corner))
        walls.append(Wall(corners: corners, apex: corner, outside: cell.facing[corner]))
      }
    }
  }

  @inline(__always)
  private mutating func build(on wall: Wall, around index: Int32) {
    let new = Cell(corners: wall.corners, facing: SIMD4(repeating: wall.outside))
    let cell = freeCells.popLast() ?? Int32(truncatingIfNeeded: cells.count)
    if Int(cell) == cells.count {
      cells.append(new)
      verdicts.append(-1)
    } else {
      cells[Int(cell)] = new
    }
    lastCell = Int(cell)
    if wall.outside >= 0 { link(wall.outside, to: 4 &* cell &+ Int32(wall.apex)) }
    let (first, second, third) = ((wall.apex + 1) & 3, (wall.apex + 2) & 3, (wall.apex + 3) & 3)
    let (a, b, c) = (wall.corners[first], wall.corners[second], wall.corners[third])
    join(4 &* cell &+ Int32(first), alongEdge: b, c, around: index)
    join(4 &* cell &+ Int32(second), alongEdge: a, c, around: index)
    join(4 &* cell &+ Int32(third), alongEdge: a, b, around: index)
  }

  @inline(__always)
  private mutating func join(_ side: Int32, alongEdge a: Int32, _ b: Int32, around index: Int32) {
    let edge = UInt64(truncatingIfNeeded: min(a, b)) << 32 | UInt64(truncatingIfNeeded: max(a, b))
    let mask = waiting.count &- 1
    var slot = Int(truncatingIfNeeded: (edge &* 0x9E37_79B9_7F4A_7C15) >> 40) & mask
    while waiting[slot].point == index && waiting[slot].edge != edge { slot = (slot &+ 1) & mask }
    if waiting[slot].point == index {
      link(side, to: waiting[slot].side)
      link(waiting[slot].side, to: side)
    } else {
      waiting[slot] = (edge, side, index)
    }
  }

  /// Makes `side` face `other`.
  @inline(__always)
  private mutating func link(_ side: Int32, to other: Int32) {
    cells.withUnsafeMutableBytes {
      $0.storeBytes(
        of: other, toByteOffset: 32 &* Int(side >> 2) &+ 16 &+ 4 &* Int(side & 3), as: Int32.self)
    }
  }

  /// Moves the last cells into the free places.
  private mutating func removeFreeCells() {
    for free in freeCells.sorted(by: >) {
      let last = cells.removeLast()
      guard Int(free) < cells.count else { continue }
      cells[Int(free)] = last
      for corner in 0..<4 where last.facing[corner] >= 0 {
        link(last.facing[corner], to: 4 * free + Int32(corner))
      }
    }
    (freeCells, verdicts) = ([], [])
  }
}
