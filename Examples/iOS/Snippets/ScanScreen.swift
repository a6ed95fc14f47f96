#if os(iOS)
  import ScanloomUI
  import SwiftUI

  struct ScanScreen: View {
    @State private var scanner = LiveScanner(
      camera: ARKitSource(), library: ScanLibrary(folder: .documentsDirectory))

    var body: some View {
      CaptureView(scanner).task { await scanner.library.recover() }
    }
  }
#endif
