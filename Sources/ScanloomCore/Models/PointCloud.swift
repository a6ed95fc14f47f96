/// Points in metres. Each other array is empty or has one entry for each point.
public struct PointCloud: Sendable, Equatable {
  /// The points, relative to `origin`.
  public var positions: [Vector3]
  /// Unit normals.
  public var normals: [Vector3]
  /// sRGB colours.
  public var colors: [RGBA]
  /// Added to every position. It keeps the millimetres of survey coordinates, and is otherwise zero.
  public var origin: SIMD3<Double>

  /// Makes a cloud from its arrays.
  public init(
    positions: [Vector3] = [], normals: [Vector3] = [], colors: [RGBA] = [],
    origin: SIMD3<Double> = .zero
  ) {
    self.positions = positions
    self.normals = normals
    self.colors = colors
    self.origin = origin
  }

  /// The number of points.
  public var count: Int { positions.count }

  /// The box around the points, relative to `origin`.
  public var bounds: Bounds { Bounds(of: positions) }

  /// The points at `indices`, in that order.
  package func selecting(_ indices: [Int]) -> PointCloud {
    PointCloud(
      positions: indices.map { positions[$0] },
      normals: normals.isEmpty ? [] : indices.map { normals[$0] },
      colors: colors.isEmpty ? [] : indices.map { colors[$0] }, origin: origin)
  }

  /// Throws unless the arrays fit together. Kernels rely on this for their bounds.
  package func validate() throws {
    for (name, length) in [("normals", normals.count), ("colours", colors.count)]
    where length != 0 && length != count {
      throw ScanloomError("the model has \(count) points but \(length) \(name)")
    }
  }
}
