import ScanloomCodecs
import ScanloomCore

/// What only a look at the first images can tell: their sizes, the depth's units, and which size
/// the intrinsics refer to.
struct Survey: Sendable {
  /// No sensor reaches 50 m, and none measures nearer than 50 mm.
  private static let leastMillimeters: Float = 50
  private static let sampleCount = 3

  let depthSize: PixelSize
  let photographSize: PixelSize?
  private let unitsPerMeter: Float
  private let givenCamera: StoredCamera?
  /// For a frame that has no camera of its own.
  private let firstCamera: StoredCamera
  /// For a camera that states no size.
  private let cameraSize: PixelSize

  init(_ contents: Contents, frames: [StoredFrame], options: Recording.Options) throws {
    let fetcher = try FrameFetcher(contents)
    photographSize = contents.video?.size ?? Self.photographSize(in: frames, fetcher, contents)
    let samples = try Self.firstDepths(in: frames, fetcher, contents)
    // The commonest size, so that one stray image does not condemn all the others.
    let depthSize = samples[samples.count > 2 && samples[1].size == samples[2].size ? 1 : 0].size
    self.depthSize = depthSize
    let readings = samples.flatMap { $0.pixels.lazy.filter { $0 > 0 && $0.isFinite } }
    let farCount = readings.count { $0 > Self.leastMillimeters }
    unitsPerMeter =
      options.depthUnitsPerMeter ?? contents.depthUnitsPerMeter
      ?? (2 * farCount >= readings.count ? 1000 : 1)
    guard unitsPerMeter > 0, unitsPerMeter.isFinite else {
      throw ScanloomError("the depth scale is \(unitsPerMeter), not a positive number")
    }

    givenCamera = try options.intrinsics.map {
      try StoredCamera(fx: Double($0.x), fy: Double($0.y), cx: Double($0.z), cy: Double($0.w))
    }
    let storedCamera = frames.lazy.compactMap(\.camera).first
    guard let camera = givenCamera ?? storedCamera else {
      var error = contents.missingIntrinsics ?? ScanloomError("none are stored")
      error.cause = "the camera's intrinsics are unknown: \(error.cause)"
      error.remedy = error.remedy ?? "give them with --intrinsics FX,FY,CX,CY"
      throw error
    }
    firstCamera = camera
    let candidates = [depthSize, photographSize, storedCamera?.size].compactMap { $0 }
    let arkit = [StoredCamera.arkitSize].filter { $0.hasShape(of: depthSize) }
    cameraSize =
      camera.likelySize(among: candidates) ?? camera.likelySize(among: arkit)
      ?? camera.impliedSize(depth: depthSize)
    try checkCameras(of: frames)
  }

  /// For a frame whose stored camera is `camera`.
  func intrinsics(of camera: StoredCamera?) -> Intrinsics {
    let camera = givenCamera ?? camera ?? firstCamera
    return camera.intrinsics(for: camera.size ?? cameraSize)
  }

  /// Zero stands for every way of having no reading.
  func meters(from stored: Raster<Float>) throws -> Raster<Float> {
    guard stored.size == depthSize else {
      throw ScanloomError("it is \(stored.size) pixels, but the other depth is \(depthSize)")
    }
    let unitsPerMeter = unitsPerMeter
    return stored.map {
      let meters = $0 / unitsPerMeter
      return meters > 0 && meters < .infinity ? meters : 0
    }
  }

  private func checkCameras(of frames: [StoredFrame]) throws {
    func fits(_ frame: StoredFrame) -> Bool {
      let camera = intrinsics(of: frame.camera)
      let size = PixelSize(width: camera.width, height: camera.height)
      return camera.isUsable && size.hasShape(of: depthSize)
    }
    guard !frames.contains(where: fits) else { return }
    let camera = intrinsics(of: frames[0].camera)
    throw ScanloomError(
      "the intrinsics (fx \(camera.fx), fy \(camera.fy), cx \(camera.cx), cy \(camera.cy) at "
        + "\(camera.width)x\(camera.height)) do not describe a camera for \(depthSize) depth",
      remedy: "give them in pixels with --intrinsics FX,FY,CX,CY")
  }

  /// Passes over images without a reading, as sensors give while they start.
  private static func firstDepths(
    in frames: [StoredFrame], _ fetcher: FrameFetcher, _ contents: Contents
  ) throws -> [Raster<Float>] {
    var samples: [Raster<Float>] = []
    var blank: Raster<Float>?
    var firstError: ScanloomError?
    for frame in frames where samples.count < sampleCount {
      do {
        let depth = try fetcher.payload(frame.depth).decode(contents.decodeDepth)
        if depth.pixels.contains(where: { $0 > 0 }) { samples.append(depth) } else { blank = depth }
      } catch let error as ScanloomError {
        firstError = firstError ?? error
      }
    }
    if samples.isEmpty, let blank { return [blank] }
    if samples.isEmpty, let firstError {
      throw frames.count > 1 ? firstError.affectingEveryFrame : firstError
    }
    return samples
  }

  private static func photographSize(
    in frames: [StoredFrame], _ fetcher: FrameFetcher, _ contents: Contents
  ) -> PixelSize? {
    for frame in frames {
      guard case .image(let blob) = frame.photograph else { continue }
      let size = try? fetcher.payload(blob).decode { bytes in
        guard let header = try? ImageCodec.header(bytes) else {
          return try contents.decodePhotograph(bytes, nil).size
        }
        return PixelSize(width: header.width, height: header.height)
      }
      if let size { return size }
    }
    return nil
  }
}
