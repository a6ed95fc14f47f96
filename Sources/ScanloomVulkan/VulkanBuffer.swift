#if os(Linux) && canImport(CVulkan)
  import CVulkan
  import ScanloomCore
  import ScanloomGPU

  extension BufferPlace {
    /// The memory properties to look for, best first.
    fileprivate var preferences: [UInt32] {
      let shared =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT.rawValue | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT.rawValue
      return self == .device
        ? [VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT.rawValue, 0]
        : [shared | VK_MEMORY_PROPERTY_HOST_CACHED_BIT.rawValue, shared]
    }
  }

  final class VulkanBuffer: GPUBuffer {
    let byteCount: Int
    private(set) var handle: VkBuffer?
    private(set) var bytes = UnsafeMutableRawBufferPointer(start: nil, count: 0)
    private let device: VulkanDevice
    private var memory: VkDeviceMemory?

    init(_ device: VulkanDevice, byteCount: Int, in place: BufferPlace) throws {
      guard byteCount <= device.maxBufferBytes else {
        throw ScanloomError.gpu(
          "this job needs a buffer of \(byteCount >> 20) MB, but \(device.name) allows "
            + "\(device.maxBufferBytes >> 20) MB")
      }
      (self.device, self.byteCount) = (device, byteCount)
      var info = VkBufferCreateInfo()
      info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO
      info.size = VkDeviceSize(max(byteCount, 4))
      info.usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT.rawValue | VK_BUFFER_USAGE_TRANSFER_SRC_BIT.rawValue
        | VK_BUFFER_USAGE_TRANSFER_DST_BIT.rawValue
      try device["vkCreateBuffer", PFN_vkCreateBuffer.self](device.handle, &info, nil, &handle)
        .check("make a buffer")
      try allocate(in: place)
      guard place == .host else { return }
      var start: UnsafeMutableRawPointer?
      try device["vkMapMemory", PFN_vkMapMemory.self](device.handle, memory, 0, .max, 0, &start)
        .check("share a buffer")
      bytes = UnsafeMutableRawBufferPointer(start: start, count: byteCount)
    }

    deinit {
      device["vkDestroyBuffer", PFN_vkDestroyBuffer.self](device.handle, handle, nil)
      device["vkFreeMemory", PFN_vkFreeMemory.self](device.handle, memory, nil)
    }

    private func allocate(in place: BufferPlace) throws {
      var needs = VkMemoryRequirements()
      device["vkGetBufferMemoryRequirements", PFN_vkGetBufferMemoryRequirements.self](
        device.handle, handle, &needs)
      let types = place.preferences.compactMap {
        device.memoryType(allowed: needs.memoryTypeBits, flags: $0)
      }
      var info = VkMemoryAllocateInfo()
      info.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO
      // Vulkan guarantees a type for the last preference.
      (info.allocationSize, info.memoryTypeIndex) = (needs.size, types.first ?? 0)
      try device["vkAllocateMemory", PFN_vkAllocateMemory.self](device.handle, &info, nil, &memory)
        .check("hold \(byteCount >> 20) MB more")
      try device["vkBindBufferMemory", PFN_vkBindBufferMemory.self](
        device.handle, handle, memory, 0
      )
      .check("make a buffer")
    }
  }

  extension GPUBuffer {
    var vulkanHandle: VkBuffer? { (self as? VulkanBuffer)?.handle }
  }
#endif
