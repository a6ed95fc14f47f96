import ScanloomCore

/// A node as one photograph shows it.
package struct Sighting {
  /// As `CPUSurvey` gives it.
  let quality: Float
  /// Averaged over about the nodes' spacing, at the photograph's own exposure.
  let color: RGBA
  let view: Int
  /// How far the node is from the outline of anything before it, in 256ths of the longer side.
  let clearance: UInt8
}

/// The best few sightings of one node, best first, so that memory does not grow with the recording.
package struct Sightings: RandomAccessCollection, BitwiseCopyable {
  package static let capacity = 8

  /// Zero in an empty slot.
  var qualities = Lanes.zero
  var colors = LaneBits.zero
  /// The view, and above its 16 bits the clearance.
  var tags = LaneBits.zero

  @inline(__always) package var startIndex: Int { 0 }
  @inline(__always) package var endIndex: Int { qualities.isPositive.laneBits.nonzeroBitCount }

  @inline(__always) func view(at rank: Int) -> Int { Int(tags[rank] & 0xFFFF) }

  @inline(__always) package subscript(rank: Int) -> Sighting {
    Sighting(
      quality: qualities[rank], color: unsafeBitCast(colors[rank], to: RGBA.self),
      view: view(at: rank), clearance: UInt8(truncatingIfNeeded: tags[rank] >> 16))
  }

  /// Multiplies each quality by its view's factor, and puts the slots in order again.
  func reweighed(by factors: [Float]) -> Sightings {
    var sorted = Sightings()
    for rank in indices {
      let quality = qualities[rank] * factors[view(at: rank)]
      var place = rank
      while place > 0, sorted.qualities[place - 1] < quality {
        sorted.take(place - 1, of: sorted, into: place)
        place -= 1
      }
      sorted.take(rank, of: self, into: place)
      sorted.qualities[place] = quality
    }
    return sorted
  }

  @inline(__always) private mutating func take(_ rank: Int, of other: Sightings, into place: Int) {
    (qualities[place], colors[place]) = (other.qualities[rank], other.colors[rank])
    tags[place] = other.tags[rank]
  }
}

/// Of the sightings where the sensor has a reading, how many it bears out.
package struct SightingTally: Equatable {
  package var measured, confirmed: Int

  package init(measured: Int = 0, confirmed: Int = 0) {
    (self.measured, self.confirmed) = (measured, confirmed)
  }
}
