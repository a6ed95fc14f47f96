import ScanloomCore
import ScanloomSurface

/// Two scans in their own coordinates, and the search for the motion between them.
struct Registration {
  /// A scan, with whatever else is known of it.
  struct Side {
    let points: OutlinedCloud
    var up: Vector3?
    var sightLines: [ScanShape.SightLine] = []
  }

  let pair: ShapePair
  /// In the scans' units.
  let voxel: Double

  /// The smaller scan is merged into about this many surfels.
  private static let surfelCount = 12_000

  /// The larger scan gets no more than `maxSurfelCount`.
  init(_ moving: Side, onto fixed: Side, maxSurfelCount: Int = 150_000) throws {
    let sides = [moving, fixed]
    let sizes = Parallel.map(2) {
      (
        wanted: sides[$0].points.voxel(leaving: Self.surfelCount),
        finest: sides[$0].points.voxel(leaving: maxSurfelCount)
      )
    }
    let voxel = max(min(sizes[0].wanted, sizes[1].wanted), sizes[0].finest, sizes[1].finest)
    let shapes = try sides.map {
      ScanShape(try Surfels($0.points, voxel: voxel), sightLines: $0.sightLines)
    }
    self.voxel = voxel
    pair = ShapePair(
      moving: shapes[0], fixed: shapes[1], gravity: Gravity(moving: moving.up, fixed: fixed.up))
  }

  /// The shift that goes with a pose's rotation in the scans' own coordinates.
  func translation(of pose: Pose) -> SIMD3<Double> {
    pair.fixed.center + pose.translation.widened * voxel - pose.rotation.turning(pair.moving.center)
  }

  /// A pose between the shapes, from a motion in the scans' own coordinates.
  func pose(rotation: Matrix3, translation: SIMD3<Double>) -> Pose {
    let shift = translation + rotation.turning(pair.moving.center) - pair.fixed.center
    return Pose(rotation: rotation, translation: (shift / voxel).narrowed)
  }

  /// The pose between the shapes. Throws a refusal unless they fit in exactly one way.
  func fixedFromMoving(reporter: Reporter) throws -> Pose {
    switch try pair.search(reporter: reporter) {
    case .placed(let pose):
      return pose
    case .unrelated:
      throw ScanloomError(
        .noOverlap,
        "the scans seem to be of different places: no part of one matches the other in detail without "
          + "contradicting the rest",
        remedy: "if they are of one place, scan so that they share a third of their surface")
    case .ambiguous(let best, let rival):
      let pose = best.fixedFromMoving
      let meters = Double((pose * best.center - rival * best.center).length) * voxel
      let degrees = pose.angleRadians(to: rival) * 180 / .pi
      throw ScanloomError(
        .ambiguousOverlap,
        "the overlap is ambiguous: the scans fit in several ways, two of them \(meters.fixed(2)) m "
          + "and \(degrees.fixed(0))° apart",
        remedy: "scan so that both show something that occurs only once, such as furniture")
    }
  }
}

extension ScanloomError.Kind {
  /// Two scans have no surface in common.
  public static let noOverlap = Self(rawValue: "noOverlap")
  /// Two scans fit together in more than one way.
  public static let ambiguousOverlap = Self(rawValue: "ambiguousOverlap")
  /// Two models are not in the same units.
  public static let differentUnits = Self(rawValue: "differentUnits")
}
