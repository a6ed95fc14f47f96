import ScanloomCore

/// A value in a USD layer.
enum USDValue {
  case token(String)
  case string(String)
  case asset(String)
  case float(Float)
  /// A double that a float holds exactly.
  case double(Float)
  case float3(Vector3)
  case double3(SIMD3<Double>)
  case tokenArray([String])
  case intArray([Int32])
  case float2Array([SIMD2<Float>])
  case float3Array([Vector3])
  /// The names of a spec's children.
  case names([String])
  case prependedTokens([String])
  case explicitPath(String)
  /// The specifier "def".
  case define
  /// The variability "uniform".
  case uniform
}

/// The layer itself, a prim or a property: what USD calls a spec.
struct USDSpec {
  /// The raw values are those of USD's `SdfSpecType`.
  enum Kind: Int32 {
    case attribute = 1
    case prim = 6
    case layer, relationship
  }

  typealias Fields = [(name: String, value: USDValue)]

  let kind: Kind
  let name: String
  private(set) var fields: Fields
  private(set) var children: [USDSpec] = []

  var isProperty: Bool { kind == .attribute || kind == .relationship }

  static func layer(_ metadata: Fields, root: USDSpec) -> USDSpec {
    USDSpec(kind: .layer, name: "", fields: metadata).holding([root])
  }

  static func prim(_ type: String, _ name: String, metadata: Fields = [], _ children: [USDSpec])
    -> USDSpec
  {
    let fields: Fields = [("specifier", .define), ("typeName", .token(type))]
    return USDSpec(kind: .prim, name: name, fields: fields + metadata).holding(children)
  }

  static func attribute(
    _ type: String, _ name: String, _ value: USDValue? = nil, metadata: Fields = []
  ) -> USDSpec {
    let fields: Fields = [("typeName", .token(type))] + (value.map { [("default", $0)] } ?? [])
    return USDSpec(kind: .attribute, name: name, fields: fields + metadata)
  }

  static func uniform(_ type: String, _ name: String, _ value: USDValue) -> USDSpec {
    attribute(type, name, value, metadata: [("variability", .uniform)])
  }

  static func connection(_ type: String, _ name: String, to path: String) -> USDSpec {
    attribute(type, name, metadata: [("connectionPaths", .explicitPath(path))])
  }

  static func relationship(_ name: String, to path: String) -> USDSpec {
    USDSpec(
      kind: .relationship, name: name,
      fields: [("variability", .uniform), ("targetPaths", .explicitPath(path))])
  }

  private consuming func holding(_ specs: [USDSpec]) -> USDSpec {
    let (properties, prims) = (specs.filter(\.isProperty), specs.filter { !$0.isProperty })
    if !prims.isEmpty { fields.append(("primChildren", .names(prims.map(\.name)))) }
    if !properties.isEmpty { fields.append(("properties", .names(properties.map(\.name)))) }
    children = properties + prims
    return self
  }
}
