// swift-format-ignore-file: AlwaysUseLowerCamelCase

// Stand-ins for ImageIO, Core Graphics and Compression, written from Apple's documentation and
// backed by the Linux codecs. Linked/ holds links to the sources that they are compiled with.

import CLZ4
import ScanloomCodecs
import ScanloomCore

enum JPEG {}
typealias ImageHeader = ScanloomCodecs.ImageHeader

let COMPRESSION_LZ4_RAW: UInt32 = 0x101

/// Cuts off what does not fit, and gives zero for an error.
func compression_decode_buffer(
  _ output: UnsafeMutablePointer<UInt8>, _ capacity: Int, _ input: UnsafePointer<UInt8>,
  _ count: Int, _ scratch: UnsafeMutableRawPointer?, _ algorithm: UInt32
) -> Int {
  let source = UnsafeRawPointer(input).assumingMemoryBound(to: CChar.self)
  let target = UnsafeMutableRawPointer(output).assumingMemoryBound(to: CChar.self)
  let space = Int32(capacity)
  return max(0, Int(LZ4_decompress_safe_partial(source, target, Int32(count), space, space)))
}

typealias CFString = String
typealias CFData = Data
typealias CFDictionary = [String: Any]

let kCGImageSourceSubsampleFactor: CFString = "subsample"
let kCGImageDestinationLossyCompressionQuality: CFString = "quality"

struct CGRect { let x, y, width, height: Int }
enum CGImageAlphaInfo: UInt32 { case noneSkipLast = 5 }
enum CGColorSpaceModel { case monochrome, rgb }

final class CGColorSpace {
  static let sRGB: CFString = "sRGB"
  let model = CGColorSpaceModel.rgb

  init?(name: CFString) {}
}

struct CGImage {
  fileprivate let raster: Raster<RGBA>
  let colorSpace = CGColorSpace(name: CGColorSpace.sRGB)
}

final class CGContext {
  private let pixels: UnsafeMutablePointer<RGBA>
  private let width, height: Int

  init?(
    data: UnsafeMutableRawPointer?, width: Int, height: Int, bitsPerComponent: Int,
    bytesPerRow: Int, space: CGColorSpace, bitmapInfo: UInt32
  ) {
    guard let data, bitsPerComponent == 8, bytesPerRow == 4 * width else { return nil }
    (pixels, self.width, self.height) = (data.assumingMemoryBound(to: RGBA.self), width, height)
  }

  /// Draws only an image that fills the context exactly, and spoils the skipped byte.
  func draw(_ image: CGImage, in rect: CGRect) {
    guard (rect.x, rect.y, rect.width, rect.height) == (0, 0, width, height),
      (image.raster.width, image.raster.height) == (width, height)
    else { return }
    pixels.update(
      from: image.raster.pixels.map { RGBA($0.r, $0.g, $0.b, 7) }, count: width * height)
  }

  func makeImage() -> CGImage? {
    CGImage(raster: Raster(width: width, height: height) { pixels[$1 * width + $0] })
  }
}

final class CFMutableData {
  fileprivate var bytes = UnsafeMutableBufferPointer<UInt8>.allocate(capacity: 0)

  deinit { bytes.deallocate() }
}

struct CGImageSource { fileprivate let bytes: [UInt8] }

final class CGImageDestination {
  fileprivate let file: CFMutableData
  fileprivate var encoded: [UInt8]?

  fileprivate init(file: CFMutableData) { self.file = file }
}

func CFDataCreateMutable(_ allocator: AnyObject?, _ capacity: Int) -> CFMutableData? {
  CFMutableData()
}

func CFDataGetBytePtr(_ data: CFMutableData) -> UnsafePointer<UInt8>? {
  UnsafePointer(data.bytes.baseAddress)
}

func CFDataGetLength(_ data: CFMutableData) -> Int { data.bytes.count }

func CGImageSourceCreateWithData(_ data: CFData, _ options: CFDictionary?) -> CGImageSource? {
  CGImageSource(bytes: Array(data))
}

func CGImageSourceCreateImageAtIndex(
  _ source: CGImageSource, _ index: Int, _ options: CFDictionary?
)
  -> CGImage?
{
  guard let header = try? ImageCodec.header(source.bytes) else { return nil }
  let factor = options?[kCGImageSourceSubsampleFactor] as? Int ?? 1
  let side = max(header.width, header.height) / factor
  return (try? ImageCodec.decodeColor(source.bytes, longSideAtLeast: side)).map(CGImage.init)
}

func CGImageDestinationCreateWithData(
  _ data: CFMutableData, _ type: CFString, _ count: Int, _ options: CFDictionary?
) -> CGImageDestination? {
  type == "public.jpeg" ? CGImageDestination(file: data) : nil
}

func CGImageDestinationAddImage(
  _ destination: CGImageDestination, _ image: CGImage, _ properties: CFDictionary?
) {
  let quality = properties?[kCGImageDestinationLossyCompressionQuality] as? Double ?? 0.75
  destination.encoded = try? ImageCodec.encodeJPEG(
    image.raster, quality: Int((quality * 100).rounded()))
}

func CGImageDestinationFinalize(_ destination: CGImageDestination) -> Bool {
  guard let encoded = destination.encoded else { return false }
  destination.file.bytes.deallocate()
  destination.file.bytes = .allocate(capacity: encoded.count)
  _ = destination.file.bytes.initialize(from: encoded)
  return true
}
