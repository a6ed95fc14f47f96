import MetalKit
import SwiftUI

/// The camera's picture, with the cloud over it.
struct CameraView: UIViewRepresentable {
  let model: ScanModel

  func makeCoordinator() -> CloudRenderer? { CloudRenderer(model: model) }

  func makeUIView(context: Context) -> MTKView {
    let view = MTKView(frame: .zero, device: context.coordinator?.device)
    view.colorPixelFormat = CloudRenderer.colorFormat
    view.depthStencilPixelFormat = CloudRenderer.depthFormat
    view.preferredFramesPerSecond = 30
    view.delegate = context.coordinator
    return view
  }

  func updateUIView(_ view: MTKView, context: Context) {}
}
