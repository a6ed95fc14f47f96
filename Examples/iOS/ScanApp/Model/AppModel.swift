import Observation
import ScanloomTrueDepth
import ScanloomUI

/// Which mode has the camera. The scanner, the viewfinders and the library do the rest.
@MainActor @Observable final class AppModel {
  enum Mode { case scan, depth, camera, library }

  let library: ScanLibrary
  /// LiDAR at the back, TrueDepth at the front, or both.
  let sensors = DepthCameraSource.Camera.allCases.filter(\.isSupported)

  var mode = Mode.scan { didSet { if mode != oldValue { handOverCamera() } } }
  private(set) var sensor: DepthCameraSource.Camera
  /// Kept in every mode, so that a scan waits, paused, while the person looks elsewhere.
  private(set) var scanner: LiveScanner?
  /// Of the depth or the camera mode.
  private(set) var viewfinder: Viewfinder?
  /// Why this mode has no camera.
  private(set) var problem: String?

  private let gpu: GPU?

  init(folder: URL, gpu: GPU? = .metal) {
    library = ScanLibrary(folder: folder)
    self.gpu = gpu
    sensor = DepthCameraSource.Camera.lidar.isSupported ? .lidar : .trueDepth
    handOverCamera()
  }

  var canSwitchSensor: Bool {
    sensors.count > 1 && [nil, .ready, .finished].contains(scanner?.phase)
  }

  func switchSensor() {
    guard canSwitchSensor else { return }
    scanner?.close()
    (scanner, sensor) = (nil, sensor == .lidar ? .trueDepth : .lidar)
    handOverCamera()
  }

  /// One mode lets go of the camera before the next takes it.
  private func handOverCamera() {
    scanner?.close()
    viewfinder?.close()
    (viewfinder, problem) = (nil, nil)
    var settings = ViewfinderSettings()
    do {
      switch mode {
      case .library: break
      case .scan:
        scanner = try scanner ?? LiveScanner(camera: scanningCamera(), library: library, gpu: gpu)
      case .depth:
        settings.showsCloud = true
        viewfinder = Viewfinder(camera: try scanningCamera(), settings: settings, gpu: gpu)
      case .camera:
        viewfinder = Viewfinder(camera: try DepthCameraSource(sensor), gpu: gpu)
      }
    } catch {
      problem = "\(error)"
    }
  }

  /// ARKit gives poses and confidence, but only at the back.
  private func scanningCamera() throws -> any ScanCamera {
    if sensor == .lidar { return ARKitSource() }
    return try DepthCameraSource(sensor)
  }
}
