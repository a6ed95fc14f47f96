import ScanloomCore

/// Collapses edges one after another, on one thread.
struct EdgeCollapser {
  struct Tally {
    var removedFaces = 0
    var refusedEdges = 0
  }

  /// A face with a worse shape than this counts as a sliver.
  private static let fairShape: Float = 0.3

  private let mesh: WorkingMesh
  private let bound: ErrorBound?
  private let maxCost: Float
  private var star: EdgeStar
  private var moves: [ErrorBound.Move] = []

  /// Tries `edges`, cheapest first, until `faceBudget` faces are gone. Each vertex takes part in at
  /// most one collapse, and none that costs much more than `maxCost` when its turn comes.
  static func collapse(
    _ edges: [Candidate], of mesh: WorkingMesh, bound: ErrorBound?, maxCost: Float, faceBudget: Int
  ) -> Tally {
    var collapser = EdgeCollapser(
      mesh: mesh, bound: bound, maxCost: 1.5 * maxCost, star: EdgeStar(in: mesh))
    defer { collapser.star.deallocate() }
    var tally = Tally()
    // A float's top bits order it to within an eighth, which is as good as the costs are.
    let ranks = edges.map { $0.cost.bitPattern >> 20 & 0x7FF }
    for index in Buckets(keys: ranks, keyCount: 0x800).members {
      guard tally.removedFaces < faceBudget else { break }
      let edge = edges[Int(index)]
      if mesh.states[Int(edge.first)].isMerged || mesh.states[Int(edge.second)].isMerged {
        continue
      }
      collapser.star.load(edge)
      let isLast = tally.removedFaces + collapser.star.doomed.count >= mesh.faceCount
      if !isLast && collapser.collapseStar() {
        tally.removedFaces += collapser.star.doomed.count
      } else {
        tally.refusedEdges += 1
      }
    }
    return tally
  }

  private mutating func collapseStar() -> Bool {
    guard star.keepsManifold, let offset = placement() else { return false }
    if let bound, !bound.reassign(in: star, of: mesh, mergingAt: offset, scratch: &moves) {
      for end in [star.first, star.second]
      where mesh.states[Int(end)].refusals < WorkingMesh.maxRefusals {
        mesh.states[Int(end)].refusals += 1
      }
      return false
    }
    merge(at: offset)
    return true
  }

  /// Where the merged vertex goes, from the midpoint: the best point, or failing that an end.
  private func placement() -> Vector3? {
    let surcharge = star.quadric.weight * mesh.surcharge(star.first, star.second)
    func isGood(_ offset: Vector3) -> Bool {
      let cost = star.quadric.error(at: offset) + surcharge
      guard cost <= maxCost, let shape = star.shape(mergingAt: offset) else { return false }
      // A sliver has to wait until much dearer edges are being collapsed.
      let dislike = max(1, Self.fairShape / shape)
      return cost * dislike * dislike * dislike <= maxCost
    }
    if mesh.texture == nil {
      // Judge the point as it will be stored, after rounding.
      let best: Vector3 = (star.midpoint + star.quadric.minimum(refinements: 2)) - star.midpoint
      if isGood(best) { return best }
    }
    let (atFirst, atSecond) = (offset(of: star.first), offset(of: star.second))
    let prefersFirst = star.quadric.error(at: atFirst) <= star.quadric.error(at: atSecond)
    for attempt in 0..<2 {
      let keepsFirst = prefersFirst == (attempt == 0)
      let end = keepsFirst ? atFirst : atSecond
      if isGood(end) && star.keepsTexture(of: mesh, keepingFirst: keepsFirst) { return end }
    }
    return nil
  }

  private func offset(of vertex: UInt32) -> Vector3 { mesh.position(vertex) - star.midpoint }

  private func merge(at target: Vector3) {
    let (first, second) = (Int(star.first), Int(star.second))
    let (atFirst, atSecond) = (offset(of: star.first), offset(of: star.second))
    star.moveTexture(of: mesh, keepingFirst: target == atFirst)
    let edge = atSecond - atFirst
    let share = ((target - atFirst).dot(edge) / edge.lengthSquared).clamped(to: 0...1)
    mesh.attributes[first] = mesh.attributes[first].mixed(
      with: mesh.attributes[second], share: share)
    if target != atFirst {
      mesh.positions[first] = target == atSecond ? mesh.positions[second] : star.midpoint + target
    }
    for face in star.survivors { mesh.corners[Int(face.corner)] = star.first }
    for face in star.doomed { mesh.corners[Int(face.corner & ~3)] = WorkingMesh.gone }
    mesh.states[first].refusals = 0
    mesh.states[first].isMerged = true
    mesh.states[second].isMerged = true
  }
}
