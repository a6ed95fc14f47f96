/// The memory that a job may use. Each stage states its own cost, and asks here whether it fits.
package struct MemoryBudget: Sendable {
  /// The program itself, and work whose size is fixed.
  package static let programBytes = 48 << 20
  private static let roundSizesMeters: [Float] = (-4...5).flatMap { decade in
    ["1", "1.5", "2", "3", "4", "5", "7"].compactMap { Float("\($0)e\(decade)") }
  }

  /// No more than was asked, and less than the machine has, since the system needs a share.
  package let limitBytes: Int

  package init(maxBytes: Int?) {
    limitBytes = min(maxBytes ?? .max, SystemMemory.totalBytes / 8 * 7)
  }

  /// What is left for a stage that also needs `workingBytes` whatever its input.
  package func freeBytes(beside workingBytes: Int = 0) -> Int {
    max(0, max(0, limitBytes) - Self.programBytes - workingBytes)
  }

  /// The least round voxel size above `meters` that fits.
  package static func voxelMeters(above meters: Float, where fits: (Float) -> Bool) -> Float? {
    roundSizesMeters.first { $0 > meters && fits($0) }
  }

  /// As in "1,024 MB".
  package static func megabytes(_ bytes: Int) -> String { "\((bytes >> 20).grouped) MB" }
}
