import ScanloomCore

/// An edge that might be collapsed.
struct Candidate {
  let first, second: UInt32
  let cost: Float
}

// The quadrics are those of the surface as it stands, not as it began (Lindstrom and Turk, 1998).
// Weighted by area they keep the volume, so noise averages out instead of being remembered.
extension WorkingMesh {
  /// Faces at an edge's two ends beyond which it waits for other edges to thin them out.
  static let maxFacesAtEdge = 96
  /// A vertex whose edges the error bound has refused this often is not tried again.
  static let maxRefusals: UInt8 = 6

  /// What moving across an edge from black to white costs, beside moving off the surface.
  private static let colorWeight: Float = 0.2

  /// Renews every vertex's quadric and state, and lists each block's edges with their costs.
  /// Edges whose faces would move by more than `maxDistance` on average are left out.
  func candidatesByBlock(maxDistance: Float) -> [[Candidate]] {
    Parallel.forEachRange(vertexCount, size: Self.blockSize) { block in
      for vertex in block { priceEdges(around: UInt32(truncatingIfNeeded: vertex)) }
    }
    return Parallel.mapRanges(vertexCount, size: Self.blockSize) { block in
      var candidates: [Candidate] = []
      candidates.reserveCapacity(3 * block.count + block.count / 4)
      for vertex in block {
        listEdges(from: UInt32(truncatingIfNeeded: vertex), maxDistance, into: &candidates)
      }
      return candidates
    }
  }

  /// A trace of cost for an edge's length, which keeps the triangles of exact planes even.
  @inline(__always)
  func surcharge(_ first: UInt32, _ second: UInt32) -> Float {
    (position(first) - position(second)).lengthSquared * 1e-7
  }

  /// Adds the plane of the face at `corner`, whose offset is `point`, and one upright on it that
  /// resists moving across a change of colour. `normal` is twice the face's area long.
  @inline(__always)
  func addFacePlanes(at corner: UInt32, point: Vector3, normal: Vector3, to quadric: inout Quadric)
  {
    let size = max(normal.length, 1e-18)
    quadric.addPlane(normal: normal, through: point, weight: 1 / size)
    guard weighsColor else { return }
    let (own, ahead) = (vertex(at: corner), vertex(at: corner.nextCorner))
    let behind = vertex(at: corner.previousCorner)
    func change(to other: UInt32) -> Vector3 {
      let levels: SIMD4<Float> = attributes[Int(other)].color - attributes[Int(own)].color
      return Vector3(levels.x, levels.y, levels.z)
    }
    let (toAhead, toBehind) = (change(to: ahead), change(to: behind))
    let strongest = toAhead.lengthSquared > toBehind.lengthSquared ? toAhead : toBehind
    let contrast = strongest.lengthSquared / (3 * 255 * 255)
    guard contrast > 1e-4 else { return }
    let level: Vector3 =
      (position(behind) - position(own)) * toAhead.dot(strongest)
      - (position(ahead) - position(own)) * toBehind.dot(strongest)
    let slope = (normal / size).cross(level)
    let weight = Self.colorWeight * contrast * size / max(slope.lengthSquared, 1e-18)
    quadric.addPlane(normal: slope, through: point, weight: weight)
  }

  /// Adds a plane upright on each border, non-manifold edge and seam at `vertex`, to hold it in place.
  /// Returns whether there was any.
  @discardableResult
  func addFeaturePlanes(at vertex: UInt32, to quadric: inout Quadric, origin: Vector3) -> Bool {
    let center = position(vertex)
    var hasFeature = false
    for corner in fan(of: vertex) where !isGone(corner) {
      let ahead = position(self.vertex(at: corner.nextCorner)) - center
      let behind = position(self.vertex(at: corner.previousCorner)) - center
      func hold(_ edge: Vector3) {
        let outward = edge.cross(ahead.cross(behind).normalized)
        quadric.addPlane(normal: outward, through: center - origin, weight: 1)
        hasFeature = true
      }
      if isFeature(from: corner, seenFrom: vertex) { hold(ahead) }
      if isFeature(from: corner.previousCorner, seenFrom: vertex) { hold(behind) }
    }
    return hasFeature
  }

  /// Whether the surface or its texture fails to continue across the edge that starts at `corner`.
  /// `end` is one of the edge's vertices, with an up-to-date fan.
  func isFeature(from corner: UInt32, seenFrom end: UInt32) -> Bool {
    let (from, to) = (vertex(at: corner), vertex(at: corner.nextCorner))
    let far = from ^ to ^ end
    var (others, continues) = (0, false)
    for other in fan(of: end) where other & ~3 != corner & ~3 && !isGone(other) {
      let (ahead, behind) = (vertex(at: other.nextCorner), vertex(at: other.previousCorner))
      guard ahead == far || behind == far else { continue }
      let start = ahead == far ? other : other.previousCorner
      others += 1
      continues =
        vertex(at: start) == to && showsSameTexel(start, corner.nextCorner)
        && showsSameTexel(start.nextCorner, corner)
    }
    return others != 1 || !continues
  }

  @inline(__always)
  private func priceEdges(around vertex: UInt32) {
    let center = position(vertex)
    var quadric = Quadric()
    var state = State(refusals: states[Int(vertex)].refusals)
    // Round a closed fan, each neighbour comes once ahead and once behind, so these cancel.
    var (imbalance, differingBits): (UInt64, UInt32) = (0, 0)
    for corner in fan(of: vertex) {
      let (ahead, behind) = (
        self.vertex(at: corner.nextCorner), self.vertex(at: corner.previousCorner)
      )
      let normal = (position(ahead) - center).cross(position(behind) - center)
      addFacePlanes(at: corner, point: .zero, normal: normal, to: &quadric)
      imbalance &+= ahead.scrambled &- behind.scrambled
      differingBits |= (ahead ^ vertex) | (behind ^ vertex)
    }
    let blockBits = 32 - (differingBits / UInt32(Self.blockSize)).leadingZeroBitCount
    state.level = UInt8(min((blockBits + 2) / 3, Self.levelCount - 1))
    if fan(of: vertex).count < Self.maxFacesAtEdge, imbalance != 0 || texture != nil {
      state.isOnFeature = addFeaturePlanes(at: vertex, to: &quadric, origin: center)
    }
    quadrics[Int(vertex)] = quadric
    states[Int(vertex)] = state
  }

  @inline(__always)
  private func listEdges(from first: UInt32, _ maxDistance: Float, into list: inout [Candidate]) {
    let state = states[Int(first)]
    guard state.refusals < Self.maxRefusals else { return }
    for corner in fan(of: first) {
      let second = vertex(at: corner.nextCorner)
      guard first < second || state.isOnFeature,
        fan(of: first).count &+ fan(of: second).count <= Self.maxFacesAtEdge,
        states[Int(second)].refusals < Self.maxRefusals
      else { continue }
      if state.isOnFeature && !isFeature(from: corner, seenFrom: first) {
        // Its twin lists it; or it is a bridge between two features, which would be pinched.
        if first > second || states[Int(second)].isOnFeature { continue }
      }
      let half: Vector3 = (position(second) - position(first)) * 0.5
      let quadric = Quadric(quadrics[Int(first)], quadrics[Int(second)], halfEdge: half)
      let error =
        texture == nil
        ? quadric.error(at: quadric.minimum(refinements: 1))
        : min(quadric.error(at: half), quadric.error(at: -half))
      if error > quadric.weight * maxDistance * maxDistance { continue }
      // A trace of noise breaks the ties of regular grids evenly over the surface.
      let noise = Float(Int32(truncatingIfNeeded: (first &+ second &* 7919).scrambled >> 54))
      let cost = (error + quadric.weight * surcharge(first, second)) * (1 + noise / 65536)
      if cost.isFinite { list.append(Candidate(first: first, second: second, cost: cost)) }
    }
  }
}

extension UInt32 {
  @inline(__always) var scrambled: UInt64 {
    let mixed = UInt64(self) &* 0x9E37_79B9_7F4A_7C15
    return (mixed ^ mixed >> 32) &* 0xBF58_476D_1CE4_E5B9
  }
}
