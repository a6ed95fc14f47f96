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

#if os(Linux)
  let appleStandIns: [Target.Dependency] = ["AppleStandIns"]
  let metalStandIn: [Target.Dependency] = ["MetalStandIn"]
  // A resource would make the module import all of Foundation.
  let core = Target.target(name: "ScanloomCore", exclude: ["PrivacyInfo.xcprivacy"])
#else
  let appleStandIns: [Target.Dependency] = []
  let metalStandIn: [Target.Dependency] = []
  let core = Target.target(name: "ScanloomCore", resources: [.copy("PrivacyInfo.xcprivacy")])
#endif

let package = Package(
  name: "Scanloom",
  platforms: [.iOS(.v17), .macOS(.v14)],
  products: [
    .library(name: "Scanloom", targets: ["Scanloom"]),
    .library(name: "ScanloomEngine", targets: ["ScanloomEngine"]),
    .library(name: "ScanloomApple", targets: ["ScanloomApple"]),
    .library(name: "ScanloomCameras", targets: ["ScanloomCameras"]),
    .library(name: "ScanloomTrueDepth", targets: ["ScanloomTrueDepth"]),
    .library(name: "ScanloomMetal", targets: ["ScanloomMetal"]),
    .library(name: "ScanloomUI", targets: ["ScanloomUI"]),
    .executable(name: "scanloom", targets: ["ScanloomCLI"]),
  ],
  targets: [
    // Base
    core,
    tests(of: "ScanloomCore"),
    .target(name: "TestSupport", dependencies: ["ScanloomCore"], path: "Tests/TestSupport"),

    // Engine: fusion
    module("ScanloomFusion", ["ScanloomImaging", "ScanloomMeshEditing"]),
    tests(of: "ScanloomFusion", ["ScanloomEngine", "ScanloomSimulation", "ScanloomVulkan"]),

    // Engine: the kernels' host code, for any GPU
    module("ScanloomGPU", ["ScanloomFusion", "ScanloomImaging", "ScanloomTexturing"]),

    // Engine: live scanning
    module("ScanloomLive", ["ScanloomFusion", "ScanloomGPU", "ScanloomImaging"]),
    tests(
      of: "ScanloomLive",
      ["ScanloomEngine", "ScanloomReplay", "ScanloomSimulation"]),

    // Engine: poses
    module("ScanloomTracking", ["ScanloomSurface"]),
    tests(of: "ScanloomTracking", ["ScanloomSimulation"]),

    // Engine: image filters
    module("ScanloomImaging"),
    tests(of: "ScanloomImaging", ["ScanloomSimulation", "ScanloomVulkan"]),

    // Engine: surfaces
    module("ScanloomMeshEditing"),
    tests(of: "ScanloomMeshEditing"),
    module("ScanloomSurface", ["ScanloomMeshEditing"]),
    tests(of: "ScanloomSurface", ["ScanloomMeshEditing", "ScanloomSimulation"]),

    // Engine: objects and editing
    module("ScanloomObjects", ["ScanloomFusion", "ScanloomMeshEditing", "ScanloomSurface"]),
    tests(of: "ScanloomObjects", ["ScanloomEngine", "ScanloomSimulation"]),

    // Engine: texturing
    module("ScanloomTexturing", ["ScanloomMeshEditing"]),
    tests(of: "ScanloomTexturing", ["ScanloomSimulation", "ScanloomVulkan"]),

    // Engine: floor plans
    module("ScanloomRooms"),
    tests(of: "ScanloomRooms", ["ScanloomEngine", "ScanloomSimulation"]),

    // Engine: furniture and the empty room
    module("ScanloomInteriors", ["ScanloomMeshEditing", "ScanloomRooms", "ScanloomTexturing"]),
    tests(of: "ScanloomInteriors", ["ScanloomEngine", "ScanloomSimulation"]),

    // Engine: simulation
    module("ScanloomSimulation"),
    tests(of: "ScanloomSimulation"),

    // Edge: codecs and recordings
    .systemLibrary(name: "CDeflate", providers: [.apt(["libdeflate-dev"])]),
    .systemLibrary(name: "CLZ4", providers: [.apt(["liblz4-dev"])]),
    .systemLibrary(name: "CTurboJPEG", providers: [.apt(["libturbojpeg0-dev"])]),
    .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
    module(
      "ScanloomCodecs",
      ["CDeflate", "CLZ4", "CTurboJPEG", "CZlib"].map {
        Target.Dependency.target(name: $0, condition: .when(platforms: [.linux]))
      } + ["ScanloomImaging"]),
    tests(of: "ScanloomCodecs", ["SampleFiles"]),
    module(
      "ScanloomRecordings",
      ["ScanloomCodecs", "ScanloomFormats", "ScanloomImaging", "ScanloomTracking"]),
    tests(of: "ScanloomRecordings", ["SampleFiles", "ScanloomCodecs"]),

    // Edge: model files
    module("ScanloomFormats", ["ScanloomCodecs"]),
    tests(of: "ScanloomFormats", ["SampleFiles", "ScanloomCodecs"]),

    // Edge: what the parsers are tested and fuzzed with
    .target(name: "SampleFiles", dependencies: ["ScanloomFormats"], path: "Tests/SampleFiles"),
    .target(
      name: "FuzzTargets", dependencies: ["SampleFiles", "ScanloomRecordings", "ScanloomRooms"],
      path: "Tests/Fuzzing/Targets"),
    .testTarget(
      name: "FuzzReplayTests", dependencies: ["FuzzTargets", "TestSupport"],
      path: "Tests/Fuzzing/Replay"),

    // Edge: the GPU
    .systemLibrary(name: "CVulkan", providers: [.apt(["libvulkan-dev"])]),
    module(
      "ScanloomVulkan",
      ["ScanloomGPU", .target(name: "CVulkan", condition: .when(platforms: [.linux]))]),

    // Faces
    module(
      "ScanloomEngine",
      [
        "ScanloomFusion",
        "ScanloomGPU",
        "ScanloomImaging",
        "ScanloomInteriors",
        "ScanloomLive",
        "ScanloomMeshEditing",
        "ScanloomObjects",
        "ScanloomRooms",
        "ScanloomSurface",
        "ScanloomTexturing",
        "ScanloomTracking",
      ]),
    module(
      "Scanloom",
      [
        "ScanloomCodecs", "ScanloomEngine", "ScanloomFormats", "ScanloomRecordings",
        "ScanloomViewer", "ScanloomVulkan",
      ]),

    tests(of: "Scanloom", ["ScanloomCLI", "ScanloomSimulation"]),

    .executableTarget(name: "QuickStart", dependencies: ["Scanloom"], path: "Examples/QuickStart"),

    // Front: Apple's cameras, GPU and views
    module("ScanloomCameras", ["ScanloomImaging", "ScanloomLive"] + appleStandIns),
    module("ScanloomTrueDepth", ["ScanloomCameras"]),
    module("ScanloomApple", ["ScanloomCameras", "ScanloomTrueDepth"]),
    module("ScanloomMetal", ["ScanloomGPU"] + metalStandIn),
    module("ScanloomUI", ["Scanloom", "ScanloomCameras", "ScanloomMetal"]),
    tests(of: "ScanloomUI", ["ScanloomReplay", "ScanloomSimulation"]),

    // Edge: pictures and pages
    module(
      "ScanloomViewer",
      [
        "ScanloomCodecs", "ScanloomFormats", "ScanloomImaging", "ScanloomInteriors",
        "ScanloomMeshEditing", "ScanloomRooms",
      ]),
    tests(of: "ScanloomViewer", ["ScanloomSimulation"]),

    // Front: the command
    module("ScanloomReplay", ["ScanloomImaging", "ScanloomLive"]),
    .target(name: "ProcessorCheck"),
    .executableTarget(
      name: "ScanloomCLI",
      dependencies: [
        "ProcessorCheck",
        "Scanloom",
        "ScanloomCore",
        "ScanloomCodecs",
        "ScanloomFormats",
        "ScanloomFusion",
        "ScanloomImaging",
        "ScanloomMeshEditing",
        "ScanloomRecordings",
        "ScanloomReplay",
        "ScanloomSimulation",
        "ScanloomSurface",
        "ScanloomViewer",
      ]),
  ]
)

// Puts the Swift runtime inside the program by linking alone. `--static-swift-stdlib` also changes
// how every module is compiled, and `swift test` lacks it, so each would undo the other's build.
if Context.environment["SCANLOOM_STATIC"] != nil {
  // The libraries are those that Foundation's archive needs and its shared object hides.
  let hidden = ["-l_FoundationCShims", "-l_FoundationCollections", "-lswiftSynchronization"]
  package.targets.first { $0.name == "ScanloomCLI" }?.linkerSettings = [
    .unsafeFlags(["-static-stdlib"] + hidden, .when(platforms: [.linux]))
  ]
}

// Xcode builds packages unoptimised for an app's Debug configuration, and the engine then cannot keep
// up with a camera. This is a choice because a dependency on a version may not set such flags.
if Context.environment["SCANLOOM_OPTIMIZE"] != nil {
  for target in package.targets where target.type == .regular && target.name.hasPrefix("Scanloom") {
    target.swiftSettings = [.unsafeFlags(["-O"], .when(configuration: .debug))]
  }
}

// libFuzzer supplies this program's `main`, so it links only as scripts/fuzz.sh builds it.
if Context.environment["SCANLOOM_FUZZING"] != nil {
  package.targets.append(
    .executableTarget(name: "Fuzzer", dependencies: ["FuzzTargets"], path: "Tests/Fuzzing/Fuzzer"))
}

// Linux compiles and drives the Apple-only code against stand-ins, which no Apple system builds.
#if os(Linux)
  package.targets += [
    .testTarget(
      name: "AppleCodecsTests", dependencies: ["CLZ4", "CZlib", "ScanloomCodecs", "TestSupport"],
      swiftSettings: [.define("APPLE_STAND_INS")]),
    .target(name: "AppleStandIns", dependencies: ["ScanloomCore"], path: "Tests/AppleStandIns"),
    tests(of: "ScanloomApple"),
    .target(
      name: "MetalStandIn", dependencies: ["AppleStandIns", "ScanloomVulkan"],
      path: "Tests/MetalStandIn"),
    tests(of: "ScanloomMetal", ["ScanloomLive", "ScanloomSimulation"]),
    // Without package access, as in an app.
    .target(
      name: "AppleExamples", dependencies: ["ScanloomTrueDepth", "ScanloomUI"],
      path: "Examples/iOS",
      exclude: ["ScanApp/Info.plist", "ScanApp/ScanApp.xcodeproj", "ScanApp/Views"],
      packageAccess: false),
    .testTarget(
      name: "AppleExamplesTests",
      dependencies: ["AppleExamples", "ScanloomApple", "ScanloomUI", "TestSupport"]),
  ]
#endif

// `swift test` builds every target, whatever its filter. SCANLOOM_TESTS=ATests,BTests leaves only
// those test targets and what they need.
if let names = Context.environment["SCANLOOM_TESTS"] {
  @MainActor func closure(of name: String) -> [String] {
    let dependencies = package.targets.first { $0.name == name }?.dependencies ?? []
    return [name]
      + dependencies.flatMap { dependency -> [String] in
        switch dependency {
        case .byNameItem(let name, _), .targetItem(let name, _): closure(of: name)
        default: []
        }
      }
  }
  let needed = names.split(separator: ",").flatMap { closure(of: String($0)) }
  package.targets.removeAll { !needed.contains($0.name) }
  package.products = []
}
