import ScanloomCore

/// Values that were recorded at times of their own.
struct Timeline<Value> {
  /// Half the time between frames at 25 Hz: the usual limit for pairing depth with colour.
  static var pairingSeconds: Double { 0.02 }

  /// Sorted by time.
  let entries: [(time: Double, value: Value)]

  init(_ entries: [(time: Double, value: Value)]) {
    self.entries = entries.filter(\.time.isFinite).sorted { $0.time < $1.time }
  }

  func nearest(to time: Double, within seconds: Double = pairingSeconds) -> Value? {
    let next = firstIndex(notBefore: time)
    let candidates = entries[max(next - 1, 0)..<min(next + 1, entries.count)]
    let best = candidates.min { abs($0.time - time) < abs($1.time - time) }
    return best.flatMap { abs($0.time - time) <= seconds ? $0.value : nil }
  }

  fileprivate func firstIndex(notBefore time: Double) -> Int {
    var (low, high) = (0, entries.count)
    while low < high {
      let middle = (low + high) / 2
      if entries[middle].time < time { low = middle + 1 } else { high = middle }
    }
    return low
  }
}

extension Timeline<StoredFile> {
  /// Files whose names end with their time in seconds.
  init(filesIn folder: Folder?, suffixes: [String]) {
    let files = folder?.files { suffixes.contains($0.suffix) } ?? []
    self.init(files.compactMap { file in file.name.lastNumber.map { ($0, file) } })
  }
}

/// A camera's path, from a table with a row for each time.
struct Trajectory {
  /// Names of files round the time to a millisecond.
  private static let sameTimeSeconds = 0.001

  private let path: String
  private let poses: Timeline<Pose>
  private let maxGapSeconds: Double
  /// One for all the rows that were passed over.
  let warnings: [String]

  /// `pose` gets a row's numbers after its time.
  init(_ file: StoredFile, pose: ([Double]) throws -> Pose) throws {
    var faults: [any Error] = []
    let entries = try file.parse { try TextTable($0).dataRows }.compactMap {
      row -> (Double, Pose)? in
      do {
        let numbers = try row.numbers()
        return (numbers.first ?? .nan, try row.naming { try pose(Array(numbers.dropFirst())) })
      } catch {
        faults.append(error)
        return nil
      }
    }
    guard !entries.isEmpty else {
      let reason = faults.first.map { ": \($0)" } ?? ""
      throw ScanloomError("it holds no pose" + reason, file: file.path)
    }
    (path, poses) = (file.path, Timeline(entries))
    warnings = faults.prefix(1).map {
      "\(file.path): passed over \(faults.count.counting("bad row")), starting with \($0)"
    }
    let steps = zip(poses.entries, poses.entries.dropFirst()).map { $1.time - $0.time }
    // A few lost samples are bridged; in a third of a second a hand can go anywhere.
    maxGapSeconds = (3 * (steps.median ?? 0)).clamped(to: 0.1...0.35)
  }

  /// Interpolated, but never across a long gap.
  func pose(at time: Double) throws -> Pose {
    if let exact = poses.nearest(to: time, within: Self.sameTimeSeconds) { return exact }
    let next = poses.firstIndex(notBefore: time)
    if next > 0, next < poses.entries.count {
      let (before, after) = (poses.entries[next - 1], poses.entries[next])
      if after.time - before.time <= maxGapSeconds {
        let fraction = (time - before.time) / (after.time - before.time)
        return before.value.interpolated(to: after.value, fraction: Float(fraction))
      }
    }
    guard let near = poses.nearest(to: time) else {
      throw ScanloomError("it has no pose near \(time.fixed(3)) s", file: path)
    }
    return near
  }
}
