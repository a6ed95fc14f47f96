import ScanloomCore

/// The triangles in one cube of space, eight voxels along each side.
public struct MeshBlock: Sendable, Identifiable {
  /// The cube's place in the grid.
  public let id: SIMD3<Int32>
  /// In world coordinates, with vertex colours and no normals. Empty if the surface has left.
  public let mesh: Mesh
}

/// What has changed since the last update that this listener took.
public struct ScanUpdate: Sendable {
  /// Whether to discard all earlier points and blocks first: after a reset, after the memory
  /// budget has changed a voxel size, and in a listener's first update.
  public internal(set) var startsOver = false
  /// Points to add to the cloud, with colours and normals.
  public internal(set) var newPoints = PointCloud()
  /// Blocks that replace those with the same `id`.
  public internal(set) var changedBlocks: [MeshBlock] = []
  /// Where the scan stands.
  public internal(set) var status: ScanStatus

  /// Becomes the update that has the effect of this one followed by `next`.
  mutating func absorb(_ next: ScanUpdate) {
    guard !next.startsOver else {
      self = next
      return
    }
    status = next.status
    newPoints.positions += next.newPoints.positions
    newPoints.normals += next.newPoints.normals
    newPoints.colors += next.newPoints.colors
    var replaced = KeyIndex(capacity: next.changedBlocks.count)
    for block in next.changedBlocks { replaced.insert(block.id.gridKey) }
    changedBlocks.removeAll { replaced[$0.id.gridKey] != nil }
    changedBlocks += next.changedBlocks
  }
}

/// Hands updates to any number of listeners. One that is slow gets them merged, so nothing is lost
/// and nothing piles up.
final class Listeners: Sendable {
  private final class Mailbox: Sendable {
    let unread = Locked<ScanUpdate?>(nil)
  }

  /// The listener's stream owns its mailbox, so letting go of the stream ends the subscription.
  private struct Listener {
    weak var mailbox: Mailbox?
    let bell: AsyncStream<Void>.Continuation
    var hasStarted = false
  }

  private let listeners = Locked<[Listener]>([])

  deinit { listeners.withLock { for listener in $0 { listener.bell.finish() } } }

  var isEmpty: Bool { listeners.withLock { $0.allSatisfy { $0.mailbox == nil } } }

  /// The stream stays silent until an update starts over.
  func add() -> AsyncStream<ScanUpdate> {
    let (rings, bell) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let mailbox = Mailbox()
    listeners.withLock { $0.append(Listener(mailbox: mailbox, bell: bell)) }
    return AsyncStream {
      for await _ in rings {
        if let update = mailbox.unread.withLock({ $0.take() }) { return update }
      }
      return nil
    }
  }

  func send(_ update: ScanUpdate) {
    let started = listeners.withLock { listeners in
      listeners.removeAll { $0.mailbox == nil }
      for index in listeners.indices where update.startsOver { listeners[index].hasStarted = true }
      return listeners.filter(\.hasStarted)
    }
    for listener in started {
      listener.mailbox?.unread.withLock { unread in
        if unread == nil { unread = update } else { unread?.absorb(update) }
      }
      listener.bell.yield()
    }
  }
}
