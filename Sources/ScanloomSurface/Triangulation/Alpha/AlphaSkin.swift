import ScanloomCore

extension AlphaBoundary {
  /// A solid's whole boundary, but only the front of a sheet, with no edge used twice one way.
  func skin(over points: MeshingPoints) -> [Triangle] {
    let mesh = Mesh(positions: points.positions)
    let normals = Parallel.map(sides.count, size: 8192) { mesh.areaNormal(of: sides[$0].face) }
    let agreements = Parallel.map(sides.count, size: 8192) {
      normals[$0].normalized.dot(points.meanNormal(of: sides[$0].face).normalized)
    }
    let spaces = spaces(normals, agreements, vertexCount: points.positions.count)
    // A ball inside an object cannot reach its thin parts. So where the back of the sheets has more
    // faces than the front, the back is taken, and turned to face as the normals do.
    let sheets = spaces.filter(\.linesSheet)
    let (all, front) = sheets.reduce((0, 0)) { ($0.0 + $1.sides, $0.1 + $1.frontSides) }
    let takesBack = 1000 * front < 499 * all
    // Where faces contend for an edge, the one that best follows the normals goes first.
    var ranks = [[Triangle]](repeating: [], count: 16)
    for (side, towardFront) in zip(sides, agreements) {
      let space = spaces[Int(side.space)]
      let isTurned = takesBack && space.linesSheet
      let agreement = isTurned ? -towardFront : towardFront
      guard space.keeps(agreement: agreement, takingBack: takesBack) else { continue }
      let face = isTurned ? Triangle(side.face.x, side.face.z, side.face.y) : side.face
      ranks[Int((8 - 8 * agreement).clamped(to: 0...15))].append(face)
    }
    var fans = Fans(vertexCount: points.positions.count)
    for face in ranks.joined() where fans.admits(face) { fans.add(face) }
    GapCloser.closeGaps(in: &fans, over: points, radius: alpha)
    return fans.triangles
  }

  private func spaces(_ normals: [Vector3], _ agreements: [Float], vertexCount: Int) -> [Space] {
    // At a vertex of a sheet, the normals of front and back cancel.
    var sums = [SIMD4<Float>](repeating: .zero, count: vertexCount)
    for (side, normal) in zip(sides, normals) {
      for corner in 0..<3 { sums[Int(side.face[corner])] += SIMD4(normal.normalized, 1) }
    }
    var isOutside = [Bool](repeating: false, count: vertexCount)
    for side in sides where side.space == 0 {
      for corner in 0..<3 { isOutside[Int(side.face[corner])] = true }
    }
    var spaces: [Space] = []
    for (side, agreement) in zip(sides, agreements) {
      let (space, sum) = (Int(side.space), sums[Int(side.face.x)])
      while spaces.count <= space { spaces.append(Space()) }
      spaces[space].sides += 1
      if Vector3(sum.x, sum.y, sum.z).length < 0.3 * sum.w { spaces[space].sheetSides += 1 }
      if agreement > 0 { spaces[space].frontSides += 1 }
      // Where a solid's wall is one point thick, the cavity behind it would fight for its edges.
      let touchesOutside = space > 0 && (0..<3).contains { isOutside[Int(side.face[$0])] }
      if touchesOutside && !spaces[0].linesSheet { spaces[space].isHidden = true }
    }
    return spaces
  }
}

/// Counts of the sides around one connected empty space.
private struct Space {
  var (sides, sheetSides, frontSides) = (0, 0, 0)
  var isHidden = false

  var linesSheet: Bool { 8 * sheetSides >= sides }

  /// A space on one side of a closed sheet is kept or dropped whole, so that no pinholes open.
  func keeps(agreement: Float, takingBack: Bool) -> Bool {
    guard !isHidden else { return false }
    let agreeing = takingBack ? sides - frontSides : frontSides
    if !linesSheet || 10 * agreeing > 9 * sides { return true }
    return 10 * agreeing >= sides && agreement > 0
  }
}
