import ScanloomCore

/// Buffers of one size, each allocated in the background before it is asked for. A large
/// allocation takes as long as fusing a whole batch.
final class BufferSupply {
  /// A new buffer belongs to no thread yet.
  private struct Shared<Value>: @unchecked Sendable { var value: Value }

  private let device: any GPUDevice
  private let byteCount: Int
  private let place: BufferPlace
  private let queue = DispatchQueue(label: "scanloom.buffers")
  private let spare = Locked(Shared<(any GPUBuffer)?>(value: nil))

  init(_ device: any GPUDevice, byteCount: Int, in place: BufferPlace) {
    (self.device, self.byteCount, self.place) = (device, byteCount, place)
    restock()
  }

  deinit { queue.sync {} }

  func take() throws -> any GPUBuffer {
    let ready = queue.sync { spare.withLock { $0.value.take() } }
    // A failure in the background counts only now that the buffer is needed.
    let buffer = try ready ?? device.makeBuffer(byteCount: byteCount, in: place)
    restock()
    return buffer
  }

  private func restock() {
    queue.async { [device, byteCount, place, spare] in
      let buffer = Shared(
        value: try? device.makeBuffer(byteCount: byteCount, in: place))
      spare.withLock { $0 = buffer }
    }
  }
}
