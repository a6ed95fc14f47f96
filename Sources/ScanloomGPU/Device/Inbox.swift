import ScanloomCore

/// A buffer that the host fills anew for each list of commands. It grows to what is asked of it.
final class Inbox {
  private static let bytesPerTask = 1 << 19

  private let device: any GPUDevice
  private var buffers: (onHost: any GPUBuffer, onDevice: (any GPUBuffer)?)?

  init(_ device: any GPUDevice) { self.device = device }

  /// The parts one after another, for the steps that are added to `commands` from now on.
  func send<Value: BitwiseCopyable>(_ parts: [[Value]], with commands: any GPUCommands) throws
    -> any GPUBuffer
  {
    let stride = MemoryLayout<Value>.stride
    let perTask = Self.bytesPerTask / stride
    var (pieces, byteCount) = ([(values: ArraySlice<Value>, offset: Int)](), 0)
    for part in parts {
      for first in Swift.stride(from: 0, to: part.count, by: perTask) {
        pieces.append((part[first...].prefix(perTask), byteCount + first * stride))
      }
      byteCount += part.count * stride
    }
    let (onHost, onDevice) = try room(for: byteCount)
    let target = onHost.bytes
    Parallel.forEachRange(
      pieces.count, size: pieces.count / (byteCount / Self.bytesPerTask + 1) + 1
    ) {
      for (values, offset) in pieces[$0] {
        values.withUnsafeBytes {
          UnsafeMutableRawBufferPointer(rebasing: target[offset...]).copyMemory(from: $0)
        }
      }
    }
    if let onDevice { commands.copy(onHost, byteCount: byteCount, to: onDevice) }
    return onDevice ?? onHost
  }

  private func room(for byteCount: Int) throws -> (any GPUBuffer, (any GPUBuffer)?) {
    if let buffers, buffers.onHost.byteCount >= byteCount { return buffers }
    let ample = max(byteCount, min(byteCount / 8 * 12 + 16, device.maxBufferBytes))
    let made = (
      try device.makeBuffer(byteCount: ample, in: .host),
      device.sharesMemory ? nil : try device.makeBuffer(byteCount: ample, in: .device)
    )
    buffers = made
    return made
  }
}
