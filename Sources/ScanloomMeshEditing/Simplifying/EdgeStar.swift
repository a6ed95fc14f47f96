import ScanloomCore

/// The faces at an edge's two ends, and whether they can stand its collapse.
///
/// One value is reused for edge after edge; whoever made it calls `deallocate`.
struct EdgeStar {
  /// A face seen from its corner at one end of the edge. Positions are offsets from the midpoint.
  struct Face {
    var aheadOffset, behindOffset, endOffset: Vector3
    /// Twice its area long.
    var normal: Vector3
    var corner, ahead, behind: UInt32
    var isAtFirst: Bool
  }

  /// A collapse may leave no face with a worse shape than this, unless one was there before.
  private static let worstShape: Float = 0.01

  private let mesh: WorkingMesh
  private let storage = UnsafeMutablePointer<Face>.allocate(
    capacity: 2 * WorkingMesh.maxFacesAtEdge)
  private var (firstCount, survivorCount, doomedCount) = (0, 0, 0)
  private var meanNormal = Vector3.zero
  private(set) var (first, second): (UInt32, UInt32) = (0, 0)
  private(set) var midpoint = Vector3.zero
  private(set) var quadric = Quadric()

  init(in mesh: WorkingMesh) { self.mesh = mesh }

  func deallocate() { storage.deallocate() }

  /// The faces with one end of the edge, those of `first` first.
  @inline(__always) var survivors: UnsafeBufferPointer<Face> {
    UnsafeBufferPointer(start: storage, count: survivorCount)
  }

  /// The faces with both ends, seen from `first`.
  @inline(__always) var doomed: UnsafeBufferPointer<Face> {
    UnsafeBufferPointer(start: storage + WorkingMesh.maxFacesAtEdge, count: doomedCount)
  }

  /// Gathers the faces of an edge whose ends have not been merged in this pass.
  mutating func load(_ edge: Candidate) {
    (first, second) = (edge.first, edge.second)
    midpoint = (mesh.position(first) + mesh.position(second)) * 0.5
    (survivorCount, doomedCount, meanNormal, quadric) = (0, 0, .zero, Quadric())
    gather(at: first, other: second)
    firstCount = survivorCount
    gather(at: second, other: first)
    meanNormal = meanNormal.normalized
  }

  @inline(__always)
  private mutating func gather(at end: UInt32, other: UInt32) {
    let endOffset = mesh.position(end) - midpoint
    for corner in mesh.fan(of: end) where !mesh.isGone(corner) {
      let ahead = mesh.vertex(at: corner.nextCorner)
      let behind = mesh.vertex(at: corner.previousCorner)
      let isDoomed = ahead == other || behind == other
      if isDoomed && end == second { continue }
      let aheadOffset = mesh.position(ahead) - midpoint
      let behindOffset = mesh.position(behind) - midpoint
      let normal = (aheadOffset - endOffset).cross(behindOffset - endOffset)
      mesh.addFacePlanes(at: corner, point: endOffset, normal: normal, to: &quadric)
      meanNormal += normal
      storage[isDoomed ? WorkingMesh.maxFacesAtEdge &+ doomedCount : survivorCount] = Face(
        aheadOffset: aheadOffset, behindOffset: behindOffset, endOffset: endOffset, normal: normal,
        corner: corner, ahead: ahead, behind: behind, isAtFirst: end == first)
      if isDoomed { doomedCount &+= 1 } else { survivorCount &+= 1 }
    }
    if mesh.states[Int(end)].isOnFeature {
      mesh.addFeaturePlanes(at: end, to: &quadric, origin: midpoint)
    }
  }

  /// Whether the collapse would put no third face on an edge and no two faces on the same corners.
  ///
  /// This is the link condition, except that it lets a hole of three edges close.
  var keepsManifold: Bool {
    for near in survivors[..<firstCount] {
      for far in survivors[firstCount...] {
        let sharesAhead = near.ahead == far.ahead || near.ahead == far.behind
        let sharesBehind = near.behind == far.ahead || near.behind == far.behind
        guard sharesAhead || sharesBehind else { continue }
        if sharesAhead && sharesBehind { return false }
        let shared = sharesAhead ? near.ahead : near.behind
        if doomed.contains(where: { $0.ahead == shared || $0.behind == shared }) { continue }
        let isWoundAlike = near.ahead != far.ahead && near.behind != far.behind
        let faces = survivors.reduce(0) { $0 + ($1.ahead == shared || $1.behind == shared ? 1 : 0) }
        if faces > 2 || !isWoundAlike { return false }
      }
    }
    return doomedCount > 0
  }

  /// The worst shape among the faces with the merged vertex at `offset`, from 0 for a needle to 1
  /// for equilateral or no worse than before. Nil where a face would flip, fold or become a needle.
  func shape(mergingAt offset: Vector3) -> Float? {
    var (worstBefore, worstAfter): (Float, Float) = (1, 1)
    for face in survivors {
      let (ahead, behind) = (face.aheadOffset - offset, face.behindOffset - offset)
      let normal = ahead.cross(behind)
      let (size, sizeBefore) = (normal.length, face.normal.length)
      let base = (ahead - behind).lengthSquared
      let sides = ahead.lengthSquared + behind.lengthSquared
      let sidesBefore =
        (face.aheadOffset - face.endOffset).lengthSquared
        + (face.behindOffset - face.endOffset).lengthSquared
      let shapeBefore = 3.4641 * sizeBefore / (base + sidesBefore)
      worstAfter = min(worstAfter, 3.4641 * size / (base + sides))
      worstBefore = min(worstBefore, shapeBefore)
      // Judging by the whole star too stops a face from turning over a little at a time.
      let agreement = normal.dot(meanNormal)
      let turn = normal.dot(face.normal)
      let hadDirection = shapeBefore > 1e-4
      if agreement > 0.8 * size && (turn > 0 || !hadDirection) { continue }
      guard hadDirection else {
        if agreement < 0 { return nil }
        continue
      }
      let agreementBefore = face.normal.dot(meanNormal) / sizeBefore
      guard turn > 0.6 * size * sizeBefore, agreement >= min(0.4, agreementBefore - 0.15) * size
      else { return nil }
    }
    if worstAfter >= worstBefore { return 1 }
    return worstAfter >= min(Self.worstShape, worstBefore / 2) ? worstAfter : nil
  }
}
