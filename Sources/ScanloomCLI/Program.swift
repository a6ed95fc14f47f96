import ScanloomCore

/// The `scanloom` program: picks a command, runs it and turns its outcome into an exit status.
@main enum Program {
  static let version = "0.1.0"

  static let commands: [any Command] = [
    DemoCommand(),
    InfoCommand(),
    ReconstructCommand(),
    CloudCommand(),
    PlanCommand(),
    ViewCommand(),
    RenderCommand(),
    FramesCommand(),
    EditCommand(),
    MeshCommand(),
    FilterCommand(),
    ConvertCommand(),
    AlignCommand(),
    CompareCommand(),
    ReplayCommand(),
    BenchCommand(),
    CompletionsCommand(),
  ]

  private enum Status: Int32 {
    case success, badInput, badUsage
  }

  static func main() {
    Terminal.reserveClosedStreams()
    Interruption.cleanUpOnSignals()
    var status = run(Array(CommandLine.arguments.dropFirst()))
    if let failure = Terminal.outputFailure {
      Terminal.printError("error: \(failure)")
      if status == .success { status = .badInput }
    }
    exit(status.rawValue)
  }

  private static func run(_ words: [String]) -> Status {
    switch words.first {
    case nil:
      Terminal.printError(Help.overview(of: commands))
      return .badUsage
    case "help" where words.count > 1:
      return run([words[1], "--help"])
    case "help", "--help", "-h":
      Terminal.print(Help.overview(of: commands))
      return .success
    case "--version":
      Terminal.print("scanloom \(version)")
      return .success
    case let name?:
      guard let command = commands.first(where: { $0.name == name }) else {
        let hint = suggestion(for: name, among: commands.map(\.name))
        Terminal.printError("error: unknown command '\(name)'\(hint)\nSee 'scanloom --help'.")
        return .badUsage
      }
      return run(command, words: Array(words.dropFirst()))
    }
  }

  private static func run(_ command: any Command, words: [String]) -> Status {
    var console = Console()
    do {
      let arguments = try Arguments(words, for: command)
      if arguments.has("help") {
        Terminal.print(Help.page(for: command))
        return .success
      }
      console = Console(
        printsJSON: arguments.has("json"), isQuiet: arguments.has("quiet"),
        maxMemoryBytes: command.options.contains(.maxMemory) ? try arguments.maxMemoryBytes() : nil)
      if let count = try arguments.integer("threads", in: 1...1024) { Parallel.threadCount = count }
      if !skipsFinishedWork(arguments, console: console) {
        try command.run(arguments, console: console)
      }
      console.finish()
      return .success
    } catch {
      console.finish(error: error)
      guard error is UsageError else { return .badInput }
      Terminal.printError("See 'scanloom \(command.name) --help'.")
      return .badUsage
    }
  }

  /// Files appear whole or not at all, so one that exists is finished. A folder may not be.
  private static func skipsFinishedWork(_ arguments: Arguments, console: Console) -> Bool {
    let outputs = arguments.files("output") + arguments.files("cloud")
    func isFinished(_ url: URL) -> Bool {
      var status = stat()
      return stat(url.path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG
        && status.st_size > 0
    }
    guard arguments.has(Option.skipExisting.name), !outputs.isEmpty, outputs.allSatisfy(isFinished)
    else { return false }
    console.say("Skipped: \(outputs.map(\.relativePath).joined(separator: ", ")) already written")
    console.record("skipped", true)
    console.record("outputs", .array(outputs.map { JSON($0.path) }))
    return true
  }
}
