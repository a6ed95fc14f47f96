import ScanloomCore

/// A kind of GPU that may be started. The engine has none: `import Scanloom` adds `.vulkan`, and
/// `import ScanloomMetal` adds `.metal`.
public struct GPU: Sendable {
  private let open: @Sendable (_ allowsSoftware: Bool) throws -> any GPUDevice
  private let isTested: Bool
  private let hasPassedCheck = Locked(false)

  /// - Parameters:
  ///   - isTested: Whether the test suite runs this kind, so that a short job may skip the check.
  ///   - open: Starts a device.
  package init(
    isTested: Bool, open: @escaping @Sendable (_ allowsSoftware: Bool) throws -> any GPUDevice
  ) {
    (self.isTested, self.open) = (isTested, open)
  }

  /// Runs a tiny job on both this GPU and the CPU, and returns the GPU's name. Throws if there is no
  /// GPU or the results differ.
  ///
  /// A live session does this by itself. Call it early, off the main thread, to have the kernels
  /// compiled before the first scan.
  @discardableResult
  public func check() throws -> String { try startChecked().name }

  package func start(allowsSoftware: Bool) throws -> any GPUDevice {
    isTested ? try open(allowsSoftware) : try startChecked(allowsSoftware: allowsSoftware)
  }

  package func startChecked(allowsSoftware: Bool = true) throws -> any GPUDevice {
    let device = try open(allowsSoftware)
    try hasPassedCheck.withLock { hasPassed in
      if !hasPassed { try SelfCheck(device).run() }
      hasPassed = true
    }
    return device
  }
}
