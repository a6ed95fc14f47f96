import Scanloom

extension Option {
  static let up = Option(
    "up", value: "AXIS",
    help: "The axis that points up: x, y, z, -x, -y or -z (default: y; z in LAS)")
}

extension Vector3 {
  static var axes: KeyValuePairs<String, Vector3> {
    [
      "x": [1, 0, 0], "y": [0, 1, 0], "z": [0, 0, 1],
      "-x": [-1, 0, 0], "-y": [0, -1, 0], "-z": [0, 0, -1],
    ]
  }

  var axisName: String? { Self.axes.first { $0.value == self }?.key }
}

extension Arguments {
  func upAxis(_ name: String = "up") throws -> Vector3? { try choice(name, among: Vector3.axes) }

  /// +Z for an input in LAS, unless its shape shows that it was written with +Y up.
  func upOfLAS(_ model: Model) throws -> Vector3? {
    try ModelFormat(reading: input) == .las ? model.evidentUp ?? Vector3(0, 0, 1) : nil
  }
}
