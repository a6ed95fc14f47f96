import ScanloomCore

extension Option {
  static let up = Option(
    "up", value: "AXIS", help: "The axis that points up: x, y, z, -x, -y or -z (default: y)")
}

extension Arguments {
  func upAxis() throws -> Vector3? {
    let axes: KeyValuePairs<String, Vector3> = [
      "x": [1, 0, 0], "y": [0, 1, 0], "z": [0, 0, 1],
      "-x": [-1, 0, 0], "-y": [0, -1, 0], "-z": [0, 0, -1],
    ]
    return try choice("up", among: axes)
  }
}
