import ScanloomCore

/// The numbered entities of an IFC4 file in STEP's text form. Types are named without their "IFC".
struct IFCFile {
  /// An outline with its holes, between two heights above the storey's floor.
  typealias Prism = (region: [[Point]], heights: ClosedRange<Double>)

  private var lines: [String] = []
  private var random: SeededRandom
  private var origin = "", upwards = "", body = ""
  /// The placement of the storey that is being added.
  private var storeyPlacement = "$"

  /// The global identifiers follow from `content`, so that the same plan gives the same bytes.
  init(identifying content: String) {
    let hash = content.utf8.reduce(0xCBF2_9CE4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 }
    random = SeededRandom(seed: hash)
    origin = axes(at: 0)
    upwards = add("DIRECTION((0.,0.,1.))")
  }

  /// Returns a reference to the entity.
  mutating func add(_ entity: String) -> String {
    lines.append("#\(lines.count + 1)=IFC\(entity);\n")
    return "#\(lines.count)"
  }

  /// Adds an entity that has a global identifier. `attributes` start with its name.
  mutating func addRooted(_ type: String, _ attributes: String) -> String {
    let digits = Array("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$")
    // Of 128 bits, the first digit holds two and each of the others six.
    let identifier = String((0..<22).map { digits[Int(random.next() % ($0 == 0 ? 4 : 64))] })
    return add("\(type)('\(identifier)',$,\(attributes))")
  }

  mutating func relate(_ relation: String, _ ends: String) {
    _ = addRooted("REL" + relation, "$,$,\(ends)")
  }

  mutating func aggregate(_ parts: [String], in whole: String) {
    relate("AGGREGATES", "\(whole),\(parts.asList)")
  }

  mutating func addProject(named name: String) -> String {
    let units = [
      ("LENGTH", "METRE"), ("AREA", "SQUARE_METRE"), ("VOLUME", "CUBIC_METRE"),
      ("PLANEANGLE", "RADIAN"),
    ].map { add("SIUNIT(*,.\($0)UNIT.,$,.\($1).)") }
    let assignment = add("UNITASSIGNMENT(\(units.asList))")
    let model = add("GEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,\(origin),$)")
    body = add(
      "GEOMETRICREPRESENTATIONSUBCONTEXT('Body','Model',*,*,*,*,\(model),$,.MODEL_VIEW.,$)")
    return addRooted("PROJECT", "\(name.asStep),$,$,$,$,(\(model)),\(assignment)")
  }

  /// The products that are added after it stand on it.
  mutating func addStorey(named name: String, at level: Double) -> String {
    let axes = axes(at: level)
    storeyPlacement = add("LOCALPLACEMENT($,\(axes))")
    return addRooted(
      "BUILDINGSTOREY", "\(name.asStep),$,$,\(storeyPlacement),$,$,.ELEMENT.,\(level.fixed(4))")
  }

  /// `rest` are the attributes that follow the product's shape.
  mutating func addProduct(_ type: String, _ name: String, solids: [Prism] = [], rest: String)
    -> String
  {
    let placement = add("LOCALPLACEMENT(\(storeyPlacement),\(origin))")
    var shape = "$"
    let items = solids.filter { $0.heights.length > 1e-3 }.map { add($0) }
    if !items.isEmpty {
      let swept = add("SHAPEREPRESENTATION(\(body),'Body','SweptSolid',\(items.asList))")
      shape = add("PRODUCTDEFINITIONSHAPE($,$,(\(swept)))")
    }
    return addRooted(type, "\(name.asStep),$,$,\(placement),\(shape),\(rest)")
  }

  func text(named name: String) -> String {
    """
    ISO-10303-21;
    HEADER;
    FILE_DESCRIPTION(('ViewDefinition [DesignTransferView_V1.0]'),'2;1');
    FILE_NAME(\(name.asStep),'1970-01-01T00:00:00',(''),(''),'Scanloom','Scanloom','');
    FILE_SCHEMA(('IFC4'));
    ENDSEC;
    DATA;
    \(lines.joined())ENDSEC;
    END-ISO-10303-21;

    """
  }

  private mutating func axes(at height: Double) -> String {
    let point = add("CARTESIANPOINT((0.,0.,\(height.fixed(4))))")
    return add("AXIS2PLACEMENT3D(\(point),$,$)")
  }

  private mutating func add(_ prism: Prism) -> String {
    let curves = prism.region.map { loop in
      let corners = loop.reversed().map {
        add("CARTESIANPOINT((\($0.x.fixed(4)),\((-$0.y).fixed(4))))")
      }
      return add("POLYLINE(\((corners + corners.prefix(1)).asList))")
    }
    let holes = Array(curves.dropFirst())
    let profile = add(
      holes.isEmpty
        ? "ARBITRARYCLOSEDPROFILEDEF(.AREA.,$,\(curves[0]))"
        : "ARBITRARYPROFILEDEFWITHVOIDS(.AREA.,$,\(curves[0]),\(holes.asList))")
    let base = axes(at: prism.heights.lowerBound)
    return add("EXTRUDEDAREASOLID(\(profile),\(base),\(upwards),\(prism.heights.length.fixed(4)))")
  }
}

extension [String] {
  var asList: String { "(\(joined(separator: ",")))" }
}

extension String {
  /// As a quoted label, which holds at most 255 letters.
  var asStep: String {
    let letters = printable.unicodeScalars.prefix(255).map { scalar -> String in
      switch scalar {
      case "'", "\\": "\(scalar)\(scalar)"
      case " "..."~": String(scalar)
      case ..."\u{FFFF}": "\\X2\\\(scalar.value.hex(digits: 4))\\X0\\"
      default: "\\X4\\\(scalar.value.hex(digits: 8))\\X0\\"
      }
    }
    return "'\(letters.joined())'"
  }
}
