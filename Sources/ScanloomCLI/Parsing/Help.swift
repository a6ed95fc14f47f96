/// The text of `--help`.
enum Help {
  static func overview(of commands: [any Command]) -> String {
    """
    Scanloom turns LiDAR and RGB-D recordings into point clouds, textured meshes and floor plans.

    Usage: scanloom COMMAND [options]

    Commands:
    \(columns(commands.map { ($0.name, $0.summary) }))

    Start with 'scanloom demo'. 'scanloom COMMAND --help' shows a command's options.
    """
  }

  static func page(for command: any Command) -> String {
    let options = command.allOptions.map { option in
      let short = option.short.map { "-\($0), " } ?? ""
      return (short + "--" + option.name + (option.valueName.map { " \($0)" } ?? ""), option.help)
    }
    return """
      \(command.summary).

      Usage: \((["scanloom", command.name] + command.operands).joined(separator: " ")) [options]

      Options:
      \(columns(options))

      Examples:
      \(command.examples.map { "  " + $0 }.joined(separator: "\n"))
      """
  }

  private static func columns(_ rows: [(String, String)]) -> String {
    let width = min(30, rows.map(\.0.count).max() ?? 0)
    return rows.map { term, meaning in
      let gap = term.count > width ? "\n" + spaces(width + 4) : spaces(width - term.count + 2)
      return "  " + term + gap + meaning
    }.joined(separator: "\n")
  }

  private static func spaces(_ count: Int) -> String { String(repeating: " ", count: count) }
}
