import Scanloom
import SwiftUI

struct ControlsView: View {
  @Binding var controls: Controls
  let isScanning: Bool

  var body: some View {
    Grid(alignment: .leading) {
      row("Confidence") {
        Picker("Confidence", selection: $controls.minConfidence) {
          Text("Low").tag(Confidence.low)
          Text("Medium").tag(Confidence.medium)
          Text("High").tag(Confidence.high)
        }
        .disabled(isScanning)
      }
      row("Upsampling") {
        Picker("Upsampling", selection: $controls.upsampling) {
          ForEach(Controls.upsamplingFactors, id: \.self) { Text("\($0)×").tag($0) }
        }
      }
      row("Filter") {
        Picker("Filter", selection: $controls.filter) {
          ForEach(Controls.Filter.allCases, id: \.self) { Text($0.rawValue).tag($0) }
        }
      }
      row("Mix") { Slider(value: $controls.mix, in: 0...1).disabled(controls.filter == .plain) }
      HStack {
        Toggle("Smooth depth", isOn: $controls.smoothsDepth)
        Toggle("Show cloud", isOn: $controls.showsCloud)
      }
    }
    .pickerStyle(.segmented).toggleStyle(.button).font(.callout)
  }

  private func row(_ title: String, control: () -> some View) -> some View {
    GridRow {
      Text(title)
      control()
    }
  }
}
