import ScanloomCore

/// Which columns of a text list hold the position, the colour and the normal.
struct ListColumns {
  private static let positionNames: [[String]] = [
    ["x", "easting", "east", "e", "points0"], ["y", "northing", "north", "n", "points1"],
    ["z", "elevation", "elev", "height", "altitude", "alt", "h", "points2"],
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
  init(guessingFrom rows: [[Double?]], leadingRows: Int, isPTS: Bool) {
    func values(_ column: Int) -> [Double] {
      rows.compactMap { column < $0.count ? $0[column] : nil }
    }
    let width = rows.map(\.count).max() ?? 0
    var numeric = (0..<width).filter { 2 * values($0).count > rows.count }
    if numeric.count < 3 { numeric = rows[0].indices.filter { rows[0][$0] != nil } }
    // Surveyors number their points. A grid's x also counts up, but then its y stands still.
    let (first, second) = (values(numeric[0]).prefix(leadingRows), values(numeric[1]).prefix(3))
    skipsNumbering =
      !isPTS && numeric.count % 3 != 0 && first.count >= 3 && Set(second).count > 1
      && zip(first, first.dropFirst()).allSatisfy { $0 == $0.rounded() && $1 == $0 + 1 }
    if skipsNumbering { numeric.removeFirst() }
    position = Array(numeric.prefix(3))

    func triples(_ columns: [Int]) -> [(columns: [Int], values: [SIMD3<Double>])] {
      columns.indices.dropLast(2).filter { columns[$0 + 2] == columns[$0] + 2 }.map { start in
        let triple = Array(columns[start..<start + 3])
        let samples = rows.map { row in triple.compactMap { $0 < row.count ? row[$0] : nil } }
        return (triple, samples.filter { $0.count == 3 }.map { SIMD3($0) }.filter(\.isFinite))
      }
    }
    let rest = Array(numeric.dropFirst(3))
    if !isPTS || rest.count > 4 {
      normal = triples(rest).last { Self.areNormals($0.values) }?.columns ?? []
    }
    // Beside an intensity or an opacity, the colour is the three columns that are most alike.
    let colors = triples(rest.filter { !normal.contains($0) }).filter { Self.areColors($0.values) }
    let likeliest = colors.min { Self.disagreement($0.values) < Self.disagreement($1.values) }
    color = (isPTS ? colors.last : likeliest)?.columns ?? []
    unread = rest.filter { !used.contains($0) && values($0).contains { $0 != 0 } }.map {
      "column \($0 + 1)"
    }
  }

  private static func areNormals(_ values: [SIMD3<Double>]) -> Bool {
    let directed = values.filter { $0 != .zero }
    return 10 * directed.count { abs($0.length - 1) < 0.02 } > 9 * directed.count
  }

  private static func areColors(_ values: [SIMD3<Double>]) -> Bool {
    let areFractions = values.allSatisfy { $0.min() >= 0 && $0.max() <= 1 }
    return areFractions
      || values.allSatisfy { $0.min() >= 0 && $0.max() <= 65535 && $0 == $0.rounded(.down) }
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
