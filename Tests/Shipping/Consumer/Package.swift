// swift-tools-version: 6.0
import PackageDescription

let package = Package(
  name: "Consumer",
  dependencies: [.package(url: Context.environment["SCANLOOM_URL"] ?? "", from: "1.0.0")],
  targets: [
    .executableTarget(
      name: "EngineOnly", dependencies: [.product(name: "ScanloomEngine", package: "scanloom")]),
    .executableTarget(
      name: "WholeLibrary", dependencies: [.product(name: "Scanloom", package: "scanloom")]),
  ]
)
