import ScanloomCore

/// Pairs each depth image with the colour image nearest to it in time, for streams that arrive
/// apart and at different rates.
///
/// Every depth image comes out once and in order, as soon as no later colour image could be
/// nearer. At most `capacity` images of each stream are held, so a camera does not run out of
/// buffers when one stream stalls.
public struct StreamSynchronizer<Depth, Color> {
  /// A depth image and its partner.
  public struct Pair {
    /// The depth image's time.
    public let timeSeconds: Double
    /// The depth image.
    public let depth: Depth
    /// Nil if none was taken within the tolerance.
    public let color: Color?
  }

  private let toleranceSeconds: Double
  private let capacity: Int
  private var depths: [(seconds: Double, image: Depth)] = []
  private var colors: [(seconds: Double, image: Color)] = []
  private var lastDepthSeconds = -Double.infinity
  private var lastColorSeconds = -Double.infinity

  /// The default tolerance is a little over half the time between frames at 30 a second.
  public init(toleranceSeconds: Double = 0.02, capacity: Int = 4) {
    (self.toleranceSeconds, self.capacity) = (toleranceSeconds, max(2, capacity))
  }

  /// Takes a depth image and returns the pairs that are now settled. Throws, and changes nothing,
  /// if its time is before the last one's.
  public mutating func add(depth: Depth, timeSeconds: Double) throws -> [Pair] {
    try checkTime(timeSeconds, follows: lastDepthSeconds)
    lastDepthSeconds = timeSeconds
    depths.append((timeSeconds, depth))
    return settledPairs()
  }

  /// The same for a colour image.
  public mutating func add(color: Color, timeSeconds: Double) throws -> [Pair] {
    try checkTime(timeSeconds, follows: lastColorSeconds)
    lastColorSeconds = timeSeconds
    colors.append((timeSeconds, color))
    return settledPairs()
  }

  /// Pairs whatever still waits, and starts afresh.
  public mutating func flush() -> [Pair] {
    defer { self = Self(toleranceSeconds: toleranceSeconds, capacity: capacity) }
    return depths.map(pair)
  }

  private mutating func settledPairs() -> [Pair] {
    var pairs: [Pair] = []
    while let first = depths.first, first.seconds <= lastColorSeconds || depths.count > capacity {
      pairs.append(pair(depths.removeFirst()))
    }
    let earliest = depths.first?.seconds ?? lastDepthSeconds
    while colors.count > capacity || (colors.count > 1 && colors[1].seconds <= earliest) {
      colors.removeFirst()
    }
    return pairs
  }

  private func pair(_ depth: (seconds: Double, image: Depth)) -> Pair {
    let nearest = colors.filter { abs($0.seconds - depth.seconds) <= toleranceSeconds }
      .min { abs($0.seconds - depth.seconds) < abs($1.seconds - depth.seconds) }
    return Pair(timeSeconds: depth.seconds, depth: depth.image, color: nearest?.image)
  }
}

extension StreamSynchronizer: Sendable where Depth: Sendable, Color: Sendable {}
extension StreamSynchronizer.Pair: Sendable where Depth: Sendable, Color: Sendable {}

func checkTime(_ seconds: Double, follows lastSeconds: Double) throws {
  guard seconds.isFinite else { throw ScanloomError("the frame's time is \(seconds)") }
  guard seconds >= lastSeconds else {
    throw ScanloomError(
      "time ran backwards, from \(lastSeconds.fixed(3)) s to \(seconds.fixed(3)) s",
      remedy: "hand frames over in the order in which they were taken")
  }
}
