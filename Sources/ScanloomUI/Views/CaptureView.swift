#if os(iOS)
  import Combine
  import SwiftUI

  /// A whole scanning screen: the camera, the growing mesh, advice, and the buttons of each phase.
  ///
  /// What is not scanned yet is striped in red, and surface that is not photographed yet is amber.
  /// It tells the scanner of heat and memory warnings, and keeps the device awake.
  public struct CaptureView: View {
    private let scanner: LiveScanner

    @State private var asksToDiscard = false

    /// Shows `scanner`. Leaving the screen pauses its scan.
    public init(_ scanner: LiveScanner) { self.scanner = scanner }

    public var body: some View {
      let memoryWarnings = NotificationCenter.default.publisher(
        for: UIApplication.didReceiveMemoryWarningNotification)
      ZStack {
        if scanner.phase == .finished, let scan = scanner.scan {
          ModelView(scan)
        } else {
          LivePicture(viewfinder: scanner.viewfinder, scanner: scanner)
        }
        VStack {
          if let banner = scanner.banner {
            Text(banner).padding(8).background(
              .regularMaterial, in: RoundedRectangle(cornerRadius: 8)
            )
            .onTapGesture { scanner.dismissProblem() }
          }
          Spacer()
          VStack(spacing: 8) {
            HStack { actions }.buttonStyle(.bordered)
            if scanner.isScanning {
              Text("\(Int(100 * scanner.mesh.photographedShare))% of the surface is photographed")
                .font(.caption.monospacedDigit())
            }
          }
          .padding().background(.regularMaterial, in: RoundedRectangle(cornerRadius: 16))
        }
        .padding()
      }
      .onAppear { scanner.open() }
      .onDisappear { scanner.close() }
      .following { scanner.heat = $0 }
      .onReceive(memoryWarnings) { _ in scanner.reduceMemory() }
      .stayingAwake(scanner.isScanning || scanner.phase == .finishing)
      .confirmationDialog(
        "Delete this scan?", isPresented: $asksToDiscard, titleVisibility: .visible
      ) {
        Button("Delete", role: .destructive) { Task { await scanner.discard() } }
      }
    }

    @ViewBuilder private var actions: some View {
      switch scanner.phase {
      case .ready:
        Picker("Subject", selection: Bindable(scanner).subject) {
          Text("Room").tag(SavedScan.Subject.room)
          Text("Object").tag(SavedScan.Subject.object)
        }
        .pickerStyle(.segmented)
        Button("Start") { scanner.start() }
      case .scanning:
        Button("Pause") { scanner.pause() }
        Button("Stop") { Task { await scanner.stop() } }
      case .paused:
        Button("Resume") { scanner.start() }
        Button("Stop") { Task { await scanner.stop() } }
        Button("Discard", role: .destructive) { asksToDiscard = true }
      case .finishing: FinishingView(scanner.progress)
      case .failed:
        Button("Try again") { Task { await scanner.stop() } }
        Button("Later") { scanner.newScan() }
        Button("Discard", role: .destructive) { asksToDiscard = true }
      case .finished: Button("New scan") { scanner.newScan() }
      }
    }
  }

  /// A bar for the stage that finishing has reached.
  public struct FinishingView: View {
    private let progress: ProgressUpdate?

    /// Nil stands for the time before the first stage.
    public init(_ progress: ProgressUpdate?) { self.progress = progress }

    public var body: some View {
      let total = max(1, progress?.total ?? 1)
      ProgressView(
        progress?.stage.capitalized ?? "Saving",
        value: Double(min(progress?.completed ?? 0, total)),
        total: Double(total))
    }
  }
#endif
