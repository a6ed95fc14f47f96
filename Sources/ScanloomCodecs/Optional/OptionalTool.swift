import ScanloomCore

/// Someone else's library or program for a rarer format. It is looked for only when a file needs
/// it, and where it is missing the error names the package to install.
package struct OptionalTool: Sendable {
  /// A program's name, or a library's without its ending.
  let name: String
  /// The numbers after ".so" that a library is known by. A program has none.
  var versions: [String] = []
  /// What needs it, to start a sentence with.
  let user: String
  let installation: String

  package static let assimp = Self(
    name: "assimp", user: "this format", installation: "sudo apt install assimp-utils")
  package static let draco = Self(
    name: "draco_decoder", user: "Draco compression", installation: "sudo apt install draco")
  package static let pdal = Self(
    name: "pdal", user: "this format", installation: "conda install -c conda-forge pdal")
  static let exr = Self(
    name: "ffmpeg", user: "an EXR picture", installation: "sudo apt install ffmpeg")
  static let heif = Self(
    name: "libheif", versions: ["1"], user: "HEIC or AVIF",
    installation: "sudo apt install libheif1")
  static let tiff = Self(
    name: "libtiff", versions: ["6", "5"], user: "a TIFF picture",
    installation: "sudo apt install libtiff6")
  static let webP = Self(
    name: "libwebp", versions: ["7"], user: "WebP", installation: "sudo apt install libwebp7")
  static let meshoptimizer = Self(
    name: "libmeshoptimizer", versions: ["2d"], user: "meshopt compression",
    installation: "sudo apt install libmeshoptimizer-dev")
  static let zstd = Self(
    name: "libzstd", versions: ["1"], user: "Zstandard compression",
    installation: "sudo apt install libzstd1")

  /// The programs that are running now, for a front end to stop when it is interrupted.
  package static let processes = Locked<Set<pid_t>>([])

  private static let pollMicroseconds: UInt32 = 5000
  /// By name. They stay open, as their functions may be in use on any thread.
  private static let libraries = Locked<[String: UnsafeMutableRawPointer]>([:])

  private var missing: ScanloomError {
    ScanloomError(
      .missingProgram,
      "\(user) needs \(versions.isEmpty ? "the \(name) program, which is not on the PATH" : "\(name), which is not installed")",
      remedy: "install it (\(installation))")
  }

  /// A function of the library. `Function` must be its C type.
  func function<Function>(_ symbol: String) throws -> Function {
    try Self.libraries.withLock { libraries in
      let files = versions.map { "\(name).so.\($0)" } + [name + ".so", name + ".dylib"]
      for file in files where libraries[name] == nil { libraries[name] = dlopen(file, RTLD_NOW) }
      guard let address = libraries[name].flatMap({ dlsym($0, symbol) }) else { throw missing }
      return unsafeBitCast(address, to: Function.self)
    }
  }

  /// The program's path. Throws if it is not installed.
  @discardableResult package func locate() throws -> String {
    guard let path = Spawn.locate(name) else { throw missing }
    return path
  }

  /// Has the program turn `input` into another file, both in a folder of their own, so that no
  /// name of the user's reaches it and nothing lies beside its input.
  ///
  /// `arguments` gets the two paths, which end in the two suffixes.
  package func convert(
    _ input: any ByteSource, from inputSuffix: String, to outputSuffix: String,
    arguments: (_ input: String, _ output: String) -> [String]
  ) throws -> InputFile {
    let (program, folder) = (try locate(), try ScratchFolder())
    let source = try folder.add(input, as: "input." + inputSuffix)
    let (result, log) = (folder.path + "/output." + outputSuffix, folder.path + "/log")
    let silence = open("/dev/null", O_RDONLY | O_CLOEXEC)
    let notes = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0o600)
    defer { for descriptor in [silence, notes] { close(descriptor) } }
    let process = try Spawn.start(
      program, arguments: arguments(source, result), descriptors: [silence, notes, notes])
    let outcome = try Self.wait(for: process)
    return try withExtendedLifetime(folder) {
      if outcome == .exited(0), let file = try? InputFile(path: result) { return file }
      let text = String(decoding: try InputFile(path: log).readAll().suffix(4096), as: UTF8.self)
      let complaint = text.replacing(folder.path + "/", with: "").split(separator: "\n").last
      throw ScanloomError(
        "it cannot be converted: \(name) \(outcome)" + (complaint.map { " (\($0))" } ?? ""))
    }
  }

  private static func wait(for process: pid_t) throws -> Spawn.Outcome {
    processes.withLock { _ = $0.insert(process) }
    defer { processes.withLock { _ = $0.remove(process) } }
    while !Task.isCancelled {
      if let outcome = Spawn.outcome(of: process) { return outcome }
      usleep(pollMicroseconds)
    }
    kill(process, SIGKILL)
    _ = Spawn.wait(for: process)
    throw CancellationError()
  }
}
