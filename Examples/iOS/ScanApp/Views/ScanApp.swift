import SwiftUI

@main struct ScanApp: App {
  @State private var model = ScanModel(folder: .documentsDirectory)

  var body: some Scene {
    WindowGroup { ScanView(model: model).preferredColorScheme(.dark) }
  }
}
