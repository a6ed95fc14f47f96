/// The numbers that the glTF 2.0 specification assigns.
enum GLTF {
  static let magic: UInt32 = 0x4654_6C67
  static let jsonChunk: UInt32 = 0x4E4F_534A
  static let binaryChunk: UInt32 = 0x004E_4942

  enum Component: Int {
    case int8 = 5120
    case uint8, int16, uint16
    case uint32 = 5125
    case float32
  }

  enum Mode: Int {
    case points, lines, lineLoop, lineStrip, triangles, triangleStrip, triangleFan
  }

  static let vertexTarget = 34962
  static let indexTarget = 34963
  static let linearFilter = 9729
  static let trilinearFilter = 9987
  static let clampToEdge = 33071
  static let mirroring = 33648
  static let repeating = 10497
}
