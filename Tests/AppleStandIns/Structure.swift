// swift-format-ignore-file: AlwaysUseLowerCamelCase

/// The first digit is the column.
public struct GLKMatrix4 {
  public var (m00, m01, m02, m03): (Float, Float, Float, Float) = (1, 0, 0, 0)
  public var (m10, m11, m12, m13): (Float, Float, Float, Float) = (0, 1, 0, 0)
  public var (m20, m21, m22, m23): (Float, Float, Float, Float) = (0, 0, 1, 0)
  public var (m30, m31, m32, m33): (Float, Float, Float, Float) = (0, 0, 0, 1)

  package init(shiftX: Float) { m30 = shiftX }
}

public struct STIntrinsics {
  public var width, height: Int32
  public var fx, fy, cx, cy, k1, k2: Float

  fileprivate init(width: Int) {
    let camera = Wall.camera.resized(width: width, height: width * 3 / 4)
    (self.width, height) = (Int32(camera.width), Int32(camera.height))
    (fx, fy, cx, cy, k1, k2) = (camera.fx, camera.fy, camera.cx, camera.cy, 0, 0)
  }
}

/// A view of `Wall`.
public final class STDepthFrame {
  public let width = Int32(Wall.depthWidth)
  public let height = Int32(Wall.depthHeight)
  public let timestamp: Double
  private let extrinsics: GLKMatrix4
  private let memory = Memory(
    [Float](repeating: Wall.meters * 1000, count: Wall.depthWidth * Wall.depthHeight))

  package init(timestamp: Double, extrinsics: GLKMatrix4) {
    (self.timestamp, self.extrinsics) = (timestamp, extrinsics)
  }

  public var depthInMillimeters: UnsafeMutablePointer<Float>? {
    memory.contents().assumingMemoryBound(to: Float.self)
  }

  public func intrinsics() -> STIntrinsics { STIntrinsics(width: Wall.depthWidth) }
  public func iOSColorFromDepthExtrinsics() -> GLKMatrix4 { extrinsics }
}

/// A view of `Wall`.
public final class STColorFrame {
  public let sampleBuffer = CMSampleBuffer(image: Wall.photograph())

  package init() {}

  public func intrinsics() -> STIntrinsics { STIntrinsics(width: Wall.camera.width) }
}

public let kSTStreamConfigKey = "kSTStreamConfigKey"
public let kSTFrameSyncConfigKey = "kSTFrameSyncConfigKey"
public let kSTHoleFilterEnabledKey = "kSTHoleFilterEnabledKey"

public enum STStreamConfig: Int { case depth320x240, registeredDepth320x240 }
public enum STFrameSyncConfig: Int { case off, depthAndRgb }
public enum STSensorControllerInitStatus { case success, alreadyInitialized, sensorNotFound }

public final class STSensorController {
  package var isAttached = true
  /// Nil unless it is streaming.
  package private(set) var options: [AnyHashable: Any]?
  private var isInitialized = false

  package init() {}

  public func initializeSensorConnection() -> STSensorControllerInitStatus {
    defer { isInitialized = isAttached }
    return !isAttached ? .sensorNotFound : isInitialized ? .alreadyInitialized : .success
  }

  public func startStreaming(options: [AnyHashable: Any]) throws {
    guard isInitialized else { throw ScanloomError("the sensor is not connected") }
    self.options = options
  }

  public func stopStreaming() { options = nil }
}
