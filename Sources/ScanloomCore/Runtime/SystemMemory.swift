#if os(iOS)
  import os
#endif

/// How much memory there is, and how much this process uses.
package enum SystemMemory {
  /// The machine's memory, or its container's limit where that is less. On iOS it is what the app
  /// may still take before the system kills it, which is far less than the device has.
  package static var totalBytes: Int {
    #if os(iOS)
      // Zero in the simulator, which sets no limit.
      if case let available = Int(os_proc_available_memory()), available > 0 { return available }
    #endif
    let physical = Int(clamping: ProcessInfo.processInfo.physicalMemory)
    let limit = kernelText("/sys/fs/cgroup/memory.max").flatMap { Int($0.filter(\.isNumber)) }
    return min(physical, limit ?? physical)
  }

  /// Asks glibc, which hoards freed memory, to hand it back. Other allocators need no asking.
  package static func returnFreedPages() {
    #if os(Linux)
      guard let trim = dlsym(nil, "malloc_trim") else { return }
      _ = unsafeBitCast(trim, to: (@convention(c) (Int) -> Int32).self)(0)
    #endif
  }

  /// Has glibc keep freed memory for the next image or mesh. Taking it from the system again costs
  /// more than most work on it. This is for a program to decide, and not for a library.
  package static func keepFreedPages() {
    #if os(Linux)
      guard let symbol = dlsym(nil, "mallopt") else { return }
      let mallopt = unsafeBitCast(symbol, to: (@convention(c) (Int32, Int32) -> Int32).self)
      let (trimThreshold, mmapThreshold): (Int32, Int32) = (-1, -3)
      _ = (mallopt(trimThreshold, 256 << 20), mallopt(mmapThreshold, 32 << 20))
    #endif
  }

  /// The most that this process has had resident.
  package static var peakResidentBytes: Int {
    // On Linux, `getrusage` also counts the program that started this one.
    let kilobytes = kernelField("VmHWM", in: "/proc/self/status").flatMap {
      Int($0.filter(\.isNumber))
    }
    if let kilobytes { return kilobytes * 1024 }
    var usage = rusage()
    getrusage(0, &usage)
    #if canImport(Darwin)
      return usage.ru_maxrss
    #else
      return usage.ru_maxrss * 1024
    #endif
  }
}

/// The start of one of Linux's status files, which claim a size of zero; nil on other systems.
func kernelText(_ path: String) -> String? {
  let descriptor = open(path, O_RDONLY | O_CLOEXEC)
  guard descriptor >= 0 else { return nil }
  defer { close(descriptor) }
  var bytes = [UInt8](repeating: 0, count: 8192)
  let count = read(descriptor, &bytes, bytes.count)
  return String(decoding: bytes.prefix(max(count, 0)), as: UTF8.self)
}

/// The value on the line "name: value" of such a file.
func kernelField(_ name: String, in path: String) -> Substring? {
  let lines = kernelText(path)?.split(separator: "\n")
  return lines?.first { $0.hasPrefix(name + ":") }?.dropFirst(name.count + 1)
}
