import Combine
import Scanloom
import SwiftUI

struct ScanView: View {
  let model: ScanModel

  @State private var screen = Screen()
  @State private var controls = Controls()

  private let memoryWarnings = NotificationCenter.default.publisher(
    for: UIApplication.didReceiveMemoryWarningNotification)

  var body: some View {
    ZStack {
      if screen.phase == .unsupported {
        ContentUnavailableView(
          "No LiDAR", systemImage: "camera.metering.unknown",
          description: Text(Screen.unsupportedMessage))
      } else {
        CameraView(model: model).ignoresSafeArea()
        overlay
      }
    }
    .onAppear {
      screen = model.screen
      model.onChange = { screen = $0 }
      model.openCamera()
    }
    .onChange(of: controls) { model.controls = controls }
    .onChange(of: screen.phase) { UIApplication.shared.isIdleTimerDisabled = screen.isScanning }
    .onReceive(memoryWarnings) { _ in model.reduceMemory() }
    .sheet(isPresented: showsPhoto) {
      if let photo = screen.photo.flatMap({ Image(raster: $0) }) { PhotoView(photo: photo) }
    }
  }

  private var showsPhoto: Binding<Bool> {
    Binding(get: { screen.photo != nil }, set: { if !$0 { model.dismissPhoto() } })
  }

  private var overlay: some View {
    VStack {
      HStack {
        panel(screen.pictures?.depth, title: "Depth")
        Spacer()
        panel(screen.pictures?.confidence, title: "Confidence")
      }
      if let banner = screen.banner {
        Text(banner).padding(8).background(.regularMaterial, in: RoundedRectangle(cornerRadius: 8))
          .onTapGesture { model.dismissError() }
      }
      Spacer()
      VStack(spacing: 12) {
        if screen.phase == .ready || screen.isScanning {
          ControlsView(controls: $controls, isScanning: screen.isScanning)
        }
        ActionsView(model: model, phase: screen.phase)
        Text(screen.counts).font(.caption.monospacedDigit())
      }
      .padding().background(.regularMaterial, in: RoundedRectangle(cornerRadius: 16))
    }
    .padding()
  }

  private func panel(_ picture: Raster<RGBA>?, title: String) -> some View {
    VStack(spacing: 2) {
      if let image = picture.flatMap({ Image(raster: $0) }) {
        image.resizable().interpolation(.none).scaledToFit()
      }
      Text(title).font(.caption)
    }
    .frame(width: 96)
  }
}
