/// How luma and chroma stand for a colour. Read it from the buffer's format and attachments.
public struct YCbCrEncoding: Sendable, Equatable {
  /// The weights of red, green and blue in luma.
  public enum Matrix: Sendable, CaseIterable {
    /// ITU-R BT.601, as in JPEG and ARKit.
    case bt601
    /// ITU-R BT.709, as in HD video.
    case bt709
  }

  /// The levels that are used.
  public enum Range: Sendable, CaseIterable {
    /// 0 to 255.
    case full
    /// Luma from 16 to 235, and chroma from 16 to 240.
    case video
  }

  /// The weights of red, green and blue in luma.
  public var matrix: Matrix
  /// The levels that are used.
  public var range: Range

  /// What `ARFrame.capturedImage` holds: BT.601 at full range.
  public static let arKit = YCbCrEncoding(matrix: .bt601, range: .full)

  /// Makes an encoding from its parts.
  public init(matrix: Matrix, range: Range) { (self.matrix, self.range) = (matrix, range) }
}

/// An encoding as fixed-point factors. Whole numbers give the same bytes on every back end.
package struct YCbCrFactors: Sendable, BitwiseCopyable {
  package static let fractionBits: Int32 = 16

  package let black, luma, redFromCr, greenFromCb, greenFromCr, blueFromCb: Int32

  package init(_ encoding: YCbCrEncoding) {
    let (red, blue) = encoding.matrix == .bt601 ? (0.299, 0.114) : (0.2126, 0.0722)
    let green = 1 - red - blue
    let isFull = encoding.range == .full
    let chromaGain: Double = isFull ? 2 : 2 * 255 / 224
    func fixed(_ value: Double) -> Int32 {
      Int32((value * Double(1 << Self.fractionBits)).rounded())
    }
    black = isFull ? 0 : 16
    luma = fixed(isFull ? 1 : 255 / 219)
    redFromCr = fixed(chromaGain * (1 - red))
    greenFromCb = fixed(-chromaGain * (1 - blue) * blue / green)
    greenFromCr = fixed(-chromaGain * (1 - red) * red / green)
    blueFromCb = fixed(chromaGain * (1 - blue))
  }

  /// The opaque colour of a luma level and a chroma pair, as an `RGBA` lies in memory.
  @inline(__always)
  func colorWord(y: Int32, cb: Int32, cr: Int32) -> UInt32 {
    let gray = (y &- black) &* luma &+ 1 << (Self.fractionBits - 1)
    let (cb, cr) = (cb &- 128, cr &- 128)
    let red = Self.level(gray &+ redFromCr &* cr)
    let green = Self.level(gray &+ (greenFromCb &* cb &+ greenFromCr &* cr))
    let blue = Self.level(gray &+ blueFromCb &* cb)
    return red | green << 8 | blue << 16 | ColorWord.opaqueBlack
  }

  @inline(__always) private static func level(_ fixed: Int32) -> UInt32 {
    UInt32(truncatingIfNeeded: min(max(fixed >> fractionBits, 0), 255))
  }
}
