#if os(iOS)
  import SwiftUI

  extension View {
    /// While `isWorking`, keeps the screen on, and asks for the half minute or so that iOS allows an
    /// app that has been left.
    public func stayingAwake(_ isWorking: Bool) -> some View {
      modifier(StayingAwake(isWorking: isWorking))
    }
  }

  private struct StayingAwake: ViewModifier {
    let isWorking: Bool

    @Environment(\.scenePhase) private var scenePhase
    @State private var vigil = Vigil()

    func body(content: Content) -> some View {
      content
        .onAppear { vigil.keep(isWorking) }
        .onDisappear { vigil.keep(false) }
        .onChange(of: isWorking) { vigil.keep(isWorking) }
        .onChange(of: scenePhase) { if scenePhase == .active { vigil.keep(isWorking) } }
    }
  }

  @MainActor private final class Vigil {
    /// Several views may each want the screen on.
    private static var keepers: Set<ObjectIdentifier> = []

    private var task: UIBackgroundTaskIdentifier?

    nonisolated init() {}

    func keep(_ isWanted: Bool) {
      endTask()
      Self.keepers.remove(ObjectIdentifier(self))
      if isWanted {
        Self.keepers.insert(ObjectIdentifier(self))
        task = UIApplication.shared.beginBackgroundTask(withName: "Scanloom") { [weak self] in
          self?.endTask()
        }
      }
      UIApplication.shared.isIdleTimerDisabled = !Self.keepers.isEmpty
    }

    private func endTask() {
      if let task = task.take(), task != .invalid { UIApplication.shared.endBackgroundTask(task) }
    }
  }
#endif
