import Scanloom
import ScanloomCameras

@MainActor final class RoomScanner {
  let camera = ARKitSource()
  let session: ScanSession

  init() throws { session = try ScanSession() }

  func start(onError: @escaping ErrorHandler) throws {
    try session.start()
    try camera.start(resetting: true, onError: onError) { [session] in try session.submit($0) }
  }

  func finish(writing usdz: URL) async throws {
    camera.stop()
    let scan = try await session.finish()
    let mesh = try await scan.texturedMesh()
    try await Task.detached { try mesh.write(to: usdz) }.value
  }
}
