import ScanloomCore

/// Intrinsics as a recorder stores them, often without the size that they refer to.
struct StoredCamera: Sendable, Equatable {
  /// ARKit's video, which is what most of its recorders give intrinsics for.
  static let arkitSize = PixelSize(width: 1920, height: 1440)

  var fx, fy, cx, cy: Float
  var size: PixelSize?
  var distortion = LensDistortion()

  init(fx: Double, fy: Double, cx: Double, cy: Double, size: PixelSize? = nil) throws {
    (self.fx, self.fy, self.cx, self.cy) = (Float(fx), Float(fy), Float(cx), Float(cy))
    self.size = size
    guard SIMD4(self.fx, self.fy, self.cx, self.cy).sum().isFinite, fx > 0, fy != 0 else {
      throw ScanloomError(
        .missingIntrinsics, "the intrinsics (fx \(fx), fy \(fy), cx \(cx), cy \(cy)) are impossible"
      )
    }
  }

  /// From a 3×3 or 4×4 matrix, by rows or by columns: the zeros show which.
  init(matrix: [Double], size: PixelSize? = nil) throws {
    guard matrix.count == 9 || matrix.count == 16 else {
      throw ScanloomError("the camera matrix has \(matrix.count) numbers, not 9")
    }
    let side = matrix.count == 9 ? 3 : 4
    let isByRows = matrix[2 * side] == 0 && matrix[2 * side + 1] == 0
    guard isByRows || (matrix[2] == 0 && matrix[side + 2] == 0) else {
      throw ScanloomError("the camera matrix does not end with the row 0, 0, 1")
    }
    try self.init(
      fx: matrix[0], fy: matrix[side + 1], cx: matrix[isByRows ? 2 : 2 * side],
      cy: matrix[isByRows ? side + 2 : 2 * side + 1], size: size)
  }

  /// The middle value of each number, so that a few bad cameras change nothing.
  init?(typicalOf cameras: [StoredCamera]) {
    guard let first = cameras.first else { return nil }
    let width = cameras.map { $0.size?.width ?? 0 }.median
    self = cameras.first { $0.size?.width ?? 0 == width } ?? first
    for term in [\Self.fx, \.fy, \.cx, \.cy] {
      self[keyPath: term] = cameras.map { $0[keyPath: term] }.median ?? 0
    }
  }

  /// The candidate whose middle the principal point lies in, if there is one.
  func likelySize(among candidates: [PixelSize]) -> PixelSize? {
    nearest(among: candidates, within: 0.15)
  }

  /// For a principal point in the middle of none of `candidates`. Either the image was cropped, or
  /// the numbers are for an image like `shape` that is not in the recording; only if `mayBeAbsent`
  /// is that the first guess.
  func doubtfulSize(among candidates: [PixelSize], like shape: PixelSize, mayBeAbsent: Bool)
    -> PixelSize
  {
    let quarters = Int((8 * cx / Float(shape.width)).rounded().clamped(to: 1...1024))
    let implied = PixelSize(
      width: max(1, shape.width * quarters / 4), height: max(1, shape.height * quarters / 4))
    return nearest(among: mayBeAbsent ? [implied] : [], within: 0.08)
      ?? nearest(among: candidates, within: 0.9) ?? implied
  }

  /// `limit` is the principal point's distance from the middle, as a share of that of the edge.
  private func nearest(among candidates: [PixelSize], within limit: Float) -> PixelSize? {
    func offset(_ size: PixelSize) -> Float {
      max(abs(2 * cx / Float(size.width) - 1), abs(2 * cy / Float(size.height) - 1))
    }
    return candidates.filter { offset($0) < limit }.min { offset($0) < offset($1) }
  }

  func intrinsics(for size: PixelSize) -> Intrinsics {
    Intrinsics(fx: fx, fy: abs(fy), cx: cx, cy: cy, width: size.width, height: size.height)
  }
}

/// A camera for the photographs that is not the depth's.
struct ColorCamera: Sendable {
  let camera: StoredCamera
  let colorFromDepth: Pose
}

extension PixelSize {
  /// Nil unless both are sizes that an image could have.
  init?(width: Double?, height: Double?) {
    guard let width, let height, (1...65_536).contains(width), (1...65_536).contains(height)
    else { return nil }
    self.init(width: Int(width.rounded()), height: Int(height.rounded()))
  }
}
