import ScanloomCore

/// Proof that every input vertex is still near the surface: each is kept in the list of a face that
/// lies within the bound of it. Copies share memory; whoever made it calls `deallocate`.
struct ErrorBound {
  /// An input vertex, and the input number of the face that will answer for it.
  typealias Move = (witness: Int32, face: Int32)

  let distance: Float
  private let points: UnsafeMutablePointer<Vector3>
  private let firstOfFace: UnsafeMutablePointer<Int32>
  private let nextOfPoint: UnsafeMutablePointer<Int32>

  init(meters: Float, for mesh: WorkingMesh) {
    distance = meters * mesh.unitsPerMeter
    points = .allocate(capacity: mesh.vertexCount)
    points.initialize(from: mesh.positions, count: mesh.vertexCount)
    firstOfFace = .allocate(capacity: mesh.faceCount)
    firstOfFace.initialize(repeating: -1, count: mesh.faceCount)
    nextOfPoint = .allocate(capacity: mesh.vertexCount)
    for vertex in 0..<mesh.vertexCount {
      link((Int32(vertex), Int32(mesh.inputFace(at: mesh.fan(of: UInt32(vertex))[0]))))
    }
  }

  func deallocate() {
    points.deallocate()
    firstOfFace.deallocate()
    nextOfPoint.deallocate()
  }

  /// Hands the star's witnesses to its faces as they will be with the merged vertex at `offset`.
  /// Where one would be too far from all of them, changes nothing and returns false.
  func reassign(
    in star: EdgeStar, of mesh: WorkingMesh, mergingAt offset: Vector3, scratch moves: inout [Move]
  ) -> Bool {
    moves.removeAll(keepingCapacity: true)
    let survivors = star.survivors
    let (first, second) = (
      Fan(survivors, from: 0, apex: offset), Fan(survivors, from: 8, apex: offset)
    )
    func place(witnessesOf face: EdgeStar.Face) -> Bool {
      var witness = firstOfFace[mesh.inputFace(at: face.corner)]
      while witness >= 0 {
        let point = points[Int(witness)] - star.midpoint
        var over = first.faces(under: point - offset, within: distance)
        if over == 0 { over = second.faces(under: point - offset, within: distance) << 8 }
        guard
          let owner = over != 0
            ? over.trailingZeroBitCount
            : survivors.firstIndex(where: { covers(point, $0, apex: offset) })
        else { return false }
        moves.append(
          (witness, Int32(truncatingIfNeeded: mesh.inputFace(at: survivors[owner].corner))))
        witness = nextOfPoint[Int(witness)]
      }
      return true
    }
    guard star.doomed.allSatisfy(place), survivors.allSatisfy(place) else { return false }
    for face in survivors { firstOfFace[mesh.inputFace(at: face.corner)] = -1 }
    for move in moves { link(move) }
    return true
  }

  /// Eight of a star's faces, as the planes that a point must lie between to be over one.
  private struct Fan {
    private var (normal, ahead, behind, base) = (
      LaneVector.zero, LaneVector.zero, LaneVector.zero, LaneVector.zero
    )
    private var (sizes, baseOffsets) = (Lanes.zero, Lanes.zero)

    @inline(__always) init(
      _ faces: UnsafeBufferPointer<EdgeStar.Face>, from first: Int, apex: Vector3
    ) {
      guard first < faces.count else { return }
      var (a, b) = (LaneVector.zero, LaneVector.zero)
      for lane in 0..<8 {
        let face = faces[min(first &+ lane, faces.count &- 1)]
        (a[lane], b[lane]) = (face.aheadOffset, face.behindOffset)
      }
      (a, b) = (a.seen(from: apex), b.seen(from: apex))
      normal = a.cross(b)
      (ahead, behind, base) = (normal.cross(a), b.cross(normal), normal.cross(b.seen(from: a)))
      (sizes, baseOffsets) = (normal.lengthSquared.squareRoot(), base.dot(a))
    }

    /// A bit for each face. The point is measured from the apex.
    @inline(__always) func faces(under point: Vector3, within distance: Float) -> UInt32 {
      let inset = ahead.dot(point).lesser(behind.dot(point)).lesser(base.dot(point) - baseOffsets)
      return (.!inset.isBelow(0) .& (normal.dot(point).magnitudes .< sizes * distance)).laneBits
    }
  }

  private func link(_ move: Move) {
    nextOfPoint[Int(move.witness)] = firstOfFace[Int(move.face)]
    firstOfFace[Int(move.face)] = move.witness
  }

  @inline(__always)
  private func covers(_ point: Vector3, _ face: EdgeStar.Face, apex: Vector3) -> Bool {
    let (a, b, c) = (apex - point, face.aheadOffset - point, face.behindOffset - point)
    let normal = (b - a).cross(c - a)
    let (height, limit) = (normal.dot(a), distance * distance)
    if height * height > limit * normal.lengthSquared { return false }
    func isInside(_ from: Vector3, _ to: Vector3) -> Bool { from.cross(to).dot(normal) > 0 }
    func isNear(_ from: Vector3, _ to: Vector3) -> Bool {
      let along = to - from
      let share = (-from.dot(along) / along.lengthSquared).clamped(to: 0...1)
      return (from + along * share).lengthSquared <= limit
    }
    return isInside(a, b) && isInside(b, c) && isInside(c, a)
      || isNear(a, b) || isNear(b, c) || isNear(c, a)
  }
}
