#if os(Linux) && canImport(CVulkan)
  import CVulkan
  import ScanloomCore
  import ScanloomGPU

  /// The Vulkan loader, opened at run time, and an instance of it.
  final class VulkanLibrary {
    static let installing = "install a Vulkan driver and its loader (libvulkan1)"

    let instance: VkInstance
    private let lookUp: PFN_vkGetInstanceProcAddr

    init() throws {
      // Never closed: drivers leave threads and exit handlers behind.
      guard let handle = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL),
        let symbol = dlsym(handle, "vkGetInstanceProcAddr")
      else {
        throw ScanloomError.gpu(
          "no GPU can be used: Vulkan is not installed", remedy: Self.installing)
      }
      lookUp = unsafeBitCast(symbol, to: PFN_vkGetInstanceProcAddr.self)
      let create = unsafeBitCast(lookUp(nil, "vkCreateInstance"), to: PFN_vkCreateInstance.self)
      var application = VkApplicationInfo()
      application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO
      application.apiVersion = 1 << 22
      var created: VkInstance?
      let result = withUnsafePointer(to: application) { application in
        var info = VkInstanceCreateInfo()
        info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO
        info.pApplicationInfo = application
        return create(&info, nil, &created)
      }
      guard result == VK_SUCCESS, let created else {
        throw ScanloomError.gpu(
          "no GPU can be used: Vulkan finds no driver", remedy: Self.installing)
      }
      instance = created
    }

    deinit { function("vkDestroyInstance", PFN_vkDestroyInstance.self)(instance, nil) }

    /// A function of Vulkan 1.0, all of which every driver has.
    func function<Function>(_ name: String, _ type: Function.Type) -> Function {
      unsafeBitCast(lookUp(instance, name), to: type)
    }

    /// The result of one of Vulkan's calls that are made twice, first for the count.
    static func list<Element>(
      of blank: Element, _ call: (inout UInt32, UnsafeMutablePointer<Element>?) -> Void
    ) -> [Element] {
      var count: UInt32 = 0
      call(&count, nil)
      var elements = [Element](repeating: blank, count: Int(count))
      call(&count, &elements)
      return Array(elements.prefix(Int(count)))
    }
  }

  extension VkResult {
    /// Throws unless the call that tried to do `action` succeeded.
    func check(_ action: String) throws {
      switch self {
      case VK_SUCCESS: return
      case VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_OUT_OF_HOST_MEMORY:
        throw ScanloomError.gpu(
          "the GPU has no memory left to \(action)",
          remedy: "choose a larger voxel size")
      default:
        throw ScanloomError.gpu(
          "the GPU could not \(action) (Vulkan error \(rawValue))")
      }
    }
  }
#endif
