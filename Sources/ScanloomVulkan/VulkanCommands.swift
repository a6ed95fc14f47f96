#if os(Linux) && canImport(CVulkan)
  import CVulkan
  import ScanloomCore
  import ScanloomGPU

  final class VulkanCommands: GPUCommands {
    /// Enough for one dispatch on each page of a 128 GB volume.
    private static let maxDispatches: UInt32 = 1024

    private let device: VulkanDevice
    private var commandPool: VkCommandPool?
    private var commands: VkCommandBuffer?
    private var descriptorPool: VkDescriptorPool?
    private var fence: VkFence?
    private var isRunning = false
    /// Buffers and kernels that must outlive the steps that use them.
    private var inUse: [AnyObject] = []

    init(_ device: VulkanDevice) throws {
      self.device = device
      try makeCommands()
      let size = VkDescriptorPoolSize(
        type: VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        descriptorCount: Self.maxDispatches * UInt32(VulkanKernel.maxBuffers))
      try withUnsafePointer(to: size) { size in
        var info = VkDescriptorPoolCreateInfo()
        info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO
        (info.maxSets, info.poolSizeCount, info.pPoolSizes) = (Self.maxDispatches, 1, size)
        return device["vkCreateDescriptorPool", PFN_vkCreateDescriptorPool.self](
          device.handle, &info, nil, &descriptorPool)
      }.check("start")
      var info = VkFenceCreateInfo()
      info.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO
      try device["vkCreateFence", PFN_vkCreateFence.self](device.handle, &info, nil, &fence)
        .check("start")
    }

    deinit {
      try? wait()
      device["vkDestroyFence", PFN_vkDestroyFence.self](device.handle, fence, nil)
      device["vkDestroyDescriptorPool", PFN_vkDestroyDescriptorPool.self](
        device.handle, descriptorPool, nil)
      device["vkDestroyCommandPool", PFN_vkDestroyCommandPool.self](device.handle, commandPool, nil)
    }

    func start(_ record: (any GPUCommands) throws -> Void) throws {
      try wait()
      try device["vkResetDescriptorPool", PFN_vkResetDescriptorPool.self](
        device.handle, descriptorPool, 0
      ).check("start work")
      try device["vkResetCommandPool", PFN_vkResetCommandPool.self](device.handle, commandPool, 0)
        .check("start work")
      var begin = VkCommandBufferBeginInfo()
      begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO
      begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT.rawValue
      try device["vkBeginCommandBuffer", PFN_vkBeginCommandBuffer.self](commands, &begin)
        .check("start work")
      try record(self)
      try device["vkEndCommandBuffer", PFN_vkEndCommandBuffer.self](commands).check("start work")
      try withUnsafePointer(to: commands) { commands in
        var info = VkSubmitInfo()
        info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO
        (info.commandBufferCount, info.pCommandBuffers) = (1, commands)
        return device["vkQueueSubmit", PFN_vkQueueSubmit.self](device.queue, 1, &info, fence)
      }.check("start work")
      isRunning = true
    }

    func wait() throws {
      defer { inUse = [] }
      guard isRunning else { return }
      isRunning = false
      try device["vkWaitForFences", PFN_vkWaitForFences.self](device.handle, 1, &fence, 1, .max)
        .check("finish its work")
      try device["vkResetFences", PFN_vkResetFences.self](device.handle, 1, &fence)
        .check("finish its work")
    }

    func copy(
      _ source: any GPUBuffer, sourceOffset offset: Int, to target: any GPUBuffer,
      targetOffset: Int, byteCount: Int
    ) {
      var region = VkBufferCopy(
        srcOffset: VkDeviceSize(offset), dstOffset: VkDeviceSize(targetOffset),
        size: VkDeviceSize(byteCount))
      device["vkCmdCopyBuffer", PFN_vkCmdCopyBuffer.self](
        commands, source.vulkanHandle, target.vulkanHandle, 1, &region)
      endStep(using: [source, target])
    }

    func zero(_ buffer: any GPUBuffer) {
      device["vkCmdFillBuffer", PFN_vkCmdFillBuffer.self](commands, buffer.vulkanHandle, 0, .max, 0)
      endStep(using: [buffer])
    }

    func dispatch(
      _ kernel: any GPUKernel, buffers: [any GPUBuffer], words: KernelConstants, groups: SIMD3<Int>
    ) throws {
      let kernel = unsafeDowncast(kernel as AnyObject, to: VulkanKernel.self)
      var set = try descriptorSet(for: kernel, buffers: buffers)
      device["vkCmdBindPipeline", PFN_vkCmdBindPipeline.self](
        commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline)
      device["vkCmdBindDescriptorSets", PFN_vkCmdBindDescriptorSets.self](
        commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &set, 0, nil)
      withUnsafeBytes(of: words) { bytes in
        device["vkCmdPushConstants", PFN_vkCmdPushConstants.self](
          commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT.rawValue, 0, UInt32(bytes.count),
          bytes.baseAddress)
      }
      device["vkCmdDispatch", PFN_vkCmdDispatch.self](
        commands, UInt32(groups.x), UInt32(groups.y), UInt32(groups.z))
      endStep(using: buffers.map { $0 as AnyObject } + [kernel])
    }

    private func descriptorSet(for kernel: VulkanKernel, buffers: [any GPUBuffer]) throws
      -> VkDescriptorSet?
    {
      var set: VkDescriptorSet?
      try withUnsafePointer(to: kernel.bindings) { bindings in
        var info = VkDescriptorSetAllocateInfo()
        info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO
        (info.descriptorPool, info.descriptorSetCount) = (descriptorPool, 1)
        info.pSetLayouts = bindings
        return device["vkAllocateDescriptorSets", PFN_vkAllocateDescriptorSets.self](
          device.handle, &info, &set)
      }.check("bind a kernel's buffers")
      let ranges = buffers.map {
        VkDescriptorBufferInfo(buffer: $0.vulkanHandle, offset: 0, range: .max)
      }
      ranges.withUnsafeBufferPointer { ranges in
        let writes = ranges.indices.map { binding in
          var write = VkWriteDescriptorSet()
          write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET
          (write.dstSet, write.dstBinding, write.descriptorCount) = (set, UInt32(binding), 1)
          write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
          write.pBufferInfo = ranges.baseAddress?.advanced(by: binding)
          return write
        }
        device["vkUpdateDescriptorSets", PFN_vkUpdateDescriptorSets.self](
          device.handle, UInt32(writes.count), writes, 0, nil)
      }
      return set
    }

    /// Makes a step's writes visible to every later step and to the host.
    private func endStep(using objects: [AnyObject]) {
      inUse += objects
      var barrier = VkMemoryBarrier()
      barrier.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER
      barrier.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT.rawValue
      barrier.dstAccessMask =
        VK_ACCESS_MEMORY_READ_BIT.rawValue | VK_ACCESS_MEMORY_WRITE_BIT.rawValue
      let stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT.rawValue
      device["vkCmdPipelineBarrier", PFN_vkCmdPipelineBarrier.self](
        commands, stages, stages | VK_PIPELINE_STAGE_HOST_BIT.rawValue, 0, 1, &barrier, 0, nil, 0,
        nil)
    }

    private func makeCommands() throws {
      var pool = VkCommandPoolCreateInfo()
      pool.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO
      pool.queueFamilyIndex = device.queueFamily
      try device["vkCreateCommandPool", PFN_vkCreateCommandPool.self](
        device.handle, &pool, nil, &commandPool
      ).check("start")
      var info = VkCommandBufferAllocateInfo()
      info.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO
      (info.commandPool, info.commandBufferCount) = (commandPool, 1)
      try device["vkAllocateCommandBuffers", PFN_vkAllocateCommandBuffers.self](
        device.handle, &info, &commands
      ).check("start")
    }
  }
#endif
