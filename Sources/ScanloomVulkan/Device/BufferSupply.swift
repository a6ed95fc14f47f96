#if canImport(CVulkan)
  import ScanloomCore

  /// Device buffers of one size, each allocated in the background before it is asked for. A large
  /// allocation takes as long as fusing a whole batch.
  final class BufferSupply {
    /// Vulkan lets memory be allocated while another thread submits work.
    private struct Shared<Value>: @unchecked Sendable { var value: Value }

    private let device: VulkanDevice
    private let byteCount: Int
    private let queue = DispatchQueue(label: "scanloom.buffers")
    private let spare = Locked(Shared<DeviceBuffer?>(value: nil))

    init(_ device: VulkanDevice, byteCount: Int) {
      (self.device, self.byteCount) = (device, byteCount)
      restock()
    }

    deinit { queue.sync {} }

    func take() throws -> DeviceBuffer {
      let ready = queue.sync { spare.withLock { $0.value.take() } }
      // A failure in the background counts only now that the buffer is needed.
      let buffer = try ready ?? DeviceBuffer(device, byteCount: byteCount, in: .device)
      restock()
      return buffer
    }

    private func restock() {
      queue.async { [device = Shared(value: device), byteCount, spare] in
        let buffer = Shared(
          value: try? DeviceBuffer(device.value, byteCount: byteCount, in: .device))
        spare.withLock { $0 = buffer }
      }
    }
  }
#endif
