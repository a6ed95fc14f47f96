import ScanloomCore

/// The tables, blocks and layouts that a DXF needs around its entities. The group codes are those
/// of Autodesk's DXF Reference.
struct DXFFile {
  /// A block's handle in the table of blocks, and its entities.
  private struct Block {
    let name, record: String
    var layout: String?
    var entities = ""
  }

  let layout: Layout
  let units: FloorPlan.Units
  let paper: FloorPlan.Paper
  /// Added to each point, to set the storeys side by side.
  var shift = Point.zero

  private var output = ""
  private var handles = 0
  /// Model space, a paper space for each sheet, and then the dimensions.
  private var blocks: [Block] = []
  /// The record of the block that is being filled.
  private var space = ""

  init(_ layout: Layout, units: FloorPlan.Units, paper: FloorPlan.Paper) {
    (self.layout, self.units, self.paper) = (layout, units, paper)
    let papers = layout.sheets.indices.map { "*Paper_Space" + ($0 == 0 ? "" : "\($0 - 1)") }
    for name in ["*Model_Space"] + papers {
      blocks.append(Block(name: name, record: handle(), layout: handle()))
    }
    space = blocks[0].record
  }

  /// What a page shows inside its margins, in metres.
  var viewSize: Point { (layout.pageSize - 2 * Page.margin) * metersPerPoint }
  private var metersPerPoint: Double { layout.scale / Layout.pointsPerMeterOfPaper }
  private var pageMillimeters: Point { layout.pageSize * (1000 / Layout.pointsPerMeterOfPaper) }

  /// The middle of the lowest storey's drawing and caption.
  private var viewCenter: Point {
    let keyHeight = layout.sheets.map {
      viewSize.y - Page.drawingSize(of: $0, on: layout.pageSize).y * metersPerPoint
    }
    return layout.extent.middle + Point(0, (keyHeight.max() ?? 0) / 2)
  }

  // MARK: Entities

  mutating func put(_ groups: KeyValuePairs<Int, String>) {
    for (code, value) in groups { output += "\(code)\n\(value)\n" }
  }

  func length(_ meters: Double) -> String { (meters / units.metersPerUnit).fixed(5) }

  mutating func put(_ point: Point, code: Int = 10, isFlat: Bool = false) {
    put([code: length(point.x + shift.x), code + 10: length(-point.y - shift.y)])
    if !isFlat { put([code + 20: "0"]) }
  }

  /// Starts an entity, and returns its handle.
  @discardableResult
  mutating func begin(_ type: String, on layer: String, as subclass: String?, owner: String? = nil)
    -> String
  {
    let own = handle()
    put([0: type, 5: own, 330: owner ?? space, 100: "AcDbEntity"])
    if blocks[1...layout.sheets.count].contains(where: { $0.record == space }) { put([67: "1"]) }
    put([8: layer])
    if let subclass { put([100: subclass]) }
    return own
  }

  /// Returns the block's name.
  mutating func addDimensionBlock(_ draw: (inout DXFFile) -> Void) -> String {
    blocks.append(Block(name: "*D\(blocks.count - layout.sheets.count)", record: handle()))
    fill(block: blocks.count - 1, draw)
    return blocks[blocks.count - 1].name
  }

  private mutating func handle() -> String {
    handles += 1
    return handles.hex(digits: 1)
  }

  private mutating func fill(block index: Int, _ draw: (inout DXFFile) -> Void) {
    var outer = (output: "", space: blocks[index].record)
    swap(&output, &outer.output)
    swap(&space, &outer.space)
    draw(&self)
    blocks[index].entities = output
    (output, space) = outer
  }

  // MARK: Sections

  mutating func text() -> String {
    shift = .zero
    let model = output
    output = ""
    for index in layout.sheets.indices { fill(block: index + 1) { $0.putViewports(of: index) } }
    section("CLASSES") { _ in }
    section("TABLES") { $0.putTables() }
    section("BLOCKS") { $0.putBlocks() }
    section("ENTITIES") { $0.output += model + $0.blocks[1].entities }
    section("OBJECTS") { $0.putLayouts() }
    // The header comes first, but holds the next free handle.
    let body = output
    output = ""
    section("HEADER") { $0.putHeader() }
    return output + body + "0\nEOF\n"
  }

  private mutating func section(_ name: String, _ content: (inout DXFFile) -> Void) {
    put([0: "SECTION", 2: name])
    content(&self)
    put([0: "ENDSEC"])
  }

  private mutating func putHeader() {
    let isMetric = units == .meters
    put([
      9: "$ACADVER", 1: "AC1021", 9: "$DWGCODEPAGE", 3: "ANSI_1252", 9: "$HANDSEED", 5: handle(),
    ])
    put([9: "$INSUNITS", 70: isMetric ? "6" : "2", 9: "$MEASUREMENT", 70: isMetric ? "1" : "0"])
    let others = Point(Double(layout.sheets.count - 1) * viewSize.x, 0)
    put([9: "$EXTMIN"])
    put(viewCenter + viewSize * Point(-0.5, 0.5))
    put([9: "$EXTMAX"])
    put(viewCenter + viewSize * Point(0.5, -0.5) + others)
    // LibreCAD takes the paper's size from these, in the drawing's units.
    let page = pageMillimeters / 1000
    put([9: "$PLIMMIN", 10: "0", 20: "0", 9: "$PLIMMAX", 10: length(page.x), 20: length(page.y)])
    put([9: "$PSLTSCALE", 70: "0", 9: "$DIMSTYLE", 2: "Standard"])
    for (name, code, value) in dimensionStyle {
      let isReal = (40..<50).contains(code) || (140..<150).contains(code)
      put([9: "$" + name, code < 10 ? 1 : isReal ? 40 : 70: value])
    }
  }

  private var dimensionStyle: [(variable: String, code: Int, value: String)] {
    let text = Sheet.textPoints * metersPerPoint
    return [
      ("DIMPOST", 3, units == .meters ? "<> m" : "<> ft"), ("DIMSCALE", 40, "1"),
      ("DIMASZ", 41, length(0.6 * text)), ("DIMEXO", 42, length(0.3 * text)),
      ("DIMEXE", 44, length(0.6 * text)), ("DIMTIH", 73, "0"), ("DIMTOH", 74, "0"),
      ("DIMTAD", 77, "0"), ("DIMZIN", 78, "0"), ("DIMTXT", 140, length(Lettering.capHeight * text)),
      ("DIMTSZ", 142, length(0.3 * text)), ("DIMLFAC", 144, "1"),
      ("DIMGAP", 147, length(0.3 * text)),
      ("DIMDEC", 271, "2"), ("DIMLUNIT", 277, "2"), ("DIMDSEP", 278, "46"),
    ]
  }

  private mutating func table(
    _ type: String, _ kind: String, _ names: [String], handles: [String]? = nil,
    _ content: (inout DXFFile, Int) -> Void = { _, _ in }
  ) {
    let (own, isDimensions) = (handle(), type == "DIMSTYLE")
    put([0: "TABLE", 2: type, 5: own, 330: "0", 100: "AcDbSymbolTable", 70: "\(names.count)"])
    if isDimensions { put([100: "AcDbDimStyleTable"]) }
    for (index, name) in names.enumerated() {
      put([0: type, isDimensions ? 105 : 5: handles?[index] ?? handle(), 330: own])
      put([100: "AcDbSymbolTableRecord", 100: "AcDb\(kind)TableRecord", 2: name, 70: "0"])
      content(&self, index)
    }
    put([0: "ENDTAB"])
  }

  private mutating func putTables() {
    table("VPORT", "Viewport", ["*Active"]) { file, _ in
      file.put([10: "0", 20: "0", 11: "1", 21: "1"])
      file.put(file.viewCenter, code: 12, isFlat: true)
      file.put([40: file.length(file.viewSize.y), 41: (file.viewSize.x / file.viewSize.y).fixed(3)])
    }
    table("LTYPE", "Linetype", ["ByBlock", "ByLayer", "Continuous", "DASHED"]) { file, index in
      guard index == 3 else { return file.put([3: "", 72: "65", 73: "0", 40: "0"]) }
      file.put([3: "Dashed", 72: "65", 73: "2", 40: file.length(0.15)])
      file.put([49: file.length(0.1), 74: "0", 49: file.length(-0.05), 74: "0"])
    }
    let layers = [nil] + Sheet.Layer.allCases.map(Optional.some)
    let colors: [Sheet.Layer?: Int] = [
      .rooms: 9, .furniture: 9, .doors: 32, .passages: 8, .windows: 150, .unknown: 30,
      .dimensions: 8,
    ]
    table("LAYER", "Layer", layers.map { $0?.dxfName ?? "0" }) { file, index in
      let isDashed = layers[index]?.pen.dashes.isEmpty == false
      file.put([62: "\(colors[layers[index]] ?? 7)", 6: isDashed ? "DASHED" : "Continuous"])
      // Layer 0 holds only the frames of the viewports, which are not printed.
      file.put([290: index == 0 ? "0" : "1", 370: "18", 390: "0"])
    }
    table("STYLE", "TextStyle", ["Standard"]) { file, _ in
      file.put([40: "0", 41: "1", 50: "0", 71: "0", 42: "1", 3: "arial.ttf", 4: ""])
    }
    table("VIEW", "View", [])
    table("UCS", "UCS", [])
    table("APPID", "RegApp", ["ACAD"])
    table("DIMSTYLE", "DimStyle", ["Standard"]) { file, _ in
      for (_, code, value) in file.dimensionStyle { file.put([code: value]) }
    }
    table("BLOCK_RECORD", "Block", blocks.map(\.name), handles: blocks.map(\.record)) {
      file, index in file.put([340: file.blocks[index].layout ?? "0"])
    }
  }

  /// The entities of model space and of the first paper space have a section of their own.
  private mutating func putBlocks() {
    for (index, block) in blocks.enumerated() {
      space = block.record
      begin("BLOCK", on: "0", as: "AcDbBlockBegin")
      put([2: block.name, 70: block.layout == nil ? "1" : "0", 10: "0", 20: "0", 30: "0"])
      put([3: block.name, 1: ""])
      if index > 1 { output += block.entities }
      begin("ENDBLK", on: "0", as: "AcDbBlockEnd")
    }
  }

  /// A layout's first viewport is the paper itself, and the second looks at the storey.
  private mutating func putViewports(of sheet: Int) {
    let (middle, frame) = (pageMillimeters / 2, viewSize * (1000 / layout.scale))
    for (number, size) in [(1, pageMillimeters), (2, frame)] {
      begin("VIEWPORT", on: "0", as: "AcDbViewport")
      put([10: middle.x.fixed(3), 20: middle.y.fixed(3), 30: "0"])
      put([40: size.x.fixed(3), 41: size.y.fixed(3), 68: "\(number)", 69: "\(number)"])
      if number == 1 {
        put([12: middle.x.fixed(3), 22: middle.y.fixed(3), 45: size.y.fixed(3)])
      } else {
        put(viewCenter + Point(Double(sheet) * viewSize.x, 0), code: 12, isFlat: true)
        put([45: length(viewSize.y)])
      }
      put([16: "0", 26: "0", 36: "1", 90: "32768"])
    }
  }

  private mutating func putLayouts() {
    let (root, groups, layouts) = (handle(), handle(), handle())
    let names = ["Model"] + layout.sheets.indices.map { "Sheet \($0 + 1)" }
    put([0: "DICTIONARY", 5: root, 330: "0", 100: "AcDbDictionary", 281: "1"])
    put([3: "ACAD_GROUP", 350: groups, 3: "ACAD_LAYOUT", 350: layouts])
    put([0: "DICTIONARY", 5: groups, 330: root, 100: "AcDbDictionary", 281: "1"])
    put([0: "DICTIONARY", 5: layouts, 330: root, 100: "AcDbDictionary", 281: "1"])
    for (name, block) in zip(names, blocks) { put([3: name, 350: block.layout ?? "0"]) }
    let (width, height) = (pageMillimeters.x.fixed(1), pageMillimeters.y.fixed(1))
    for (index, (name, block)) in zip(names, blocks).enumerated() {
      put([0: "LAYOUT", 5: block.layout ?? "0", 330: layouts, 100: "AcDbPlotSettings"])
      put([1: "", 2: "none_device", 4: paper.name, 40: "0", 41: "0", 42: "0", 43: "0"])
      put([44: width, 45: height, 46: "0", 47: "0", 142: "1", 143: "1"])
      // Model space prints its extents scaled to fit, and a sheet prints its layout at 1:1.
      put([70: index == 0 ? "1684" : "688", 72: "1", 73: "0", 74: index == 0 ? "1" : "5"])
      put([75: index == 0 ? "0" : "16", 147: "1", 100: "AcDbLayout", 1: name, 70: "1"])
      put([71: "\(index)", 10: "0", 20: "0", 11: width, 21: height, 330: block.record])
    }
  }
}
