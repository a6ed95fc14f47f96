import ScanloomCore

/// Where a vertex's values lie in its record. A row of text becomes a record of doubles.
struct VertexLayout {
  struct Field {
    var offset: Int
    var type: ScalarType

    /// The field for a column of a row of text.
    static func column(_ index: Int) -> Field { Field(offset: 8 * index, type: .float64) }
  }

  struct Triple {
    var x, y, z: Field

    init(_ field: (Int) -> Field) { (x, y, z) = (field(0), field(1), field(2)) }

    /// The fields that `find` gives for three names, or nil if one is missing.
    init?(_ names: [String], find: (String) -> Field?) {
      let fields = names.compactMap(find)
      guard fields.count == 3 else { return nil }
      self.init { fields[$0] }
    }
  }

  /// What stands for full brightness.
  enum ColorRange {
    /// 255.
    case byte
    /// 255 or 65,535, whichever the values suggest.
    case whole
    /// 1, 255 or 65,535, whichever the values suggest.
    case any
    /// None: the values are a Gaussian splat's first harmonics.
    case harmonics
  }

  var position: Triple
  var normal: Triple?
  var color: Triple?
  var alpha: Field?
  var colorRange = ColorRange.any
  var uv: (u: Field, v: Field)?
  var density: Field?
  var isBigEndian = false
  /// A position is its stored value times `scale`, plus `offset`.
  var scale = SIMD3<Double>.one
  var offset = SIMD3<Double>.zero

  /// Whether a column of a row of text is used.
  func reads(column: Int) -> Bool {
    let triples = [position, normal, color].flatMap { [$0?.x, $0?.y, $0?.z] }
    return (triples + [alpha, uv?.u, uv?.v, density]).contains {
      $0?.offset == Field.column(column).offset
    }
  }
}
