import ScanloomCodecs
import ScanloomCore

/// The calibration that data sets keep beside their images: a 3×3 matrix as text, Open3D's JSON,
/// or OpenCV's XML for a depth and a colour camera.
struct CameraFile {
  let depth: StoredCamera
  var color: ColorCamera?

  /// The first such file in `folders`, if there is one.
  static func find(in folders: Folder?...) throws -> CameraFile? {
    for folder in folders.compactMap({ $0 }) {
      let files = folder.files { name in
        let isAboutCamera = ["camera", "intrinsic", "calib"].contains(where: name.stem.hasPrefix)
        let isAboutPoses = name.stem.split { !$0.isLetter }.contains {
          $0.hasPrefix("pose") || $0.hasPrefix("traj")
        }
        return isAboutCamera && !isAboutPoses
          && ["txt", "csv", "json", "xml"].contains(name.suffix)
      }
      let results = files.map { file in Result { try CameraFile(file) } }
      if let found = results.lazy.compactMap({ try? $0.get() }).first { return found }
      if let failure = results.first { return try failure.get() }
    }
    return nil
  }

  private init(_ file: StoredFile) throws {
    switch file.name.suffix {
    case "json": depth = try file.parseJSON(Self.camera)
    case "xml": (depth, color) = try file.parse { try Self.pair(in: OpenCVStorage($0)) }
    default: depth = try file.parse { try StoredCamera(matrix: TextTable($0).numbers()) }
    }
  }

  private static func camera(in json: JSON) throws -> StoredCamera {
    let size = PixelSize(width: json["width"]?.double, height: json["height"]?.double)
    guard json["fx"] != nil else {
      return try StoredCamera(matrix: json.numbers("intrinsic_matrix"), size: size)
    }
    return try StoredCamera(
      fx: json.number("fx"), fy: json.number("fy"), cx: json["ppx"]?.double ?? json.number("cx"),
      cy: json["ppy"]?.double ?? json.number("cy"), size: size)
  }

  private static func pair(in storage: OpenCVStorage) throws -> (StoredCamera, ColorCamera) {
    func camera(_ name: String) throws -> StoredCamera {
      var camera = try StoredCamera(matrix: storage.matrix(name + "_intrinsic_params"))
      let terms = (try? storage.matrix(name + "_distortion_coefficients")) ?? []
      camera.distortion = LensDistortion(openCV: terms.map { Float($0) })
      return camera
    }
    let (rotation, stored) = (try storage.matrix("Rotation"), try storage.matrix("Translation"))
    guard rotation.count == 9, stored.count == 3 else {
      throw ScanloomError("Rotation must have 9 numbers and Translation 3")
    }
    // No sensor has its cameras a metre apart, or closer than a millimetre.
    let shift: [Double] = SIMD3<Double>(stored).length > 1 ? stored.map { $0 / 1000 } : stored
    var rows = rotation
    for row in 0..<3 { rows.insert(shift[row], at: 4 * row + 3) }
    let color = ColorCamera(camera: try camera("RGB"), colorFromDepth: try Pose(rows: rows))
    return (try camera("IR"), color)
  }
}

/// The matrices in the XML that OpenCV's `FileStorage` writes.
private struct OpenCVStorage {
  /// Each starts with a tag, which its text follows.
  private let pieces: [Substring]

  init(_ bytes: [UInt8]) throws {
    pieces = try String(decoding: bytes.utf8Text(), as: UTF8.self).split(separator: "<")
  }

  func matrix(_ name: String) throws -> [Double] {
    func tag(_ piece: Substring) -> Substring { piece.prefix { $0 != ">" && !$0.isWhitespace } }
    let element = pieces.drop { tag($0) != name }.prefix { tag($0) != "/" + name }
    let words = element.first { tag($0) == "data" }?.drop { $0 != ">" }.dropFirst()
      .split(whereSeparator: \.isWhitespace)
    guard let words, case let numbers = words.compactMap({ Double($0) }),
      numbers.count == words.count
    else { throw ScanloomError("it has no matrix of numbers named \(name)") }
    return numbers
  }
}
