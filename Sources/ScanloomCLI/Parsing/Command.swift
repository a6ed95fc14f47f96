/// One verb of the program.
protocol Command: Sendable {
  var name: String { get }
  /// One line for the list of commands.
  var summary: String { get }
  /// The names of the positional arguments, all of them required. The last may be repeated if it
  /// ends in "...".
  var operands: [String] { get }
  /// The options besides `Option.common`.
  var options: [Option] { get }
  /// Whole command lines for the help.
  var examples: [String] { get }

  func run(_ arguments: Arguments, console: Console) throws
}

extension Command {
  /// Its own options, then those that the program handles for it.
  var allOptions: [Option] {
    options + (options.contains { $0.name == "output" } ? [.skipExisting] : []) + Option.common
  }
}

/// A flag, or an option with a value.
struct Option: Sendable, Equatable {
  /// The long name, without its dashes.
  let name: String
  let short: Character?
  /// What the help shows for the value; nil for a flag.
  let valueName: String?
  let help: String

  init(_ name: String, short: Character? = nil, value valueName: String? = nil, help: String) {
    self.name = name
    self.short = short
    self.valueName = valueName
    self.help = help
  }

  static func output(_ valueName: String = "OUT", help: String) -> Option {
    Option("output", short: "o", value: valueName, help: help)
  }

  static let skipExisting = Option(
    "skip-existing", help: "Do nothing if every -o file exists, to resume a batch")

  static let common = [
    Option("threads", value: "N", help: "Share each stage among N threads (default: every core)"),
    Option("quiet", short: "q", help: "Print no progress and no summary"),
    Option("json", help: "Print the result as one JSON object"),
    Option("help", short: "h", help: "Show this help"),
  ]
}

/// A command line that cannot be understood. The program exits with status 2.
struct UsageError: Error, CustomStringConvertible {
  let description: String

  init(_ description: String) { self.description = description }
}
