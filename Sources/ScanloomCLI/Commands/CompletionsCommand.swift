struct CompletionsCommand: Command {
  let name = "completions"
  let summary = "Print the tab completions for bash, zsh or fish"
  let operands = ["SHELL"]
  let options: [Option] = []
  let examples = [
    "source <(scanloom completions bash)",
    "scanloom completions fish > ~/.config/fish/completions/scanloom.fish",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    switch arguments.operands[0] {
    case "bash": Terminal.print(Self.bash(Program.commands))
    case "zsh": Terminal.print(Self.zsh(Program.commands))
    case "fish": Terminal.print(Self.fish(Program.commands))
    case let other: throw UsageError("SHELL must be bash, zsh or fish, not '\(other)'")
    }
  }

  private static func bash(_ commands: [any Command]) -> String {
    let cases = commands.map { command in
      let flags = command.allOptions.map { "--" + $0.name }.joined(separator: " ")
      return "      \(command.name)) words='\(flags)' ;;"
    }
    return """
      _scanloom() {
        local word=${COMP_WORDS[COMP_CWORD]} words=
        if [ "$COMP_CWORD" = 1 ]; then
          words='\(commands.map(\.name).joined(separator: " ")) --help --version'
        elif [[ $word == -* ]]; then
          case ${COMP_WORDS[1]} in
      \(cases.joined(separator: "\n"))
          esac
        fi
        COMPREPLY=($(compgen -W "$words" -- "$word"))
      }
      complete -o default -F _scanloom scanloom
      """
  }

  private static func zsh(_ commands: [any Command]) -> String {
    func described(_ word: String, _ text: String) -> String {
      "'" + (word + ":" + text).replacing("'", with: #"'\''"#) + "'"
    }
    let cases = commands.map { command in
      let flags = command.allOptions.map { described("--" + $0.name, $0.help) }
      return "    \(command.name)) choices=(\(flags.joined(separator: " "))) ;;"
    }
    return """
      #compdef scanloom
      local -a choices
      if (( CURRENT == 2 )); then
        choices=(\(commands.map { described($0.name, $0.summary) }.joined(separator: " ")))
        _describe command choices
      elif [[ $PREFIX == -* ]]; then
        case $words[2] in
      \(cases.joined(separator: "\n"))
        esac
        _describe option choices
      else
        _files
      fi
      """
  }

  private static func fish(_ commands: [any Command]) -> String {
    func quoted(_ text: String) -> String { "'" + text.replacing("'", with: #"\'"#) + "'" }
    let start = "complete -c scanloom -n"
    return commands.flatMap { command in
      ["\(start) __fish_use_subcommand -f -a \(command.name) -d \(quoted(command.summary))"]
        + command.allOptions.map { option in
          "\(start) '__fish_seen_subcommand_from \(command.name)' -l \(option.name)"
            + (option.valueName == nil ? "" : " -r") + " -d \(quoted(option.help))"
        }
    }.joined(separator: "\n")
  }
}
