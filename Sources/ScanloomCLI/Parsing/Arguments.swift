import ScanloomCore

/// A command's parsed words. The typed getters throw `UsageError` for a value that does not fit.
struct Arguments {
  private(set) var operands: [String] = []
  private var values: [String: [String]] = [:]

  init(_ words: [String], for command: any Command) throws {
    let options = command.allOptions
    var rest = words[...]
    while let word = rest.popFirst() {
      if word == "--" {
        operands += rest
        break
      }
      guard word.hasPrefix("-"), word.count > 1 else {
        operands.append(word)
        continue
      }
      let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
      let option = try Self.option(spelled: String(parts[0]), among: options)
      let attached = parts.count > 1 ? String(parts[1]) : nil
      if let valueName = option.valueName {
        guard let value = attached ?? rest.popFirst(), !value.isEmpty else {
          throw UsageError("\(parts[0]) needs a value (\(valueName))")
        }
        values[option.name, default: []].append(value)
      } else {
        guard attached == nil else { throw UsageError("\(parts[0]) takes no value") }
        values[option.name] = []
      }
    }
    guard !has("help") else { return }
    if let missing = command.operands.dropFirst(operands.count).first {
      throw UsageError("\(missing.prefix { $0 != "." }) is missing")
    }
    let repeatsLast = command.operands.last?.hasSuffix("...") ?? false
    if !repeatsLast, let extra = operands.dropFirst(command.operands.count).first {
      throw UsageError("unexpected argument '\(extra)'")
    }
  }

  private static func option(spelled word: String, among options: [Option]) throws -> Option {
    let match = options.first { "--\($0.name)" == word || $0.short.map { "-\($0)" } == word }
    guard let match else {
      throw UsageError(
        "unknown option \(word)" + suggestion(for: word, among: options.map { "--\($0.name)" }))
    }
    return match
  }

  /// The first operand, as a file or folder.
  var input: URL { URL(fileURLWithPath: operands[0]) }

  /// Every operand, as a file or folder.
  var inputs: [URL] { operands.map { URL(fileURLWithPath: $0) } }

  func has(_ name: String) -> Bool { values[name] != nil }

  /// For a command that takes several kinds of input: throws rather than ignore an option.
  func refuse(_ options: [Option], for input: String) throws {
    guard let given = options.first(where: { has($0.name) }) else { return }
    throw UsageError("--\(given.name) does not apply to \(input)")
  }

  /// The option's last value.
  func string(_ name: String) -> String? { values[name]?.last }

  /// Every value of an option that may be repeated, as files.
  func files(_ name: String) -> [URL] { (values[name] ?? []).map { URL(fileURLWithPath: $0) } }

  /// The files given with `-o`, of which there must be at least one.
  func requiredOutputs(example: String) throws -> [URL] {
    guard has("output") else { throw UsageError("say where to write, as in -o \(example)") }
    return files("output")
  }

  func integer(_ name: String, in range: ClosedRange<Int>) throws -> Int? {
    let span =
      range.upperBound == .max
      ? "of \(range.lowerBound) or more" : "from \(range.lowerBound) to \(range.upperBound)"
    return try parsed(name, expecting: "a whole number \(span)") {
      Int($0).flatMap { range.contains($0) ? $0 : nil }
    }
  }

  func number(_ name: String, in range: ClosedRange<Float>) throws -> Float? {
    let span =
      range.upperBound == .infinity
      ? "of \(range.lowerBound) or more" : "from \(range.lowerBound) to \(range.upperBound)"
    return try parsed(name, expecting: "a number \(span)") {
      Float($0).flatMap { $0.isFinite && range.contains($0) ? $0 : nil }
    }
  }

  /// Exactly `count` numbers with commas between them.
  func numbers(_ name: String, count: Int) throws -> [Double]? {
    try parsed(name, expecting: "\(count) numbers with commas between them") { text in
      let fields = text.split(separator: ",", omittingEmptySubsequences: false)
      let numbers = fields.compactMap { Double($0.filter { $0 != " " }) }.filter(\.isFinite)
      return fields.count == count && numbers.count == count ? numbers : nil
    }
  }

  func choice<Value>(_ name: String, among choices: KeyValuePairs<String, Value>) throws -> Value? {
    try parsed(name, expecting: "one of " + choices.map(\.key).joined(separator: ", ")) { text in
      choices.first { $0.key == text.lowercased() }?.value
    }
  }

  func parsed<Value>(
    _ name: String, expecting expectation: String, _ parse: (String) -> Value?
  ) throws -> Value? {
    guard let text = string(name) else { return nil }
    guard let value = parse(text) else {
      throw UsageError("--\(name) must be \(expectation), not '\(text)'")
    }
    return value
  }
}
