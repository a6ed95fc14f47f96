import ScanloomCore

/// A typed array in a glTF file: strided, normalised or sparse.
struct GLTFAccessor {
  private static let widths = ["SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4]
  /// An accessor without a view is zeros, so no bytes vouch for its count.
  private static let maxImplicitCount = 1 << 20

  let count: Int
  private let document: GLTFDocument
  private let json: JSON
  private let type: ScalarType
  private let width: Int
  /// The stored value that stands for 1, where values are normalised.
  private let unit: Double?

  init(_ reference: JSON?, in document: GLTFDocument) throws {
    self.document = document
    json = try document.entry("accessors", reference)
    guard let width = json["type"]?.string.flatMap({ Self.widths[$0] }) else {
      throw ScanloomError("accessors[\(reference?.text ?? "")] is not a scalar or vector")
    }
    (self.width, count, type) = try (width, json.size("count"), Self.type(of: json))
    let units: [ScalarType: Double] = [.int8: 127, .uint8: 255, .int16: 32767, .uint16: 65535]
    unit = json["normalized"]?.bool == true ? units[type] : nil
  }

  private static func type(of json: JSON?) throws -> ScalarType {
    switch json?["componentType"]?.int.flatMap(GLTF.Component.init) {
    case .int8: .int8
    case .uint8: .uint8
    case .int16: .int16
    case .uint16: .uint16
    case .uint32: .uint32
    case .float32: .float32
    case nil: throw ScanloomError("an accessor has an unknown component type")
    }
  }

  /// `transform` of each element. Missing components are zero, except the fourth, which is one.
  @inline(__always) func map<Value>(_ transform: (SIMD4<Double>) -> Value) throws -> [Value] {
    var values: [Value]
    if json["bufferView"] != nil {
      let (bytes, stride) = try elements(of: json, count: count)
      values = bytes.withUnsafeBytes { bytes in
        Parallel.map(count, size: 1 << 14) { transform(element(bytes.baseAddress! + $0 * stride)) }
      }
    } else {
      guard count <= Self.maxImplicitCount else {
        throw ScanloomError("an accessor declares \(count.grouped) elements but has no data")
      }
      values = Array(repeating: transform(.zero), count: count)
    }
    for (index, element) in try substitutions() { values[index] = transform(element) }
    return values
  }

  private func elements(of holder: JSON, count: Int) throws -> (bytes: [UInt8], stride: Int) {
    let size = width * type.byteCount
    let stated = try document.entry("bufferViews", holder["bufferView"]).size("byteStride")
    guard stated == 0 || (size...256).contains(stated) else {
      throw ScanloomError("a stride of \(stated) bytes does not suit elements of \(size)")
    }
    let stride = max(stated, size)
    let bytes = try document.bytes(
      ofView: holder["bufferView"], offset: holder.size("byteOffset"),
      count: count == 0 ? 0 : (count - 1) * stride + size)
    return (bytes, stride)
  }

  @inline(__always) private func element(_ place: UnsafeRawPointer) -> SIMD4<Double> {
    var element = SIMD4<Double>(0, 0, 0, 1)
    for lane in 0..<width {
      let value = type.load(place + lane * type.byteCount)
      element[lane] = unit.map { max(value / $0, -1) } ?? value
    }
    return element
  }

  private func substitutions() throws -> [(Int, SIMD4<Double>)] {
    guard let sparse = json["sparse"], let indices = sparse["indices"],
      let values = sparse["values"]
    else { return [] }
    let (total, indexType) = try (sparse.size("count"), Self.type(of: indices))
    let places = try document.bytes(
      ofView: indices["bufferView"], offset: indices.size("byteOffset"),
      count: total * indexType.byteCount)
    let (bytes, stride) = try elements(of: values, count: total)
    return try (0..<total).map { entry in
      let index = try places.number(indexType, at: entry * indexType.byteCount)
      guard index >= 0, index < Double(count) else {
        throw ScanloomError("a sparse accessor sets element \(index.fixed(0)) of \(count)")
      }
      return (Int(index), bytes.withUnsafeBytes { element($0.baseAddress! + entry * stride) })
    }
  }
}
