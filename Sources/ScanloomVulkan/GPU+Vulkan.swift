import ScanloomCore
@_exported import ScanloomGPU

extension GPU {
  /// Any device with a Vulkan driver, which is opened only when it is wanted.
  public static let vulkan = GPU(isTested: true) { allowsSoftware in
    #if os(Linux) && canImport(CVulkan)
      return try VulkanDevice(allowsSoftware: allowsSoftware)
    #else
      throw ScanloomError.gpu("no GPU can be used: this system has no Vulkan")
    #endif
  }
}

extension GPUImaging {
  /// Starts the best Vulkan device, or throws. One that runs on the CPU counts only if allowed.
  public convenience init(allowsSoftware: Bool = false) throws {
    try self.init(on: GPU.vulkan.start(allowsSoftware: allowsSoftware))
  }
}
