/// The growing mesh, ready to draw. Surface that no kept photograph shows is amber.
public struct LiveMesh: Sendable {
  /// The triangles of a cube of blocks, so that a flat takes hundreds of draws and not thousands.
  package struct Chunk: Sendable {
    /// It differs whenever the contents do.
    package let revision: Int
    package var corners: [Corner] = []
    package var indices: [UInt32] = []
    var photographedTriangles = 0
  }

  package internal(set) var chunks: [SIMD3<Int32>: Chunk] = [:]

  /// How many triangles it has.
  public var triangleCount: Int { chunks.values.reduce(0) { $0 + $1.indices.count / 3 } }

  /// The share of them that texturing has a photograph for, from 0 to 1.
  public var photographedShare: Double {
    Double(chunks.values.reduce(0) { $0 + $1.photographedTriangles })
      / Double(max(1, triangleCount))
  }
}

/// Keeps a `LiveMesh` in step with a session's updates, rebuilding only the chunks that changed.
package struct LiveMeshBuilder {
  private struct Block {
    let mesh: Mesh
    /// A photograph that shows it, for as long as the session keeps that one.
    weak var witness: StoredPhotograph?
    var isPhotographed = false
  }

  package static let amber = RGBA(255, 170, 0)
  private static let amberShare: Float = 0.6
  private static let chunkShift: Int32 = 2
  /// Shared by all scans, so that a renderer never takes one scan's chunk for another's.
  private static let revisions = Locked(0)

  package private(set) var mesh = LiveMesh()
  private var blocks: [SIMD3<Int32>: [SIMD3<Int32>: Block]] = [:]
  private var photographs: [StoredPhotograph] = []

  package init() {}

  package mutating func apply(_ update: ScanUpdate, photographs newest: [StoredPhotograph]) {
    if update.startsOver { (blocks, mesh) = ([:], LiveMesh()) }
    var changed = Set<SIMD3<Int32>>()
    for block in update.changedBlocks {
      let chunk = block.id &>> Self.chunkShift
      blocks[chunk, default: [:]][block.id] =
        block.mesh.triangles.isEmpty ? nil : Block(mesh: block.mesh)
      changed.insert(chunk)
    }
    let hasOtherPhotographs = !newest.elementsEqual(photographs, by: ===)
    photographs = newest
    for chunk in hasOtherPhotographs ? Set(blocks.keys) : changed {
      let isRecolored = findWitnesses(in: chunk)
      if isRecolored || changed.contains(chunk) { mesh.chunks[chunk] = build(chunk) }
    }
  }

  /// Returns whether any block has gained or lost its photograph.
  private mutating func findWitnesses(in chunk: SIMD3<Int32>) -> Bool {
    var isRecolored = false
    for (id, var block) in blocks[chunk] ?? [:] where block.witness == nil {
      let samples = block.mesh.positions.spread(3)
      block.witness = photographs.last { samples.contains(where: $0.shows) }
      isRecolored = isRecolored || block.isPhotographed != (block.witness != nil)
      block.isPhotographed = block.witness != nil
      blocks[chunk]?[id] = block
    }
    return isRecolored
  }

  private func build(_ id: SIMD3<Int32>) -> LiveMesh.Chunk? {
    guard let members = blocks[id]?.values, !members.isEmpty else { return nil }
    var chunk = LiveMesh.Chunk(
      revision: Self.revisions.withLock { count in
        count += 1
        return count
      })
    for block in members {
      let (first, share) = (UInt32(chunk.corners.count), block.isPhotographed ? 0 : Self.amberShare)
      for (position, color) in zip(block.mesh.positions, block.mesh.colors) {
        let levels: Vector3 = color.levels + (Self.amber.levels - color.levels) * share
        chunk.corners.append(Corner(position, RGBA(levels: levels)))
      }
      for triangle in block.mesh.triangles {
        for corner in 0..<3 { chunk.indices.append(first + triangle[corner]) }
      }
      if block.isPhotographed { chunk.photographedTriangles += block.mesh.triangles.count }
    }
    return chunk
  }
}
