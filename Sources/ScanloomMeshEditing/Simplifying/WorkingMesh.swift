import ScanloomCore

/// A welded mesh while it is simplified, in plain memory that threads can edit side by side.
///
/// Copies share that memory; whoever made it calls `deallocate`. Vertices are numbered along a
/// space-filling curve, so that a range of numbers is a patch of surface. Face `f` owns `corners`
/// `4f` to `4f + 2`, and keeps its number in the input at `4f + 3`.
struct WorkingMesh {
  /// What one pass knows about a vertex.
  struct State {
    /// It lies on a border, a non-manifold edge or a texture seam.
    var isOnFeature = false
    /// It and its neighbours lie within 8 to this power blocks, which one thread must have to itself.
    var level: UInt8 = 0
    /// It has been merged in this pass, so its list of corners is out of date.
    var isMerged = false
    /// How often the error bound has refused one of its edges since it last moved.
    var refusals: UInt8 = 0
  }

  /// Stands in the first corner of a face that is gone.
  static let gone = UInt32.max
  /// The vertices of one block, which is one thread's piece of work.
  static let blockSize = 1024
  /// The last level is the whole mesh.
  static let levelCount = 4

  private(set) var vertexCount: Int
  private(set) var faceCount: Int
  /// A power of two that brings the mesh to a size near one, so that no product overflows.
  let unitsPerMeter: Float
  /// Whether changes of colour count as shape.
  let weighsColor: Bool
  let positions: UnsafeMutablePointer<Vector3>
  let attributes: UnsafeMutablePointer<VertexAttributes>
  let states: UnsafeMutablePointer<State>
  let quadrics: UnsafeMutablePointer<Quadric>
  let corners: UnsafeMutablePointer<UInt32>
  /// By face number in the input; nil without a texture.
  let texture: (uvs: UnsafeMutablePointer<SIMD2<Float>>, pages: UnsafeMutablePointer<Int32>)?
  private let fanStarts: UnsafeMutablePointer<UInt32>
  private let fanCorners: UnsafeMutablePointer<UInt32>

  init(_ mesh: Mesh, weighsColor: Bool) {
    self.weighsColor = weighsColor && !mesh.colors.isEmpty
    (vertexCount, faceCount) = (mesh.positions.count, mesh.triangles.count)
    let bounds = mesh.bounds
    let halfSize = (bounds.max / 2 - bounds.min / 2).max()
    unitsPerMeter = 1 / halfSize.clamped(to: 1e-30...1e37).binade
    positions = .allocate(capacity: vertexCount)
    attributes = .allocate(capacity: vertexCount)
    states = .allocate(capacity: vertexCount)
    quadrics = .allocate(capacity: vertexCount)
    corners = .allocate(capacity: 4 * faceCount)
    fanStarts = .allocate(capacity: vertexCount + 2)
    fanCorners = .allocate(capacity: 3 * faceCount)
    texture = mesh.texture.map { (.copy(of: $0.cornerUVs), .copy(of: $0.trianglePages)) }
    states.initialize(repeating: State(), count: vertexCount)
    load(mesh)
    listFans()
  }

  func deallocate() {
    positions.deallocate()
    attributes.deallocate()
    states.deallocate()
    quadrics.deallocate()
    corners.deallocate()
    fanStarts.deallocate()
    fanCorners.deallocate()
    texture?.uvs.deallocate()
    texture?.pages.deallocate()
  }

  /// The corners at a vertex when the pass began; some of their faces may have gone since.
  @inline(__always)
  func fan(of vertex: UInt32) -> UnsafeBufferPointer<UInt32> {
    let (start, end) = (Int(fanStarts[Int(vertex)]), Int(fanStarts[Int(vertex) &+ 1]))
    return UnsafeBufferPointer(start: fanCorners + start, count: end &- start)
  }

  @inline(__always) func position(_ vertex: UInt32) -> Vector3 { positions[Int(vertex)] }
  @inline(__always) func vertex(at corner: UInt32) -> UInt32 { corners[Int(corner)] }
  @inline(__always) func isGone(_ corner: UInt32) -> Bool { corners[Int(corner & ~3)] == Self.gone }
  @inline(__always) func inputFace(at corner: UInt32) -> Int { Int(corners[Int(corner | 3)]) }

  /// Where the corner's texture coordinates lie in `texture.uvs`.
  @inline(__always)
  func uvIndex(at corner: UInt32) -> Int { 3 * inputFace(at: corner) + Int(corner & 3) }

  /// Whether two corners at one vertex show the same place in the texture.
  @inline(__always)
  func showsSameTexel(_ first: UInt32, _ second: UInt32) -> Bool {
    guard let texture else { return true }
    let page = texture.pages[inputFace(at: first)]
    return page == texture.pages[inputFace(at: second)]
      && (page < 0 || texture.uvs[uvIndex(at: first)] == texture.uvs[uvIndex(at: second)])
  }

  /// Drops the faces and vertices that are gone, and lists the fans anew.
  mutating func compact() {
    let newNumbers = fanStarts
    newNumbers.update(repeating: Self.gone, count: vertexCount)
    var kept = 0
    for face in 0..<faceCount where corners[4 &* face] != Self.gone {
      for lane in 0..<3 { newNumbers[Int(corners[4 &* face &+ lane])] = 0 }
      for lane in 0..<4 { corners[4 &* kept &+ lane] = corners[4 &* face &+ lane] }
      kept &+= 1
    }
    (faceCount, kept) = (kept, 0)
    for vertex in 0..<vertexCount where newNumbers[vertex] != Self.gone {
      newNumbers[vertex] = UInt32(truncatingIfNeeded: kept)
      positions[kept] = positions[vertex]
      attributes[kept] = attributes[vertex]
      states[kept] = states[vertex]
      kept &+= 1
    }
    vertexCount = kept
    forEachCorner { corners[$0] = newNumbers[Int(corners[$0])] }
    listFans()
  }

  /// The mesh as it stands, with the kinds of attribute that `input` has.
  func result(like input: Mesh) -> Mesh {
    var mesh = Mesh(origin: input.origin)
    for vertex in 0..<vertexCount {
      mesh.appendVertex(at: positions[vertex] / unitsPerMeter, attributes[vertex], like: input)
    }
    mesh.triangles = (0..<faceCount).map {
      Triangle(corners[4 * $0], corners[4 * $0 + 1], corners[4 * $0 + 2])
    }
    if let texture, let pages = input.texture?.pages {
      let faces = (0..<faceCount).map { Int(corners[4 * $0 + 3]) }
      mesh.texture = MeshTexture(
        pages: pages,
        cornerUVs: faces.flatMap { face in (0..<3).map { texture.uvs[3 * face + $0] } },
        trianglePages: faces.map { texture.pages[$0] })
    }
    return mesh
  }

  private func load(_ mesh: Mesh) {
    var newNumbers = [UInt32](repeating: 0, count: vertexCount)
    for (new, old) in Buckets(alongCurveThrough: mesh.positions).members.enumerated() {
      newNumbers[Int(old)] = UInt32(new)
      positions[new] = mesh.positions[Int(old)] * unitsPerMeter
      attributes[new] = mesh.attributes(of: Int(old))
    }
    let firstCorners = mesh.triangles.map { newNumbers[Int($0.x)] }
    for (new, old) in Buckets(keys: firstCorners, keyCount: vertexCount).members.enumerated() {
      let triangle = mesh.triangles[Int(old)]
      for lane in 0..<3 { corners[4 * new + lane] = newNumbers[Int(triangle[lane])] }
      corners[4 * new + 3] = old
    }
  }

  private func listFans() {
    fanStarts.update(repeating: 0, count: vertexCount + 2)
    forEachCorner { fanStarts[Int(corners[$0]) &+ 2] &+= 1 }
    for vertex in 0..<vertexCount { fanStarts[vertex &+ 2] &+= fanStarts[vertex &+ 1] }
    forEachCorner { corner in
      let cursor = fanStarts + Int(corners[corner]) + 1
      fanCorners[Int(cursor.pointee)] = UInt32(truncatingIfNeeded: corner)
      cursor.pointee &+= 1
    }
  }

  @inline(__always)
  private func forEachCorner(_ body: (Int) -> Void) {
    for face in 0..<faceCount {
      for lane in 0..<3 { body(4 &* face &+ lane) }
    }
  }
}

extension UInt32 {
  /// The corner that follows this one in a `WorkingMesh` face.
  @inline(__always) var nextCorner: UInt32 { self & ~3 | 0b00_10_01 &>> (2 &* (self & 3)) & 3 }
  @inline(__always) var previousCorner: UInt32 { self & ~3 | 0b01_00_10 &>> (2 &* (self & 3)) & 3 }
}

extension UnsafeMutablePointer {
  /// New memory that holds `values`.
  static func copy(of values: [Pointee]) -> Self {
    let memory = allocate(capacity: values.count)
    memory.initialize(from: values, count: values.count)
    return memory
  }
}
