import Scanloom
import ScanloomReplay

/// How a replay went, for people and for `--json`.
struct ReplayReport {
  let figures: Replay.Figures
  let scan: Scan
  let finishedPeakBytes = SystemMemory.peakResidentBytes

  func write(to console: Console) {
    for notice in scan.status.notices { console.warn("\(notice)") }
    for warning in scan.status.warnings { console.warn("\(warning)") }
    console.record("backend", .string(scan.status.gpuName == nil ? "cpu" : "gpu"))
    writeFrames(to: console)
    writeTimes("callback", figures.callbackSeconds, to: console)
    writeTimes("latency", figures.latencySeconds, to: console)
    writeModel(to: console)
  }

  private func writeFrames(to console: Console) {
    let frames = scan.status.frames
    console.record(
      "frames",
      [
        "read": JSON(frames.submitted), "used": JSON(frames.fused), "dropped": JSON(frames.dropped),
        "rejected": JSON(frames.rejected),
      ])
    let rate = Double(frames.submitted) / figures.wallSeconds
    console.say(
      "frames    \(frames.submitted.grouped) in \(figures.wallSeconds.fixed(1)) s "
        + "(\(rate.fixed(0)) a second): \(frames.fused.grouped) fused, "
        + "\(frames.dropped.grouped) dropped")
  }

  private func writeTimes(_ name: String, _ seconds: [Double], to console: Console) {
    guard let most = seconds.max().map({ 1000 * $0 }) else { return }
    let (median, high) = (1000 * (seconds.median ?? 0), 1000 * (seconds.quantile(0.99) ?? 0))
    console.record(
      name + "_ms",
      [
        "median": JSON(median, decimals: 3), "p99": JSON(high, decimals: 3),
        "max": JSON(most, decimals: 3),
      ])
    let label = name + String(repeating: " ", count: 10 - name.count)
    console.say(
      "\(label)median \(median.fixed(2)) ms, 99th percentile \(high.fixed(2)) ms, most \(most.fixed(2)) ms"
    )
  }

  private func writeModel(to console: Console) {
    let rate = Double(figures.meshUpdates) / figures.wallSeconds
    let status = scan.status
    console.record("mesh_updates_per_second", JSON(rate, decimals: 2))
    console.record(.mesh(scan.mesh))
    console.record("points", JSON(scan.cloud.count))
    console.record("photographs", JSON(status.photographCount))
    console.record(
      "voxel", ["mesh": JSON(status.voxelMeters), "cloud": JSON(status.cloudVoxelMeters)])
    console.say(
      "scan      \(scan.mesh.triangles.count.counting("triangle")), updated \(rate.fixed(1)) times a "
        + "second; \(scan.cloud.count.counting("point")); \(status.photographCount.counting("photograph"))"
    )
  }

  /// Last of all, so that the peak covers texturing and writing.
  func writeMemory(to console: Console) {
    func megabytes(_ bytes: Int?) -> Int { (bytes ?? 0) / 1_000_000 }
    let (first, last) = (
      megabytes(figures.peakBytesByLap.first), megabytes(figures.peakBytesByLap.last)
    )
    let (finished, peak) = (megabytes(finishedPeakBytes), megabytes(SystemMemory.peakResidentBytes))
    console.record(
      "memory_mb",
      [
        "first_lap": JSON(first), "scanning": JSON(last), "finished": JSON(finished),
        "peak": JSON(peak), "budgeted": JSON(megabytes(scan.status.memoryBytes)),
      ])
    let laps = figures.peakBytesByLap.count > 1 ? "\(first) MB in the first lap, " : ""
    console.say(
      "memory    peak \(laps)\(last) MB while scanning, \(finished) MB to finish, \(peak) MB in all"
    )
  }
}
