import ScanloomUI
import SwiftUI

@main struct ScanApp: App {
  @State private var model = AppModel(folder: .documentsDirectory)

  var body: some Scene {
    WindowGroup { ModesView(model: model).preferredColorScheme(.dark) }
  }
}

struct ModesView: View {
  @Bindable var model: AppModel

  var body: some View {
    TabView(selection: $model.mode) {
      tab(.scan, "Scan", "cube.transparent") {
        if let scanner = model.scanner { CaptureView(scanner).id(ObjectIdentifier(scanner)) }
      }
      tab(.depth, "Depth", "circle.grid.3x3") {
        if let finder = model.viewfinder {
          DepthMode(viewfinder: finder).id(ObjectIdentifier(finder))
        }
      }
      tab(.camera, "Camera", "camera.filters") {
        if let finder = model.viewfinder {
          CameraMode(viewfinder: finder).id(ObjectIdentifier(finder))
        }
      }
      LibraryView(library: model.library)
        .tabItem { Label("Library", systemImage: "folder") }.tag(AppModel.Mode.library)
    }
    .stayingAwake(model.library.isBusy)
    .task { await model.library.recover() }
  }

  private func tab(
    _ mode: AppModel.Mode, _ title: String, _ symbol: String, @ViewBuilder content: () -> some View
  ) -> some View {
    ZStack(alignment: .topTrailing) {
      if let problem = model.problem {
        ContentUnavailableView(
          "No depth camera", systemImage: "camera.metering.unknown", description: Text(problem))
      } else if model.mode == mode {
        content()
      }
      if model.canSwitchSensor {
        Button("Switch camera", systemImage: "arrow.triangle.2.circlepath.camera") {
          model.switchSensor()
        }
        .labelStyle(.iconOnly).buttonStyle(.bordered).padding()
      }
    }
    .tabItem { Label(title, systemImage: symbol) }.tag(mode)
  }
}

/// A viewfinder with its last error and some controls over it.
struct ViewfinderScreen<Controls: View>: View {
  let viewfinder: Viewfinder
  @ViewBuilder let controls: Controls

  var body: some View {
    ZStack {
      ViewfinderView(viewfinder)
      VStack {
        DepthPanels(viewfinder)
        Spacer()
        VStack {
          if let message = viewfinder.problem ?? viewfinder.condition.advice {
            Text(message).onTapGesture { viewfinder.problem = nil }
          }
          controls
        }
        .pickerStyle(.segmented).font(.callout)
        .padding().background(.regularMaterial, in: RoundedRectangle(cornerRadius: 16))
      }
      .padding()
    }
  }
}
