// What libFuzzer calls. It passes over options that start with two dashes, so those are ours.

import FuzzTargets
import ScanloomCore

private func option(_ name: String) -> String? {
  CommandLine.arguments.first { $0.hasPrefix("--\(name)=") }.map {
    String($0.dropFirst(name.count + 3))
  }
}

private func fail(_ message: String) -> Never {
  print(message)
  exit(2)
}

private let target = FuzzTarget.all.first { $0.name == option("target") }
private let scratch = URL(fileURLWithPath: option("scratch") ?? ".")

/// With `--seeds=FOLDER`, writes a folder of seeds for each target there, and stops.
@_cdecl("LLVMFuzzerInitialize")
public func start(_: UnsafeRawPointer, _: UnsafeRawPointer) -> Int32 {
  // One thread makes coverage, and so a seeded run, repeatable.
  Parallel.threadCount = 1
  guard option("scratch") != nil else { fail("--scratch=FOLDER is missing") }
  if let folder = option("seeds") {
    do {
      for target in FuzzTarget.all {
        let url = URL(fileURLWithPath: folder).appendingPathComponent(target.name)
        try url.createFolder()
        for (index, seed) in try target.seeds(scratch).enumerated() {
          try OutputFile.write(seed, to: url.appendingPathComponent("seed-\(index)"))
        }
      }
    } catch {
      fail("\(error)")
    }
    exit(0)
  }
  guard target != nil else { fail("--target must be one of \(FuzzTarget.all.map(\.name))") }
  return 0
}

@_cdecl("LLVMFuzzerTestOneInput")
public func test(_ bytes: UnsafePointer<UInt8>?, _ count: Int) -> Int32 {
  do {
    _ = try target?.accepts(Array(UnsafeBufferPointer(start: bytes, count: count)), in: scratch)
  } catch {
    fatalError("\(error)")
  }
  return 0
}
