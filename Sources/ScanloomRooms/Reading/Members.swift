import ScanloomCore

/// A JSON object whose errors say where in the plan it stands.
struct Members {
  let json: JSON
  /// Such as "room 2 (Kitchen), wall 3"; empty for the whole file.
  var place = ""

  func fault(_ cause: String) -> ScanloomError {
    ScanloomError(place.isEmpty ? cause : "\(place): \(cause)")
  }

  /// Nil for a member that is missing or null; an error for one of another type.
  func optional<Value>(_ key: String, _ expectation: String, _ read: (JSON) -> Value?) throws
    -> Value?
  {
    guard let member = json[key], member != .null else { return nil }
    guard let value = read(member) else { throw fault("'\(key)' must be \(expectation)") }
    return value
  }

  func number(_ key: String) throws -> Double? {
    try optional(key, "a number") { $0.double.flatMap { abs($0) < 1e9 ? $0 : nil } }
  }

  func index(_ key: String) throws -> Int? { try optional(key, "a whole number", \.int) }
  func text(_ key: String) throws -> String? { try optional(key, "text", \.string) }

  func numbers(_ key: String, count: Int) throws -> [Double] {
    let numbers = try optional(key, "\(count) numbers") {
      $0.flattenedNumbers.flatMap {
        $0.count == count && $0.allSatisfy { abs($0) < 1e9 } ? $0 : nil
      }
    }
    guard let numbers else { throw fault("'\(key)' is missing") }
    return numbers
  }

  func point(_ key: String) throws -> Point { Point(try numbers(key, count: 2)) }

  /// A list of pairs, each of which is called `noun` in an error.
  func points(_ list: JSON?, each noun: String) throws -> [Point] {
    guard let list, list != .null else { return [] }
    guard let pairs = list.array else { throw fault("a list of pairs of numbers is expected") }
    return try pairs.enumerated().map { index, pair in
      guard let numbers = pair.flattenedNumbers, numbers.count == 2,
        numbers.allSatisfy({ abs($0) < 1e9 })
      else {
        throw child(pair, noun, index).fault("it must be a pair of numbers")
      }
      return Point(numbers)
    }
  }

  /// The objects of a list, which may be missing.
  func list(_ key: String, each noun: String) throws -> [Members] {
    try (optional(key, "a list", \.array) ?? []).enumerated().map { index, item in
      let child = child(item, noun, index)
      guard item.members != nil else { throw child.fault("it must be an object") }
      return child
    }
  }

  private func child(_ json: JSON, _ noun: String, _ index: Int) -> Members {
    Members(json: json, place: (place.isEmpty ? "" : place + ", ") + "\(noun) \(index + 1)")
  }
}
