import ScanloomCore

extension Mesh {
  /// Drops loose pieces too small to be an object, and vertices that no triangle uses. The mesh has
  /// positions, triangles and at most colours.
  package mutating func removeSpeckle(voxelMeters: Float) {
    var pieces = pieceOfEachVertex()
    let sizes = triangleCounts(ofPieces: pieces)
    // A patch 6 voxels or 6 cm across, but never much beside the largest piece: a small object
    // scanned alone is not speckle.
    let sideVoxels = Swift.max(6, 0.06 / voxelMeters)
    let minTriangles = Swift.min(Int32(2 * sideVoxels * sideVoxels), (sizes.max() ?? 0) / 10)
    var keptCount = 0
    for vertex in pieces.indices {
      let size = sizes[Int(pieces[vertex])]
      let isKept = size > 0 && size >= minTriangles
      // From here on, the vertex's new number.
      pieces[vertex] = isKept ? UInt32(keptCount) : .max
      guard isKept else { continue }
      positions[keptCount] = positions[vertex]
      if !colors.isEmpty { colors[keptCount] = colors[vertex] }
      keptCount += 1
    }
    positions.removeLast(positions.count - keptCount)
    colors.removeLast(Swift.max(0, colors.count - keptCount))
    renumberTriangles(pieces)
  }

  private static let facesPerTask = 1 << 17

  /// For each vertex, the least vertex that triangles join it to.
  ///
  /// Faces and vertices come in much the same order. So each task joins the vertices of a range of
  /// its own, and leaves the few faces that reach beyond it for the end.
  private func pieceOfEachVertex() -> [UInt32] {
    var limits = [0]
    for face in stride(from: Self.facesPerTask, to: triangles.count, by: Self.facesPerTask) {
      limits.append(Swift.max(limits[limits.count - 1], Int(triangles[face].min())))
    }
    limits.append(positions.count)
    return Array(count: positions.count) { parents in
      for vertex in parents.indices { parents[vertex] = UInt32(truncatingIfNeeded: vertex) }
      let leftOver = Parallel.mapRanges(triangles.count, size: Self.facesPerTask) { faces in
        let task = faces.lowerBound / Self.facesPerTask
        let (first, end) = (UInt32(limits[task]), UInt32(limits[task + 1]))
        var beyond: [Triangle] = []
        for face in triangles[faces] {
          if Swift.min(Swift.min(face.x, face.y), face.z) >= first,
            Swift.max(Swift.max(face.x, face.y), face.z) < end
          {
            Self.join(face, in: parents)
          } else {
            beyond.append(face)
          }
        }
        return beyond
      }
      for faces in leftOver {
        for face in faces { Self.join(face, in: parents) }
      }
      // A parent is never greater than its child, so one pass upward reaches every root.
      for vertex in parents.indices { parents[vertex] = parents[Int(parents[vertex])] }
    }
  }

  @inline(__always)
  private static func join(_ face: Triangle, in parents: UnsafeMutableBufferPointer<UInt32>) {
    @inline(__always) func root(_ start: UInt32) -> UInt32 {
      var vertex = start
      while parents[Int(vertex)] != vertex {
        parents[Int(vertex)] = parents[Int(parents[Int(vertex)])]
        vertex = parents[Int(vertex)]
      }
      return vertex
    }
    let (first, second, third) = (root(face.x), root(face.y), root(face.z))
    let least = Swift.min(Swift.min(first, second), third)
    (parents[Int(first)], parents[Int(second)], parents[Int(third)]) = (least, least, least)
  }

  private func triangleCounts(ofPieces pieces: [UInt32]) -> [Int32] {
    let runs = Parallel.mapRanges(triangles.count, size: Self.facesPerTask) { faces in
      var runs: [(piece: UInt32, count: Int32)] = []
      var run = (piece: UInt32(0), count: Int32(0))
      for face in triangles[faces] {
        let piece = pieces[Int(face.x)]
        if piece != run.piece {
          runs.append(run)
          run = (piece, 0)
        }
        run.count += 1
      }
      return runs + [run]
    }
    var counts = [Int32](repeating: 0, count: pieces.count)
    for run in runs.joined() { counts[Int(run.piece)] += run.count }
    return counts
  }

  /// Drops the faces whose vertices have `UInt32.max` for their new number.
  private mutating func renumberTriangles(_ newNumbers: [UInt32]) {
    let keptCount = triangles.withUnsafeMutableBufferPointer { buffer in
      let faces = buffer
      let kept = Parallel.mapRanges(faces.count, size: Self.facesPerTask) { range in
        var end = range.lowerBound
        for old in faces[range] where newNumbers[Int(old.x)] != .max {
          faces[end] = Triangle(
            newNumbers[Int(old.x)], newNumbers[Int(old.y)], newNumbers[Int(old.z)])
          end += 1
        }
        return range.lowerBound..<end
      }
      guard let base = faces.baseAddress else { return 0 }
      return kept.reduce(0) { count, range in
        (base + count).update(from: base + range.lowerBound, count: range.count)
        return count + range.count
      }
    }
    triangles.removeLast(triangles.count - keptCount)
  }
}
