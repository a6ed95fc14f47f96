import QuickLook
import SwiftUI

/// The buttons of each phase.
struct ActionsView: View {
  let model: ScanModel
  let phase: Screen.Phase

  @State private var previewed: URL?

  var body: some View {
    HStack { actions }.buttonStyle(.bordered).quickLookPreview($previewed)
  }

  @ViewBuilder private var actions: some View {
    switch phase {
    case .unsupported: EmptyView()
    case .ready:
      Button("Start") { model.start() }
      Button("Photo") { model.takePhoto() }
    case .scanning:
      Button("Pause") { model.pause() }
      Button("Stop") { model.stop() }
      Button("Photo") { model.takePhoto() }
    case .paused:
      Button("Resume") { model.start() }
      Button("Stop") { model.stop() }
      Button("Discard", role: .destructive) { model.reset() }
    case .meshing(let stage, let fraction):
      ProgressView(stage.capitalized, value: fraction)
      Button("Discard", role: .destructive) { model.reset() }
    case .failed:
      Button("Try again") { model.stop() }
      Button("Discard", role: .destructive) { model.reset() }
    case .finished(let exports):
      Button("Preview") { previewed = exports.usdz }
      Menu("Share") {
        ForEach(exports.all, id: \.self) { file in
          ShareLink(item: file) { Text(file.pathExtension.uppercased()) }
        }
      }
      Button("New scan") { model.reset() }
    }
  }
}
