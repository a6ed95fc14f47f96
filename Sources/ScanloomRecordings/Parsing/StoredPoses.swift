import ScanloomCore

extension Pose {
  /// From the 12 or 16 numbers of a matrix, by rows. Rounding in the rotation is removed.
  init(rows numbers: [Double]) throws {
    guard numbers.count == 12 || numbers.count == 16 else {
      throw ScanloomError("the pose has \(numbers.count) numbers, not 16")
    }
    func vector(from first: Int, step: Int) -> Vector3 {
      SIMD3(numbers[first], numbers[first + step], numbers[first + 2 * step]).narrowed
    }
    self.init(
      rotation: Matrix3(
        rows: vector(from: 0, step: 1), vector(from: 4, step: 1), vector(from: 8, step: 1)),
      translation: vector(from: 3, step: 4))
    try check(numbers)
    guard numbers.count == 12 || vector(from: 12, step: 1).length < 1e-3 else {
      throw ScanloomError("the pose's last row is not 0, 0, 0, 1: is it written by columns?")
    }
    rotation = Matrix3(quaternion: rotation.quaternion)
  }

  /// From a text file that holds one matrix.
  init(text: [UInt8]) throws { try self.init(rows: TextTable(text).numbers()) }

  /// Where a camera stands in its rig. Writers leave the matrix at zero when they mean nothing by it.
  init(extrinsic numbers: [Double]) throws {
    self = numbers.allSatisfy { $0 == 0 } ? .identity : try Pose(rows: numbers)
  }

  /// From x, y, z and a quaternion in x, y, z, w order.
  init(positionAndQuaternion numbers: [Double]) throws {
    guard numbers.count == 7 else {
      throw ScanloomError("the pose has \(numbers.count) numbers, not 7")
    }
    let values = numbers.map { Float($0) }
    let quaternion = SIMD4(values[3], values[4], values[5], values[6])
    self.init(
      rotation: Matrix3(quaternion: quaternion),
      translation: Vector3(values[0], values[1], values[2]))
    try check(numbers)
    guard abs((quaternion * quaternion).sum() - 1) < 0.05 else {
      throw ScanloomError("the pose's quaternion does not have length one")
    }
  }

  /// The same motion in a world, and for a camera, whose y axis is reversed.
  var mirroringY: Pose {
    let sign = Vector3(1, -1, 1)
    let columns = (rotation.x * sign, -rotation.y * sign, rotation.z * sign)
    return Pose(
      rotation: Matrix3(columns: columns.0, columns.1, columns.2), translation: translation * sign)
  }

  func check(_ numbers: [Double]) throws {
    guard numbers.allSatisfy(\.isFinite) else {
      throw ScanloomError("the pose is not a number: tracking was lost, or the file is damaged")
    }
    guard isUsable else {
      throw ScanloomError("the pose is not a rigid motion within 8 km of the origin")
    }
  }
}

extension ScanloomError {
  /// Runs `body`, saying which frame of a file that holds many its errors are about.
  static func naming<Value>(frame number: Int, _ body: () throws -> Value) throws -> Value {
    do {
      return try body()
    } catch var error as ScanloomError {
      error.cause = "frame \(number): \(error.cause)"
      throw error
    }
  }
}

extension JSON {
  func number(_ key: String) throws -> Double {
    guard let number = self[key]?.double else {
      throw ScanloomError("'\(key)' is missing or is not a number")
    }
    return number
  }

  /// The numbers of a member that is an array, nested or not.
  func numbers(_ key: String) throws -> [Double] {
    guard let numbers = self[key]?.flattenedNumbers else {
      throw ScanloomError("'\(key)' is missing or is not a list of numbers")
    }
    return numbers
  }
}
