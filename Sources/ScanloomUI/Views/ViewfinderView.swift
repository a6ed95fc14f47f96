#if os(iOS)
  import Combine
  import MetalKit
  import SwiftUI

  /// A viewfinder's picture or cloud, filling the view. The camera runs while it is on the screen.
  public struct ViewfinderView: View {
    private let viewfinder: Viewfinder

    /// Shows `viewfinder`.
    public init(_ viewfinder: Viewfinder) { self.viewfinder = viewfinder }

    public var body: some View {
      LivePicture(viewfinder: viewfinder, scanner: nil)
        .onAppear { viewfinder.open() }
        .onDisappear { viewfinder.close() }
        .following { viewfinder.heat = $0 }
    }
  }

  /// A view of its own, so that a new frame redraws nothing else.
  struct LivePicture: View {
    let viewfinder: Viewfinder
    let scanner: LiveScanner?

    var body: some View {
      MetalPicture(
        viewfinder: viewfinder, frame: viewfinder.frame, quarterTurns: viewfinder.quarterTurns,
        mesh: scanner?.isScanning == true ? scanner?.mesh : nil
      )
      .ignoresSafeArea()
    }
  }

  private struct MetalPicture: UIViewRepresentable {
    let viewfinder: Viewfinder
    let frame: ViewfinderFrame?
    let quarterTurns: Int
    let mesh: LiveMesh?

    func makeCoordinator() -> ViewfinderRenderer? {
      guard let device = MTLCreateSystemDefaultDevice(), let queue = device.makeCommandQueue()
      else { return nil }
      do {
        return try ViewfinderRenderer(device: device, queue: queue)
      } catch {
        Task { [viewfinder] in viewfinder.problem = error.sentence }
        return nil
      }
    }

    func makeUIView(context: Context) -> MTKView {
      let view = MTKView(frame: .zero, device: context.coordinator?.device)
      view.colorPixelFormat = ViewfinderRenderer.colorFormat
      view.depthStencilPixelFormat = ViewfinderRenderer.depthFormat
      view.isPaused = true
      view.enableSetNeedsDisplay = true
      view.delegate = context.coordinator
      return view
    }

    func updateUIView(_ view: MTKView, context: Context) {
      guard let renderer = context.coordinator else { return }
      renderer.frame = frame
      renderer.mesh = mesh
      renderer.quarterTurns = quarterTurns
      renderer.onInterfaceTurns = { [viewfinder] turns in
        if viewfinder.interfaceTurns != turns { viewfinder.interfaceTurns = turns }
      }
      view.setNeedsDisplay()
    }
  }

  extension View {
    /// Tells the device's heat now, and whenever it changes.
    func following(heat tell: @escaping (Heat) -> Void) -> some View {
      let report = {
        tell(Heat(rawValue: ProcessInfo.processInfo.thermalState.rawValue) ?? .critical)
      }
      let changes = NotificationCenter.default
        .publisher(for: ProcessInfo.thermalStateDidChangeNotification)
        .receive(on: DispatchQueue.main)
      return onAppear(perform: report).onReceive(changes) { _ in report() }
    }
  }
#endif
