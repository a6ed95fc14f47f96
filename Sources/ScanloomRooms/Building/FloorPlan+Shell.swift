import ScanloomCore

/// The walls, the floor or the stairs of one storey, as closed solids.
struct ShellPart {
  let name: String
  let storey: Int
  let color: RGBA
  /// Each flat face has vertices of its own, so that edges stay sharp.
  var mesh = Mesh()
}

extension FloorPlan {
  /// How thick floors are built.
  static let slabThickness = 0.1

  /// The building with its doors and windows cut out, and no ceilings. It is +Y up, with each
  /// point (x, z) where the plan has it.
  func shellParts() -> [ShellPart] {
    // Survey coordinates are too large for a mesh's single precision.
    let corner = rooms[0].outline[0]
    let origin = corner.length > 1000 ? corner.rounded(.down) : .zero
    let plan = mapping { $0 - origin }
    return plan.inhabitedMasonry.flatMap { masonry in
      let storey = masonry.storey
      var parts = [
        ShellPart(name: "Walls", storey: storey, color: RGBA(238, 234, 226)),
        ShellPart(name: "Floor", storey: storey, color: RGBA(205, 180, 145)),
        ShellPart(name: "Stairs", storey: storey, color: RGBA(170, 140, 105)),
      ]
      parts[0].mesh.addWalls(masonry)
      parts[1].mesh.addPrism(plan.floorSlab(under: masonry), heights: -Self.slabThickness...0)
      for step in plan.stairs.filter({ $0.storey == storey }).flatMap(\.steps) {
        parts[2].mesh.addPrism([step.solidOutline], heights: step.heights)
      }
      for index in parts.indices {
        parts[index].mesh.origin = SIMD3(origin.x, storeys[storey].floorLevelMeters, origin.y)
      }
      return parts.filter { !$0.mesh.triangles.isEmpty }
    }
  }

  /// The floor under the rooms and their walls, less the wells of the stairs that come up to it.
  func floorSlab(under masonry: Masonry) -> [[Point]] {
    let wells = stairs.filter { $0.storey == masonry.storey - 1 }.flatMap(\.steps)
      .map { $0.solidOutline.outset(by: 0.005) }
    // It stands a little proud of the walls, so that the two solids share no edge.
    let rims = masonry.overlay.loops { masonry.wall(covering: $0) != nil || masonry.isInRoom($0) }
      .map { $0.withoutIdleCorners() }.filter { abs($0.signedArea) > 0.1 }
      .map { $0.outset(by: 0.01) }
    return Overlay(polygons: wells + rims)
      .loops { $0.first ?? -1 >= wells.count && $0.count % 2 == 1 }
      .map { $0.withoutIdleCorners() }.filter { abs($0.signedArea) > 0.01 }
  }
}

extension FloorPlan.Stair.Step {
  /// A hair smaller than the tread, so that neighbouring steps stay separate solids.
  var solidOutline: [Point] {
    (outline.signedArea < 0 ? outline.reversed() : outline).outset(by: -0.001)
  }

  /// Thick enough to reach below the tread before it.
  var heights: ClosedRange<Double> { max(0, heightMeters - 0.25)...heightMeters }
}

extension Mesh {
  fileprivate mutating func addPrism(_ region: [[Point]], heights: ClosedRange<Double>) {
    addCap(region, at: heights.upperBound, facesUp: true)
    addCap(region, at: heights.lowerBound, facesUp: false)
    for side in region.flatMap(\.sides) { addSide(side, heights: heights) }
  }

  /// Sides are split at every sill and head, so that each edge has exactly one face on either side.
  fileprivate mutating func addWalls(_ masonry: Masonry) {
    let whole = 0...masonry.heightMeters
    func snapped(_ height: Double) -> Double {
      height > whole.upperBound - 0.02 ? whole.upperBound : (height * 200).rounded() / 200
    }
    let holes = masonry.gaps.map { snapped($0.heights.lowerBound)...snapped($0.heights.upperBound) }
    let levels = Set((holes + [whole]).flatMap { [$0.lowerBound, $0.upperBound] }).sorted()
    func isSolid(_ cover: [Int], band: Int) -> Bool {
      guard levels.indices.dropLast().contains(band), masonry.wall(covering: cover) != nil else {
        return false
      }
      let middle = (levels[band] + levels[band + 1]) / 2
      return !masonry.gaps(covering: cover).contains { holes[$0].contains(middle) }
    }
    let borders = masonry.overlay.borders
    for (band, height) in levels.enumerated() {
      for facesUp in [true, false] {
        let region = masonry.overlay.loops {
          isSolid($0, band: band - 1) == facesUp && isSolid($0, band: band) != facesUp
        }
        addCap(region, at: height, facesUp: facesUp)
      }
      for (side, inner, outer) in borders
      where isSolid(inner, band: band) && !isSolid(outer, band: band) {
        addSide(side, heights: height...levels[band + 1])
      }
    }
  }

  private mutating func addCap(_ region: [[Point]], at height: Double, facesUp: Bool) {
    let (first, up) = (UInt32(positions.count), Vector3(0, 1, 0))
    var (corners, loops): ([Vector3], [[Int]]) = ([], [])
    for loop in region where loop.count > 2 {
      loops.append(Array(corners.count..<corners.count + loop.count))
      corners += loop.map { SIMD3($0.x, height, $0.y).narrowed }
    }
    // A plan's outlines run anticlockwise when seen from below.
    for triangle in EarClipping.triangulate(loops: loops, of: corners, normal: -up) {
      let indices = Triangle(truncatingIfNeeded: triangle) &+ first
      triangles.append(facesUp ? Triangle(indices.x, indices.z, indices.y) : indices)
    }
    positions += corners
    normals += corners.map { _ in facesUp ? up : -up }
  }

  private mutating func addSide(_ side: Segment, heights: ClosedRange<Double>) {
    let corners = [
      (side.start, heights.lowerBound), (side.start, heights.upperBound),
      (side.end, heights.upperBound), (side.end, heights.lowerBound),
    ]
    let (first, outward) = (UInt32(positions.count), -side.direction.turned)
    positions += corners.map { SIMD3($0.x, $1, $0.y).narrowed }
    normals += corners.map { _ in SIMD3(outward.x, 0, outward.y).narrowed }
    triangles += [Triangle(0, 1, 2) &+ first, Triangle(0, 2, 3) &+ first]
  }
}
