import ScanloomCore

/// The sheets of a plan's storeys, at one scale and turned one way.
struct Layout {
  static let pointsPerMeterOfPaper = 72 / 0.0254

  let sheets: [Sheet]
  /// In points.
  let pageSize: Point
  /// 50 for 1:50.
  let scale: Double
  /// What any storey draws, along and across the page, so that the storeys lie over one another.
  let extent: Rectangle

  private init(
    _ plan: FloorPlan, _ walls: [Masonry], units: FloorPlan.Units, rightward: Point, scale: Double,
    pageSize: Point?
  ) {
    let metersPerPoint = scale / Self.pointsPerMeterOfPaper
    sheets = walls.map {
      Sheet(plan, masonry: $0, units: units, rightward: rightward, metersPerPoint: metersPerPoint)
    }
    extent = Rectangle(around: sheets.flatMap(\.points).map { $0.inFrame(rightward) })
    self.scale = scale
    guard let pageSize else {
      let drawn: Point = extent.size / metersPerPoint + 2 * Page.margin
      let least = Point(max(drawn.x, FloorPlan.Paper.a4.size.x), drawn.y + Page.titleHeight)
      let lack = sheets.map { drawn.y - 2 * Page.margin - Page.drawingSize(of: $0, on: least).y }
      self.pageSize = (least + Point(0, lack.max() ?? 0)).rounded(.up)
      return
    }
    self.pageSize = pageSize
  }

  /// For a screen: the page is as large as the drawing, whose rooms are large enough to label.
  init(fitting plan: FloorPlan, units: FloorPlan.Units) {
    let rightward = plan.pageDirections[0]
    let meters = plan.extent(along: rightward).max()
    let (usualScale, paperMeters) = (60.0, 0.2...0.6)
    self.init(
      plan, plan.inhabitedMasonry, units: units, rightward: rightward,
      scale: meters / (meters / usualScale).clamped(to: paperMeters), pageSize: nil)
  }

  /// At the largest usual scale that fits the paper, with the first of `directions` that allows it
  /// running across the page.
  init(_ plan: FloorPlan, units: FloorPlan.Units, paper: FloorPlan.Paper, directions: [Point]) {
    let (walls, upright) = (plan.inhabitedMasonry, paper.size)
    for scale in units.scales {
      for rightward in directions {
        for size in [Point(upright.y, upright.x), upright] {
          let pointsPerMeter = Self.pointsPerMeterOfPaper / scale
          let room: Point = size - 2 * Page.margin - Point(0, Page.titleHeight)
          guard all(plan.extent(along: rightward) * pointsPerMeter .< room) else { continue }
          let layout = Layout(
            plan, walls, units: units, rightward: rightward, scale: scale, pageSize: size)
          let drawn: Point = layout.extent.size * pointsPerMeter
          guard layout.sheets.allSatisfy({ all(drawn .<= Page.drawingSize(of: $0, on: size)) })
          else { continue }
          self = layout
          return
        }
      }
    }
    self.init(
      plan, walls, units: units, rightward: directions[0], scale: units.scales.max() ?? 1,
      pageSize: upright)
  }

  /// `paper` is named beside the scale, which is true only on it.
  func pages(on paper: FloorPlan.Paper?) -> [Page] {
    sheets.map {
      Page($0, extent: extent, size: pageSize, scaleNote: paper.map(scaleNote))
    }
  }

  func scaleNote(on paper: FloorPlan.Paper) -> String { "Scale 1:\(Int(scale)) on \(paper.name)" }
}

extension FloorPlan {
  /// Along and across most of the walls: first the way that makes the drawing wider than tall.
  var pageDirections: [Point] {
    let oneDegree = 0.017
    let along = rooms.flatMap(\.walls).mainDirection(withinSine: oneDegree)
    let size = extent(along: along)
    return (size.y > size.x ? [along.turned, along] : [along, along.turned])
      .map { $0.x < 0 ? -$0 : $0 }
  }

  fileprivate func extent(along direction: Point) -> Point {
    Rectangle(around: rooms.flatMap(\.outline).map { $0.inFrame(direction) }).size
  }

  /// The walls of each storey that has a room.
  var inhabitedMasonry: [Masonry] {
    storeys.indices.filter { !rooms(on: $0).isEmpty }.map { Masonry(self, storey: $0) }
  }
}

extension FloorPlan.Units {
  /// Those of a scale rule, and then those of maps, which hold the largest plan that is valid.
  fileprivate var scales: [Double] {
    let rule: [Double] =
      self == .meters
      ? [20, 25, 50, 75, 100, 125, 150, 200, 250] : [24, 32, 48, 64, 96, 128, 192, 240]
    return rule + [500, 1000, 2000, 5000, 10_000, 50_000]
  }
}
