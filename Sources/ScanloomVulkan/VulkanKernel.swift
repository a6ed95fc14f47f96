#if os(Linux) && canImport(CVulkan)
  import CVulkan
  import ScanloomCore
  import ScanloomGPU

  /// A compute shader whose storage buffers are bound at 0, 1, 2… and whose other arguments are push
  /// constants.
  final class VulkanKernel: GPUKernel {
    static let maxBuffers = 8

    private(set) var bindings: VkDescriptorSetLayout?
    private(set) var layout: VkPipelineLayout?
    private(set) var pipeline: VkPipeline?
    private let device: VulkanDevice

    init(_ device: VulkanDevice, shader: Shader, bufferCount: Int) throws {
      precondition(bufferCount <= Self.maxBuffers)
      self.device = device
      try makeBindings(count: bufferCount)
      try makeLayout()
      try compile(shader)
    }

    deinit {
      device["vkDestroyPipeline", PFN_vkDestroyPipeline.self](device.handle, pipeline, nil)
      device["vkDestroyPipelineLayout", PFN_vkDestroyPipelineLayout.self](
        device.handle, layout, nil)
      device["vkDestroyDescriptorSetLayout", PFN_vkDestroyDescriptorSetLayout.self](
        device.handle, bindings, nil)
    }

    private func makeBindings(count: Int) throws {
      let entries = (0..<UInt32(count)).map {
        VkDescriptorSetLayoutBinding(
          binding: $0, descriptorType: VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorCount: 1,
          stageFlags: VK_SHADER_STAGE_COMPUTE_BIT.rawValue, pImmutableSamplers: nil)
      }
      try entries.withUnsafeBufferPointer { entries in
        var info = VkDescriptorSetLayoutCreateInfo()
        info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO
        (info.bindingCount, info.pBindings) = (UInt32(count), entries.baseAddress)
        return device["vkCreateDescriptorSetLayout", PFN_vkCreateDescriptorSetLayout.self](
          device.handle, &info, nil, &bindings)
      }.check("prepare a kernel")
    }

    private func makeLayout() throws {
      let constants = VkPushConstantRange(
        stageFlags: VK_SHADER_STAGE_COMPUTE_BIT.rawValue, offset: 0,
        size: UInt32(MemoryLayout<KernelConstants>.size))
      try withUnsafePointer(to: constants) { constants in
        withUnsafePointer(to: bindings) { bindings in
          var info = VkPipelineLayoutCreateInfo()
          info.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO
          (info.setLayoutCount, info.pSetLayouts) = (1, bindings)
          (info.pushConstantRangeCount, info.pPushConstantRanges) = (1, constants)
          return device["vkCreatePipelineLayout", PFN_vkCreatePipelineLayout.self](
            device.handle, &info, nil, &layout)
        }
      }.check("prepare a kernel")
    }

    private func compile(_ shader: Shader) throws {
      var module: VkShaderModule?
      try shader.words.withUnsafeBufferPointer { words in
        var info = VkShaderModuleCreateInfo()
        info.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO
        (info.codeSize, info.pCode) = (4 * words.count, words.baseAddress)
        return device["vkCreateShaderModule", PFN_vkCreateShaderModule.self](
          device.handle, &info, nil, &module)
      }.check("load a kernel")
      defer {
        device["vkDestroyShaderModule", PFN_vkDestroyShaderModule.self](device.handle, module, nil)
      }
      try "main".withCString { entryPoint in
        var info = VkComputePipelineCreateInfo()
        info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO
        info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO
        (info.stage.stage, info.stage.module) = (VK_SHADER_STAGE_COMPUTE_BIT, module)
        (info.stage.pName, info.layout) = (entryPoint, layout)
        return device["vkCreateComputePipelines", PFN_vkCreateComputePipelines.self](
          device.handle, nil, 1, &info, nil, &pipeline)
      }.check("compile a kernel")
    }
  }
#endif
