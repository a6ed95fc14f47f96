import ScanloomCore

/// A kind of picture that an optional library or program decodes.
protocol RarePicture: Sendable {
  static func recognizes(_ bytes: [UInt8]) -> Bool
  static func header(_ bytes: [UInt8]) throws -> ImageHeader
  /// `header` is the picture's own, and has been checked against the limits.
  static func decode(_ bytes: [UInt8], header: ImageHeader) throws -> Raster<RGBA>
}

let rarePictures: [any RarePicture.Type] = [
  WebPPicture.self, TIFFPicture.self, EXRPicture.self, HEIFPicture.self,
]

private func undecodable(_ kind: String) -> ScanloomError {
  ScanloomError("the \(kind) cannot be decoded: it is damaged, or of an unusual kind")
}

extension Raster<RGBA> {
  /// A picture that `fill` writes as rows of RGBA bytes, returning whether it could.
  fileprivate init(_ header: ImageHeader, kind: String, fill: (UnsafeMutableRawPointer) -> Bool)
    throws
  {
    self.init(width: header.width, height: header.height, repeating: RGBA(0, 0, 0))
    guard pixels.withUnsafeMutableBytes({ $0.baseAddress.map(fill) }) == true else {
      throw undecodable(kind)
    }
  }
}

enum WebPPicture: RarePicture {
  static func recognizes(_ bytes: [UInt8]) -> Bool {
    bytes.starts(with: "RIFF".utf8) && bytes.dropFirst(8).starts(with: "WEBP".utf8)
  }

  static func header(_ bytes: [UInt8]) throws -> ImageHeader {
    let measure:
      @convention(c) (
        UnsafeRawPointer, Int, UnsafeMutablePointer<Int32>, UnsafeMutablePointer<Int32>
      )
        -> Int32 = try OptionalTool.webP.function("WebPGetInfo")
    var (width, height): (Int32, Int32) = (0, 0)
    guard measure(bytes, bytes.count, &width, &height) != 0 else { throw undecodable("WebP") }
    return ImageHeader(width: Int(width), height: Int(height), bitsPerSample: 8)
  }

  static func decode(_ bytes: [UInt8], header: ImageHeader) throws -> Raster<RGBA> {
    let decode:
      @convention(c) (UnsafeRawPointer, Int, UnsafeMutableRawPointer, Int, Int32) ->
        UnsafeRawPointer? =
        try OptionalTool.webP.function("WebPDecodeRGBAInto")
    let rowBytes = 4 * header.width
    return try Raster(header, kind: "WebP") {
      decode(bytes, bytes.count, $0, rowBytes * header.height, Int32(rowBytes)) != nil
    }
  }
}

enum TIFFPicture: RarePicture {
  static func recognizes(_ bytes: [UInt8]) -> Bool { TIFF.signatures.contains(where: bytes.starts) }

  static func header(_ bytes: [UInt8]) throws -> ImageHeader {
    let tags = try EXIF(bytes[...])
    return ImageHeader(
      width: tags[.width] ?? 0, height: tags[.height] ?? 0, bitsPerSample: tags[.bits] ?? 8)
  }

  static func decode(_ bytes: [UInt8], header: ImageHeader) throws -> Raster<RGBA> {
    let library = OptionalTool.tiff
    // Otherwise the library prints.
    for kind in ["Error", "Warning"] {
      let setHandler: @convention(c) (UnsafeRawPointer?) -> UnsafeRawPointer? =
        try library.function("TIFFSet\(kind)Handler")
      _ = setHandler(nil)
    }
    let open: @convention(c) (UnsafePointer<CChar>, UnsafePointer<CChar>) -> OpaquePointer? =
      try library.function("TIFFOpen")
    let read:
      @convention(c) (OpaquePointer, UInt32, UInt32, UnsafeMutableRawPointer, Int32, Int32) -> Int32 =
        try library.function("TIFFReadRGBAImageOriented")
    let close: @convention(c) (OpaquePointer) -> Void = try library.function("TIFFClose")
    let folder = try ScratchFolder()
    let path = try folder.add(MemoryBytes(bytes), as: "picture.tif")
    guard let file = withExtendedLifetime(folder, { open(path, "r") }) else {
      throw undecodable("TIFF")
    }
    defer { close(file) }
    // Asked for the file's own orientation, the library flips nothing.
    let stored = Int32(Orientation(ofPicture: bytes).rawValue)
    let multiplied = try Raster(header, kind: "TIFF") {
      read(file, UInt32(header.width), UInt32(header.height), $0, stored, 1) != 0
    }
    return multiplied.map { pixel in
      guard pixel.a != 0, pixel.a != 255 else { return pixel }
      let color = RGBA(levels: pixel.levels * 255 / Float(pixel.a))
      return RGBA(color.r, color.g, color.b, pixel.a)
    }
  }
}

/// Linear light, which becomes sRGB. Anything brighter than white is clipped.
enum EXRPicture: RarePicture {
  private static let levelByLinear = (0...65535).map {
    UInt8((255 * SRGB.encoded(fromLinear: Float($0) / 65535)).rounded())
  }

  static func recognizes(_ bytes: [UInt8]) -> Bool { bytes.starts(with: EXR.signature) }

  static func header(_ bytes: [UInt8]) throws -> ImageHeader {
    let size = try EXR.picture(in: bytes).size
    return ImageHeader(width: size.width, height: size.height, bitsPerSample: 16)
  }

  static func decode(_ bytes: [UInt8], header: ImageHeader) throws -> Raster<RGBA> {
    let layer = try EXR.picture(in: bytes).layer
    let raw = try OptionalTool.exr.convert(MemoryBytes(bytes), from: "exr", to: "raw") {
      ["-loglevel", "error", "-xerror", "-f", "exr_pipe"]
        + (layer.isEmpty ? [] : ["-layer", layer])
        + ["-i", $0, "-frames:v", "1", "-pix_fmt", "rgba64le", "-f", "rawvideo", $1]
    }
    guard raw.byteCount == 8 * header.width * header.height else { throw undecodable("EXR") }
    let levels = levelByLinear
    return try raw.readAll().withUnsafeBytes { samples in
      Raster(width: header.width, height: header.height) { x, y in
        let pixel = samples.loadUnaligned(
          fromByteOffset: 8 * (y * header.width + x), as: SIMD4<UInt16>.self)
        return RGBA(
          levels[Int(pixel.x)], levels[Int(pixel.y)], levels[Int(pixel.z)], UInt8(pixel.w >> 8))
      }
    }
  }
}

/// HEIC and AVIF. libheif turns a picture upright, which is undone to give it as it is stored.
enum HEIFPicture: RarePicture {
  /// Stands in for `heif_error`, which is as large: its code is the first four bytes.
  private typealias Status = ldiv_t
  private typealias Place = UnsafeMutablePointer<OpaquePointer?>

  private static let brands = ["heic", "heix", "heim", "heis", "hevc", "mif1", "msf1", "avif"]
  private static let (rgbSpace, rgbaChroma, interleavedChannel): (Int32, Int32, Int32) = (1, 11, 10)

  static func recognizes(_ bytes: [UInt8]) -> Bool {
    brands.contains { bytes.dropFirst(4).starts(with: ("ftyp" + $0).utf8) }
  }

  static func header(_ bytes: [UInt8]) throws -> ImageHeader {
    var sides = try withPrimaryImage(of: bytes) { try size(of: $0) }
    if Orientation(ofPicture: bytes).swapsSides { sides.reverse() }
    return ImageHeader(width: sides[0], height: sides[1], bitsPerSample: 8)
  }

  static func decode(_ bytes: [UInt8], header: ImageHeader) throws -> Raster<RGBA> {
    let library = OptionalTool.heif
    let decode: @convention(c) (OpaquePointer?, Place, Int32, Int32, UnsafeRawPointer?) -> Status =
      try library.function("heif_decode_image")
    let plane:
      @convention(c) (OpaquePointer?, Int32, UnsafeMutablePointer<Int32>) -> UnsafeRawPointer? =
        try library.function("heif_image_get_plane_readonly")
    let upright = try withPrimaryImage(of: bytes) { handle in
      var image: OpaquePointer?
      try check(decode(handle, &image, rgbSpace, rgbaChroma, nil))
      defer { release(image, with: "heif_image_release") }
      let sides = try ["width", "height"].map { side in
        let measure: @convention(c) (OpaquePointer?, Int32) -> Int32 =
          try library.function("heif_image_get_" + side)
        return Int(measure(image, interleavedChannel))
      }
      try ImageHeader.checkSize(width: sides[0], height: sides[1])
      var rowBytes: Int32 = 0
      guard let rows = plane(image, interleavedChannel, &rowBytes) else {
        throw undecodable("HEIC")
      }
      return Raster(width: sides[0], height: sides[1]) { x, y in
        rows.load(fromByteOffset: y * Int(rowBytes) + 4 * x, as: RGBA.self)
      }
    }
    return Orientation(ofPicture: bytes).inverse.apply(to: upright)
  }

  private static func size(of handle: OpaquePointer?) throws -> [Int] {
    try ["width", "height"].map { side in
      let measure: @convention(c) (OpaquePointer?) -> Int32 =
        try OptionalTool.heif.function("heif_image_handle_get_" + side)
      return Int(measure(handle))
    }
  }

  private static func withPrimaryImage<Value>(
    of bytes: [UInt8], _ body: (OpaquePointer?) throws -> Value
  ) throws -> Value {
    let library = OptionalTool.heif
    let make: @convention(c) () -> OpaquePointer? = try library.function("heif_context_alloc")
    let read: @convention(c) (OpaquePointer?, UnsafeRawPointer, Int, UnsafeRawPointer?) -> Status =
      try library.function("heif_context_read_from_memory")
    let find: @convention(c) (OpaquePointer?, Place) -> Status =
      try library.function("heif_context_get_primary_image_handle")
    let context = make()
    defer { release(context, with: "heif_context_free") }
    try check(read(context, bytes, bytes.count, nil))
    var handle: OpaquePointer?
    try check(find(context, &handle))
    defer { release(handle, with: "heif_image_handle_release") }
    return try body(handle)
  }

  private static func release(_ object: OpaquePointer?, with symbol: String) {
    let release: (@convention(c) (OpaquePointer?) -> Void)? = try? OptionalTool.heif.function(
      symbol)
    release?(object)
  }

  private static func check(_ status: Status) throws {
    guard Int32(truncatingIfNeeded: status.quot) != 0 else { return }
    let message = UnsafePointer<CChar>(bitPattern: status.rem).map { String(cString: $0) }
    throw ScanloomError("the HEIC or AVIF cannot be decoded (\(message ?? "no reason is given"))")
  }
}
