/// A point that a search found.
package struct Neighbor: Sendable, Equatable {
  /// Its place in the array that the tree was built from.
  package var index: Int
  package var distanceSquared: Float

  package init(index: Int, distanceSquared: Float) {
    (self.index, self.distanceSquared) = (index, distanceSquared)
  }
}

/// Exact neighbour search among points. Any number of threads may query one tree.
///
/// Points that are not finite are never found. A radius includes its border. Queries that fill an
/// array allocate nothing once it has grown, so keep one for each piece of parallel work.
package struct KDTree: Sendable {
  private let tree: BoxTree

  package init(_ points: [Vector3]) {
    var items: [BoxTree.Item] = []
    items.reserveCapacity(points.count)
    for index in points.indices where points[index].isFinite {
      items.append(BoxTree.Item(points[index], index: index))
    }
    tree = BoxTree(items, leafSize: 16) { $0.include($1.position) }
  }

  /// The number of finite points.
  package var count: Int { tree.items.count }

  /// The index of the point at `place` (below `count`) in an order that keeps neighbours
  /// together. Querying a cloud's own points in this order is much kinder to the cache.
  package func index(atPlace place: Int) -> Int { Int(tree.items[place].index) }

  /// The nearest point, if there is one within `radius`.
  package func nearest(to point: Vector3, within radius: Float = .infinity) -> Neighbor? {
    var best = Neighbor(index: -1, distanceSquared: (radius * radius).nextUp)
    scan(around: point, under: best.distanceSquared) {
      best = $0
      return best.distanceSquared
    }
    return best.index < 0 ? nil : best
  }

  /// Replaces `found` with the `count` nearest points within `radius`, nearest first. A point of
  /// the tree is its own nearest neighbour.
  package func nearest(
    _ count: Int, to point: Vector3, within radius: Float = .infinity, into found: inout [Neighbor]
  ) {
    let (count, reach) = (min(count, self.count), (radius * radius).nextUp)
    found.removeAll(keepingCapacity: true)
    guard count > 0 else { return }
    guard count > NearestFew.capacity else {
      var few = NearestFew(count: count, under: reach)
      scan(around: point, under: reach) { few.insert($0) }
      return few.append(to: &found)
    }
    found.append(contentsOf: repeatElement(Neighbor(index: -1, distanceSquared: 0), count: count))
    var filled = 0
    found.withUnsafeMutableBufferPointer { buffer in
      let best = buffer
      scan(around: point, under: reach) { candidate in
        var place = min(filled, count &- 1)
        filled = place &+ 1
        while place > 0 && best[place &- 1].distanceSquared > candidate.distanceSquared {
          best[place] = best[place &- 1]
          place &-= 1
        }
        best[place] = candidate
        return filled < count ? reach : best[count &- 1].distanceSquared
      }
    }
    found.removeLast(count - filled)
  }

  /// Replaces `found` with every point within `radius`, in no particular order.
  package func neighbors(of point: Vector3, within radius: Float, into found: inout [Neighbor]) {
    let reach = (radius * radius).nextUp
    found.removeAll(keepingCapacity: true)
    scan(around: point, under: reach) {
      found.append($0)
      return reach
    }
  }

  /// How many points lie within `radius`. The search stops once it has found `limit`.
  package func count(around point: Vector3, within radius: Float, upTo limit: Int = .max) -> Int {
    let reach = (radius * radius).nextUp
    var total = 0
    scan(around: point, under: limit > 0 ? reach : 0) { _ in
      total += 1
      return total < limit ? reach : 0
    }
    return total
  }

  /// Offers each point whose squared distance is under the limit; `take` returns the new limit.
  @inline(__always)
  private func scan(around point: Vector3, under limit: Float, take: (Neighbor) -> Float) {
    guard point.isFinite else { return }
    var limit = limit
    tree.items.withUnsafeBufferPointer { items in
      tree.search(under: limit) {
        $0.distanceSquared(to: point)
      } visit: { places in
        // Whether a point is near is a toss-up, so that is first found for all without a branch.
        var near: UInt32 = 0
        for place in places.reversed() {
          let excess = (items[place].position - point).lengthSquared - limit
          near = near &<< 1 | excess.bitPattern &>> 31
        }
        while near != 0 {
          let item = items[places.lowerBound &+ near.trailingZeroBitCount]
          let squared = (item.position - point).lengthSquared
          if squared < limit {
            limit = take(Neighbor(index: Int(item.index), distanceSquared: squared))
          }
          near &= near &- 1
        }
        return limit
      }
    }
  }
}
