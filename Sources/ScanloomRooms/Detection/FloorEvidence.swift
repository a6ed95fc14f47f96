import ScanloomCore

/// What speaks for a place being inside a room, and for a line being a room's border. Both the
/// choice of cells and the shaping of outlines seek the greatest gain less the cost of the border.
struct FloorEvidence {
  static let pixelSize = 0.05
  /// What a square metre gains by being inside: if it was seen to be, if it was not seen, and if it
  /// lies just behind a wall or in another room.
  static let (seenGain, unseenGain, solidGain) = (1.0, -0.2, -1.0)
  /// Air alone gains little, since it is also seen far beyond a door or a window. Within arm's
  /// reach of the camera it is room.
  private static let (airGain, armsReach) = (0.05, 0.6)
  /// What a metre of border costs: on a face, on its line close by, and anywhere else.
  static let (faceCost, nearFaceCost, openCost) = (0.01, 0.1, 0.25)
  /// How far a wall is taken to carry on behind furniture.
  private static let hiddenReach = 2.5
  /// A face was seen through the space before it, so that is likely to be room for this far.
  private static let (foregroundGain, foregroundDepth) = (0.7, 0.4)
  /// The thinnest wall.
  private static let solidDepth = 0.08
  /// Air is looked for at these heights, and must be found at this many.
  private static let (airHeights, leastAirCount) = ([0.4, 0.7, 1.0, 1.3, 1.6, 1.9], 3)
  /// Surface is scanned this far beyond the last face or piece of floor.
  private static let margin = 0.73

  /// The line of the largest face, in whose axes `box` and the pixels lie.
  let frame: Line
  let box: Rectangle
  private var gains: Raster<Double>

  init(_ storey: StoreyScan, faces: [WallFace], units: [FittedUnits]) {
    frame = (faces.first(where: \.isPlain) ?? faces[0]).line
    let ends = faces.map { $0.line.segment($0.span) }.flatMap { [$0.start, $0.end] }
    let floor = storey.samples.filter { $0.isLevel && ClosedRange.floorHeights.contains($0.height) }
    box = Rectangle(around: (ends + floor.map(\.point)).map(frame.local), margin: Self.margin)
    let size = SIMD2<Int>(box.size / Self.pixelSize, rounding: .up)
    gains = Raster(width: size.x, height: size.y, repeating: Self.unseenGain)
    for face in faces where !face.isTwoSided {
      for run in face.runs {
        fill(face.line.box(along: run, aside: 0...Self.foregroundDepth), with: Self.foregroundGain)
      }
    }
    for face in faces where face.isBarrier && face.isPlain && !face.isTwoSided {
      for run in face.runs {
        fill(face.line.box(along: run, aside: -Self.solidDepth...0), with: Self.solidGain)
      }
    }
    for row in units { fill(row.footprint, with: Self.seenGain) }
    for sample in storey.samples where sample.isLevel {
      let reach = Int(sample.size / Self.pixelSize + 0.1)
      let center = pixel(at: sample.point)
      for y in (center.y - reach..<center.y + reach + 1).clamped(to: 0..<size.y) {
        for x in (center.x - reach..<center.x + reach + 1).clamped(to: 0..<size.x) {
          gains[x, y] = Self.seenGain
        }
      }
    }
    guard storey.hasSight else { return }
    for y in 0..<size.y {
      for x in 0..<size.x where gains[x, y] == Self.unseenGain {
        let place = point(ofPixel: SIMD2(x, y))
        let air = Self.airHeights.count { storey.verdict(at: place, height: $0) == .empty }
        if air >= Self.leastAirCount { gains[x, y] = Self.airGain }
      }
    }
    for standpoint in storey.standpoints {
      let reach = -Self.armsReach...Self.armsReach
      let around = Line(origin: standpoint, direction: frame.direction)
      fill(around.box(along: reach, aside: reach), with: Self.seenGain, where: Self.airGain)
    }
  }

  func pixel(at point: Point) -> SIMD2<Int> {
    SIMD2((frame.local(point) - box.low) / Self.pixelSize, rounding: .down)
  }

  func point(ofPixel pixel: SIMD2<Int>) -> Point {
    let place: Point = box.low + (Point(pixel) + 0.5) * Self.pixelSize
    return frame.point(at: place.x, aside: place.y)
  }

  func gain(ofPixel pixel: SIMD2<Int>) -> Double {
    let isKnown = (0..<gains.width).contains(pixel.x) && (0..<gains.height).contains(pixel.y)
    return isKnown ? gains[pixel.x, pixel.y] : Self.unseenGain
  }

  private mutating func fill(_ polygon: [Point], with gain: Double, where old: Double? = nil) {
    let corners = Rectangle(around: polygon.map { Point(pixel(at: $0)) })
    for y in (Int(corners.low.y)..<Int(corners.high.y) + 1).clamped(to: 0..<gains.height) {
      for x in (Int(corners.low.x)..<Int(corners.high.x) + 1).clamped(to: 0..<gains.width)
      where gains[x, y] == old ?? gains[x, y] && polygon.encloses(point(ofPixel: SIMD2(x, y))) {
        gains[x, y] = gain
      }
    }
  }

  /// The mean gain in a convex cell, from a few points in each triangle about its middle.
  func meanGain(of cell: [Point]) -> Double {
    let probes = [Point(0.2, 0.2), Point(0.65, 0.15), Point(0.15, 0.65), Point(0.42, 0.42)]
    let middle = cell.middle
    var (sum, total) = (0.0, Double.leastNormalMagnitude)
    for side in cell.sides {
      let (first, second) = (side.start - middle, side.end - middle)
      for probe in probes {
        let offset: Point = first * probe.x + second * probe.y
        total += abs(first.cross(second))
        sum += abs(first.cross(second)) * gain(ofPixel: pixel(at: middle + offset))
      }
    }
    return sum / total
  }

  /// The cost of a border that runs along a stretch of a face's line, where a metre that is fully
  /// believed costs `faceCost`.
  static func cost(
    of stretch: ClosedRange<Double>, along face: WallFace, faceCost: Double = faceCost
  ) -> Double {
    let near = stretch.overlap(with: face.span.widened(by: min(hiddenReach, face.seenLength)))
    let seen = face.seenLength(within: stretch) * face.credence
    return seen * faceCost + (near - seen) * nearFaceCost + (stretch.length - near) * openCost
  }
}
