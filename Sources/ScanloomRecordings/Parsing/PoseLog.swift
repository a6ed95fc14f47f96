import ScanloomCore

/// A Redwood `.log`: for each frame, a line of three integers and then a 4×4 matrix.
struct PoseLog {
  let path: String
  /// By place in the sequence, which has gaps where entries are lost.
  private let matrices: [Int: ArraySlice<TextTable.Row>]

  /// Open3D's pipeline leaves it in a folder for the scene.
  init?(in folder: Folder) throws {
    let scenes = try folder.folderNames.filter { $0.hasSuffix("scene") }.map(folder.requiredFolder)
    let named = ([folder] + scenes).lazy.compactMap { $0.file("trajectory.log") }.first
    guard let file = named ?? folder.files(where: { $0.suffix == "log" }).first else { return nil }
    let rows = try file.parse { try TextTable($0).dataRows }
    // Entries are found by their first lines, so that a lost line costs only its own frame.
    let heads = rows.indices.compactMap { index -> (row: Int, label: Int)? in
      let numbers = rows[index].fields.filter { !$0.isEmpty }.map { Int32($0) }
      guard numbers.count == 3, !numbers.contains(nil), let label = numbers[1] else { return nil }
      return (index, Int(label))
    }
    // Any program may leave a log.
    guard named != nil || heads.first?.row == 0 else { return nil }
    path = file.path
    let ends = heads.dropFirst().map(\.row) + [rows.count]
    let entries = zip(heads, ends).map { rows[$0.row + 1..<$1].prefix(4) }
    let places = Self.steps(of: heads.map(\.label)) ?? Array(heads.indices)
    matrices = Dictionary(uniqueKeysWithValues: zip(places, entries))
  }

  var count: Int { matrices.count }

  /// The place of each frame, given the numbers in the files' names. Where some images or poses
  /// are gone, those numbers still tell it.
  func places(of labels: [Double?]) -> [Int] {
    let (stored, end) = (matrices.keys.sorted(), (matrices.keys.max() ?? -1) + 1)
    let numbers = labels.compactMap { $0.flatMap { Int32(exactly: $0) }.map(Int.init) }
    guard numbers.count == labels.count, let steps = Self.steps(of: numbers) else {
      return labels.count == count ? stored : Array(labels.indices)
    }
    let (first, last) = (numbers[0], numbers[numbers.count - 1])
    if steps[steps.count - 1] + 1 == end { return steps }
    if labels.count == count { return stored }
    // Files are numbered from 0, unless only a count from 1 or later leaves room for the last.
    if last < end { return numbers }
    return last == end && first > 0 ? numbers.map { $0 - 1 } : steps
  }

  /// How many of their common step each of `numbers` lies after the first; nil unless they ascend.
  private static func steps(of numbers: [Int]) -> [Int]? {
    let gaps = zip(numbers.dropFirst(), numbers).map(-)
    guard let first = numbers.first, gaps.allSatisfy({ $0 > 0 }) else { return nil }
    let least = gaps.min() ?? 1
    let step = gaps.allSatisfy { $0 % least == 0 } ? least : 1
    return numbers.map { ($0 - first) / step }
  }

  func pose(_ place: Int) throws -> Pose {
    try ScanloomError.naming(path) {
      try ScanloomError.naming(frame: place) {
        guard let rows = matrices[place], rows.count == 4 else {
          throw ScanloomError("its pose is missing or incomplete")
        }
        return try Pose(rows: rows.flatMap { try $0.numbers() })
      }
    }
  }
}
