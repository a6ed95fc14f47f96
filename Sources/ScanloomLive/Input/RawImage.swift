import ScanloomCore
import ScanloomImaging

/// The four-character code by which Core Video names a pixel format.
public struct PixelFormat: RawRepresentable, Sendable, Hashable, CustomStringConvertible {
  /// As `CVPixelBufferGetPixelFormatType` gives it.
  public let rawValue: UInt32

  /// Wraps any code, known or not.
  public init(rawValue: UInt32) { self.rawValue = rawValue }

  private init(_ code: String) { rawValue = code.utf8.reduce(0) { $0 << 8 | UInt32($1) } }

  /// Depth as 32-bit floats.
  public static let depthFloat32 = PixelFormat("fdep")
  /// Depth as 16-bit floats.
  public static let depthFloat16 = PixelFormat("hdep")
  /// Inverse depth as 32-bit floats.
  public static let disparityFloat32 = PixelFormat("fdis")
  /// Inverse depth as 16-bit floats.
  public static let disparityFloat16 = PixelFormat("hdis")
  /// One byte a pixel, as in ARKit's confidence.
  public static let oneComponent8 = PixelFormat("L008")
  /// Two planes of 4:2:0 YCbCr at full range, as in ARKit's photographs.
  public static let yCbCrFullRange = PixelFormat("420f")
  /// The same at video range.
  public static let yCbCrVideoRange = PixelFormat("420v")
  /// Blue, green, red and a fourth byte.
  public static let bgra = PixelFormat("BGRA")

  /// The code in quotes, or its number if it is not text.
  public var description: String {
    let bytes = [24, 16, 8, 0].map { UInt8(truncatingIfNeeded: rawValue >> $0) }
    guard bytes.allSatisfy({ (32..<127).contains($0) }) else { return "\(rawValue)" }
    return "'\(String(decoding: bytes, as: UTF8.self))'"
  }
}

/// A camera's buffer as it lies in memory, such as a locked `CVPixelBuffer`.
///
/// It owns nothing: use it only while the buffer stays locked.
public struct RawImage {
  /// Rows of pixels, which may be padded.
  public struct Plane {
    let bytes: UnsafeRawBufferPointer
    let width, height, bytesPerRow: Int

    /// Borrows `bytes`. The sizes are checked when a frame is made.
    public init(_ bytes: UnsafeRawBufferPointer, width: Int, height: Int, bytesPerRow: Int) {
      (self.bytes, self.width, self.height, self.bytesPerRow) = (bytes, width, height, bytesPerRow)
    }
  }

  private let format: PixelFormat
  private let planes: [Plane]
  private let matrix: YCbCrEncoding.Matrix

  /// `matrix` matters only for YCbCr, whose planes are luma and then chroma.
  public init(format: PixelFormat, planes: [Plane], matrix: YCbCrEncoding.Matrix = .bt601) {
    (self.format, self.planes, self.matrix) = (format, planes, matrix)
  }

  /// A colour buffer as a picture that owns its pixels. Throws if it is of another format.
  public func photograph() throws -> Raster<RGBA> {
    switch try color() {
    case .yCbCr(let image): return image.photograph()
    case .bgra(let rows):
      return try BGRAConversion(width: rows.width, height: rows.height).apply(to: rows, pool: nil)
    }
  }

  func depth(unitsPerMeter: Float = 1) throws -> RawDepth {
    let isDisparity = format == .disparityFloat32 || format == .disparityFloat16
    let units: DepthUnits =
      isDisparity ? .disparity(atOneMeter: 1 / unitsPerMeter) : .perMeter(unitsPerMeter)
    switch format {
    case .depthFloat32, .disparityFloat32:
      return RawDepth(values: .float(try rows(of: "depth")), units: units)
    case .depthFloat16, .disparityFloat16:
      return RawDepth(values: .half(try rows(of: "depth")), units: units)
    default: throw wrongFormat(of: "depth", expected: "'fdep', 'hdep', 'fdis' or 'hdis'")
    }
  }

  func confidence() throws -> PixelRows<UInt8> {
    guard format == .oneComponent8 else { throw wrongFormat(of: "confidence", expected: "'L008'") }
    return try rows(of: "confidence")
  }

  func color() throws -> RawColor {
    switch format {
    case .bgra: return .bgra(try rows(of: "colour"))
    case .yCbCrFullRange, .yCbCrVideoRange:
      let range: YCbCrEncoding.Range = format == .yCbCrFullRange ? .full : .video
      return .yCbCr(
        try YCbCrImage(
          luma: rows(of: "colour", plane: 0, among: 2),
          chroma: rows(of: "colour", plane: 1, among: 2),
          encoding: YCbCrEncoding(matrix: matrix, range: range)))
    default: throw wrongFormat(of: "colour", expected: "'420f', '420v' or 'BGRA'")
    }
  }

  private func rows<Pixel>(of role: String, plane index: Int = 0, among count: Int = 1) throws
    -> PixelRows<Pixel>
  {
    guard planes.count == count else {
      throw ScanloomError(
        "the \(role) buffer has \(planes.count.counting("plane")), but \(format) has \(count)")
    }
    let plane = planes[index]
    do {
      return try PixelRows(
        plane.bytes, width: plane.width, height: plane.height, bytesPerRow: plane.bytesPerRow)
    } catch let error as ScanloomError {
      throw ScanloomError("the \(role) buffer: \(error.cause)", remedy: error.remedy)
    }
  }

  private func wrongFormat(of role: String, expected: String) -> ScanloomError {
    ScanloomError(
      .unsupportedFormat, "the \(role) buffer has pixel format \(format)",
      remedy: "ask the camera for \(expected)")
  }
}

/// Borrowed depth readings and what they mean.
struct RawDepth {
  enum Values {
    case float(PixelRows<Float>)
    case half(PixelRows<UInt16>)
  }

  let values: Values
  let units: DepthUnits

  var size: (width: Int, height: Int) {
    switch values {
    case .float(let rows): (rows.width, rows.height)
    case .half(let rows): (rows.width, rows.height)
    }
  }

  /// Still in `units`.
  func copy() -> Raster<Float> {
    switch values {
    case .float(let rows): rows.copy()
    case .half(let rows): rows.copy().map { Float(halfBits: $0) }
    }
  }

  /// Still in `units`.
  func value(x: Int, y: Int) -> Float {
    switch values {
    case .float(let rows): rows.row(y).loadUnaligned(fromByteOffset: 4 * x, as: Float.self)
    case .half(let rows):
      Float(halfBits: rows.row(y).loadUnaligned(fromByteOffset: 2 * x, as: UInt16.self))
    }
  }
}

/// A borrowed photograph.
enum RawColor {
  case yCbCr(YCbCrImage)
  case bgra(PixelRows<BGRA>)
}
