/// A check that needs the depth of a few frames.
package protocol FrameProbe: AnyObject {
  typealias Batch = [(position: Int, frame: Frame)]

  /// Where its frames are in the source's headers.
  var positions: Set<Int> { get }

  /// Takes, in order, those of them that can be read.
  func include(_ frames: Batch)
}

extension FrameSource {
  /// Reads once what all the probes need. Whoever uses a bad frame later will warn of it.
  package func run(_ probes: [any FrameProbe]) throws {
    let positions = Set(probes.flatMap(\.positions)).sorted()
    try forEachBatch(at: positions, photographs: .omitted, reporter: Reporter()) { batch in
      for probe in probes { probe.include(batch.filter { probe.positions.contains($0.position) }) }
    }
  }

  /// `forEachFrame`, with enough frames at a time to share among the cores.
  package func forEachBatch(
    at positions: [Int], photographs: PhotographSize, reporter: Reporter,
    _ body: (FrameProbe.Batch) throws -> Void
  ) throws {
    var batch: FrameProbe.Batch = []
    try forEachFrame(at: positions, photographs: photographs, reporter: reporter) {
      batch.append(($0, $1))
      guard batch.count == 8 else { return }
      try body(batch)
      batch.removeAll()
    }
    try body(batch)
  }
}
