import ScanloomUI
import SwiftUI

/// AVFoundation's camera through a filter, with still photos.
struct CameraMode: View {
  @Bindable var viewfinder: Viewfinder

  @State private var depthRate = 30.0
  @State private var photo: Image?

  var body: some View {
    ViewfinderScreen(viewfinder: viewfinder) {
      Picker("Filter", selection: $viewfinder.settings.filter) {
        Text("Plain").tag(ViewfinderSettings.Filter.plain)
        Text("Rosy").tag(ViewfinderSettings.Filter.rosy)
        Text("Grey depth").tag(ViewfinderSettings.Filter.grayDepth)
        Text("Jet depth").tag(ViewfinderSettings.Filter.jetDepth)
      }
      LabeledContent("Mix") { Slider(value: $viewfinder.settings.mix, in: 0...1) }
        .disabled(viewfinder.settings.filter == .plain)
      LabeledContent("Depth at \(Int(depthRate)) a second") {
        Slider(value: $depthRate, in: 5...30, step: 1) { isEditing in
          if !isEditing {
            viewfinder.settings.depthFramesPerSecond = depthRate < 30 ? depthRate : nil
          }
        }
      }
      Toggle("Smooth depth", isOn: $viewfinder.settings.smoothsDepth)
      Button("Photo") { Task { await takePhoto() } }.buttonStyle(.bordered)
    }
    .sheet(isPresented: Binding(get: { photo != nil }, set: { if !$0 { photo = nil } })) {
      if let photo {
        VStack {
          photo.resizable().scaledToFit()
          ShareLink(item: photo, preview: SharePreview("Photo", image: photo))
        }
        .padding()
      }
    }
  }

  private func takePhoto() async {
    do {
      photo = try await viewfinder.takePhoto().cgImage.map { Image(decorative: $0, scale: 1) }
    } catch {
      viewfinder.problem = error.localizedDescription
    }
  }
}
