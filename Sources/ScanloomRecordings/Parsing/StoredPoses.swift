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

  func check(_ numbers: [Double]) throws {
    guard numbers.allSatisfy(\.isFinite) else {
      throw ScanloomError("the pose is not a number: tracking was lost, or the file is damaged")
    }
    guard isUsable else {
      throw ScanloomError("the pose is not a rigid motion within 8 km of the origin")
    }
  }
}

extension JSON {
  /// The numbers of a member that is an array, nested or not.
  func numbers(_ key: String) throws -> [Double] {
    guard let numbers = self[key]?.flattenedNumbers else {
      throw ScanloomError("'\(key)' is missing or is not a list of numbers")
    }
    return numbers
  }
}
