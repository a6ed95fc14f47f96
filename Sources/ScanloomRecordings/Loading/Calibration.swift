import ScanloomCodecs
import ScanloomCore

/// What only a look at the first images can tell: their sizes, the depth's units, and which size
/// the intrinsics refer to.
struct Calibration: Sendable {
  /// No sensor reaches 50 m, and none measures nearer than 50 mm.
  private static let leastMillimeters: Float = 50
  private static let sampleCount = 3

  let depthSize: PixelSize
  let photographSize: PixelSize?
  let units: DepthUnits
  private let givenCamera: StoredCamera?
  /// For a frame that has no camera of its own.
  private let typicalCamera: StoredCamera
  /// For a camera that states no size.
  private let cameraSize: PixelSize
  /// For a separate colour camera; it is the same for every frame.
  private(set) var sharedRig: CameraRig?
  private let mayBeStretched: Bool
  private(set) var warnings: [String] = []

  init(_ contents: Contents, frames: [StoredFrame], options: Recording.Options) throws {
    let fetcher = try FrameFetcher(contents)
    let stored = Self.photographSize(in: frames, fetcher, contents)
    let samples = try Self.firstDepths(in: frames, fetcher, contents)
    // The commonest size, so that one stray image does not condemn all the others.
    let depthSize = samples[samples.count > 2 && samples[1].size == samples[2].size ? 1 : 0].size
    self.depthSize = depthSize
    photographSize =
      contents.video?.size
      ?? stored.map { size, orientation in
        let turned = PixelSize(width: size.height, height: size.width)
        let isTurned =
          orientation.swapsSides && contents.colorCamera == nil && turned.hasShape(of: depthSize)
        return isTurned ? turned : size
      }
    units = try Self.units(of: samples, contents, options)
    givenCamera = try options.intrinsics.map {
      try StoredCamera(fx: Double($0.x), fy: Double($0.y), cx: Double($0.z), cy: Double($0.w))
    }
    let storedCamera = StoredCamera(typicalOf: frames.compactMap(\.camera))
    guard let camera = givenCamera ?? storedCamera else {
      var error = contents.missingIntrinsics ?? ScanloomError("none are stored")
      error.cause = "the camera's intrinsics are unknown: \(error.cause)"
      error.kind = .missingIntrinsics
      let (setting, note) =
        contents.usualIntrinsics.map { (Setting(.intrinsics, $0.numbers), " for \($0.dataSet)") }
        ?? (Setting(.intrinsics, "FX,FY,CX,CY"), "")
      (error.remedy, error.settings) = (
        error.remedy ?? "give them, as in \(setting)\(note)", [setting]
      )
      throw error
    }
    (typicalCamera, mayBeStretched) = (camera, contents.mayBeStretched)
    let candidates = [depthSize, photographSize, storedCamera?.size].compactMap { $0 }
    let arkit = [StoredCamera.arkitSize].filter { $0.hasShape(of: depthSize) }
    let likely = camera.likelySize(among: candidates) ?? camera.likelySize(among: arkit)
    cameraSize =
      likely
      ?? camera.doubtfulSize(among: candidates, like: depthSize, mayBeAbsent: givenCamera == nil)
    if givenCamera != nil, likely == nil, candidates.contains(where: { $0 != cameraSize }) {
      warnings.append(
        "the given principal point is not near the middle of any image, so the intrinsics are "
          + "taken to be for \(cameraSize) pixels")
    }
    try checkCameras(of: frames)
    if let color = contents.colorCamera, let photographSize {
      let pinhole = color.camera.intrinsics(
        for: color.camera.size ?? color.camera.likelySize(among: [photographSize])
          ?? color.camera.doubtfulSize(
            among: [photographSize], like: photographSize, mayBeAbsent: true))
      sharedRig = try CameraRig(
        depth: lens(of: nil), color: Lens(pinhole, distortion: color.camera.distortion),
        colorFromDepth: color.colorFromDepth)
    }
  }

  /// ICL-NUIM's negative fy makes its cameras, and so its world, left-handed.
  var isMirrored: Bool { typicalCamera.fy < 0 }

  /// At the depth's size, for a frame whose stored camera is `camera`.
  func lens(of camera: StoredCamera?) -> Lens {
    let pinhole = intrinsics(of: camera).resized(width: depthSize.width, height: depthSize.height)
    return Lens(pinhole, distortion: (camera ?? typicalCamera).distortion)
  }

  /// Nil where the frame's images already share one pinhole view.
  func rig(for lens: Lens) throws -> CameraRig? {
    try sharedRig
      ?? (lens.distortion == LensDistortion() ? nil : CameraRig(depth: lens, color: lens))
  }

  /// Whether an image of this size could show the same view as the depth, edge to edge.
  func showsDepthsView(_ size: PixelSize) -> Bool {
    let isTurned = (size.width - size.height) * (depthSize.width - depthSize.height) < 0
    return size.hasShape(of: depthSize) || (mayBeStretched && !isTurned)
  }

  func meters(from stored: Raster<Float>) throws -> Raster<Float> {
    guard stored.size == depthSize else {
      throw ScanloomError("it is \(stored.size) pixels, but the other depth is \(depthSize)")
    }
    return units.meters(from: stored)
  }

  private func intrinsics(of camera: StoredCamera?) -> Intrinsics {
    let camera = givenCamera ?? camera ?? typicalCamera
    return camera.intrinsics(for: camera.size ?? cameraSize)
  }

  private static func units(
    of samples: [Raster<Float>], _ contents: Contents, _ options: Recording.Options
  ) throws -> DepthUnits {
    let stated =
      options.depthUnitsPerMeter ?? (options.isDisparity ? 1 : contents.depthUnitsPerMeter)
    guard let scale = stated else {
      let readings = samples[0].pixels.lazy.filter { $0 > 0 && $0.isFinite }
      return .perMeter(2 * readings.count { $0 > leastMillimeters } >= readings.count ? 1000 : 1)
    }
    guard scale > 0, scale.isFinite else {
      throw ScanloomError(.invalidOption, "the depth scale is \(scale), not a positive number")
    }
    return options.isDisparity ? .disparity(atOneMeter: scale) : .perMeter(scale)
  }

  private func checkCameras(of frames: [StoredFrame]) throws {
    func fits(_ frame: StoredFrame) -> Bool {
      let camera = intrinsics(of: frame.camera)
      let size = PixelSize(width: camera.width, height: camera.height)
      return camera.isUsable && showsDepthsView(size)
    }
    guard !frames.contains(where: fits) else { return }
    let (camera, setting) = (intrinsics(of: frames[0].camera), Setting(.intrinsics, "FX,FY,CX,CY"))
    throw ScanloomError(
      .missingIntrinsics,
      "the intrinsics (fx \(camera.fx), fy \(camera.fy), cx \(camera.cx), cy \(camera.cy) at "
        + "\(camera.width)x\(camera.height)) do not describe a camera for \(depthSize) depth",
      remedy: "give them in pixels, as in \(setting)", settings: [setting])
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
  ) -> (PixelSize, Orientation)? {
    for frame in frames {
      guard case .image(let blob) = frame.photograph else { continue }
      let size = try? fetcher.payload(blob).decode { bytes in
        guard let header = try? ImageCodec.header(bytes) else {
          return (try contents.decodePhotograph(bytes, nil).size, Orientation.upright)
        }
        return (
          PixelSize(width: header.width, height: header.height), Orientation(ofPicture: bytes)
        )
      }
      if let size { return size }
    }
    return nil
  }
}
