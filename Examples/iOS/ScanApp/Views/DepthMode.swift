import ScanloomUI
import SwiftUI

/// The current frame as a swaying cloud.
struct DepthMode: View {
  @Bindable var viewfinder: Viewfinder

  var body: some View {
    ViewfinderScreen(viewfinder: viewfinder) {
      LabeledContent("Confidence") {
        Picker("Confidence", selection: $viewfinder.settings.minConfidence) {
          Text("Low").tag(Confidence.low)
          Text("Medium").tag(Confidence.medium)
          Text("High").tag(Confidence.high)
        }
      }
      LabeledContent("Upsampling") {
        Picker("Upsampling", selection: $viewfinder.settings.upsampling) {
          ForEach([1, 2, 4], id: \.self) { Text("\($0)×").tag($0) }
        }
      }
      Toggle("Smooth depth", isOn: $viewfinder.settings.smoothsDepth)
    }
  }
}
