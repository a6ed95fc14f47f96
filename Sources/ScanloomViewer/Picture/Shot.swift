import ScanloomCore

/// A camera on a model, and what is cut away for it.
struct Shot {
  /// An orthographic camera stands this many of the model's spans away, where perspective no longer
  /// bends what is interpolated across a face. `cameraPoint` takes the rest of it out.
  private static let orthographicSpans: Float = 200
  /// The share of the picture that the subject fills. A scale bar needs a wider margin.
  private static let (fill, orthographicFill): (Float, Float) = (0.92, 0.88)

  /// Samples along each side of a pixel.
  let oversampling: Int
  /// The camera at the size of the grid of samples.
  let intrinsics: Intrinsics
  let cameraFromModel: Pose
  let uprightFromCamera: Pose
  let nearestDepth: Float
  let cutaway: Cutaway?
  let hidesBackFaces: Bool
  /// The depth at which an orthographic picture has its scale.
  private let scaleDepth: Float?

  init(of subject: Subject, origin: SIMD3<Double>, options: PictureOptions) throws {
    let pixelCount = options.width * options.height
    oversampling = pixelCount <= 1_000_000 ? 3 : pixelCount <= 9_000_000 ? 2 : 1
    let (width, height) = (options.width * oversampling, options.height * oversampling)
    let diagonal = Float(subject.bounds.size.widened.length)
    let span = diagonal > 0 ? diagonal : max(1, subject.bounds.center.length)
    let turn = options.uprightFromModel
    switch options.viewpoint {
    case .orbit(let azimuth, let elevation):
      let isRoom = options.cutsAway ?? (subject.isRoom && options.section == nil)
      let square = Self.squareView(of: subject, options: options)
      let distance = span * (options.isOrthographic ? Self.orthographicSpans : 2)
      let pose = Self.orbit(
        subject, asRoom: isRoom, distance: distance,
        azimuth: azimuth.map(Self.radians) ?? square?.azimuth,
        elevation: elevation.map(Self.radians) ?? square?.elevation)
      (uprightFromCamera, scaleDepth) = (pose, options.isOrthographic ? distance : nil)
      cutaway = isRoom ? Cutaway(of: subject, eye: pose.translation) : nil
      intrinsics = Self.framing(
        subject, from: pose, cutaway: cutaway, width: width, height: height, scaleDepth: scaleDepth,
        sampleMeters: options.pixelMeters.map { [oversampling] in $0 / Float(oversampling) })
    case .eye(let eye, let target):
      let place = turn * (eye - origin).narrowed
      let aim = target.map { turn * ($0 - origin).narrowed } ?? subject.bounds.center
      (uprightFromCamera, scaleDepth) = (try Self.looking(from: place, at: aim), nil)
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

  var pixelMeters: Float? { scaleDepth.map { $0 / intrinsics.fx * Float(oversampling) } }

  /// A model's point in the camera's axes. In an orthographic shot it is spread by its depth, which
  /// projecting then undoes.
  @inline(__always) func cameraPoint(_ position: Vector3) -> Vector3 {
    let point = cameraFromModel * position
    guard let scaleDepth else { return point }
    return point * Vector3(point.z / scaleDepth, point.z / scaleDepth, 1)
  }

  /// Where a model's point is in the finished picture.
  func pixel(of position: Vector3) -> SIMD2<Float> {
    (intrinsics.project(cameraPoint(position)) + 0.5) / Float(oversampling) - 0.5
  }

  /// Whether the cutaway takes a `cameraPoint`.
  @inline(__always) func removes(_ point: Vector3) -> Bool {
    guard let cutaway else { return false }
    let spread = scaleDepth.map { point.z / $0 } ?? 1
    return cutaway.removes(uprightFromCamera * (point / Vector3(spread, spread, 1)))
  }

  /// The view that faces a section, or else an orthographic picture's wall.
  private static func squareView(of subject: Subject, options: PictureOptions)
    -> (azimuth: Float, elevation: Float)?
  {
    let walls = subject.isRoom ? subject.samples.wallAzimuth : 0
    guard let section = options.section else { return options.isOrthographic ? (walls, 0) : nil }
    let side = options.uprightFromModel * section.normal.normalized
    return abs(side.y) > 0.999 ? (walls, side.y * .pi / 2) : (atan2(side.x, side.z), asin(side.y))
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
    // The walls, without what little lies beyond a door.
    let outer = upright.map { $0.transformed(by: Pose(rotation: square)) }.surroundings(reach: 0)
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
    _ subject: Subject, from pose: Pose, cutaway: Cutaway?, width: Int, height: Int,
    scaleDepth: Float?, sampleMeters: Float?
  ) -> Intrinsics {
    let cameraFromUpright = pose.inverse
    let kept = subject.samples.filter { cutaway?.removes($0.position) != true }
    let slopes = Bounds(
      of: kept.map { sample in
        let point = cameraFromUpright * sample.position
        return point / (scaleDepth ?? point.z)
      })
    let (columns, rows) = (Float(width), Float(height))
    let leastSlope: Float = scaleDepth == nil ? 0.02 : 0.04 / orthographicSpans
    var focal =
      (scaleDepth == nil ? fill : orthographicFill)
      / max(slopes.size.x / columns, slopes.size.y / rows, leastSlope / columns)
    if let scaleDepth, let sampleMeters { focal = scaleDepth / sampleMeters }
    return Intrinsics(
      fx: focal, fy: focal, cx: (columns - 1) / 2 - focal * slopes.center.x,
      cy: (rows - 1) / 2 - focal * slopes.center.y, width: width, height: height)
  }
}

extension Shot {
  /// A model's point as a corner of a `ScreenTriangle`.
  @inline(__always) func homogeneous(_ position: Vector3) -> Vector3 {
    let point = cameraPoint(position)
    return Vector3(
      point.x * intrinsics.fx + point.z * intrinsics.cx,
      point.y * intrinsics.fy + point.z * intrinsics.cy, point.z)
  }
}
