/// How far the sensor trusts a depth pixel. The raw values are ARKit's.
@frozen public enum Confidence: UInt8, Sendable, Comparable, CaseIterable, Codable, BitwiseCopyable
{
  case low, medium, high

  /// Orders the levels from low to high.
  @inlinable public static func < (left: Confidence, right: Confidence) -> Bool {
    left.rawValue < right.rawValue
  }
}

/// One moment of a scan. Every recorder and sensor is turned into this.
public struct Frame: Sendable {
  /// The frame's number in its recording.
  public var number: Int
  /// When it was taken, from any fixed start.
  public var timeSeconds: Double
  /// Distance along the camera's z axis. Zero, NaN and infinity mean no reading.
  public var depthMeters: Raster<Float>
  /// At the depth's size. Without it, every reading counts as high.
  public var confidence: Raster<Confidence>?
  /// The photograph: the same view as the depth, edge to edge, at any size.
  public var color: Raster<RGBA>?
  /// The camera at the depth's size.
  public var intrinsics: Intrinsics
  /// Where the camera was.
  public var worldFromCamera: Pose

  /// Makes a frame. `intrinsics` may refer to any size of the same view.
  public init(
    number: Int = 0, timeSeconds: Double = 0, depthMeters: Raster<Float>,
    confidence: Raster<Confidence>? = nil, color: Raster<RGBA>? = nil, intrinsics: Intrinsics,
    worldFromCamera: Pose = .identity
  ) {
    self.number = number
    self.timeSeconds = timeSeconds
    self.depthMeters = depthMeters
    self.confidence = confidence
    self.color = color
    self.intrinsics = intrinsics.resized(width: depthMeters.width, height: depthMeters.height)
    self.worldFromCamera = worldFromCamera
  }

  /// Throws unless the parts fit together. Kernels rely on this for their bounds.
  package func validate() throws {
    func fault(_ cause: String) -> ScanloomError { ScanloomError("frame \(number): \(cause)") }
    let (width, height) = (depthMeters.width, depthMeters.height)
    guard width > 0, height > 0, depthMeters.pixels.count == width * height else {
      throw fault("the depth image is empty or incomplete")
    }
    if let confidence,
      confidence.width != width || confidence.pixels.count != depthMeters.pixels.count
    {
      throw fault(
        "confidence is \(confidence.width)x\(confidence.height) but depth is \(width)x\(height)")
    }
    if let color, color.pixels.isEmpty || color.pixels.count != color.width * color.height {
      throw fault("the photograph is empty or incomplete")
    }
    guard intrinsics.width == width, intrinsics.height == height, intrinsics.isUsable else {
      throw fault("the intrinsics do not describe a camera of \(width)x\(height) pixels")
    }
    guard worldFromCamera.isUsable else {
      throw fault("the pose is not a rigid motion within 8 km of the origin")
    }
  }
}

/// Which depth readings to believe.
public struct DepthLimits: Sendable, Equatable, Codable {
  /// Readings trusted less than this are ignored.
  public var minConfidence: Confidence
  /// Readings at this depth or beyond are ignored.
  public var maxDepthMeters: Float

  /// Nearer than this, no supported sensor measures.
  package static let minDepthMeters: Float = 0.02

  /// By default only high confidence is used, up to 5 m.
  public init(minConfidence: Confidence = .high, maxDepthMeters: Float = 5) {
    self.minConfidence = minConfidence
    self.maxDepthMeters = maxDepthMeters
  }

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&minConfidence, .minConfidence)
    try saved.update(&maxDepthMeters, .maxDepthMeters)
  }
}

extension Frame {
  /// The depth with every reading outside `limits`, and every non-number, set to zero.
  package func trustedDepth(_ limits: DepthLimits) -> Raster<Float> {
    let (farthest, least) = (limits.maxDepthMeters, limits.minConfidence.rawValue)
    var depth = depthMeters.map { $0 > DepthLimits.minDepthMeters && $0 < farthest ? $0 : 0 }
    confidence?.pixels.withUnsafeBytes { levels in
      depth.pixels.withUnsafeMutableBufferPointer { meters in
        for index in 0..<min(levels.count, meters.count) {
          meters[index] = levels[index] < least ? 0 : meters[index]
        }
      }
    }
    return depth
  }
}
