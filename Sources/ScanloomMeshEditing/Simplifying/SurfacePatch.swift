import ScanloomCore

/// Some faces with their own numbering of vertices, small enough to stay in one core's cache.
///
/// Only a vertex whose faces are all in the patch is removed, so patches need no locks.
final class SurfacePatch {
  /// One lane for each neighbour, in two goes at most.
  private static let maxValence = 16
  private static let maxPasses = 12
  /// The least ratio of twice a new face's area to its sides' squares.
  private static let leastFatness: Float = 0.02
  /// Of two moves that stray alike, the shorter is better, so that faces grow evenly.
  private static let lengthCost: Float = 0.01
  private static let gone = UInt32.max
  /// Rounding moves a point of a room by about a micrometre, so this is flat.
  private static let roundingMeters: Float = 2e-5

  /// How far faces may stray in all, and that of one move times their area.
  typealias Tolerance = (meters: Float, cubicMeters: Float)

  private enum State: UInt8 {
    case waiting
    /// It has taken in another in this pass, so its fan is out of date.
    case busy
    /// It could not move, and nothing around it has changed since.
    case settled
    /// It is on the patch's border.
    case fixed
    case fixedAndBusy
  }

  private var faceCount: Int
  private var vertexCount = 0
  /// Three for each face, and an unused one.
  private let corners: UnsafeMutablePointer<UInt32>
  private let numbers: UnsafeMutablePointer<UInt32>
  /// In `w`, how far the faces around the point may be from the vertices that they replaced.
  private let points: UnsafeMutablePointer<SIMD4<Float>>
  private let states: UnsafeMutablePointer<State>
  private let fanStarts, fanCorners: UnsafeMutablePointer<UInt32>
  /// The faces around one vertex: its corner in each, and the edge opposite.
  private let ring = UnsafeMutablePointer<(corner: UInt32, from: UInt32, to: UInt32)>.allocate(
    capacity: maxValence)
  /// For the start and then the end of each of those edges: its x, y and z from the vertex, and its
  /// number.
  private let spokes = UnsafeMutablePointer<Float>.allocate(capacity: 8 * maxValence)

  init(_ faces: ArraySlice<Triangle>, positions: [Vector3], strayMeters: [Float]) {
    faceCount = faces.count
    corners = .allocate(capacity: 4 * faceCount)
    numbers = .allocate(capacity: 3 * faceCount)
    fanCorners = .allocate(capacity: 3 * faceCount)
    // The numbers come in long runs, so their low bits are a good hash.
    let mask = 1 << (Int.bitWidth - (3 * faceCount).leadingZeroBitCount) - 1
    var (table, count) = ([UInt32](repeating: Self.gone, count: mask + 1), 0)
    table.withUnsafeMutableBufferPointer { [corners, numbers] table in
      for (face, triangle) in faces.enumerated() {
        for lane in 0..<3 {
          let number = triangle[lane]
          var slot = Int(number) & mask
          while table[slot] != Self.gone, numbers[Int(table[slot])] != number {
            slot = (slot &+ 40503) & mask
          }
          if table[slot] == Self.gone {
            (table[slot], numbers[count]) = (UInt32(truncatingIfNeeded: count), number)
            count &+= 1
          }
          corners[4 &* face &+ lane] = table[slot]
        }
      }
    }
    vertexCount = count
    (points, states) = (.allocate(capacity: count), .allocate(capacity: count))
    fanStarts = .allocate(capacity: count + 2)
    states.initialize(repeating: .waiting, count: count)
    for vertex in 0..<count {
      points[vertex] = SIMD4(positions[Int(numbers[vertex])], strayMeters[Int(numbers[vertex])])
    }
  }

  deinit {
    for memory in [corners, numbers, fanStarts, fanCorners] { memory.deallocate() }
    points.deallocate()
    states.deallocate()
    ring.deallocate()
    spokes.deallocate()
  }

  func thinned(_ tolerance: Tolerance) -> (faces: [Triangle], strays: [(UInt32, Float)]) {
    listFans()
    for vertex in 0..<vertexCount where !isEnclosed(vertex) { states[vertex] = .fixed }
    for _ in 0..<Self.maxPasses {
      let before = faceCount
      for vertex in 0..<vertexCount where states[vertex] == .waiting {
        remove(vertex, tolerance)
      }
      for vertex in 0..<vertexCount {
        let state = states[vertex]
        states[vertex] = state == .busy ? .waiting : state == .fixedAndBusy ? .fixed : state
      }
      listFans()
      if before - faceCount <= before / 16 { break }
    }
    let faces = (0..<faceCount).map { [corners, numbers] face in
      Triangle(
        numbers[Int(corners[4 * face])], numbers[Int(corners[4 * face + 1])],
        numbers[Int(corners[4 * face + 2])])
    }
    let left = (0..<vertexCount).filter { fanStarts[$0] != fanStarts[$0 + 1] && points[$0].w > 0 }
    return (faces, left.map { (numbers[$0], points[$0].w) })
  }

  /// Drops the faces that are gone, and lists the corners at each vertex.
  private func listFans() {
    let (corners, starts, fans) = (corners, fanStarts, fanCorners)
    starts.update(repeating: 0, count: vertexCount + 2)
    var kept = 0
    for face in 0..<faceCount where corners[4 &* face] != Self.gone {
      for lane in 0..<3 {
        let vertex = corners[4 &* face &+ lane]
        corners[4 &* kept &+ lane] = vertex
        starts[Int(vertex) &+ 2] &+= 1
      }
      kept &+= 1
    }
    faceCount = kept
    for vertex in 0..<vertexCount { starts[vertex &+ 2] &+= starts[vertex &+ 1] }
    for face in 0..<kept {
      for corner in 4 &* face..<4 &* face &+ 3 {
        let cursor = starts + Int(corners[corner]) + 1
        fans[Int(cursor.pointee)] = UInt32(truncatingIfNeeded: corner)
        cursor.pointee &+= 1
      }
    }
  }

  /// Each living corner at a vertex, with the edge opposite it.
  @inline(__always) private func forEachFace(
    at vertex: Int, _ body: (UInt32, UInt32, UInt32) -> Void
  ) {
    let corners = corners
    for place in Int(fanStarts[vertex])..<Int(fanStarts[vertex &+ 1]) {
      let corner = fanCorners[place]
      guard corners[Int(corner & ~3)] != Self.gone else { continue }
      body(corner, corners[Int(corner.nextCorner)], corners[Int(corner.previousCorner)])
    }
  }

  /// Round a closed fan, each neighbour comes once ahead and once behind, so these cancel.
  @inline(__always) private func isEnclosed(_ vertex: Int) -> Bool {
    var imbalance: UInt64 = 0
    forEachFace(at: vertex) { imbalance &+= $1.scrambled &- $2.scrambled }
    return imbalance == 0
  }

  @inline(__always) private func remove(_ vertex: Int, _ tolerance: Tolerance) {
    let (ring, states, points) = (ring, states, points)
    var count = 0
    forEachFace(at: vertex) {
      if count < Self.maxValence { ring[count] = ($0, $1, $2) }
      count &+= 1
    }
    states[vertex] = .settled
    guard (3...Self.maxValence).contains(count) else { return }
    let (spokes, center) = (spokes, points[vertex])
    spokes.update(repeating: 0, count: 8 * Self.maxValence)
    for place in 0..<count {
      @inline(__always) func store(_ other: UInt32, side: Int) {
        let (offset, start) = (
          points[Int(other)] - center, spokes + 4 &* side &* Self.maxValence + place
        )
        (start[0], start[Self.maxValence], start[2 * Self.maxValence]) = (
          offset.x, offset.y, offset.z
        )
        start[3 * Self.maxValence] = Float(Int32(truncatingIfNeeded: other))
      }
      store(ring[place].from, side: 0)
      store(ring[place].to, side: 1)
    }
    var best = (cost: Float.infinity, strayMeters: Float(0), place: 0)
    for first in stride(from: 0, to: count, by: 8) {
      var strays = Self.strayMeters(movingToRingFrom: first, count: count, spokes: spokes)
      let isShallow = strays.height.isBelow(
        max(tolerance.cubicMeters / strays.squareMeters, Self.roundingMeters))
      strays.height += center.w
      (isShallow .& strays.height.isBelow(tolerance.meters)
        .& Lanes.ramp.isBelow(Float(count - first))).forEachLane {
          let state = states[Int(ring[first &+ $0].from)]
          let cost = strays.height[$0] + Self.lengthCost * strays.length[$0]
          if state == .busy || state == .fixedAndBusy {
            states[vertex] = .waiting
          } else if cost < best.cost {
            best = (cost, strays.height[$0], first &+ $0)
          }
        }
    }
    let target = ring[best.place].from
    guard best.cost < .infinity, keepsManifold(movingTo: target, count: count) else { return }
    for place in 0..<count {
      let (corner, from, to) = ring[place]
      if from == target || to == target {
        corners[Int(corner & ~3)] = Self.gone
      } else {
        corners[Int(corner)] = target
      }
      if states[Int(from)] == .settled { states[Int(from)] = .waiting }
    }
    points[Int(target)].w = max(points[Int(target)].w, best.strayMeters)
    states[Int(target)] = states[Int(target)] == .fixed ? .fixedAndBusy : .busy
    states[vertex] = .settled
  }

  /// For eight neighbours at once: how far the faces would stray if the vertex moved there, and how
  /// far it would go. The first is infinite where a face would turn over or become a sliver.
  @inline(never) private static func strayMeters(
    movingToRingFrom first: Int, count: Int, spokes: UnsafeMutablePointer<Float>
  ) -> (height: Lanes, length: Lanes, squareMeters: Float) {
    @inline(__always) func lanes(_ side: Int, from first: Int) -> LaneVector {
      let start = 4 &* side &* maxValence &+ first
      return LaneVector(
        x: spokes[eight: start], y: spokes[eight: start &+ maxValence],
        z: spokes[eight: start &+ 2 &* maxValence])
    }
    @inline(__always) func broadcast(_ side: Int, _ place: Int) -> (
      point: LaneVector, number: Lanes
    ) {
      let start = spokes + 4 &* side &* maxValence + place
      return (
        LaneVector(
          x: Lanes(repeating: start[0]), y: Lanes(repeating: start[maxValence]),
          z: Lanes(repeating: start[2 &* maxValence])), Lanes(repeating: start[3 &* maxValence])
      )
    }
    var sum = lanes(0, from: 0).cross(lanes(1, from: 0))
    if count > 8 { sum = sum.seen(from: lanes(1, from: 8).cross(lanes(0, from: 8))) }
    let normal = Vector3(sum.x.total, sum.y.total, sum.z.total)
    let unit = normal.normalized
    let (apex, targets) = (lanes(0, from: first), spokes[eight: 3 &* maxValence &+ first])
    var squares = Lanes.zero
    for place in 0..<count {
      let (from, to) = (broadcast(0, place), broadcast(1, place))
      let (a, b) = (apex.seen(from: from.point), apex.seen(from: to.point))
      let face = a.cross(b)
      let height = face.dot(apex)
      let isSound = face.dot(unit) .> (a.lengthSquared + b.lengthSquared) * leastFatness
      let isKept = (targets .!= from.number) .& (targets .!= to.number)
      let square = Lanes(repeating: .infinity).replacing(
        with: height * height / face.lengthSquared, where: isSound)
      squares = squares.greater(square.zeroed(unless: isKept))
    }
    return (squares.squareRoot(), apex.lengthSquared.squareRoot(), normal.length / 2)
  }

  /// The link condition: the two may share only the neighbours beside their edge. Two fixed
  /// vertices may already be joined in another patch.
  @inline(__always) private func keepsManifold(movingTo target: UInt32, count: Int) -> Bool {
    let (ring, states) = (ring, states)
    var (before, after) = (target, target)
    for place in 0..<count {
      if ring[place].to == target { before = ring[place].from }
      if ring[place].from == target { after = ring[place].to }
    }
    var (others, isSound) = (SIMD16<UInt32>(repeating: Self.gone), true)
    for place in 0..<count {
      let other = ring[place].from
      guard other != target, other != before, other != after else { continue }
      others[place] = other
      if states[Int(target)] == .fixed, states[Int(other)].rawValue >= State.fixed.rawValue {
        isSound = false
      }
    }
    var isShared = LaneMask(repeating: false)
    forEachFace(at: Int(target)) { _, from, to in
      let (ahead, behind) = (LaneBits(repeating: from), LaneBits(repeating: to))
      isShared .|= (others.lowHalf .== ahead) .| (others.highHalf .== ahead)
      isShared .|= (others.lowHalf .== behind) .| (others.highHalf .== behind)
      // The two would be all that is left of a tetrahedron.
      if (from == before && to == after) || (from == after && to == before) { isSound = false }
    }
    return isSound && !isShared.isAny
  }
}
