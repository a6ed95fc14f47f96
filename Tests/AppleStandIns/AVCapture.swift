// swift-format-ignore-file: AlwaysUseLowerCamelCase

public enum AVMediaType { case video }
public enum AVAuthorizationStatus: Sendable { case notDetermined, restricted, denied, authorized }

public struct AVFrameRateRange {
  public let minFrameRate, maxFrameRate: Double
  public var minFrameDuration: CMTime { CMTime(seconds: 1 / maxFrameRate, preferredTimescale: 600) }
  public var maxFrameDuration: CMTime { CMTime(seconds: 1 / minFrameRate, preferredTimescale: 600) }
}

public final class AVCaptureDevice {
  public enum DeviceType { case builtInLiDARDepthCamera, builtInTrueDepthCamera }
  public enum Position { case back, front }

  public final class Format {
    public let formatDescription: CMFormatDescription
    public let supportedDepthDataFormats: [Format]
    public let videoSupportedFrameRateRanges = [AVFrameRateRange(minFrameRate: 2, maxFrameRate: 30)]
    package let name: String

    init(_ code: String, _ width: Int32, _ height: Int32, depths: [Format] = []) {
      formatDescription = CMFormatDescription(
        subtype: fourCharacterCode(code), size: CMVideoDimensions(width: width, height: height))
      (supportedDepthDataFormats, name) = (depths, "\(code) \(width)x\(height)")
    }
  }

  public let position: Position
  public let formats: [Format]
  public let activeVideoMinFrameDuration = CMTime(seconds: 1 / 30, preferredTimescale: 600)
  private var isLocked = false

  public var activeFormat: Format {
    didSet {
      precondition(isLocked)
      activeDepthDataFormat = nil
    }
  }

  public var activeDepthDataFormat: Format? {
    didSet {
      guard let chosen = activeDepthDataFormat else { return }
      precondition(isLocked && activeFormat.supportedDepthDataFormats.contains { $0 === chosen })
    }
  }

  public var activeDepthDataMinFrameDuration = CMTime(seconds: 0, preferredTimescale: 1) {
    willSet {
      let range = activeDepthDataFormat!.videoSupportedFrameRateRanges[0]
      precondition(isLocked && (range.minFrameDuration...range.maxFrameDuration).contains(newValue))
    }
  }

  private init(at position: Position) {
    self.position = position
    let wide = [Format("hdep", 320, 180), Format("fdep", 320, 180)]
    let tall = [Format("fdep", 160, 120), Format("fdep", 320, 240), Format("hdis", 320, 240)]
    formats = [
      Format("420f", 640, 480, depths: tall), Format("420f", 1920, 1080, depths: wide),
      Format("420f", 1920, 1440, depths: tall), Format("x420", 1920, 1440, depths: tall),
      Format("420f", 1920, 1920), Format("420f", 4032, 3024, depths: tall),
    ]
    activeFormat = formats[0]
  }

  public static func `default`(_ type: DeviceType, for media: AVMediaType?, position: Position)
    -> AVCaptureDevice?
  {
    let isFitted =
      type == .builtInTrueDepthCamera
      ? position == .front : position == .back && Phone.current.hasLiDAR
    return isFitted ? AVCaptureDevice(at: position) : nil
  }

  public static func authorizationStatus(for media: AVMediaType) -> AVAuthorizationStatus {
    Phone.current.permission
  }

  public func lockForConfiguration() throws { isLocked = true }
  public func unlockForConfiguration() { isLocked = false }
}

public final class AVCaptureDeviceInput {
  public let device: AVCaptureDevice

  public init(device: AVCaptureDevice) throws { self.device = device }
}

/// It starts out turned and mirrored, as some front cameras do.
public final class AVCaptureConnection {
  public let isActive = true
  public var videoRotationAngle: CGFloat = 180
  public let isVideoMirroringSupported = true
  public var automaticallyAdjustsVideoMirroring = true
  public var isVideoMirrored = true { didSet { precondition(!automaticallyAdjustsVideoMirroring) } }

  public func isVideoRotationAngleSupported(_ angle: CGFloat) -> Bool { true }
}

public class AVCaptureOutput {
  public fileprivate(set) var connections: [AVCaptureConnection] = []
  fileprivate weak var synchronizer: AVCaptureDataOutputSynchronizer?

  public init() {}
}

public final class AVCaptureVideoDataOutput: AVCaptureOutput {
  public var videoSettings: [String: Any]? = [:]
}

public final class AVCaptureDepthDataOutput: AVCaptureOutput {
  public var isFilteringEnabled = true
}

public let AVCaptureSessionErrorKey = "AVCaptureSessionErrorKey"

public final class AVCaptureSession {
  public static let wasInterruptedNotification = Notification.Name("interrupted")
  public static let interruptionEndedNotification = Notification.Name("resumed")
  public static let runtimeErrorNotification = Notification.Name("failed")

  public private(set) var inputs: [AVCaptureDeviceInput] = []
  public private(set) var outputs: [AVCaptureOutput] = []
  private let running = Locked(false)
  private var isBeingConfigured = false

  public init() {}

  public var isRunning: Bool { running.withLock { $0 } }

  public func beginConfiguration() { isBeingConfigured = true }
  public func commitConfiguration() { isBeingConfigured = false }
  public func canAddInput(_ input: AVCaptureDeviceInput) -> Bool { inputs.isEmpty }
  public func canAddOutput(_ output: AVCaptureOutput) -> Bool { output.connections.isEmpty }
  public func addInput(_ input: AVCaptureDeviceInput) { inputs.append(input) }

  public func addOutput(_ output: AVCaptureOutput) {
    outputs.append(output)
    output.connections = inputs.map { _ in AVCaptureConnection() }
  }

  public func startRunning() {
    precondition(!isBeingConfigured)
    running.withLock { $0 = !Phone.current.isCameraInUse }
  }

  public func stopRunning() { running.withLock { $0 = false } }

  /// The session stops and restarts by itself around an interruption, and stops at an error.
  package func post(_ name: Notification.Name, error: (any Error)? = nil) {
    running.withLock { $0 = name == Self.interruptionEndedNotification }
    let details = error.map { [AVCaptureSessionErrorKey: $0] }
    NotificationCenter.default.post(name, from: self, Notification(userInfo: details))
  }

  /// Hands one moment's data to the synchroniser's delegate.
  package func play(_ parts: AVCaptureSynchronizedData...) {
    guard let synchronizer = outputs.first?.synchronizer else { return }
    synchronizer.queue?.sync {
      synchronizer.delegate?.dataOutputSynchronizer(
        synchronizer, didOutput: AVCaptureSynchronizedDataCollection(parts: parts))
    }
  }
}

public protocol AVCaptureDataOutputSynchronizerDelegate: AnyObject {
  func dataOutputSynchronizer(
    _ synchronizer: AVCaptureDataOutputSynchronizer,
    didOutput synchronizedDataCollection: AVCaptureSynchronizedDataCollection)
}

public final class AVCaptureDataOutputSynchronizer {
  fileprivate weak var delegate: (any AVCaptureDataOutputSynchronizerDelegate)?
  fileprivate var queue: DispatchQueue?

  public init(dataOutputs: [AVCaptureOutput]) {
    precondition(dataOutputs.allSatisfy { !$0.connections.isEmpty })
    for output in dataOutputs { output.synchronizer = self }
  }

  public func setDelegate(
    _ delegate: (any AVCaptureDataOutputSynchronizerDelegate)?, queue: DispatchQueue?
  ) {
    (self.delegate, self.queue) = (delegate, queue)
  }
}
