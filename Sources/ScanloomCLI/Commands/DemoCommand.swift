import ScanloomCore
import ScanloomSimulation

/// `scanloom demo`: the whole pipeline on a simulated scan, measured against the truth.
struct DemoCommand: Command {
  let name = "demo"
  let summary = "Simulate a scan of a furnished room and reconstruct it"
  let operands: [String] = []
  let options = [
    Option.output("DIR", help: "The folder to write into (default: demo)"),
    Option("flat", value: "SEED", help: "Scan a generated flat of three rooms instead"),
    Option("drift", value: "SHARE", help: "Let poses drift, as in 0.01 of the distance walked"),
    Option("photograph-every", value: "N", help: "Give every Nth frame a photograph (default: 4)"),
    Option("scan-only", help: "Write only the recording and its truth"),
  ]
  let examples = ["scanloom demo", "scanloom demo -o flat --flat 7 --scan-only"]

  func run(_ arguments: Arguments, console: Console) throws {
    let seed = try arguments.integer("flat", in: 0...Int.max)
    let interval = try arguments.integer("photograph-every", in: 1...1000) ?? 4
    var realism = Realism.phone
    realism.drift = try arguments.number("drift", in: 0...0.1) ?? 0
    let steps = Demo.scanSteps + Demo.pipelineSteps
    let folder = try DemoFolder(
      URL(fileURLWithPath: arguments.string("output") ?? "demo"), outputs: steps.map(\.output))
    let scan = console.reporter.timing(.simulate) {
      let scene: SimulatedScene = seed.map { .generatedFlat(seed: UInt64($0)) } ?? .demoRoom()
      return SimulatedScan(
        scene, poses: CameraPath.handHeld(through: scene, isThorough: true), realism: realism,
        photographWidth: 768, photographInterval: interval)
    }
    var demo = Demo(scan: scan, folder: folder, console: console)
    try demo.run(arguments.has("scan-only") ? Demo.scanSteps : steps)
    console.say("Finished in \(console.elapsedSeconds.fixed(1)) s")
  }
}
