import ScanloomCore

/// A camera on a model, and what is cut away for it.
struct Shot {
  /// Samples along each side of a pixel.
  let oversampling: Int
  /// The camera at the size of the grid of samples.
  let intrinsics: Intrinsics
  let cameraFromModel: Pose
  let uprightFromCamera: Pose
  let nearestDepth: Float
  let cutaway: Cutaway?
  let hidesBackFaces: Bool

  init(of subject: Subject, origin: SIMD3<Double>, options: PictureOptions) throws {
    let pixelCount = options.width * options.height
    oversampling = pixelCount <= 1_000_000 ? 3 : pixelCount <= 9_000_000 ? 2 : 1
    let (width, height) = (options.width * oversampling, options.height * oversampling)
    let diagonal = Float(subject.bounds.size.widened.length)
    let span = diagonal > 0 ? diagonal : max(1, subject.bounds.center.length)
    let turn = options.uprightFromModel
    switch options.viewpoint {
    case .orbit(let azimuth, let elevation):
      let isRoom = options.cutsAway ?? subject.isRoom
      let pose = Self.orbit(
        subject, asRoom: isRoom, distance: 2 * span, azimuth: azimuth.map(Self.radians),
        elevation: elevation.map(Self.radians))
      uprightFromCamera = pose
      cutaway = isRoom ? Cutaway(of: subject, eye: pose.translation) : nil
      intrinsics = Self.framing(subject, from: pose, cutaway: cutaway, width: width, height: height)
    case .eye(let eye, let target):
      let place = turn * (eye - origin).narrowed
      let aim = target.map { turn * ($0 - origin).narrowed } ?? subject.bounds.center
      uprightFromCamera = try Self.looking(from: place, at: aim)
      cutaway = options.cutsAway == true ? Cutaway(of: subject, eye: place) : nil
      let focal = Float(width) / 2 / tan(Self.radians(options.fieldOfViewDegrees) / 2)
      intrinsics = Intrinsics(
        fx: focal, fy: focal, cx: Float(width - 1) / 2, cy: Float(height - 1) / 2, width: width,
        height: height)
    }
    cameraFromModel = uprightFromCamera.inverse * Pose(rotation: turn)
    nearestDepth = span * 1e-4
    hidesBackFaces = cutaway != nil && subject.isOriented
  }

  /// Whether the cutaway takes a point given in the camera's axes.
  @inline(__always) func removes(_ point: Vector3) -> Bool {
    cutaway?.removes(uprightFromCamera * point) ?? false
  }

  private static func radians(_ degrees: Float) -> Float { degrees * (.pi / 180) }

  private static func looking(from eye: Vector3, at target: Vector3) throws -> Pose {
    let forward = (target - eye).normalized
    guard forward != .zero else {
      throw ScanloomError(
        .invalidOption, "the eye and its target must be two places near the model")
    }
    let up = abs(forward.y) > 0.9999 ? Vector3(0, 0, forward.y) : Vector3(0, 1, 0)
    return Pose(eye: eye, target: target, up: up)
  }

  private static func orbit(
    _ subject: Subject, asRoom: Bool, distance: Float, azimuth: Float?, elevation: Float?
  ) -> Pose {
    let rise = elevation ?? radians(asRoom ? 36 : subject.meanNormal.y > 0.5 ? 32 : 20)
    let natural: Float
    if rise > radians(89) {
      natural = asRoom ? subject.samples.wallAzimuth : 0
    } else if asRoom {
      natural = bestCorner(of: subject)
    } else {
      natural = subject.frontAzimuth + radians(25)
    }
    let rotation =
      Matrix3(rotationVector: Vector3(0, azimuth ?? natural, 0))
      * Matrix3(rotationVector: Vector3(.pi - rise, 0, 0))
    return Pose(rotation: rotation, translation: subject.bounds.center - rotation.z * distance)
  }

  /// The slanting view that faces the most wall and, counting for more, the fronts of furniture.
  /// In a tie, the one from the +x, +z corner.
  private static func bestCorner(of subject: Subject) -> Float {
    let (walls, slant) = (subject.samples.wallAzimuth, radians(38))
    let upright = subject.samples.filter(\.isUpright)
    let square = Matrix3(rotationVector: Vector3(0, -walls, 0))
    let outer = Bounds(of: upright.map { square * $0.position })
    let inset = Vector3(1, 0, 1) * (0.07 * outer.size.y)
    let inner = Bounds(min: outer.min + inset, max: outer.max - inset)
    let normals = upright.map { $0.normal * (inner.contains(square * $0.position) ? 4 : 1) }
    let views = (0..<8).map { index -> (azimuth: Float, score: Float) in
      let azimuth: Float = walls + Float(index / 2) * .pi / 2 + (index % 2 == 0 ? slant : -slant)
      let toEye = Vector3(sin(azimuth), 0, cos(azimuth))
      let facing = normals.reduce(Float(0)) { $0 + max($1.dot(toEye), 0) }
      return (azimuth, facing * (1 + 0.15 * cos(azimuth - slant)))
    }
    return views.max { $0.score < $1.score }?.azimuth ?? slant
  }

  /// The zoom and shift that fill the picture with what is left of the subject.
  private static func framing(
    _ subject: Subject, from pose: Pose, cutaway: Cutaway?, width: Int, height: Int
  ) -> Intrinsics {
    let cameraFromUpright = pose.inverse
    let kept = subject.samples.filter { cutaway?.removes($0.position) != true }
    let slopes = Bounds(
      of: kept.map { sample in
        let point = cameraFromUpright * sample.position
        return point / point.z
      })
    let (columns, rows) = (Float(width), Float(height))
    let focal = 0.92 / max(slopes.size.x / columns, slopes.size.y / rows, 0.02 / columns)
    return Intrinsics(
      fx: focal, fy: focal, cx: (columns - 1) / 2 - focal * slopes.center.x,
      cy: (rows - 1) / 2 - focal * slopes.center.y, width: width, height: height)
  }
}

extension Shot {
  /// A model's point as a corner of a `ScreenTriangle`.
  @inline(__always) func homogeneous(_ position: Vector3) -> Vector3 {
    let point = cameraFromModel * position
    return Vector3(
      point.x * intrinsics.fx + point.z * intrinsics.cx,
      point.y * intrinsics.fy + point.z * intrinsics.cy, point.z)
  }
}
