/// The size of an image.
public struct PixelSize: Sendable, Equatable, CustomStringConvertible {
  /// In pixels.
  public let width, height: Int

  /// Makes a size from its sides.
  public init(width: Int, height: Int) { (self.width, self.height) = (width, height) }

  /// As in "1920x1440".
  public var description: String { "\(width)x\(height)" }

  package var longSide: Int { max(width, height) }

  /// Whether both could show the same view, give or take cropping to whole pixels.
  package func hasShape(of other: PixelSize) -> Bool {
    let ratio = Double(width) / Double(height) * Double(other.height) / Double(other.width)
    return abs(ratio - 1) < 0.03
  }
}

extension Raster {
  package var size: PixelSize { PixelSize(width: width, height: height) }
}
