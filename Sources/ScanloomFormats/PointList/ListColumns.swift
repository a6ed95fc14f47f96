import ScanloomCore

/// What a list's extension says about its columns.
enum ListKind {
  case plain
  /// Under a count: a position, an intensity and a colour.
  case pts
  /// `.xyzrgb`, whose pure red, green and blue are not normals.
  case colored
}

/// Which columns of a text list hold the position, the colour and the normal.
struct ListColumns {
  private static let positionNames: [[String]] = [
    ["x", "easting", "east", "e", "points0"], ["y", "northing", "north", "n", "points1"],
    ["z", "elevation", "elev", "height", "altitude", "alt", "level", "rl", "h", "points2"],
  ]
  private static let colorNames = [
    ["red", "r", "rf", "colorr", "colourr", "rgb0"],
    ["green", "g", "gf", "colorg", "colourg", "rgb1"],
    ["blue", "b", "bf", "colorb", "colourb", "rgb2"],
  ]
  private static let normalNames = ["x", "y", "z"].enumerated().map {
    ["n\($1)", "normal\($1)", "\($1)normal", "norm\($1)", "normals\($0)"]
  }

  /// Three columns each; the colour and the normal may have none.
  private(set) var position: [Int]
  private(set) var color: [Int] = []
  private(set) var normal: [Int] = []
  /// Whether the first numbers were taken for the points' numbers.
  private(set) var skipsNumbering = false
  /// The names of the other columns.
  private(set) var unread: [String] = []

  /// The columns that a header names, or nil if it does not name x, y and z.
  init?(header cells: [String]) {
    let names = cells.map(Self.plainName)
    func find(_ spellings: [[String]]) -> [Int] {
      let found = spellings.compactMap { $0.lazy.compactMap(names.firstIndex).first }
      return found.count == 3 ? found : []
    }
    position = find(Self.positionNames)
    guard !position.isEmpty else { return nil }
    (color, normal) = (find(Self.colorNames), find(Self.normalNames))
    unread = cells.indices.filter { !used.contains($0) && !cells[$0].isEmpty }.map { cells[$0] }
  }

  /// "Position X", "//X" and "x_m" all give "x".
  private static func plainName(_ cell: String) -> String {
    let noise = [
      "m", "mm", "cm", "ft", "pos", "position", "point", "coord", "coordinate", "vertex", "value",
    ]
    let words = cell.lowercased().split { !$0.isLetter && !$0.isNumber }
    return words.filter { !noise.contains(String($0)) }.joined()
  }

  /// The columns that the values suggest. `rows` have three numbers or more, and nil for text.
  /// The first `leadingRows` of them follow one another in the file.
  init(guessingFrom rows: [[Double?]], leadingRows: Int, kind: ListKind) {
    let sample = Sample(rows: rows)
    let width = rows.map(\.count).max() ?? 0
    var numeric = (0..<width).filter { 2 * sample.values($0).count > rows.count }
    if numeric.count < 3 { numeric = rows[0].indices.filter { rows[0][$0] != nil } }
    var columns = ListColumns(numeric: numeric, sample, kind: kind)
    if kind != .pts, columns.used.count < numeric.count,
      sample.startsWithNumbering(numeric, leadingRows: leadingRows)
    {
      columns = ListColumns(numeric: Array(numeric.dropFirst()), sample, kind: kind)
      columns.skipsNumbering = true
    }
    self = columns
  }

  /// Takes the first three of `numeric` for the position.
  private init(numeric: [Int], _ sample: Sample, kind: ListKind) {
    position = Array(numeric.prefix(3))
    let rest = Array(numeric.dropFirst(3))
    if !(kind == .pts && rest.count <= 4), !(kind == .colored && rest.count < 6) {
      let normals = sample.triples(in: rest).filter { Self.areNormals($0.values) }
      // A normal along an axis also forms unit vectors with its neighbours.
      let aligned = normals.last { rest.count % 3 == 0 && ($0.columns[0] - rest[0]) % 3 == 0 }
      normal = (aligned ?? normals.last)?.columns ?? []
    }
    let others = rest.filter { !normal.contains($0) }
    var colors = sample.triples(in: others).filter { Self.areColors($0.values) }
    // Programs fill normals and colours that they lack with zeros.
    let blank = sample.triples(in: others).first {
      ($0.columns[0] - rest[0]) % 3 == 0 && $0.values.allSatisfy { $0 == .zero }
    }
    colors.removeAll { triple in
      triple.values.allSatisfy { $0 == .zero }
        || (others.count >= 6 && triple.columns.contains { blank?.columns.contains($0) == true })
    }
    // Beside an intensity or an opacity, the colour is the three columns that are most alike.
    let likeliest = colors.min { Self.disagreement($0.values) < Self.disagreement($1.values) }
    color = (kind == .pts ? colors.last : likeliest)?.columns ?? []
    unread = rest.filter { !used.contains($0) && sample.values($0).contains { $0 != 0 } }.map {
      "column \($0 + 1)"
    }
  }

  private static func areNormals(_ values: [SIMD3<Double>]) -> Bool {
    let directed = values.filter { $0 != .zero }
    return 10 * directed.count { abs($0.length - 1) < 0.02 } > 9 * directed.count
  }

  private static func areColors(_ values: [SIMD3<Double>]) -> Bool {
    let brightest = values.reduce(SIMD3<Double>.zero, pointwiseMax)
    guard values.allSatisfy({ $0.min() >= 0 }), brightest.max() <= 65535 else { return false }
    // An intensity in the thousands beside a return's number and a class is no 16-bit colour.
    let isLopsided = brightest.max() > 300 && any(brightest .> 0 .& brightest .< 32)
    return brightest.max() <= 1 || (!isLopsided && values.allSatisfy { $0 == $0.rounded(.down) })
  }

  private static func disagreement(_ values: [SIMD3<Double>]) -> Double {
    values.reduce(0) { $0 + $1.max() - $1.min() }
  }

  var used: [Int] { position + color + normal }

  var layout: VertexLayout {
    func triple(_ columns: [Int]) -> VertexLayout.Triple { .init { .column(columns[$0]) } }
    return VertexLayout(
      position: triple(position), normal: normal.isEmpty ? nil : triple(normal),
      color: color.isEmpty ? nil : triple(color))
  }
}

/// Some rows of a list, with nil for text.
private struct Sample {
  let rows: [[Double?]]

  func values(_ column: Int) -> [Double] {
    rows.compactMap { column < $0.count ? $0[column] : nil }
  }

  /// Each three of `columns` that lie side by side.
  func triples(in columns: [Int]) -> [(columns: [Int], values: [SIMD3<Double>])] {
    columns.indices.dropLast(2).filter { columns[$0 + 2] == columns[$0] + 2 }.map { start in
      let triple = Array(columns[start..<start + 3])
      let samples = rows.map { row in triple.compactMap { $0 < row.count ? row[$0] : nil } }
      return (triple, samples.filter { $0.count == 3 }.map { SIMD3($0) }.filter(\.isFinite))
    }
  }

  /// Surveyors number their points, with gaps and in any order. A grid's x is whole too, but it
  /// repeats, or else its y stands still.
  func startsWithNumbering(_ numeric: [Int], leadingRows: Int) -> Bool {
    let labels = values(numeric[0])
    guard numeric.count > 3, labels.count >= 2,
      labels.allSatisfy({ $0 == $0.rounded() && $0 >= 0 }),
      Set(values(numeric[1])).count > 1
    else { return false }
    let leading = labels.prefix(leadingRows)
    let countsUp =
      leading.count >= 3 && zip(leading, leading.dropFirst()).allSatisfy { $1 == $0 + 1 }
    let precedesFractions = numeric[1...3].allSatisfy { values($0).contains { $0 != $0.rounded() } }
    return 10 * Set(labels).count > 9 * labels.count && (countsUp || precedesFractions)
  }
}
