import ScanloomCore

/// A ball that rolls over points and makes a face wherever it rests on three (Bernardini et al.,
/// 1999). It uses only the vertices of its `fans`, but no point at all may lie inside it.
struct RollingBall {
  private typealias Point = SIMD3<Double>
  private typealias Near = [(offset: Point, vertex: UInt32)]

  /// Covers the difference between `places` and the positions in the tree.
  private static let slack: Float = 1e-3
  /// Bounds the work at one vertex, however large the ball.
  private static let maxNear = 600
  private static let maxGatheredAhead = 4096

  private(set) var fans: Fans
  private let points: MeshingPoints
  /// The positions, each moved by a trace so that no four lie on one circle or five on one ball.
  private let places: [Point]
  private var radius = 0.0
  private var found: [Neighbor] = []
  /// The points within the ball's reach of the vertex at hand, as offsets from it.
  private var near: Near = []
  private var isNearComplete = true
  private var gathered: (vertices: KeyIndex, results: [(Near, isComplete: Bool)]) = (KeyIndex(), [])
  private var rests: [(turn: Double, center: Point, vertex: UInt32)] = []
  private var front: [UInt32] = []

  /// Rolls each radius in turn. The first does most of the work, so it rolls over blocks of points
  /// in parallel before it joins them.
  static func triangles(over points: MeshingPoints, radii: [Float], reporter: Reporter) throws
    -> [Triangle]
  {
    var random = SeededRandom(seed: 1)
    let places = points.positions.map { position -> Point in
      let nudge = Vector3(random.uniform(), random.uniform(), random.uniform()) * 1e-4
      return position.widened + nudge.widened
    }
    let (count, blockSize, batchSize) = (places.count, 4096, 1 << 18)
    var blocks: [Fans] = []
    for start in stride(from: 0, to: count, by: batchSize) {
      try reporter.progress(.pivot, start, of: 2 * count)
      blocks += Parallel.mapRanges(min(batchSize, count - start), size: blockSize) { range in
        let fans = Fans(vertices: start + range.lowerBound..<start + range.upperBound)
        var ball = RollingBall(fans: fans, points: points, places: places)
        ball.roll(radius: radii[0]) {}
        return ball.fans
      }
    }
    var ball = RollingBall(fans: Fans(joining: blocks), points: points, places: places)
    blocks = []
    for (step, radius) in radii.enumerated() {
      try ball.roll(radius: radius) {
        try reporter.progress(.pivot, count + count * step / radii.count, of: 2 * count)
      }
    }
    GapCloser.closeGaps(in: &ball.fans, over: points, radius: Float(ball.radius))
    return ball.fans.triangles
  }

  private init(fans: Fans, points: MeshingPoints, places: [Point]) {
    (self.fans, self.points, self.places) = (fans, points, places)
  }

  /// Carries on from every border, then starts afresh among the points that are left.
  private mutating func roll(radius: Float, checkIn: () throws -> Void) rethrows {
    self.radius = Double(radius)
    let vertices = UInt32(fans.vertices.lowerBound)..<UInt32(fans.vertices.upperBound)
    front = vertices.filter(fans.isOnBorder)
    gatherAhead(around: front)
    try advanceFront(checkIn)
    for vertex in vertices where fans.isUnused(vertex) {
      guard let seed = seed(at: vertex) else { continue }
      fans.add(seed)
      front = [seed.x, seed.y, seed.z]
      try advanceFront(checkIn)
    }
  }

  private mutating func advanceFront(_ checkIn: () throws -> Void) rethrows {
    var done = 0
    while done < front.count {
      let vertex = front[done]
      done += 1
      if done % 1024 == 0 { try checkIn() }
      guard fans.isOnBorder(vertex) else { continue }
      gather(around: vertex)
      var tried: [UInt32] = []
      while let blade = openBlade(at: vertex, except: tried) {
        if let apex = pivot(from: vertex, over: blade) {
          fans.add(Triangle(blade.ahead, vertex, apex))
          if fans.isOnBorder(apex) { front.append(apex) }
        } else {
          tried.append(blade.ahead)
        }
      }
    }
  }

  /// A face whose edge from `vertex` has nothing on its other side.
  private func openBlade(at vertex: UInt32, except tried: [UInt32]) -> Fans.Blade? {
    guard fans.isOnBorder(vertex) else { return nil }
    return fans.blade(at: vertex) { blade in
      fans.blade(at: vertex) { $0.behind == blade.ahead } == nil && !tried.contains(blade.ahead)
    }
  }

  /// Finds the points in the ball's reach, or only the nearer ones where there are very many.
  private mutating func gather(around vertex: UInt32) {
    if let place = gathered.vertices[UInt64(vertex)] {
      (near, isNearComplete) = gathered.results[place]
      return
    }
    let position = points.positions[Int(vertex)]
    var reach = Float(2 * radius) + Self.slack
    isNearComplete = true
    // A unit is about the spacing, so a small ball is not worth counting for.
    while reach > 8
      && points.tree.count(around: position, within: reach, upTo: Self.maxNear) == Self.maxNear
    {
      (reach, isNearComplete) = (reach * 0.6, false)
    }
    points.tree.neighbors(of: position, within: reach, into: &found)
    keepFound(from: vertex)
  }

  /// Searching is most of the work along the borders that a smaller ball left, and needs no order.
  private mutating func gatherAhead(around vertices: [UInt32]) {
    gathered = (KeyIndex(), [])
    let some = Array(vertices.prefix(Self.maxGatheredAhead))
    gathered.results = Parallel.mapRanges(some.count, size: 64) { [self] range in
      var ball = self
      return some[range].map { vertex in
        ball.gather(around: vertex)
        return (ball.near, isComplete: ball.isNearComplete)
      }
    }.flatMap { $0 }
    for vertex in some { gathered.vertices.insert(UInt64(vertex)) }
  }

  private mutating func keepFound(from vertex: UInt32) {
    near.removeAll(keepingCapacity: true)
    for neighbor in found where neighbor.index != Int(vertex) {
      near.append((places[neighbor.index] - places[Int(vertex)], UInt32(neighbor.index)))
    }
  }

  /// The first point on which the ball can rest as it turns about the blade's edge.
  private mutating func pivot(from vertex: UInt32, over blade: Fans.Blade) -> UInt32? {
    let edge = places[Int(blade.ahead)] - places[Int(vertex)]
    let behind = places[Int(blade.behind)] - places[Int(vertex)]
    guard let start = center(edge, behind) else { return nil }
    let across = start - edge / 2
    let onward = edge.normalized.cross(across)
    let oldNormal = edge.cross(behind).normalized
    rests.removeAll(keepingCapacity: true)
    for (offset, apex) in near where apex != blade.ahead && apex != blade.behind {
      let isFree =
        !fans.vertices.contains(Int(apex)) || fans.isUnused(apex) || fans.isOnBorder(apex)
      guard isFree, let center = center(offset, edge) else { continue }
      let normal = offset.cross(edge)
      guard follows(normal, Triangle(blade.ahead, vertex, apex)),
        normal.dot(oldNormal) > -0.8 * normal.length
      else { continue }
      let arm = center - edge / 2
      rests.append((Self.turn(x: arm.dot(across), y: arm.dot(onward)), center, apex))
    }
    // The first nearly always serves, so the others are sorted only if it does not.
    guard let first = rests.indices.min(by: { rests[$0].turn < rests[$1].turn }) else { return nil }
    rests.swapAt(0, first)
    for place in rests.indices {
      if place == 1 { rests.sort { $0.turn < $1.turn } }
      let face = Triangle(blade.ahead, vertex, rests[place].vertex)
      guard isEmpty(ballAt: rests[place].center, from: vertex, restingOn: face) else { continue }
      return fans.vertices.contains(Int(face.z)) && fans.admits(face) && !overlaps(face)
        ? face.z : nil
    }
    return nil
  }

  /// Whether the face would lie over one that is already at its last corner, seen along the normal.
  private func overlaps(_ face: Triangle) -> Bool {
    let (apex, up) = (points.positions[Int(face.z)], points.meanNormal(of: face))
    func ray(_ vertex: UInt32) -> Vector3 { points.positions[Int(vertex)] - apex }
    func isBetween(_ inner: UInt32, _ from: UInt32, _ to: UInt32) -> Bool {
      inner != from && inner != to && ray(from).cross(ray(inner)).dot(up) > 0
        && ray(inner).cross(ray(to)).dot(up) > 0
    }
    let covered = fans.blade(at: face.z) {
      isBetween(face.x, $0.ahead, $0.behind) || isBetween($0.ahead, face.x, face.y)
    }
    return covered != nil
  }

  /// A face of three unused points on which the ball can rest.
  private mutating func seed(at vertex: UInt32) -> Triangle? {
    let position = points.positions[Int(vertex)]
    points.tree.nearest(12, to: position, within: Float(2 * radius), into: &found)
    keepFound(from: vertex)
    isNearComplete = false
    let unused = near.filter { fans.vertices.contains(Int($0.vertex)) && fans.isUnused($0.vertex) }
    for first in unused {
      for second in unused where second.vertex != first.vertex {
        let face = Triangle(vertex, first.vertex, second.vertex)
        guard follows(first.offset.cross(second.offset), face),
          let center = center(first.offset, second.offset),
          isEmpty(ballAt: center, from: vertex, restingOn: face)
        else { continue }
        return face
      }
    }
    return nil
  }

  /// The centre of the ball that rests on the front of the face (0, u, v), if it is small enough.
  @inline(__always)
  private func center(_ u: Point, _ v: Point) -> Point? {
    let normal = u.cross(v)
    let (area, uu, vv) = (normal.lengthSquared, u.lengthSquared, v.lengthSquared)
    let room: Double = 4 * radius * radius * area - uu * vv * (u - v).lengthSquared
    guard room > 0 else { return nil }
    let chord: Point = v * uu - u * vv
    let scaled: Point = chord.cross(normal) + normal * room.squareRoot()
    return scaled * (0.5 / area)
  }

  /// `center` is an offset from `vertex`, around which `near` was gathered.
  private mutating func isEmpty(ballAt center: Point, from vertex: UInt32, restingOn face: Triangle)
    -> Bool
  {
    let limit = radius * radius
    func intrudes(_ offset: Point, _ other: UInt32) -> Bool {
      (offset - center).lengthSquared < limit && other != face.x && other != face.y
        && other != face.z
    }
    if let blocker = near.firstIndex(where: { intrudes($0.offset, $0.vertex) }) {
      // It is likely to be in the next ball's way too.
      near.swapAt(0, blocker)
      return false
    }
    if isNearComplete { return true }
    let middle = (places[Int(vertex)] + center).narrowed
    let margin = Self.slack + 1e-6 * (Float(radius) + middle.length)
    let core = max(0, Float(radius) - margin)
    guard points.tree.count(around: middle, within: core, upTo: 1) == 0 else { return false }
    points.tree.neighbors(of: middle, within: Float(radius) + margin, into: &found)
    return !found.contains { intrudes(places[$0.index] - places[Int(vertex)], UInt32($0.index)) }
  }

  @inline(__always)
  private func follows(_ normal: Point, _ face: Triangle) -> Bool {
    points.meanNormal(of: face).widened.dot(normal) > 0
  }

  /// Grows from 0 to 4 with the angle of (x, y), more cheaply than `atan2`.
  @inline(__always)
  private static func turn(x: Double, y: Double) -> Double {
    let cosine = x / (abs(x) + abs(y))
    return y >= 0 ? 1 - cosine : 3 + cosine
  }
}
