import ScanloomCore
import ScanloomImaging

/// A decoded picture as three 4:2:0 planes, which take three eighths of the room of RGBA.
package struct VideoPicture: Sendable {
  package let size: PixelSize
  package let encoding: YCbCrEncoding
  /// Luma, then Cb, then Cr.
  package var planes: [UInt8]

  static func byteCount(of size: PixelSize) -> Int {
    size.width * size.height + 2 * ((size.width + 1) / 2) * ((size.height + 1) / 2)
  }

  /// The photograph, averaged down to `target`.
  package func photograph(_ target: PixelSize) throws -> Raster<RGBA> {
    let (width, height) = ((size.width + 1) / 2, (size.height + 1) / 2)
    return try planes.withUnsafeBytes { bytes in
      let (cb, cr) = (size.width * size.height, size.width * size.height + width * height)
      let chroma = Raster(width: width, height: height) { x, y in
        CbCr(cb: bytes[cb &+ y &* width &+ x], cr: bytes[cr &+ y &* width &+ x])
      }
      let luma = try PixelRows<UInt8>(
        bytes, width: size.width, height: size.height, bytesPerRow: size.width)
      return try chroma.withRows {
        try YCbCrImage(luma: luma, chroma: $0, encoding: encoding)
          .photograph(width: target.width, height: target.height)
      }
    }
  }
}
