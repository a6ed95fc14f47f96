// Foundation's, which FoundationEssentials lacks.

public struct Notification {
  public struct Name: Hashable, Sendable {
    let text: String

    public init(_ text: String) { self.text = text }
  }

  public let userInfo: [String: Any]?
}

public final class OperationQueue {}

public final class NotificationCenter: Sendable {
  private final class Observer: NSObjectProtocol {
    let name: Notification.Name?
    weak var object: AnyObject?
    let block: @Sendable (Notification) -> Void

    init(
      _ name: Notification.Name?, _ object: AnyObject?,
      _ block: @escaping @Sendable (Notification) -> Void
    ) {
      (self.name, self.object, self.block) = (name, object, block)
    }
  }

  public static let `default` = NotificationCenter()

  private let observers = Locked<[Observer]>([])

  public func addObserver(
    forName name: Notification.Name?, object: AnyObject?, queue: OperationQueue?,
    using block: @escaping @Sendable (Notification) -> Void
  ) -> any NSObjectProtocol {
    let observer = Observer(name, object, block)
    observers.withLock { $0.append(observer) }
    return observer
  }

  public func removeObserver(_ observer: AnyObject) {
    observers.withLock { $0.removeAll { $0 === observer } }
  }

  func post(_ name: Notification.Name, from object: AnyObject, _ notification: Notification) {
    for observer in observers.withLock({ $0 })
    where observer.name == name && observer.object === object {
      observer.block(notification)
    }
  }
}
