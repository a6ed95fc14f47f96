import ScanloomCore

/// How to draw a model. Whatever is nil is chosen to suit the model.
public struct PictureOptions: Sendable, Equatable, Codable {
  /// How surfaces are coloured.
  public enum Style: String, Sendable, Codable {
    /// The model's own colours, which already hold the light that it was scanned in.
    case color
    /// Grey clay under a lamp, which shows the shape.
    case shaded
    /// The model's colours under that lamp.
    case lit
  }

  /// Where the camera stands.
  public enum Viewpoint: Sendable, Equatable, Codable {
    /// From outside, with the whole model in the picture. Azimuth 0° is on the +z side and 90° on
    /// the +x side, once `up` has been turned to +y; elevation 90° is straight above.
    case orbit(azimuthDegrees: Float? = nil, elevationDegrees: Float? = nil)
    /// From a given place, in the model's coordinates with its origin added. By default it looks
    /// at the centre.
    case eye(SIMD3<Double>, target: SIMD3<Double>? = nil)
  }

  /// A plane that cuts the model: the points whose dot product with `normal` is `offsetMeters`, in the
  /// model's coordinates with its origin added.
  public struct Section: Sendable, Equatable, Codable {
    /// The side that is taken away, and that the cut is seen from by default.
    public var normal: Vector3
    /// The plane's distance from zero along `normal`.
    public var offsetMeters: Double

    /// Makes a section from its plane.
    public init(normal: Vector3, offsetMeters: Double) {
      (self.normal, self.offsetMeters) = (normal, offsetMeters)
    }
  }

  package static let sideRange = 1...8192

  /// In pixels, from 1 to 8192.
  public var width = 1600
  /// In pixels, from 1 to 8192.
  public var height = 1200
  /// By default `color`. A model without colours is always `shaded`.
  public var style: Style?
  /// By default from outside.
  public var viewpoint = Viewpoint.orbit()
  /// The angle seen across the picture from a given eye, from 1 to 170.
  public var fieldOfViewDegrees: Float = 70
  /// Draws to scale, without perspective and with a scale bar. The view is from outside, and by
  /// default level with the model and square to its walls.
  public var isOrthographic = false
  /// The width of a pixel in an orthographic picture. By default the model fills the picture.
  public var pixelMeters: Float?
  /// Cuts the model, and marks the cut in red.
  public var section: Section?
  /// Whether to take away the ceiling and the near walls. By default, for a room seen from outside.
  public var cutsAway: Bool?
  /// The model's direction that is up in the picture.
  public var up = Vector3(0, 1, 0)
  /// The width in pixels of a cloud's points, from 0.5 to 64. By default they just close the gaps.
  public var pointPixels: Float?
  /// The colour where there is no model. It may be transparent.
  public var background = RGBA(36, 40, 48)

  /// The defaults.
  public init() {}

  /// Missing members take their defaults.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&width, .width)
    try saved.update(&height, .height)
    try saved.update(&style, .style)
    try saved.update(&viewpoint, .viewpoint)
    try saved.update(&fieldOfViewDegrees, .fieldOfViewDegrees)
    try saved.update(&isOrthographic, .isOrthographic)
    try saved.update(&pixelMeters, .pixelMeters)
    try saved.update(&section, .section)
    try saved.update(&cutsAway, .cutsAway)
    try saved.update(&up, .up)
    try saved.update(&pointPixels, .pointPixels)
    try saved.update(&background, .background)
  }

  func validate() throws {
    guard Self.sideRange.contains(width), Self.sideRange.contains(height) else {
      throw ScanloomError(
        .invalidOption, "a picture's sides must be from 1 to \(Self.sideRange.upperBound) pixels")
    }
    guard (1...170).contains(fieldOfViewDegrees), up.normalized != .zero else {
      throw ScanloomError(
        .invalidOption, "the field of view must be from 1 to 170 degrees, and up a direction")
    }
    guard (0.5...64).contains(pointPixels ?? 1) else {
      throw ScanloomError(.invalidOption, "points must be from 0.5 to 64 pixels wide")
    }
    guard pixelMeters.map({ $0 > 0 && $0.isFinite }) ?? true, section?.normal.normalized != .zero,
      section?.offsetMeters.isFinite ?? true
    else {
      throw ScanloomError(.invalidOption, "a pixel's size must be above 0, and a section a plane")
    }
    if case .eye = viewpoint, isOrthographic {
      throw ScanloomError(.invalidOption, "an orthographic picture has no eye")
    }
    if case .orbit(let azimuth, let elevation) = viewpoint,
      !(azimuth ?? 0).isFinite || !(-90...90).contains(elevation ?? 0)
    {
      throw ScanloomError(
        .invalidOption, "the azimuth must be finite, and the elevation from -90 to 90 degrees")
    }
  }

  /// The least turn that takes `up` to +y.
  var uprightFromModel: Matrix3 {
    let unit = up.normalized
    let axis = unit.cross(Vector3(0, 1, 0)).normalized
    let angle = acos(unit.y.clamped(to: -1...1))
    return Matrix3(rotationVector: (axis == .zero ? Vector3(1, 0, 0) : axis) * angle)
  }
}
