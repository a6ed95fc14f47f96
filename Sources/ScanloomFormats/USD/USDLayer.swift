import ScanloomCodecs
import ScanloomCore

/// A value in a USD file, reduced to what a model needs.
enum USDData {
  /// A number, or the numbers of a vector, matrix or array in order. A quaternion starts with w.
  case numbers([Double])
  /// A string or a token.
  case text(String)
  /// A file, a prim or property, or a prim in a file. Either part may be empty.
  case link(asset: String, path: String)
  case list([USDData])
  case choices([String: String])
  /// A blocked value, or one of a kind that is not needed.
  case none

  var numbers: [Double]? { if case .numbers(let numbers) = self { numbers } else { nil } }

  var text: String? {
    switch self {
    case .text(let text), .link(let text, _): text
    default: nil
    }
  }

  /// A list's items, or the value by itself.
  var items: [USDData] {
    switch self {
    case .list(let items): items
    case .none: []
    default: [self]
    }
  }
}

/// What one layer says about a property.
struct USDProperty {
  /// Its default, or else its earliest sample in time.
  var value: USDData?
  /// The path that it is connected to, or that a relationship points at first.
  var target: String?
  var metadata: [String: USDData] = [:]
}

/// What one layer says about a prim. The layer itself is the prim at the root.
final class USDPrim {
  /// Deeper nesting is refused, which bounds every recursion.
  static let maxDepth = 64
  static var tooDeep: ScanloomError {
    ScanloomError(
      "its prims, values or references are nested over \(maxDepth) deep, or in a circle")
  }

  var specifier = Specifier.over
  var typeName = ""
  /// By their names in text layers.
  var metadata: [String: USDData] = [:]
  var properties: [String: USDProperty] = [:]
  private(set) var childNames: [String] = []
  private(set) var children: [String: USDPrim] = [:]
  /// By their set, and then by name.
  var variants: [String: [String: USDPrim]] = [:]

  enum Specifier: Int {
    case def, over, `class`
  }

  /// A layer from either of its encodings.
  static func layer(in bytes: [UInt8]) throws -> USDPrim {
    if bytes.starts(with: CrateDecoder.magic) { return try CrateDecoder.layer(in: bytes) }
    return try USDTextParser.layer(in: bytes.utf8Text())
  }

  /// The child of this name, which is added if it is new.
  func child(_ name: String) -> USDPrim {
    if let known = children[name] { return known }
    let child = USDPrim()
    childNames.append(name)
    children[name] = child
    return child
  }

  func descendant(at path: String) -> USDPrim? {
    path.split(separator: "/").reduce(self as USDPrim?) { $0?.children[String($1)] }
  }
}
