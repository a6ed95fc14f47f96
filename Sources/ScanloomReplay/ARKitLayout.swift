import ScanloomCore
import ScanloomImaging
import ScanloomLive

/// Stands in for an `ARFrame`: how one frame lies in a run of bytes, in ARKit's formats, axes and
/// padded rows.
package struct ARKitLayout: Sendable {
  private struct Plane {
    let start, width, height, bytesPerRow: Int

    var end: Int { start + height * bytesPerRow }

    init(start: Int, width: Int, height: Int, bytesPerPixel: Int) {
      (self.start, self.width, self.height) = (start, width, height)
      bytesPerRow = (width * bytesPerPixel / 64 + 1) * 64
    }

    func borrowed(from bytes: UnsafeRawBufferPointer) -> RawImage.Plane {
      RawImage.Plane(
        UnsafeRawBufferPointer(rebasing: bytes[start..<end]), width: width, height: height,
        bytesPerRow: bytesPerRow)
    }
  }

  private let depth, confidence: Plane
  private let color: (luma: Plane, chroma: Plane)?
  private let intrinsics: Intrinsics
  private let transform: RawFrame.Columns4

  package var byteCount: Int { color?.chroma.end ?? confidence.end }

  /// Lays out a frame whose images are valid, and gives its bytes.
  package static func encode(_ frame: Frame) -> (layout: ARKitLayout, bytes: [UInt8]) {
    let layout = ARKitLayout(of: frame)
    // Padding that would show if it were ever read as pixels.
    var bytes = [UInt8](repeating: 0x40, count: layout.byteCount)
    bytes.withUnsafeMutableBytes { bytes in
      let levels = frame.confidence ?? frame.depthMeters.map { _ in Confidence.high }
      write(layout.depth, to: bytes) { frame.depthMeters[$0, $1] }
      write(layout.confidence, to: bytes) { levels[$0, $1] }
      guard let photograph = frame.color, let (luma, chroma) = layout.color else { return }
      write(luma, to: bytes) { Self.luma(of: photograph[$0, $1]) }
      write(chroma, to: bytes) { Self.chroma(of: photograph, left: 2 * $0, top: 2 * $1) }
    }
    return (layout, bytes)
  }

  private init(of frame: Frame) {
    let (width, height) = (frame.depthMeters.width, frame.depthMeters.height)
    depth = Plane(start: 0, width: width, height: height, bytesPerPixel: 4)
    confidence = Plane(start: depth.end, width: width, height: height, bytesPerPixel: 1)
    if let image = frame.color {
      let luma = Plane(
        start: confidence.end, width: image.width, height: image.height, bytesPerPixel: 1)
      let chroma = Plane(
        start: luma.end, width: (image.width + 1) / 2, height: (image.height + 1) / 2,
        bytesPerPixel: 2)
      color = (luma, chroma)
    } else {
      color = nil
    }
    // ARKit's refer to its colour image, which is 7.5 times the size of its depth.
    intrinsics = frame.intrinsics.resized(width: width * 15 / 2, height: height * 15 / 2)
    let pose = frame.worldFromCamera.flippingCameraAxes
    let axes = pose.rotation
    transform = (SIMD4(axes.x, 0), SIMD4(axes.y, 0), SIMD4(axes.z, 0), SIMD4(pose.translation, 1))
  }

  /// The frame as an app's camera callback would make it.
  package func frame(in bytes: UnsafeRawBufferPointer, timeSeconds: Double) throws -> RawFrame {
    let planes = color.map { [$0.luma.borrowed(from: bytes), $0.chroma.borrowed(from: bytes)] }
    return try .arKit(
      timeSeconds: timeSeconds,
      depth: RawImage(format: .depthFloat32, planes: [depth.borrowed(from: bytes)]),
      confidence: RawImage(format: .oneComponent8, planes: [confidence.borrowed(from: bytes)]),
      color: planes.map { RawImage(format: .yCbCrFullRange, planes: $0) }, intrinsics: intrinsics,
      transform: transform)
  }

  @inline(__always)
  private static func write<Pixel: BitwiseCopyable>(
    _ plane: Plane, to bytes: UnsafeMutableRawBufferPointer, pixel: (_ x: Int, _ y: Int) -> Pixel
  ) {
    for y in 0..<plane.height {
      let row = plane.start + y * plane.bytesPerRow
      for x in 0..<plane.width {
        let offset = row + x * MemoryLayout<Pixel>.stride
        bytes.storeBytes(of: pixel(x, y), toByteOffset: offset, as: Pixel.self)
      }
    }
  }

  /// BT.601 at full range.
  @inline(__always) private static func luma(of color: RGBA) -> UInt8 {
    let (red, green, blue) = (Int32(color.r), Int32(color.g), Int32(color.b))
    let sum: Int32 = 19595 &* red &+ 38470 &* green &+ 7471 &* blue
    return UInt8(truncatingIfNeeded: (sum &+ 32768) >> 16)
  }

  @inline(__always) private static func chroma(of image: Raster<RGBA>, left: Int, top: Int) -> CbCr
  {
    let (right, bottom) = (min(left + 1, image.width - 1), min(top + 1, image.height - 1))
    let upper: Vector3 = image[left, top].levels + image[right, top].levels
    let lower: Vector3 = image[left, bottom].levels + image[right, bottom].levels
    let mean: Vector3 = (upper + lower) / 4
    let gray = mean.dot(Vector3(0.299, 0.587, 0.114))
    let differences = Vector3((mean.z - gray) / 1.772, (mean.x - gray) / 1.402, 0)
    let levels = RGBA(levels: differences + 128)
    return CbCr(cb: levels.r, cr: levels.g)
  }
}
