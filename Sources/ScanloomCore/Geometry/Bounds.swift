/// A box aligned with the axes.
public struct Bounds: Sendable, Equatable {
  /// The corners with the least and the greatest coordinates.
  public var min, max: Vector3

  /// The box that holds nothing; including a point makes it that point.
  @inlinable public static var empty: Bounds {
    Bounds(min: Vector3(repeating: .infinity), max: Vector3(repeating: -.infinity))
  }

  /// Makes a box from two opposite corners.
  @inlinable public init(min: Vector3, max: Vector3) {
    self.min = min
    self.max = max
  }

  /// The smallest box around the finite ones among `points`.
  public init(of points: [Vector3]) {
    self = .empty
    for point in points where point.isFinite { include(point) }
  }

  /// Whether no point lies inside.
  @inlinable public var isEmpty: Bool { !(min.x <= max.x && min.y <= max.y && min.z <= max.z) }

  /// The length of each side.
  @inlinable public var size: Vector3 { isEmpty ? .zero : max - min }

  /// The middle of the box.
  @inlinable public var center: Vector3 { isEmpty ? .zero : min / 2 + max / 2 }

  /// Whether `point` lies inside or on the border.
  @inlinable public func contains(_ point: Vector3) -> Bool {
    point.x >= min.x && point.y >= min.y && point.z >= min.z
      && point.x <= max.x && point.y <= max.y && point.z <= max.z
  }

  @inlinable @inline(__always) package mutating func include(_ point: Vector3) {
    min = min.lesser(point)
    max = max.greater(point)
  }
}
