import ScanloomCore

/// Faces as a reader meets them. A polygon of n corners becomes n − 2 triangles.
struct FaceList {
  private(set) var triangles: [Triangle] = []
  /// Three for each triangle, up to the last that has any. NaN stands for none.
  private(set) var cornerUVs: [SIMD2<Float>] = []
  /// Each triangle's material, up to the last that has one. -1 stands for none.
  private(set) var materials: [Int32] = []
  /// Each triangle's own colour, up to the last that has one. NaN stands for none.
  private(set) var colors: [SIMD4<Float>] = []
  /// The triangles of each polygon: a fan until `resolvePolygons` has seen the positions.
  private var fans: [Range<Int>] = []

  static var noUV: SIMD2<Float> { SIMD2(repeating: .nan) }

  init(triangles: [Triangle] = []) { self.triangles = triangles }

  init(joining lists: [FaceList]) {
    guard lists.count != 1 else {
      self = lists[0]
      return
    }
    triangles = Array(joining: lists.map(\.triangles))
    var first = 0
    for list in lists {
      if !list.cornerUVs.isEmpty { padUVs(upTo: first) }
      if !list.materials.isEmpty { padMaterials(upTo: first) }
      if !list.colors.isEmpty {
        colors.adopt(list.colors, at: first, padding: SIMD4(repeating: .nan))
      }
      cornerUVs += list.cornerUVs
      materials += list.materials
      fans += list.fans.map { $0.lowerBound + first..<$0.upperBound + first }
      first += list.triangles.count
    }
  }

  mutating func reserve(_ count: Int) { triangles.reserveCapacity(triangles.count + count) }

  @inline(__always) mutating func add(triangle: Triangle) { triangles.append(triangle) }

  /// Adds a polygon. `uvs` counts only if it has one entry for each corner.
  @inline(__always)
  mutating func add(_ corners: [UInt32], uvs: [SIMD2<Float>] = [], material: Int32 = -1) {
    guard corners.count >= 3 else { return }
    if uvs.count == corners.count || material >= 0 {
      addAppearance(cornerCount: corners.count, uvs: uvs, material: material)
    }
    if corners.count > 3 { fans.append(triangles.count..<triangles.count + corners.count - 2) }
    for last in 2..<corners.count {
      triangles.append(Triangle(corners[0], corners[last - 1], corners[last]))
    }
  }

  /// Colours the polygon that was added last.
  mutating func colorLastFace(_ levels: Vector3, cornerCount: Int) {
    color(triangles.count - max(cornerCount - 2, 0)..<triangles.count, levels)
  }

  /// Colours triangles that come after all that have a colour.
  mutating func color(_ faces: Range<Int>, _ levels: Vector3) {
    colors += repeatElement(SIMD4(repeating: .nan), count: max(0, faces.lowerBound - colors.count))
    colors += repeatElement(SIMD4(levels, .infinity), count: faces.count)
  }

  /// Adds a triangle strip, without the triangles that only join its parts.
  mutating func add(strip: [UInt32]) {
    for last in strip.indices.dropFirst(2) {
      let (a, b, c) = (strip[last - 2], strip[last - 1], strip[last])
      if a != b && b != c && a != c {
        triangles.append(last % 2 == 0 ? Triangle(a, b, c) : Triangle(b, a, c))
      }
    }
  }

  mutating func assign(material: Int32) {
    materials = Array(repeating: material, count: triangles.count)
  }

  /// Turns over triangles that are not yet part of polygons and have no coordinates of their own.
  mutating func flip() { triangles = triangles.map { Triangle($0.x, $0.z, $0.y) } }

  private mutating func addAppearance(cornerCount: Int, uvs: [SIMD2<Float>], material: Int32) {
    if uvs.count == cornerCount {
      padUVs(upTo: triangles.count)
      for last in 2..<cornerCount {
        cornerUVs.append(uvs[0])
        cornerUVs.append(uvs[last - 1])
        cornerUVs.append(uvs[last])
      }
    }
    if material >= 0 {
      padMaterials(upTo: triangles.count)
      materials += repeatElement(material, count: cornerCount - 2)
    }
  }

  private mutating func padUVs(upTo triangleCount: Int) {
    let missing = 3 * triangleCount - cornerUVs.count
    if missing > 0 { cornerUVs += repeatElement(Self.noUV, count: missing) }
  }

  private mutating func padMaterials(upTo triangleCount: Int) {
    let missing = triangleCount - materials.count
    if missing > 0 { materials += repeatElement(-1, count: missing) }
  }

  /// Replaces the fan of each concave polygon with triangles that stay inside its outline.
  mutating func resolvePolygons(positions: [Vector3]) {
    var corners: [UInt32] = []
    var outline: [Vector3] = []
    for fan in fans {
      let slots = [3 * fan.lowerBound, 3 * fan.lowerBound + 1] + fan.map { 3 * $0 + 2 }
      corners.removeAll(keepingCapacity: true)
      outline.removeAll(keepingCapacity: true)
      for slot in slots {
        corners.append(triangles[slot / 3][slot % 3])
        outline.append(positions[Int(triangles[slot / 3][slot % 3])])
      }
      guard let ears = EarClipping.triangulate(concave: outline) else { continue }
      let uvs = cornerUVs.count >= 3 * fan.upperBound ? slots.map { cornerUVs[$0] } : []
      for (face, ear) in zip(fan, ears) {
        for corner in 0..<3 {
          triangles[face][corner] = corners[ear[corner]]
          if !uvs.isEmpty { cornerUVs[3 * face + corner] = uvs[ear[corner]] }
        }
      }
    }
    fans = []
  }
}
