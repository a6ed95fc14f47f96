// swift-tools-version: 6.0
import PackageDescription

/// A library module. The layers and their rules are in docs/architecture.md.
func module(_ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
  .target(name: name, dependencies: ["ScanloomCore"] + dependencies)
}

/// The tests of a module, which may also use the modules in `others`.
func tests(of name: String, _ others: [Target.Dependency] = []) -> Target {
  .testTarget(name: name + "Tests", dependencies: [.target(name: name), "TestSupport"] + others)
}

let package = Package(
  name: "Scanloom",
  platforms: [.iOS(.v17), .macOS(.v14)],
  products: [
    .executable(name: "scanloom", targets: ["ScanloomCLI"])
  ],
  targets: [
    // Base
    .target(name: "ScanloomCore"),
    tests(of: "ScanloomCore"),
    .target(name: "TestSupport", dependencies: ["ScanloomCore"], path: "Tests/TestSupport"),

    // Engine: fusion

    // Engine: surfaces

    // Engine: texturing

    // Engine: simulation

    // Edge: codecs and recordings

    // Edge: model files

    // Edge: the GPU

    // Face

    // Front: pictures and pages

    // Front: the command
    .executableTarget(
      name: "ScanloomCLI",
      dependencies: [
        "ScanloomCore"
      ]),
  ]
)
