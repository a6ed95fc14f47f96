import ScanloomCore

/// A running `ffmpeg`, started without a shell. It is stopped when this object goes away.
///
/// One thread serves all its streams, so that neither side can wait for the other for ever.
package final class FFmpeg {
  /// The program's descriptors. `notes` carries short lines beside the pictures on `output`.
  private enum Stream: Int, CaseIterable {
    case input, output, errors, notes
  }

  /// The program's number for the file that it is lent.
  static let fileDescriptor = Stream.allCases.count

  private static let pollMilliseconds: Int32 = 100
  /// Two minutes without a byte in either direction.
  private static let maxIdlePolls = 1200
  private static let maxErrorBytes = 4096

  private var processID: pid_t?
  /// Our ends, by `Stream`; -1 once closed.
  private var descriptors: [Int32] = []
  private var unsent: ArraySlice<UInt8> = []
  private var errorBytes: [UInt8] = []
  private var noteBytes: [UInt8] = []

  /// Asked for more input whenever the program can take it; nil ends the input.
  var supplyInput: (() throws -> [UInt8]?)?
  /// Asked while waiting; true ends the wait with `CancellationError`.
  var isCancelled: () -> Bool = { false }

  /// The program's path. Throws, naming `video`, if it is not installed.
  @discardableResult package static func locate(for video: String) throws -> String {
    #if os(iOS)
      throw ScanloomError(
        .missingProgram, "video needs the ffmpeg program, which iOS cannot run", file: video,
        remedy: "use a Mac or Linux for this file")
    #else
      guard let path = Spawn.locate("ffmpeg") else {
        throw ScanloomError(
          .missingProgram, "video needs the ffmpeg program, which is not on the PATH", file: video,
          remedy: "install it (sudo apt install ffmpeg, or brew install ffmpeg)")
      }
      return path
    #endif
  }

  convenience init(arguments: [String], for video: String, file: OutputFile? = nil) throws {
    let common = ["-hide_banner", "-nostdin", "-nostats", "-loglevel", "error"]
    try self.init(program: Self.locate(for: video), arguments: common + arguments, file: file)
  }

  /// Starts one of ffmpeg's programs, given by its path.
  init(program path: String, arguments: [String], file: OutputFile? = nil) throws {
    var theirs: [Int32] = []
    defer { for descriptor in theirs { close(descriptor) } }
    for _ in Stream.allCases {
      let ends = try Spawn.connectedPair()
      descriptors.append(ends.ours)
      theirs.append(ends.theirs)
    }
    if let file { theirs.append(Spawn.duplicateForProgram(file.descriptor)) }
    processID = try Spawn.start(path, arguments: arguments, descriptors: theirs)
  }

  deinit {
    if let processID {
      kill(processID, SIGKILL)
      _ = Spawn.wait(for: processID)
    }
    for stream in Stream.allCases.prefix(descriptors.count) { shut(stream) }
  }

  /// The first line of the program's complaints, without the address that it starts with.
  var complaint: String? {
    let line = String(decoding: errorBytes, as: UTF8.self).split(separator: "\n").first
    return line.map { String($0.hasPrefix("[") ? $0.drop { $0 != "]" }.dropFirst(2) : $0) }
  }

  /// Sends `bytes`, or returns false if the program no longer listens.
  func write(_ bytes: [UInt8]) throws -> Bool {
    unsent = bytes[...]
    while !unsent.isEmpty, isOpen(.input) { _ = try exchange(into: nil) }
    return unsent.isEmpty
  }

  /// Fills `buffer` from the output, or returns false if that ends first.
  func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Bool {
    var filled = 0
    while filled < buffer.count, isOpen(.output) {
      filled += try exchange(into: UnsafeMutableRawBufferPointer(rebasing: buffer[filled...]))
    }
    return filled == buffer.count
  }

  /// The next line written to descriptor 3, or nil if there are no more.
  func readNote() throws -> String? {
    while true {
      if let end = noteBytes.firstIndex(of: UInt8(ascii: "\n")) {
        defer { noteBytes.removeSubrange(...end) }
        return String(decoding: noteBytes[..<end], as: UTF8.self)
      }
      guard isOpen(.notes) else { return nil }
      _ = try exchange(into: nil)
    }
  }

  /// Ends the input and waits for the program to end.
  func finish() throws -> Spawn.Outcome {
    shut(.input)
    while isOpen(.errors) { _ = try exchange(into: nil) }
    defer { processID = nil }
    return processID.map(Spawn.wait) ?? .exited(0)
  }

  /// "ffmpeg was killed by signal 9", with its own words where it had any.
  func describe(_ outcome: Spawn.Outcome) -> String {
    "ffmpeg \(outcome)" + (complaint.map { " (\($0))" } ?? "")
  }

  private func isOpen(_ stream: Stream) -> Bool { descriptors[stream.rawValue] >= 0 }

  private func shut(_ stream: Stream) {
    if isOpen(stream) { close(descriptors[stream.rawValue]) }
    descriptors[stream.rawValue] = -1
  }

  /// Waits until something can move, moves it, and returns how much went into `buffer`.
  private func exchange(into buffer: UnsafeMutableRawBufferPointer?) throws -> Int {
    if unsent.isEmpty, isOpen(.input), let supplyInput {
      if let more = try supplyInput() { unsent = more[...] } else { shut(.input) }
    }
    var watched = descriptors.map { pollfd(fd: $0, events: Int16(POLLIN), revents: 0) }
    watched[Stream.input.rawValue].events = Int16(POLLOUT)
    if unsent.isEmpty { watched[Stream.input.rawValue].fd = -1 }
    if buffer == nil { watched[Stream.output.rawValue].fd = -1 }
    try wait(for: &watched)
    func isReady(_ stream: Stream) -> Bool { watched[stream.rawValue].revents != 0 }
    if isReady(.input) { sendSome() }
    if isReady(.notes) { noteBytes += receiveSome(.notes) }
    if isReady(.errors) {
      errorBytes += receiveSome(.errors).prefix(Self.maxErrorBytes - errorBytes.count)
    }
    return isReady(.output) ? buffer.map { receive(.output, into: $0) } ?? 0 : 0
  }

  private func wait(for watched: inout [pollfd]) throws {
    for _ in 0..<Self.maxIdlePolls {
      if isCancelled() { throw CancellationError() }
      if poll(&watched, nfds_t(watched.count), Self.pollMilliseconds) > 0 { return }
    }
    throw ScanloomError("ffmpeg has not answered for two minutes")
  }

  private func sendSome() {
    let count = unsent.withUnsafeBytes { Spawn.send($0, to: descriptors[Stream.input.rawValue]) }
    if count < 0, errno != EINTR, errno != EAGAIN { shut(.input) }
    unsent = unsent.dropFirst(max(count, 0))
  }

  private func receiveSome(_ stream: Stream) -> [UInt8] {
    [UInt8](unsafeUninitializedCapacity: 4096) { $1 = receive(stream, into: .init($0)) }
  }

  private func receive(_ stream: Stream, into buffer: UnsafeMutableRawBufferPointer) -> Int {
    let count = recv(descriptors[stream.rawValue], buffer.baseAddress, buffer.count, 0)
    if count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN) { shut(stream) }
    return max(count, 0)
  }
}
