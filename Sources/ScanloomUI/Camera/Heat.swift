/// How hot the device is, in the steps of `ProcessInfo.ThermalState`.
@frozen public enum Heat: Int, Sendable, CaseIterable {
  case nominal, fair, serious, critical

  /// The most frames a second that a scan is offered. When critical, it is paused instead.
  var scanFramesPerSecond: Double { [.infinity, 30, 10, 10][rawValue] }
  var previewsPerSecond: Double { [30, 30, 15, 5][rawValue] }

  func threadCount(of all: Int) -> Int { [all, all, max(1, all / 2), 1][rawValue] }
}
