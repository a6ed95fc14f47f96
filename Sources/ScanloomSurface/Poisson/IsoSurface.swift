import ScanloomCore

extension IndicatorField {
  /// The field's zero set, in cells of the finest level, facing the positive side.
  ///
  /// Dual marching cubes (Schaefer and Warren, 2004): a cube joins the centres of the eight leaves
  /// around each corner of the hierarchy. Where levels meet, some of the eight are one leaf, so
  /// triangles grow with the cells and leave no cracks.
  package func zeroSet(reporter: Reporter = .init()) throws -> Mesh {
    var pieces: [SurfacePiece] = []
    for coarseness in levels.indices {
      try reporter.progress(.extract, coarseness, of: levels.count)
      pieces += Parallel.mapRanges(levels[coarseness].grid.count, size: 64) { blocks in
        PaddedBlock.with { padded in
          var marcher = BlockMarcher(levels: levels, coarseness: coarseness, padded: padded)
          for block in blocks { marcher.march(block) }
          return marcher.piece
        }
      }
    }
    var mesh = Mesh()
    var vertices = KeyIndex(capacity: pieces.reduce(0) { $0 + $1.positions.count })
    mesh.triangles.reserveCapacity(pieces.reduce(0) { $0 + $1.triangles.count })
    while let piece = pieces.popLast() {
      let numbers: [UInt32] = zip(piece.vertices.keys, piece.positions).map { key, position in
        let number = vertices.insert(key)
        if number == mesh.positions.count { mesh.positions.append(position) }
        return UInt32(number)
      }
      for face in piece.triangles {
        let (a, b, c) = (numbers[Int(face.x)], numbers[Int(face.y)], numbers[Int(face.z)])
        mesh.triangles.append(Triangle(a, b, c))
      }
    }
    return mesh
  }
}

/// Part of the surface. Parts that share a vertex give it the same key.
private struct SurfacePiece {
  var vertices = KeyIndex()
  var positions: [Vector3] = []
  var triangles: [Triangle] = []

  /// `kind` is the axis of the edge from `cell`, or 3 and up for the middles of its cube's loops.
  @inline(__always)
  mutating func vertex(at cell: GridCell, coarseness: Int, kind: Int, position: () -> Vector3)
    -> UInt32
  {
    let biased = (cell &+ (1 << 15)) & 0xFFFF
    let place = UInt64(biased.x) | UInt64(biased.y) << 16 | UInt64(biased.z) << 32
    let number = vertices.insert(place | UInt64(coarseness << 3 | kind) << 48)
    if number == positions.count { positions.append(position()) }
    return UInt32(number)
  }
}

/// Marches the cubes of one level, a block at a time.
private struct BlockMarcher {
  private let level: IndicatorField.Level
  private let finer, coarser: IndicatorField.Level?
  private let coarseness: Int
  private let padded: PaddedBlock
  private var block = 0
  /// For each padded row, a bit for each cell that is negative, is missing here, or has children.
  private var rows = [(inside: Int, missing: Int, refined: Int)](repeating: (0, 0, 0), count: 100)
  private(set) var piece = SurfacePiece()

  private static let loops = (0..<256).map(CubeCases.loops(inside:))

  init(levels: [IndicatorField.Level], coarseness: Int, padded: PaddedBlock) {
    (level, self.coarseness, self.padded) = (levels[coarseness], coarseness, padded)
    finer = coarseness > 0 ? levels[coarseness - 1] : nil
    coarser = coarseness + 1 < levels.count ? levels[coarseness + 1] : nil
  }

  mutating func march(_ block: Int) {
    self.block = block
    gatherLeaves()
    for z in 0..<9 {
      for y in 0..<9 {
        let first = y + 10 * z
        let (a, b, c, d) = (rows[first], rows[first + 1], rows[first + 10], rows[first + 11])
        let some = a.inside | b.inside | c.inside | d.inside
        let all = a.inside & b.inside & c.inside & d.inside
        let refined = a.refined | b.refined | c.refined | d.refined
        // A cube that touches a refined cell belongs to the finer level.
        var cut = (some | some >> 1) & ~(all & all >> 1) & ~(refined | refined >> 1) & 0x1FF
        while cut != 0 {
          let x = cut.trailingZeroBitCount
          cut &= cut - 1
          @inline(__always) func corners(_ a: Int, _ b: Int, _ c: Int, _ d: Int) -> Int {
            let front: Int = (a &>> x & 3) | (b &>> x & 3) << 2
            return front | (c &>> x & 3) << 4 | (d &>> x & 3) << 6
          }
          addCube(
            at: GridCell(Int32(x), Int32(y), Int32(z)) &- 1,
            inside: corners(a.inside, b.inside, c.inside, d.inside),
            missing: corners(a.missing, b.missing, c.missing, d.missing))
        }
      }
    }
  }

  /// Fills the padded block with the value of the leaf at each cell, and sets `rows`.
  private mutating func gatherLeaves() {
    let (grid, source, values) = (level.grid, level.field.values, padded.values)
    let parent = coarser?.grid.number(ofBlock: grid.blocks[block] &>> 1)
    let offset = (grid.blocks[block] & 1) &* 8
    let refinedRows = refinedRows()
    for row in 0..<100 {
      let (y, z, first) = (row % 10 - 1, row / 10 - 1, 10 * row)
      let (left, right) = (grid.place(-1, y, z, from: block), grid.place(8, y, z, from: block))
      let middle = grid.place(0, y, z, from: block)
      values[first] = source[left]
      values[row: first + 1] = source[row: middle]
      values[first + 9] = source[right]
      var missing = middle >> 9 == grid.count ? 0x1FE : 0
      missing |= (left >> 9 == grid.count ? 1 : 0) | (right >> 9 == grid.count ? 0x200 : 0)
      if missing != 0, let coarser, let parent {
        let (parentY, parentZ) = ((Int(offset.y) + y) >> 1, (Int(offset.z) + z) >> 1)
        for x in 0..<10 where missing &>> x & 1 == 1 {
          let place = coarser.grid.place(
            (Int(offset.x) + x - 1) >> 1, parentY, parentZ, from: parent)
          values[first + x] = coarser.field.values[place]
        }
      }
      var inside = 0
      for x in 0..<10 { inside |= (values[first + x] < 0 ? 1 : 0) &<< x }
      rows[row] = (inside, missing, refinedRows[(y + 4) >> 2 + 4 * ((z + 4) >> 2)])
    }
  }

  /// A finer block covers 4×4×4 cells, so the padded rows fall into 4×4 kinds.
  private func refinedRows() -> SIMD16<Int> {
    var masks = SIMD16<Int>.zero
    guard let finer else { return masks }
    let first = level.grid.blocks[block] &* 2 &- 1
    let spans = SIMD4<Int>(0x001, 0x01E, 0x1E0, 0x200)
    for slot in 0..<Int32(64)
    where finer.grid.number(ofBlock: first &+ GridCell(slot & 3, slot >> 2 & 3, slot >> 4)) != nil {
      masks[Int(slot >> 2)] |= spans[Int(slot & 3)]
    }
    return masks
  }

  private mutating func addCube(at cube: GridCell, inside: Int, missing: Int) {
    // Of the blocks that a cube touches, the one with its first existing corner takes it.
    let owner = cube &+ Self.step(to: (~missing).trailingZeroBitCount)
    guard (owner.x | owner.y | owner.z) & ~7 == 0 else { return }
    guard missing != 0, coarser != nil else {
      let edges = CubeCases.triangleEdges[inside]
      for first in stride(from: 0, to: edges.count, by: 3) {
        var face = Triangle.zero
        for corner in 0..<3 {
          face[corner] = vertex(on: Int(edges[first + corner]), of: cube, coarse: 0)
        }
        piece.triangles.append(face)
      }
      return
    }
    for (number, loop) in Self.loops[inside].enumerated() {
      let ring = loop.map { vertex(on: $0, of: cube, coarse: missing) }
      let distinct = ring.indices.filter { ring[$0] != ring[($0 + 1) % ring.count] }
      addPolygon(distinct.map { ring[$0] }, of: cube, number: number)
    }
  }

  /// A fan around a new vertex. A diagonal of a collapsed cube could be its neighbour's edge too.
  private mutating func addPolygon(_ ring: [UInt32], of cube: GridCell, number: Int) {
    if ring.count == 3 { piece.triangles.append(Triangle(ring[0], ring[1], ring[2])) }
    guard ring.count > 3 else { return }
    let sum = ring.reduce(Vector3.zero) { $0 + piece.positions[Int($1)] }
    let cell = level.grid.blocks[block] &* 8 &+ cube
    let middle = piece.vertex(at: cell, coarseness: coarseness, kind: 3 + number) {
      sum / Float(ring.count)
    }
    for side in ring.indices {
      piece.triangles.append(Triangle(middle, ring[side], ring[(side + 1) % ring.count]))
    }
  }

  /// The crossing on a cube's edge. `coarse` has a bit for each corner that is a coarser leaf.
  private mutating func vertex(on edge: Int, of cube: GridCell, coarse: Int) -> UInt32 {
    let (corner, axis) = (edge / 3, edge % 3)
    let other = corner | 1 &<< axis
    let (from, to) = (cube &+ Self.step(to: corner), cube &+ Self.step(to: other))
    let (fromShift, toShift) = (Int32(coarse &>> corner & 1), Int32(coarse &>> other & 1))
    let (base, size, values) = (
      level.grid.blocks[block] &* 8, Float(1 &<< coarseness), padded.values
    )
    let shared = fromShift & toShift
    let (cell, edgeCoarseness) = ((base &+ from) &>> shared, coarseness + Int(shared))
    return piece.vertex(at: cell, coarseness: edgeCoarseness, kind: axis) {
      func leaf(_ cell: GridCell, _ shift: Int32) -> (center: Vector3, value: Float) {
        let center: Vector3 = ((base &+ cell) &>> shift).asVector + 0.5
        let place = PaddedBlock.place(Int(cell.x), Int(cell.y), Int(cell.z))
        return (center * (size * Float(1 + shift)), Self.straightened(values[place]))
      }
      let (start, end) = (leaf(from, fromShift), leaf(to, toShift))
      // Short of the ends, so that no two vertices coincide.
      let share = (start.value / (start.value - end.value)).clamped(to: 0.005...0.995)
      return start.center + (end.center - start.center) * share
    }
  }

  /// Roughly in proportion to the distance from the surface. The field is a smooth step, and
  /// interpolating it as if it were a ramp would leave terraces on gentle slopes.
  @inline(__always) private static func straightened(_ value: Float) -> Float {
    let square = min(value * value, 0.21)
    return value * (1 + square * (0.8 + 4.3 * square))
  }

  @inline(__always) private static func step(to corner: Int) -> GridCell {
    GridCell(Int32(corner & 1), Int32(corner >> 1 & 1), Int32(corner >> 2 & 1))
  }
}
