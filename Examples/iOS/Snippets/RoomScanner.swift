import Scanloom
import ScanloomApple

@MainActor final class RoomScanner {
  let camera = ARKitSource()
  let session: ScanSession

  init() throws { session = try ScanSession() }

  func start(onError: @escaping ErrorHandler) throws {
    try session.start()
    try camera.start(onError: onError) { [session] frame in try session.submit(frame) }
  }

  func finish(writing usdz: URL) async throws {
    camera.stop()
    let scan = try await session.finish()
    let mesh = try await scan.texturedMesh()
    try await Task.detached { try mesh.write(to: usdz) }.value
  }
}
