import ScanloomCore

extension Mesh {
  /// The mesh with fewer triangles, made by collapsing the edges that change its shape least.
  ///
  /// Simplifying stops at whichever limit it meets first, and warns if that leaves more than
  /// `maxTriangles`. The mesh is welded first, unless it is within `maxTriangles` already. Colours,
  /// normals and densities are carried along. A texture keeps its pages and its seams, which limits
  /// how far a mesh of many small charts can go.
  ///
  /// - Parameters:
  ///   - maxTriangles: The number of triangles to come down to.
  ///   - maxErrorMeters: No vertex of the input ends up farther than this from the result.
  ///   - reporter: Receives progress and the time of the stage "simplify".
  public func simplified(
    maxTriangles: Int? = nil, maxErrorMeters: Float? = nil, reporter: Reporter = Reporter()
  ) throws -> Mesh {
    guard maxTriangles != nil || maxErrorMeters != nil else {
      throw ScanloomError(
        .invalidOption, "simplifying needs a triangle count, an error bound or both")
    }
    let target = maxTriangles ?? 1
    guard target >= 1 else {
      throw ScanloomError(.invalidOption, "cannot simplify to \(target) triangles")
    }
    if let maxErrorMeters, !(maxErrorMeters >= 0) {
      throw ScanloomError(
        .invalidOption, "the error bound must be zero or more, not \(maxErrorMeters)")
    }
    try validate()
    guard triangles.count > target else { return self }
    let result = try reporter.timing(.simplify, welded)
      .simplifiedAsWelded(maxTriangles: target, maxErrorMeters: maxErrorMeters, reporter: reporter)
    if let maxTriangles, result.triangles.count > maxTriangles {
      let obstacle =
        maxErrorMeters.map { "move the surface by more than \($0) m" }
        ?? (texture == nil ? "fold or tear the surface" : "tear the texture at its seams")
      reporter.warn(
        .doubtfulModel,
        "simplified to \(result.triangles.count.counting("triangle")), not \(maxTriangles.grouped): "
          + "fewer would \(obstacle)")
    }
    return result
  }

  /// For a valid mesh that is welded and has no unused vertices. It gives no warning.
  package func simplifiedAsWelded(
    maxTriangles: Int = 1, maxErrorMeters: Float? = nil, reporter: Reporter
  ) throws -> Mesh {
    guard triangles.count > maxTriangles else { return self }
    return try reporter.timing(.simplify) {
      var simplifier = Simplifier(self, target: maxTriangles, maxErrorMeters: maxErrorMeters)
      defer { simplifier.deallocate() }
      try simplifier.run(reporter: reporter)
      return simplifier.mesh.result(like: self)
    }
  }
}

/// Simplifies in passes. Each prices every edge and collapses the cheapest share of them: those
/// inside a block in parallel, then those inside eight blocks, and so on.
private struct Simplifier {
  private(set) var mesh: WorkingMesh
  private let bound: ErrorBound?
  private let target: Int

  init(_ welded: Mesh, target: Int, maxErrorMeters: Float?) {
    // An error bound is about distance alone.
    let mesh = WorkingMesh(welded, weighsColor: maxErrorMeters == nil)
    self.mesh = mesh
    self.target = target
    bound = maxErrorMeters.map { ErrorBound(meters: $0, for: mesh) }
  }

  func deallocate() {
    mesh.deallocate()
    bound?.deallocate()
  }

  mutating func run(reporter: Reporter) throws {
    let initialCount = mesh.faceCount
    // Cheap edges that were refused are likely to be again, so the next pass looks past them.
    var refusedEdges = 0
    while mesh.faceCount > target {
      try reporter.progress(.simplify, initialCount - mesh.faceCount, of: initialCount - target)
      let blocks = mesh.candidatesByBlock(maxDistance: bound?.distance ?? .infinity)
      // Passes shrink towards the end, where the order of collapses matters most.
      let wanted = max((mesh.faceCount - target) / 2, mesh.faceCount / 50) + 1
      let maxCost = Self.cost(atRank: wanted + refusedEdges, in: blocks)
      let tally = collapse(blocks, maxCost: maxCost)
      let isWorthwhile = tally.removedFaces > (bound == nil ? 0 : mesh.faceCount / 50)
      refusedEdges = isWorthwhile ? tally.refusedEdges : 2 * max(refusedEdges, wanted)
      mesh.compact()
      if maxCost == .infinity && !isWorthwhile { break }
    }
    try reporter.progress(.simplify, 1, of: 1)
  }

  private func collapse(_ blocks: [[Candidate]], maxCost: Float) -> EdgeCollapser.Tally {
    let chosen = Parallel.map(blocks.count) { block in
      var byLevel = [[Candidate]](repeating: [], count: WorkingMesh.levelCount)
      for edge in blocks[block] where edge.cost <= maxCost {
        byLevel[Int(max(mesh.states[Int(edge.first)].level, mesh.states[Int(edge.second)].level))]
          .append(edge)
      }
      return byLevel
    }
    var tally = EdgeCollapser.Tally()
    for level in 0..<WorkingMesh.levelCount {
      let excess = mesh.faceCount - target - tally.removedFaces
      // Tasks cannot share a budget, so they run apart only where they cannot exhaust it.
      let mayExhaust =
        (bound == nil || target > 1) && 2 * chosen.reduce(0) { $0 + $1[level].count } > excess
      let isLast = mayExhaust || level + 1 == WorkingMesh.levelCount
      let parts = Parallel.mapRanges(
        chosen.count, size: isLast ? max(chosen.count, 1) : 1 << (3 * level)
      ) {
        let edges = chosen[$0].flatMap { isLast ? Array($0[level...].joined()) : $0[level] }
        return EdgeCollapser.collapse(
          edges, of: mesh, bound: bound, maxCost: maxCost, faceBudget: excess)
      }
      tally.removedFaces += parts.reduce(0) { $0 + $1.removedFaces }
      tally.refusedEdges += parts.reduce(0) { $0 + $1.refusedEdges }
      if isLast { break }
    }
    return tally
  }

  /// About the `rank`th lowest cost, from a sample; infinite where there are not that many.
  private static func cost(atRank rank: Int, in blocks: [[Candidate]]) -> Float {
    let step = blocks.reduce(0) { $0 + $1.count } / 4096 + 1
    let sample = blocks.flatMap { block in
      stride(from: 0, to: block.count, by: step).map { block[$0].cost }
    }
    return rank / step < sample.count ? sample.sorted()[rank / step] : .infinity
  }
}
