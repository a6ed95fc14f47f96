import ScanloomCore
import ScanloomImaging

extension GPUImaging {
  /// As in paintPicture.comp.
  private enum Painting: Int {
    case matrix, gray, jet
  }

  /// What `filter.apply` gives.
  public func apply(_ filter: ColorMatrix, to picture: PixelRows<RGBA>, pool: RasterPool? = nil)
    throws -> Raster<RGBA>
  {
    try checkSettings(of: filter, with: .neutral)
    let columns = [filter.matrix.x, filter.matrix.y, filter.matrix.z, filter.offset * 255]
    return try paint(.matrix, picture, vectors: columns, pool: pool)
  }

  /// What `filter.apply` gives.
  public func apply(_ filter: GrayDepth, to depth: PixelRows<Float>, pool: RasterPool? = nil) throws
    -> Raster<RGBA>
  {
    try checkSettings(of: filter, with: 0)
    return try paint(.gray, depth, numbers: [filter.offsetMeters, filter.rangeMeters], pool: pool)
  }

  /// What `filter.apply` gives.
  public func apply(_ filter: JetDepth, to depth: PixelRows<Float>, pool: RasterPool? = nil) throws
    -> Raster<RGBA>
  {
    try checkSettings(of: filter, with: 0)
    return try paint(.jet, depth, numbers: [0, filter.maxDepthMeters], pool: pool)
  }

  /// What `filter.apply` gives.
  public func apply(_ filter: Mix, to picture: PixelRows<RGBA>, pool: RasterPool? = nil) throws
    -> Raster<RGBA>
  {
    try checkSettings(of: filter, with: .neutral)
    let (width, height) = (picture.width, picture.height)
    return try filter.overlay.withRows { overlay in
      let pass = ImageJob.Pass(
        .mixPictures, buffers: [0, 1, 2], threadCount: width * height,
        integers: [overlay.width, overlay.height, width, height], numbers: [filter.factor])
      let job = ImageJob(inputs: [.init(picture), .init(overlay)], passes: [pass])
      return try run(job, width: width, height: height, pool: pool)
    }
  }

  private func paint<Pixel>(
    _ painting: Painting, _ source: PixelRows<Pixel>,
    vectors: [Vector3] = [.zero, .zero, .zero, .zero], numbers: [Float] = [], pool: RasterPool?
  ) throws -> Raster<RGBA> {
    let (width, height) = (source.width, source.height)
    let pass = ImageJob.Pass(
      .paintPicture, buffers: [0, 1], threadCount: width * height, vectors: vectors,
      integers: [width, height, painting.rawValue], numbers: numbers)
    return try run(
      ImageJob(inputs: [.init(source)], passes: [pass]), width: width, height: height, pool: pool)
  }

  /// The CPU's filter refuses bad settings, even for one pixel.
  private func checkSettings<Filter: ImageFilter>(of filter: Filter, with pixel: Filter.Input)
    throws
  {
    _ = try filter.apply(to: Raster(width: 1, height: 1, repeating: pixel))
  }
}
