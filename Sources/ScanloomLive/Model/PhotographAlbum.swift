import ScanloomCore

/// A bounded set of photographs from evenly spread viewpoints, for texturing.
///
/// A view that is already covered is photographed again only to replace a more blurred one, so the
/// album stops growing when the scan stops reaching new places. At its limit, the spacing widens.
final class PhotographAlbum: Sendable {
  private struct Entry {
    let number: Int
    let position, direction: Vector3
    /// The camera's speed, which stands for blur.
    let relativeSpeed: Float
    /// Nil until it has been compressed.
    var photograph: StoredPhotograph?

    /// One is 30 cm or 15°.
    func squaredDistance(to other: Entry) -> Float {
      (position - other.position).lengthSquared / 0.09
        + (direction - other.direction).lengthSquared / 0.068
    }
  }

  private struct Contents {
    var entries: [Entry] = []
    var limit: Int
    var squaredSpacing: Float = 1

    mutating func thinToLimit() {
      if limit == 0 { entries = [] }
      while entries.count > limit {
        squaredSpacing *= 1.2
        var kept: [Entry] = []
        for entry in entries
        where kept.allSatisfy({ $0.squaredDistance(to: entry) >= squaredSpacing }) {
          kept.append(entry)
        }
        entries = kept
      }
    }
  }

  /// Slower than this, blur is under a few pixels and not worth a new photograph.
  private static let steadyHaste: Float = 0.15

  private let codec: any PhotographCodec
  private let contents: Locked<Contents>

  init(codec: any PhotographCodec, limit: Int) {
    self.codec = codec
    contents = Locked(Contents(limit: limit))
  }

  var count: Int { stored.count }
  var byteCount: Int { stored.reduce(0) { $0 + $1.byteCount } }
  var frames: any FrameSource { StoredPhotographs(stored, codec: codec) }

  var stored: [StoredPhotograph] {
    contents.withLock { $0.entries.compactMap(\.photograph) }
  }

  /// Whether a photograph from here is wanted. If so, its place is held until `store`.
  func reserve(_ number: Int, at pose: Pose, relativeSpeed: Float) -> Bool {
    let new = Entry(
      number: number, position: pose.translation, direction: pose.rotation.z,
      relativeSpeed: relativeSpeed)
    return contents.withLock { album in
      guard album.limit > 0 else { return false }
      let (entries, spacing) = (album.entries, album.squaredSpacing)
      let near = entries.indices.filter { entries[$0].squaredDistance(to: new) < spacing }
      if let rival = near.first {
        guard near.count == 1, entries[rival].squaredDistance(to: new) < spacing / 4,
          entries[rival].relativeSpeed > 2 * max(relativeSpeed, Self.steadyHaste)
        else { return false }
        album.entries.remove(at: rival)
      }
      album.entries.append(new)
      return true
    }
  }

  func store(_ frame: Frame) throws {
    let photograph = try StoredPhotograph(frame, codec: codec)
    contents.withLock { album in
      guard let index = album.entries.lastIndex(where: { $0.number == frame.number }) else {
        return
      }
      album.entries[index].photograph = photograph
      album.thinToLimit()
    }
  }

  /// Gives up a third of the photographs for good, and returns the new limit.
  func lowerLimit() -> Int {
    contents.withLock { album in
      album.limit = min(album.limit, album.entries.count) * 2 / 3
      album.thinToLimit()
      return album.limit
    }
  }
}
