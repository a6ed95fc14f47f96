import ScanloomCore

/// Carries a floor, a wall or a ceiling on from what was measured, wherever the room lies in front
/// of it and nothing was seen through it.
struct RegionCompletion {
  /// A region reaches at most this far from what was measured, and spans gaps as wide.
  static let reachMeters: Float = 2.5
  /// How far from its plane the room may begin: a tall room's height, and a deep sofa's depth.
  private static let (storeyMeters, furnitureMeters): (Float, Float) = (2.6, 1.1)
  /// Nothing is hidden behind a surface this near, which is the wall or the floor itself.
  private static let coverMeters: Float = 0.3
  /// A wall that this many frames looked at without a reading has a window or a doorway there.
  private static let openingBlanks: UInt8 = 3
  /// Rays that graze a jamb do not count as passing, so an opening goes on this far where no wall
  /// was measured.
  private static let jambSquares = 2
  /// Rounds of blurring that take the steps out of a border.
  private static let smoothingRounds = 4

  private(set) var shares: Raster<Float>
  /// Unseen lattice points with nothing but more such between them, the region and the room.
  private(set) var opened: [GridCell] = []
  private let region: PlaneRegion
  private let occupancy: Occupancy
  /// For each square, whether something speaks against a surface there.
  private var isOpen: [Bool] = []
  /// For each square of a floor or a ceiling, the wall that it ends at, if any.
  private var feet: [ScenePlane?] = []

  init(of region: PlaneRegion, walls: [PlaneRegion], in occupancy: Occupancy) {
    (self.region, self.occupancy, shares) = (region, occupancy, region.shares)
    guard region.role != .furniture else { return }
    let seen = shares.pixels.indices.map { isSeenThrough(region.point(ofSquare: $0)) }
    // A speck of an opening is noise.
    let around = (-1...1).flatMap { row in (-1...1).map { row * shares.width + $0 } }
    isOpen = seen.indices.map { index in
      seen[index] && around.count { seen.indices.contains(index + $0) && seen[index + $0] } > 3
    }
    for _ in 0..<(region.role == .wall ? Self.jambSquares : 0) {
      isOpen = isOpen.indices.map { [isOpen, shares] index in
        isOpen[index]
          || (shares.pixels[index] == 0
            && around.contains { isOpen.indices.contains(index + $0) && isOpen[index + $0] })
      }
    }
    for index in isOpen.indices where isOpen[index] { shares.pixels[index] = 0 }
    feet = shares.pixels.indices.map { index in
      let point = region.point(ofSquare: index)
      return region.role == .wall
        ? nil : walls.first { meets($0, at: point, depthMeters: region.squareMeters) }?.plane
    }
    let columns = shares.pixels.indices.filter { shares.pixels[$0] > 0 }.map { $0 % shares.width }
    let slack = Int(Self.furnitureMeters / region.squareMeters)
    let span = (columns.min() ?? 0) - slack...(columns.max() ?? 0) + slack
    var opened: [GridCell] = []
    grow { [self] index in
      guard let column = column(over: region.point(ofSquare: index)) else { return false }
      if column.isClear { opened += column.unseen }
      // Past a wall's measured ends, what stands before it may be the next wall.
      return column.isClear || region.role != .wall || span.contains(index % shares.width)
    }
    self.opened = opened
    let spans = spannedSquares()
    grow { [self] index in
      let point = region.point(ofSquare: index)
      return spans[index]
        && (region.role == .wall || feet[index] != nil
          || !walls.contains { meets($0, at: point, depthMeters: Self.furnitureMeters) })
    }
    for index in isOpen.indices where shares.pixels[index] > region.shares.pixels[index] {
      if isCovered(region.point(ofSquare: index)) { shares.pixels[index] = 0 }
    }
    smooth()
  }

  /// Adds the squares that pass, and that can be reached along others that do without crossing a
  /// wall.
  private mutating func grow(where isWanted: (Int) -> Bool) {
    let width = shares.width
    var isTried = shares.pixels.map { $0 > 0 }
    var ring = isTried.indices.filter { isTried[$0] }
    for _ in 0..<Int(Self.reachMeters / region.squareMeters) {
      var next: [Int] = []
      for index in ring where feet[index] == nil {
        for other in [index - 1, index + 1, index - width, index + width]
        where isTried.indices.contains(other) && !isTried[other] {
          isTried[other] = true
          guard !isOpen[other], isWanted(other) else { continue }
          shares.pixels[other] = 1
          next.append(other)
        }
      }
      ring = next
    }
  }

  /// The squares in gaps along a row or a column of the region, or between it and the front of a wall.
  private func spannedSquares() -> [Bool] {
    var isSpanned = [Bool](repeating: false, count: isOpen.count)
    let (width, height, gap) = (
      shares.width, shares.height, Int(Self.reachMeters / region.squareMeters)
    )
    let lines =
      (0..<height).map { Array($0 * width..<($0 + 1) * width) }
      + (0..<width).map { Array(stride(from: $0, to: width * height, by: width)) }
    for line in lines {
      let inside = line.indices.filter {
        shares.pixels[line[$0]] > 0 || feet[line[$0]] != nil
      }
      for (from, to) in zip(inside, inside.dropFirst()) where to - from <= gap {
        let middle = region.point(ofSquare: line[(from + to) / 2])
        let ends = [from, to].filter { shares.pixels[line[$0]] == 0 }.compactMap { feet[line[$0]] }
        guard ends.allSatisfy({ $0.height(of: middle) > 0 }) else { continue }
        for place in from...to { isSpanned[line[place]] = true }
      }
    }
    return isSpanned
  }

  /// Rounds the border, a little outside so that two regions meet in a corner, but well clear of
  /// openings, whose measured edges must stand.
  private mutating func smooth() {
    let (lastX, lastY) = (shares.width - 1, shares.height - 1)
    func blurred(_ image: Raster<Float>) -> Raster<Float> {
      Raster(width: image.width, height: image.height) { x, y in
        (image[max(x - 1, 0), y] + image[min(x + 1, lastX), y] + image[x, max(y - 1, 0)]
          + image[x, min(y + 1, lastY)] + image[x, y]) / 5
      }
    }
    let open = blurred(
      Raster(width: shares.width, height: shares.height, pixels: isOpen.map { $0 ? 1 : 0 }))
    for _ in 0..<Self.smoothingRounds { shares = blurred(shares) }
    shares.pixels = zip(shares.pixels, open.pixels).map { min(1, 1.5 * $0, max(0, 1 - 3 * $1)) }
  }

  private func isSeenThrough(_ point: Vector3) -> Bool {
    let cellMeters = occupancy.cellMeters
    // A floor or a ceiling spans farther than a wall, and so strays farther from its plane.
    let depth = region.role == .wall ? cellMeters : 2 * cellMeters
    let behind = occupancy.sample(at: point - region.plane.normal * depth)
    guard !behind.isFree, !behind.isGlimpsed else { return true }
    guard region.role == .wall else { return false }
    let evidence = occupancy.evidence[GridCell(nearest: point / cellMeters)]
    return evidence.blanks >= Self.openingBlanks && evidence.hits <= evidence.blanks / 4
  }

  /// Whether a measured surface lies just in front, as a wall does before the plane of its doors.
  private func isCovered(_ point: Vector3) -> Bool {
    func sample(_ height: Float) -> Occupancy.Sample {
      occupancy.sample(at: point + region.plane.normal * height)
    }
    let step = occupancy.cellMeters / 2
    return stride(from: step, to: Self.coverMeters / (region.role == .wall ? 1 : 2), by: step)
      .contains {
        sample($0).distance < 0 && sample($0 + step).emptiness < -0.5
          && sample($0 + 3 * step).distance > 0.25
      }
  }

  /// Whether a wall, carried on, would meet this floor or ceiling at a point, or that far in
  /// front of it.
  private func meets(_ wall: PlaneRegion, at point: Vector3, depthMeters: Float) -> Bool {
    guard (-depthMeters * 1.25..<region.squareMeters / 4).contains(wall.plane.height(of: point))
    else { return false }
    return stride(from: Float(0), to: Self.storeyMeters, by: 2 * region.squareMeters).contains {
      wall.share(at: wall.plane.planeFromWorld * (point + region.plane.normal * $0)) > 0.5
    }
  }

  /// Nil unless the room lies in front of the point. Otherwise, the unseen lattice points on the
  /// way to it, and whether nothing stands between.
  private func column(over point: Vector3) -> (unseen: [GridCell], isClear: Bool)? {
    var (unseen, isClear) = ([GridCell](), true)
    let (cellMeters, normal) = (occupancy.cellMeters, region.plane.normal)
    let reach = region.role == .wall ? Self.furnitureMeters : Self.storeyMeters
    for height in stride(from: cellMeters / 2, to: reach, by: cellMeters / 2) {
      let place = GridCell(nearest: (point + normal * height) / cellMeters)
      let sample = occupancy.lattice[place]
      if sample.distance > 0.5, sample.glimpse == 0 { return (unseen, isClear) }
      if sample.weight == 0, region.plane.height(of: place.asVector * cellMeters) > 0 {
        unseen.append(place)
      }
      if sample.isSolid, height > cellMeters { isClear = false }
    }
    return nil
  }
}
