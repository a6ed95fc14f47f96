// Stand-ins for the parts of Apple's frameworks and the Structure SDK that Scanloom uses, written
// from their documentation. What is `public` copies a real declaration. What is `package` lets
// tests play the device. Where the real thing raises an exception, these trap.

@_exported import ScanloomCore

public protocol NSObjectProtocol: AnyObject {}

open class NSObject: NSObjectProtocol {
  public init() {}
}

public typealias CFString = String
public typealias CGFloat = Double

public struct CGSize { public var width, height: CGFloat }
public struct CGPoint { public var x, y: CGFloat }

// swift-format-ignore
public struct simd_float3x3 {
  public var columns: (SIMD3<Float>, SIMD3<Float>, SIMD3<Float>)
}

// swift-format-ignore
public struct simd_float4x4 {
  public var columns: (SIMD4<Float>, SIMD4<Float>, SIMD4<Float>, SIMD4<Float>)

  public init(columns: (SIMD4<Float>, SIMD4<Float>, SIMD4<Float>, SIMD4<Float>)) {
    self.columns = columns
  }

  /// A turn about +y, followed by a shift.
  package init(yawRadians yaw: Float = 0, shift: SIMD3<Float> = .zero) {
    let (cosine, sine) = (cos(yaw), sin(yaw))
    columns = (
      SIMD4(cosine, 0, -sine, 0), SIMD4(0, 1, 0, 0), SIMD4(sine, 0, cosine, 0), SIMD4(shift, 1)
    )
  }
}

public struct CMTime: Comparable, Sendable {
  public let seconds: Double

  public init(seconds: Double, preferredTimescale: Int32) {
    let ticks = Double(preferredTimescale)
    self.seconds = (seconds * ticks).rounded() / ticks
  }

  public static func < (left: CMTime, right: CMTime) -> Bool { left.seconds < right.seconds }
}

public enum MTLVertexFormat { case float2, float3 }

public protocol MTLBuffer: AnyObject {
  var length: Int { get }
  func contents() -> UnsafeMutableRawPointer
}

/// Bytes at a fixed address.
final class Memory: MTLBuffer {
  private let bytes: UnsafeMutableRawBufferPointer

  init<Value: BitwiseCopyable>(_ values: [Value]) {
    bytes = .allocate(byteCount: values.count * MemoryLayout<Value>.stride, alignment: 16)
    values.withUnsafeBytes(bytes.copyMemory)
  }

  deinit { bytes.deallocate() }

  var length: Int { bytes.count }
  func contents() -> UnsafeMutableRawPointer { bytes.baseAddress! }
}
