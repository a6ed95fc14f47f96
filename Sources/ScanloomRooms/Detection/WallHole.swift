import ScanloomCore

/// A rectangle of a wall in which no surface was seen. It is an opening only if the scanner looked
/// into it: a recording says so, and in a model that shows in the hole's edges and what lies beyond.
struct WallHole {
  /// An edge is looked for this far outside the rectangle.
  static let edgeReach = 0.25
  /// The share of an edge that must be straight for it to count as made with no other evidence, as
  /// clear, and as there at all.
  private static let (crispEdge, clearEdge, faintEdge) = (0.85, 0.6, 0.3)
  /// A hole that starts lower reaches the floor.
  private static let highestThreshold = 0.2
  /// The least door, the height that its hole must reach, and the lowest lintel.
  private static let leastDoor = (width: 0.55, top: 1.5, lintel: 1.75)
  /// The least window, in metres and in samples, and the lowest top of one.
  private static let leastWindow = (side: 0.5, samples: 10.0, top: 1.4)
  /// The shares of a hole that count as little of it, and as most of it.
  private static let (little, most) = (0.25, 0.7)
  /// Where the floor is looked for, before the wall and beyond it.
  private static let (threshold, beyond) = (0...0.15, -0.4...(-0.05))
  /// A recess shows this much of its sides for each metre of the hole's width and height.
  private static let (leastReveal, revealReach) = (0.02, 0.12)
  /// In pixels: where the wall's other face is looked for beside the hole.
  private static let flankWidth = 4

  /// Where the wall starts on one side, and the share of that side that agrees.
  private typealias Edge = (place: Double, straightness: Double)

  private let elevation: Elevation
  private let box: Rectangle
  private let left, right, bottom, top: Edge
  private let isSeenThrough: Bool
  /// How much of it the camera never had in view, has something in front, and something behind.
  private let unseenShare, hiddenShare, backedShare: Double
  /// Where one face of an inner wall went unscanned, the other shows in the hole and beside it.
  private let showsOtherFace: Bool
  /// The sides of a recess, or whatever lies in it, show that the scanner looked into the hole.
  private let isRecess: Bool

  private var span: ClosedRange<Double> {
    ClosedRange(between: left.place, right.place).clamped(to: 0...elevation.wall.length)
  }
  /// A hole that reaches the wall's end is more likely unscanned.
  private var isClearOfCorners: Bool { box.low.x > 0 && box.high.x < elevation.wall.length }

  init(columns: Range<Int>, rows: Range<Int>, in elevation: Elevation) {
    let corners = [(columns.lowerBound, rows.lowerBound), (columns.upperBound, rows.upperBound)]
    let box = Rectangle(around: corners.map { Point(Double($0), Double($1)) * Elevation.pixelSize })
    (self.elevation, self.box) = (elevation, box)
    let edges = [(0, -1.0), (0, 1), (1, -1), (1, 1)].map {
      Self.edge(of: box, axis: $0, sign: $1, in: elevation)
    }
    (left, right, bottom, top) = (edges[0], edges[1], edges[2], edges[3])
    unseenShare = elevation.verdicts?.share(of: .unseen, columns, rows) ?? 0
    isSeenThrough = elevation.verdicts?.share(of: .empty, columns, rows) ?? 0 > Self.little
    hiddenShare = elevation.isHidden.share(columns, rows)
    backedShare = elevation.isBacked.share(columns, rows)
    let flanks = [columns.lowerBound - 2 * Self.flankWidth, columns.upperBound + Self.flankWidth]
    showsOtherFace =
      elevation.hasOtherFace.share(columns, rows) > 0.5
      && flanks.contains {
        elevation.hasOtherFace.share($0..<$0 + Self.flankWidth, rows) > Self.most
      }
    let rim = Rectangle(around: [box.low, box.high], margin: Self.revealReach)
    let recessed = elevation.behind.count { all($0 .> rim.low) && all($0 .< rim.high) }
    isRecess = Double(recessed) * pow(elevation.spacing, 2) > Self.leastReveal * box.size.sum()
  }

  var opening: FloorPlan.Opening? {
    guard unseenShare < 0.5, isSeenThrough || !showsOtherFace else { return nil }
    let ends = elevation.wall.line.segment(span)
    let isLow = box.low.y <= Self.highestThreshold
    guard isLow ? isDoor : isWindow else { return nil }
    let sill = isLow ? 0 : bottom.place
    return FloorPlan.Opening(
      start: ends.start, end: ends.end,
      heightMeters: isLow && !hasLintel ? nil : top.place - sill, sillMeters: sill,
      uncertaintyMeters: [left, right].reduce(0) {
        $0 + max(Elevation.pixelSize / 2, elevation.spacing)
          + ($1.straightness > Self.clearEdge ? 0 : Self.edgeReach / 2)
      })
  }

  private var hasLintel: Bool {
    top.straightness > Self.clearEdge && top.place > Self.leastDoor.lintel
  }

  /// A wardrobe also leaves a hole of this shape, with the next room behind it, but it hides the
  /// hole and the floor at its foot.
  private var isDoor: Bool {
    guard span.length > Self.leastDoor.width, box.high.y > Self.leastDoor.top else { return false }
    let sides = [left.straightness, right.straightness].sorted()
    if isSeenThrough {
      // With nothing over it and something close behind, it is a bay between two piers.
      return hasLintel
        ? sides[1] > Self.faintEdge : sides[0] > Self.faintEdge && backedShare < Self.little
    }
    func hasFloor(_ aside: ClosedRange<Double>) -> Bool {
      let line = elevation.wall.line
      return elevation.storey.levelCover(
        along: line, span: span, aside: aside, heights: .floorHeights) > 0.5
    }
    let hasThreshold = hasFloor(Self.threshold)
    let isOpen =
      elevation.verdicts == nil && hasThreshold && hasFloor(Self.beyond)
      && sides[0] > Self.faintEdge
      && min(hiddenShare, backedShare) < 0.5
    let isInView = hasThreshold ? hiddenShare < 0.5 : hiddenShare < Self.little && isClearOfCorners
    let isFramed = hasLintel && sides[0] > Self.clearEdge && isRecess && isInView
    // What the scanner missed has ragged edges, or something in front of it.
    let edges = (sides + [top.straightness]).sorted()
    let isCutOut =
      hasLintel && hasThreshold && edges[1] > Self.crispEdge && edges[0] > 0.5 && isClearOfCorners
      && max(hiddenShare, backedShare) < Self.little
    return isOpen || isFramed || isCutOut
  }

  private var isWindow: Bool {
    let (edges, shortSide) = (
      [left, right, top, bottom].map(\.straightness).sorted(), box.size.min()
    )
    guard shortSide > Self.leastWindow.samples * elevation.spacing, top.place > Self.leastWindow.top
    else { return false }
    if isSeenThrough { return shortSide > Self.leastWindow.side && edges[1] > Self.faintEdge }
    let isPartlyFramed =
      isRecess && isClearOfCorners && shortSide > Self.leastWindow.side
      && edges[1] > Self.clearEdge && edges[0] > Self.little
    // The fourth edge may be worn by fusion, or be the room's corner.
    let isCutOut = edges[1] > Self.crispEdge && (edges[0] > 0.5 || !isClearOfCorners)
    return (isCutOut || isPartlyFramed) && hiddenShare < (isRecess ? Self.most : Self.little)
  }

  /// Looks for the wall in bands along one side, away from the hole's corners.
  private static func edge(of hole: Rectangle, axis: Int, sign: Double, in elevation: Elevation)
    -> Edge
  {
    let (border, other) = (sign > 0 ? hole.high[axis] : hole.low[axis], 1 - axis)
    let (pixel, bandWidth) = (Elevation.pixelSize, 2 * elevation.spacing)
    guard bandWidth > 0 else { return (border, 0) }
    let bandCount = max(1, Int((hole.size[other] - 2 * pixel) / bandWidth))
    var gaps = [Double](repeating: .infinity, count: bandCount)
    for point in elevation.surface {
      let band = Int(floor((point[other] - hole.low[other] - pixel) / bandWidth))
      let gap = sign * (point[axis] - border)
      if gaps.indices.contains(band) && gap > -pixel { gaps[band] = min(gaps[band], gap) }
    }
    guard let gap = gaps.filter({ $0 < edgeReach }).median else { return (border, 0) }
    let agreeing = gaps.count { abs($0 - gap) < max(WallFace.tolerance, elevation.spacing) }
    return (border + sign * gap, Double(agreeing) / Double(bandCount))
  }
}
