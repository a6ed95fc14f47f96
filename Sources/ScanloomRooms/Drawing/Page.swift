import ScanloomCore

/// A sheet laid out with its title, in points from the top left corner. SVG and PDF both show this.
struct Page {
  struct Pen {
    var fill, stroke: RGBA?
    var width = 0.5
    var dashes: [Double] = []
  }

  struct Words {
    let text: String
    /// On the baseline.
    let place: Point
    let lettering: Lettering
    var direction = Point(1, 0)
    /// Which part of the text stands at `place`: 0 for its start, 0.5 its middle and 1 its end.
    var anchor = 0.0
  }

  /// Marks that belong together, such as a layer's.
  struct Group {
    let name: String
    var paths: [(paths: [[Point]], isClosed: Bool, pen: Pen)] = []
    var words: [Words] = []
  }

  static let ink = RGBA(38, 43, 51), white = RGBA(255, 255, 255)
  /// A centimetre, which any printer reaches.
  static let margin = 28.35
  static let titleHeight = 78.0

  let size: Point
  private(set) var groups: [Group] = []

  /// A place or a size as SVG and PDF both write it.
  static func coordinates(_ point: Point) -> String { "\(point.x.fixed(2)) \(point.y.fixed(2))" }

  /// The space that a sheet's drawing may take on a page of this size.
  static func drawingSize(of sheet: Sheet, on size: Point) -> Point {
    size - 2 * margin - Point(0, titleHeight + Key(sheet, pageSize: size).height)
  }

  /// `extent` is the part of the plan to show, along and across the sheet's `rightward`.
  /// `scaleNote` names the scale, where the page has a true one.
  init(_ sheet: Sheet, extent: Rectangle, size: Point, scaleNote: String?) {
    self.size = size
    let pointsPerMeter = Sheet.textPoints / sheet.textSize
    let middle: Point = Self.drawingSize(of: sheet, on: size) / 2 + Self.margin
    func place(_ point: Point) -> Point {
      (point.inFrame(sheet.rightward) - extent.middle) * pointsPerMeter + middle
    }
    func words(_ label: Sheet.Label) -> Words {
      var lettering = label.lettering
      lettering.size *= pointsPerMeter
      return Words(
        text: label.text, place: place(label.baselineMiddle), lettering: lettering,
        direction: label.direction.inFrame(sheet.rightward), anchor: 0.5)
    }
    for layer in Sheet.Layer.allCases {
      var (group, shapes) = (Group(name: layer.rawValue), sheet.shapes.filter { $0.layer == layer })
      if layer == .rooms {
        let thresholds = sheet.masonry.gaps.filter { $0.opening.rooms.count > 1 }
        shapes += thresholds.map { .init(layer: layer, paths: [$0.box($0.reach)]) }
      } else if layer == .dimensions {
        shapes = sheet.dimensions.map { .init(layer: layer, paths: $0.strokes, isClosed: false) }
        group.words = sheet.dimensions.map { words($0.label) }
      } else if layer == .labels {
        shapes = sheet.labels.filter(\.needsBacking).map { .init(layer: layer, paths: [$0.box]) }
        group.words = sheet.labels.map(words)
      }
      group.paths = shapes.map { ($0.paths.map { $0.map(place) }, $0.isClosed, layer.pen) }
      groups.append(group)
    }
    groups.append(Key(sheet, pageSize: size).group(above: size.y - Self.margin - Self.titleHeight))
    groups += titleBlock(of: sheet, pointsPerMeter: pointsPerMeter, scaleNote: scaleNote)
  }
}

/// The names of the rooms that bear only a number, in columns above the title.
private struct Key {
  private static let lettering = Lettering(size: Sheet.textPoints), rowHeight = 11.0

  private var entries: [String]
  private let columnWidth: Double
  private let columns: Int

  init(_ sheet: Sheet, pageSize: Point) {
    let width = pageSize.x - 2 * Page.margin
    entries = sheet.key.map { Self.lettering.shortened($0, to: width) }
    columnWidth = (entries.map(Self.lettering.width).max() ?? 0) + 2 * Self.rowHeight
    columns = max(1, Int(width / columnWidth))
    let capacity = columns * max(1, Int(pageSize.y / 3 / Self.rowHeight))
    guard entries.count > capacity else { return }
    entries[(capacity - 1)...] = ["and \(entries.count - capacity + 1) more"]
  }

  var height: Double { Double((entries.count + columns - 1) / columns) * Self.rowHeight }

  func group(above bottom: Double) -> Page.Group {
    let words = entries.enumerated().map { index, text in
      let (x, y) = (Double(index % columns) * columnWidth, Double(index / columns + 1))
      let place = Point(Page.margin + x, bottom - height + y * Self.rowHeight)
      return Page.Words(text: text, place: place, lettering: Self.lettering)
    }
    return Page.Group(name: "key", words: words)
  }
}

extension Sheet.Layer {
  var pen: Page.Pen {
    let (floor, gray) = (RGBA(246, 240, 228), RGBA(108, 116, 128))
    return switch self {
    case .rooms, .labels: Page.Pen(fill: floor)
    case .furniture: Page.Pen(fill: RGBA(252, 250, 245), stroke: RGBA(184, 175, 158), width: 0.4)
    case .stairs: Page.Pen(fill: floor, stroke: gray)
    case .walls: Page.Pen(fill: Page.ink)
    case .doors: Page.Pen(fill: RGBA(214, 178, 128), stroke: RGBA(125, 92, 50), width: 0.4)
    case .passages: Page.Pen(stroke: gray, dashes: [1.5, 2])
    case .windows: Page.Pen(fill: RGBA(205, 230, 246), stroke: Page.ink, width: 0.4)
    case .unknown: Page.Pen(stroke: RGBA(194, 87, 26), width: 1.3, dashes: [4.5, 3])
    case .dimensions: Page.Pen(stroke: gray, width: 0.4)
    }
  }
}
