import ScanloomCore

/// Closes the gaps that noise leaves, where a ball is wide enough but some point is in its way.
///
/// It cuts ears: two border edges that meet at a sharp angle get the face between them.
struct GapCloser {
  private let points: MeshingPoints
  private let radius: Float
  private var found: [Neighbor] = []

  /// Adds only faces whose corners fit on a circle of `radius`, the sharpest ears first.
  static func closeGaps(in fans: inout Fans, over points: MeshingPoints, radius: Float) {
    var closer = GapCloser(points: points, radius: radius)
    var border = (0..<UInt32(points.positions.count)).filter(fans.isOnBorder)
    for degrees: Float in [60, 90, 120, 150] {
      var pending = border
      while let vertex = pending.popLast() {
        guard let ear = closer.ear(at: vertex, in: fans, maxRadians: degrees * .pi / 180) else {
          continue
        }
        fans.add(ear)
        pending += [ear.x, ear.y, ear.z]
      }
      border = border.filter(fans.isOnBorder)
    }
  }

  private mutating func ear(at vertex: UInt32, in fans: Fans, maxRadians: Float) -> Triangle? {
    guard fans.isOnBorder(vertex) else { return nil }
    let (leaving, arriving) = fans.borderNeighbors(of: vertex)
    for to in leaving {
      // Three open edges in a ring are one face short, whichever way it faces.
      let rings = arriving.filter { fans.hasEdge(from: to, to: $0) }.map {
        Triangle(vertex, $0, to)
      }
      if let ring = rings.first(where: fans.admits) { return ring }
      let gaps = arriving.map { (radians: angle(at: vertex, from: $0, to: to), from: $0) }
      guard let gap = gaps.min(by: { $0.radians < $1.radians }), gap.radians < maxRadians,
        gap.from != to
      else { continue }
      let face = Triangle(vertex, gap.from, to)
      if fans.admits(face) && fits(face, in: fans) { return face }
    }
    return nil
  }

  /// Anticlockwise about the vertex's normal, from 0 to 2π.
  private func angle(at vertex: UInt32, from: UInt32, to: UInt32) -> Float {
    let normal = points.cloud.normals[Int(vertex)]
    let (u, v) = (offset(from, from: vertex), offset(to, from: vertex))
    let radians = atan2(u.cross(v).dot(normal), u.dot(v) - u.dot(normal) * v.dot(normal))
    return radians > 0 ? radians : radians + 2 * .pi
  }

  /// Whether the face is small enough, follows the normals, and covers no vertex of the surface.
  private mutating func fits(_ face: Triangle, in fans: Fans) -> Bool {
    let (u, v) = (offset(face.y, from: face.x), offset(face.z, from: face.x))
    let (normal, up) = (u.cross(v), points.meanNormal(of: face))
    guard u.length * v.length * (u - v).length <= 2 * radius * normal.length, normal.dot(up) > 0
    else { return false }
    let middle: Vector3 = (u + v) / 3
    let reach = max(middle.length, (u - middle).length, (v - middle).length)
    points.tree.neighbors(of: points.positions[Int(face.x)] + middle, within: reach, into: &found)
    return !found.contains { neighbor in
      let other = UInt32(neighbor.index)
      guard !any(face .== other), !fans.isUnused(other),
        points.cloud.normals[neighbor.index].dot(up) > 0
      else { return false }
      let point = offset(other, from: face.x)
      return u.cross(point).dot(up) >= 0 && point.cross(v).dot(up) >= 0
        && (v - u).cross(point - u).dot(up) >= 0
    }
  }

  private func offset(_ vertex: UInt32, from origin: UInt32) -> Vector3 {
    points.positions[Int(vertex)] - points.positions[Int(origin)]
  }
}
