import ScanloomCore

/// The part of a plane that is the scene's surface: what was measured and, for a floor, a wall or
/// a ceiling, what must lie hidden or unseen beside it.
struct PlaneRegion: Sendable {
  /// What part a plane plays in a room.
  enum Role { case floor, ceiling, wall, furniture }

  /// A plane within 10° of level or plumb counts as such.
  private static let tiltSine: Float = 0.17
  private static let leastSquareMeters: Float = 1
  /// A coarser lattice cannot tell where a room ends, so nothing is filled.
  private static let maxCellMeters: Float = 0.45
  /// A wall was seen over this much height, which the front of a worktop or a sofa is not.
  private static let wallHeightMeters: Float = 1.1
  /// Beside a table or a bed, the room goes on this far out and this far below its top.
  private static let (besideMeters, belowMeters): (Float, Float) = (0.6, 0.25)

  /// A plane follows bends that are longer than this, where they are deeper than the sensor's
  /// errors. Taking them out would part the surface from its photographs.
  private static let (bowReachMeters, flatMeters): (Float, Float) = (0.16, 0.002)

  let plane: ScenePlane
  let role: Role
  /// The side of a square. Square (0, 0) lies at `firstMeters` in the plane's axes.
  let squareMeters: Float
  private let firstMeters: SIMD2<Float>
  /// For each square, from 0 outside the region to 1 inside.
  var shares: Raster<Float>
  /// For each square, how far the surface around it lies in front of the plane.
  private var bowMeters = Raster<Float>(width: 0, height: 0, repeating: 0)

  /// The planes' regions. Unseen space between a region and the room is opened up in `occupancy`.
  static func all(of planes: [ScenePlane], up: Vector3, in occupancy: inout Occupancy)
    -> [PlaneRegion]
  {
    let roles = Parallel.map(planes.count) { [occupancy] in
      role(of: planes[$0], up: up, in: occupancy)
    }
    // With their axes along the walls, regions get straight borders.
    let mainWall = roles.firstIndex(of: .wall).map { planes[$0].normal } ?? .zero
    var regions = zip(planes, roles).map { plane, role in
      PlaneRegion(
        plane.turned(along: role == .wall ? up.cross(plane.normal) : mainWall), role: role,
        squareMeters: occupancy.cellMeters)
    }
    let walls = regions.filter { $0.role == .wall }
    let completed = Parallel.map(regions.count) { [regions, occupancy] in
      RegionCompletion(of: regions[$0], walls: walls, in: occupancy)
    }
    var opened: [GridCell] = []
    for (index, completion) in completed.enumerated() where regions[index].role != .furniture {
      regions[index].shares = completion.shares
      opened += completion.opened
    }
    occupancy.lattice = occupancy.lattice.changing(opened) { $0.distance = 1 }
    return regions
  }

  private static func role(of plane: ScenePlane, up: Vector3, in occupancy: Occupancy) -> Role {
    guard plane.squareMeters >= leastSquareMeters, occupancy.cellMeters <= maxCellMeters else {
      return .furniture
    }
    let rise = plane.normal.dot(up)
    if abs(rise) < tiltSine {
      let heights = plane.patches.map { $0.center.dot(up) }
      let span = (heights.quantile(0.97) ?? 0) - (heights.quantile(0.03) ?? 0)
      return span >= wallHeightMeters ? .wall : .furniture
    }
    guard plane.normal.cross(up).length < tiltSine else { return .furniture }
    let across = plane.planeFromWorld.rotation.transposed
    let undercut = plane.patches.count { patch in
      [across.x, -across.x, across.y, -across.y].contains { side in
        let sample = occupancy.sample(
          at: patch.center + side * besideMeters - plane.normal * belowMeters)
        return sample.isFree && !sample.isGlimpsed
      }
    }
    return 3 * undercut > plane.patches.count ? .furniture : rise > 0 ? .floor : .ceiling
  }

  /// The measured part alone, with room around it to grow.
  private init(_ plane: ScenePlane, role: Role, squareMeters: Float) {
    (self.plane, self.role, self.squareMeters) = (plane, role, squareMeters)
    let places = plane.patches.map { plane.planeFromWorld * $0.center }
    let margin = (role == .furniture ? 0 : RegionCompletion.reachMeters) + 4 * squareMeters
    let bounds = Bounds(of: places)
    firstMeters = SIMD2(bounds.min.x, bounds.min.y) - margin
    let size = (bounds.size + 2 * margin) / squareMeters
    shares = Raster(width: Int(size.x) + 1, height: Int(size.y) + 1, repeating: 0)
    let reach = Int((ScenePlane.patchMeters / 2 / squareMeters).rounded(.up))
    var sums = shares.map { _ in SIMD2<Float>.zero }
    for (place, patch) in zip(places, plane.patches) {
      let (x, y) = (
        Int((place.x - firstMeters.x) / squareMeters + 0.5),
        Int((place.y - firstMeters.y) / squareMeters + 0.5)
      )
      sums[x, y] += SIMD2(place.z, 1) * patch.squareMeters
      for row in y - reach...y + reach {
        for column in x - reach...x + reach { shares[column, row] = 1 }
      }
    }
    bowMeters = Self.bow(from: sums, squareMeters: squareMeters)
  }

  /// The blurred mean of heights that are summed with their areas. It fades where nothing was seen.
  private static func bow(from sums: Raster<SIMD2<Float>>, squareMeters: Float) -> Raster<Float> {
    let reach = Int((bowReachMeters / squareMeters).rounded())
    var blurred = sums
    // Each round blurs the rows, and turns them into columns.
    for _ in 0..<4 {
      blurred = Raster(width: blurred.height, height: blurred.width) { y, x in
        (max(x - reach, 0)...min(x + reach, blurred.width - 1)).reduce(.zero) {
          $0 + blurred[$1, y]
        }
          / Float(2 * reach + 1)
      }
    }
    return blurred.map { sum in
      let height = sum.x / (sum.y + squareMeters * squareMeters / 20)
      return height - height.clamped(to: -flatMeters...flatMeters)
    }
  }

  /// How surely the plane's point nearest to `local`, in the plane's axes, is in the region.
  @inline(__always) func share(at local: Vector3) -> Float { value(of: shares, at: local) }

  /// False only if it has no share anywhere this near to a point in the plane's axes.
  func mayReach(_ local: Vector3, withinMeters reach: Float) -> Bool {
    let place = (SIMD2(local.x, local.y) - firstMeters) / squareMeters
    let (columns, rows) = Bounds(min: Vector3(place, 0), max: Vector3(place, 0))
      .pixels(within: reach / squareMeters + 1, width: shares.width, height: shares.height)
    return rows.contains { y in columns.contains { shares[$0, y] > 0 } }
  }

  /// How far a point in the plane's axes lies in front of the surface.
  @inline(__always) func height(at local: Vector3) -> Float {
    local.z - value(of: bowMeters, at: local)
  }

  /// `height` of eight points of the world, and whether each is this near to the plane and more in
  /// the region than not.
  func heights(of points: LaneVector, withinMeters band: Float) -> (meters: Lanes, isOn: LaneMask) {
    let local = points.moved(by: plane.planeFromWorld)
    let (x, y): (Lanes, Lanes) = (
      (local.x - firstMeters.x) / squareMeters, (local.y - firstMeters.y) / squareMeters
    )
    let (lastX, lastY) = (Float(shares.width - 1), Float(shares.height - 1))
    let isInside = x.isPositive .& y.isPositive .& x.isBelow(lastX) .& y.isBelow(lastY)
    let (column, row) = (
      (x - 0.5).zeroed(unless: isInside).nearest, (y - 0.5).zeroed(unless: isInside).nearest
    )
    let firsts = (row * (lastX + 1) + column).nearestIntegers
    @inline(__always) func values(of image: Raster<Float>) -> Lanes {
      image.pixels.withUnsafeBufferPointer { pixels in
        guard let base = pixels.baseAddress else { return .zero }
        @inline(__always) func along(_ start: Int) -> Lanes {
          let left = Lanes(bits: LaneBits(gathering: base + start, at: firsts))
          return left + (Lanes(bits: LaneBits(gathering: base + start + 1, at: firsts)) - left)
            * (x - column)
        }
        let upper = along(0)
        return upper + (along(image.width) - upper) * (y - row)
      }
    }
    let isOn = isInside .& local.z.magnitudes.isBelow(band) .& values(of: shares).isAbove(0.5)
    return (isOn.isAny ? local.z - values(of: bowMeters) : local.z, isOn)
  }

  @inline(__always) private func value(of image: Raster<Float>, at local: Vector3) -> Float {
    let place = (SIMD2(local.x, local.y) - firstMeters) / squareMeters
    guard place.x >= 0, place.y >= 0, place.x < Float(image.width - 1),
      place.y < Float(image.height - 1)
    else { return 0 }
    let (x, y) = (Int(place.x), Int(place.y))
    let (right, down) = (place.x - Float(x), place.y - Float(y))
    let upper = image[x, y] + (image[x + 1, y] - image[x, y]) * right
    let lower = image[x, y + 1] + (image[x + 1, y + 1] - image[x, y + 1]) * right
    return upper + (lower - upper) * down
  }

  /// The middle of the square with this index among `shares`.
  func point(ofSquare index: Int) -> Vector3 {
    let local =
      SIMD2(Float(index % shares.width), Float(index / shares.width)) * squareMeters + firstMeters
    return plane.planeFromWorld.inverse * Vector3(local.x, local.y, 0)
  }
}
