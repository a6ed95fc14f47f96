#if os(Linux) && canImport(CVulkan)
  import CVulkan
  import ScanloomCore
  import ScanloomGPU

  /// The best Vulkan device on the machine, with one compute queue. Among several of that kind, the
  /// environment's `SCANLOOM_GPU` chooses by number.
  final class VulkanDevice: GPUDevice, @unchecked Sendable {
    private struct Candidate {
      let physical: VkPhysicalDevice
      let properties: VkPhysicalDeviceProperties
      let queueFamily: UInt32

      var rank: Int {
        switch properties.deviceType {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: 3
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: 2
        case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: 1
        default: 0
        }
      }
    }

    let name: String
    let handle: VkDevice
    let queue: VkQueue?
    let queueFamily: UInt32
    let maxBufferBytes: Int
    let sharesMemory = false
    private let library: VulkanLibrary
    private let memoryTypes: [VkMemoryType]

    /// Throws if there is no device. One that runs on the CPU counts only with `allowsSoftware`.
    init(allowsSoftware: Bool) throws {
      let library = try VulkanLibrary()
      let all = Self.candidates(in: library)
      let equals = all.filter { own in all.allSatisfy { $0.rank <= own.rank } }
      let number = Int(ProcessInfo.processInfo.environment["SCANLOOM_GPU"] ?? "") ?? 0
      // A container may be shown only the one that it was given.
      guard let best = equals.indices.contains(number) ? equals[number] : equals.first,
        allowsSoftware || best.rank > 0
      else {
        throw ScanloomError.gpu(
          "no GPU can be used: Vulkan finds no device", remedy: VulkanLibrary.installing)
      }
      self.library = library
      name = withUnsafeBytes(of: best.properties.deviceName) {
        String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self)
      }
      queueFamily = best.queueFamily
      maxBufferBytes = Int(best.properties.limits.maxStorageBufferRange)
      var memory = VkPhysicalDeviceMemoryProperties()
      library.function(
        "vkGetPhysicalDeviceMemoryProperties", PFN_vkGetPhysicalDeviceMemoryProperties.self)(
          best.physical, &memory)
      memoryTypes = withUnsafeBytes(of: memory.memoryTypes) {
        Array($0.bindMemory(to: VkMemoryType.self).prefix(Int(memory.memoryTypeCount)))
      }
      handle = try Self.open(best, in: library)
      var queue: VkQueue?
      library.function("vkGetDeviceQueue", PFN_vkGetDeviceQueue.self)(
        handle, queueFamily, 0, &queue)
      self.queue = queue
    }

    deinit { self["vkDestroyDevice", PFN_vkDestroyDevice.self](handle, nil) }

    func makeBuffer(byteCount: Int, in place: BufferPlace) throws -> any GPUBuffer {
      try VulkanBuffer(self, byteCount: byteCount, in: place)
    }

    func borrow(_ bytes: UnsafeRawBufferPointer) -> (buffer: any GPUBuffer, offset: Int)? { nil }

    func makeKernel(_ shader: Shader, bufferCount: Int) throws -> any GPUKernel {
      try VulkanKernel(self, shader: shader, bufferCount: bufferCount)
    }

    func makeCommands() throws -> any GPUCommands { try VulkanCommands(self) }

    subscript<Function>(name: String, type: Function.Type) -> Function {
      library.function(name, type)
    }

    /// The first memory type among the `allowed` bits that has all of `flags`.
    func memoryType(allowed: UInt32, flags: UInt32) -> UInt32? {
      memoryTypes.indices.first {
        allowed >> $0 & 1 == 1 && memoryTypes[$0].propertyFlags & flags == flags
      }.map(UInt32.init)
    }

    private static func candidates(in library: VulkanLibrary) -> [Candidate] {
      let devices = library.function(
        "vkEnumeratePhysicalDevices", PFN_vkEnumeratePhysicalDevices.self)
      let describe = library.function(
        "vkGetPhysicalDeviceProperties", PFN_vkGetPhysicalDeviceProperties.self)
      let families = library.function(
        "vkGetPhysicalDeviceQueueFamilyProperties",
        PFN_vkGetPhysicalDeviceQueueFamilyProperties.self)
      let all = VulkanLibrary.list(of: VkPhysicalDevice?.none) {
        _ = devices(library.instance, &$0, $1)
      }
      return all.compactMap { physical in
        let family = VulkanLibrary.list(of: VkQueueFamilyProperties()) {
          families(physical, &$0, $1)
        }
        .firstIndex { $0.queueFlags & VK_QUEUE_COMPUTE_BIT.rawValue != 0 }
        guard let physical, let family else { return nil }
        var properties = VkPhysicalDeviceProperties()
        describe(physical, &properties)
        return Candidate(physical: physical, properties: properties, queueFamily: UInt32(family))
      }
    }

    private static func open(_ candidate: Candidate, in library: VulkanLibrary) throws -> VkDevice {
      var device: VkDevice?
      try withUnsafePointer(to: Float(1)) { priority in
        var queue = VkDeviceQueueCreateInfo()
        queue.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO
        (queue.queueFamilyIndex, queue.queueCount) = (candidate.queueFamily, 1)
        queue.pQueuePriorities = priority
        return withUnsafePointer(to: queue) { queue in
          var info = VkDeviceCreateInfo()
          info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO
          (info.queueCreateInfoCount, info.pQueueCreateInfos) = (1, queue)
          let create = library.function("vkCreateDevice", PFN_vkCreateDevice.self)
          return create(candidate.physical, &info, nil, &device)
        }
      }.check("start")
      guard let device else { throw ScanloomError.gpu("the GPU could not start") }
      return device
    }
  }
#endif
