import ScanloomCore

/// A node as one photograph shows it.
struct Sighting {
  /// As `Occlusion` gives it; zero in an empty slot.
  var quality: Float = 0
  /// Averaged over about the nodes' spacing, at the photograph's own exposure.
  var color = RGBA.neutral
  var view: UInt16 = 0
  /// As `Occlusion` gives it.
  var clearance: UInt8 = 0
}

/// The best few sightings of every node, so that memory does not grow with the recording.
struct Sightings {
  static let perNode = 8

  /// `perNode` slots for each node, best first.
  var slots: [Sighting]

  init(nodeCount: Int) { slots = Array(repeating: Sighting(), count: nodeCount * Self.perNode) }

  var nodeCount: Int { slots.count / Self.perNode }

  /// The node's filled slots.
  @inline(__always)
  func range(of node: Int) -> Range<Int> {
    let start = node * Self.perNode
    var end = start
    while end < start + Self.perNode && slots[end].quality > 0 { end += 1 }
    return start..<end
  }

  /// Multiplies each quality by its view's factor, and puts the slots in order again.
  mutating func reweigh(by factors: [Float]) {
    guard factors.contains(where: { $0 != 1 }) else { return }
    for node in 0..<nodeCount {
      let filled = range(of: node)
      for slot in filled {
        slots[slot].quality *= factors[Int(slots[slot].view)]
        var place = slot
        while place > filled.lowerBound, slots[place - 1].quality < slots[place].quality {
          slots.swapAt(place - 1, place)
          place -= 1
        }
      }
    }
  }

  /// The slots that pass `isWanted`, by view.
  func slotsByView(viewCount: Int, where isWanted: (_ slot: Int) -> Bool) -> [[Int32]] {
    var lists = [[Int32]](repeating: [], count: viewCount)
    for slot in slots.indices where slots[slot].quality > 0 && isWanted(slot) {
      lists[Int(slots[slot].view)].append(Int32(slot))
    }
    return lists
  }
}
